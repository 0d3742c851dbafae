// Saving a researcher's changes as they are made, and saying how that went in the element #status.

import { find } from "../crowd/dom.js";

/** @typedef {import("./boxes.js").Cut} Cut */
/** @typedef {Record<string, any>} Fields */

const RETRY_SECONDS = 3;
const REMOVED = "That has been removed meanwhile. Reload the page.";
const form = find("#panel", HTMLFormElement);

/** @type {(words: string, bad?: boolean) => void} */
export const say = (words, bad) => void Object.assign(find("#status", HTMLElement), { textContent: words, className: bad ? "notice error" : "help" });

/** @param {Response | null} response */
function troubleWith(response) {
  if (response?.redirected) return "You have been signed out. Sign in again in another tab.";
  return { 403: "You may not change this project.", 404: REMOVED }[response?.status ?? 0] ?? "The server does not answer.";
}

/**
 * A refusal would be given again. Trouble may pass, and leaves it open whether the change was made.
 * @type {(action: string, fields: Fields) => Promise<{reply?: any, refusal?: string, trouble?: string}>}
 */
async function ask(action, fields) {
  const body = new FormData(form);
  for (const [name, value] of Object.entries({ action, ...fields })) body.set(name, Array.isArray(value) ? JSON.stringify(value) : (value ?? ""));
  const response = await fetch(location.href, { method: "POST", body, headers: { Accept: "application/json" } }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply?.question) return confirm(reply.question) ? ask(action, { ...fields, confirm: "true" }) : { refusal: "Nothing was removed." };
  if (reply) return response?.ok ? { reply } : { refusal: reply.error };
  return response?.status === 404 ? { refusal: REMOVED } : { trouble: troubleWith(response) };
}

/** Returns the reply, or null after showing why there is none. @type {(action: string, fields: Fields) => Promise<any>} */
export async function post(action, fields) {
  const { reply = null, refusal, trouble } = await ask(action, fields);
  if (refusal ?? trouble) say(String(refusal ?? trouble), true);
  return reply;
}

/** What a page was served with. @param {ParentNode} page */
export const dataOf = (page) => JSON.parse(find("#page-data", HTMLElement, page).textContent ?? "");

export class Saver {
  /** @type {Map<Cut, Fields>} The fields that the server does not have yet. */ unsaved = new Map();
  /** @type {Promise<unknown>} Requests go one at a time, so that a box has its ID before it is changed again. */
  queue = Promise.resolve();
  /** @type {[Cut, number[]] | null} A new box as it was sent, when no reply came. */ #perhapsMade = null;
  #trouble = "";
  #retry = 0;

  /**
   * `commit` saves what is being typed. `saved` takes a reply, and may return news about it.
   * @param {import("./boxes.js").BoxEditor} editor
   * @param {{commit: () => void, saved: (reply: any) => string | void}} on
   */
  constructor(editor, on) {
    this.editor = editor;
    this.on = on;
    form.addEventListener("change", on.commit);
    addEventListener("beforeunload", (event) => {
      on.commit();
      if (this.unsaved.size) event.preventDefault();
    });
  }

  /** @type {(cut: Cut, fields: Fields) => void} */
  save(cut, fields) {
    this.unsaved.set(cut, { ...this.unsaved.get(cut), ...fields });
    delete cut.refusal;
    this.#report();
    this.#sendSoon();
  }

  /** @type {(cut: Cut, drop: (reply: any) => void) => void} */
  remove(cut, drop) {
    this.queue = this.queue.then(async () => {
      if (!(await this.#catchUp())) return say(`Not removed. ${this.#trouble}`, true);
      const reply = cut.id ? await post("delete", { what: cut.what, id: cut.id }) : {};
      if (!reply) return;
      this.unsaved.delete(cut);
      drop(reply);
      this.#report("Removed.");
    });
  }

  get #waiting() {
    return [...this.unsaved.keys()].filter(({ refusal }) => !refusal);
  }

  #sendSoon() {
    this.queue = this.queue.then(async () => {
      for (const cut of this.#waiting) {
        if (!(await this.#catchUp())) break;
        await this.#send(cut);
      }
      if (!this.#waiting.length) return;
      this.#report();
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.#sendSoon(), 1000 * RETRY_SECONDS);
    });
  }

  /** @param {Cut} cut */
  async #send(cut) {
    const sent = this.unsaved.get(cut) ?? {};
    const { reply, refusal, trouble = "" } = await ask("save", { what: cut.what, id: cut.id, ...sent });
    const changedMeanwhile = this.unsaved.get(cut) !== sent;
    this.#trouble = trouble;
    if (trouble && !cut.id) this.#perhapsMade = [cut, sent.box];
    if (refusal && !changedMeanwhile) (cut.refusal = refusal), this.editor.paint();
    if (!reply) return this.#report();
    cut.id = reply.id;
    if (!changedMeanwhile) this.unsaved.delete(cut);
    this.#report(`Saved. ${this.on.saved(reply) ?? ""}`.trim());
  }

  /** After trouble: takes the token of a new sign-in, and the ID of a box whose reply was lost. Returns whether it could. */
  async #catchUp() {
    if (!this.#trouble) return true;
    const response = await fetch(location.href).catch(() => null);
    const html = response?.ok && !response.redirected && (await response.text().catch(() => ""));
    this.#trouble = html ? "" : troubleWith(response);
    if (!html) return false;
    const page = new DOMParser().parseFromString(html, "text/html");
    const [ours, theirs] = [form, page].map((root) => find("[name=csrfmiddlewaretoken]", HTMLInputElement, root));
    ours.value = theirs.value;
    if (this.#perhapsMade) {
      const [cut, box] = this.#perhapsMade;
      const known = new Set(this.editor.cuts.flatMap(({ id, what }) => (what === cut.what ? [id] : [])));
      cut.id = dataOf(page).cuts.find((/** @type {Cut} */ now) => now.what === cut.what && !known.has(now.id) && String(now.box) === String(box))?.id;
      this.#perhapsMade = null;
    }
    return true;
  }

  #report(done = "Saved.") {
    const refused = [...this.unsaved.keys()].find(({ refusal }) => refusal);
    if (this.#trouble) say(`Not saved yet. ${this.#trouble} Keep this page open: it keeps trying.`, true);
    else if (refused) say(`The box filled in red is not saved. ${refused.refusal}`, true);
    else say(this.unsaved.size ? "Saving…" : done);
  }
}
