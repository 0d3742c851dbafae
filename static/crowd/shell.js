// Leads a participant through instructions, quiz and sheets, for any kind of task.

import { pause, post } from "./connection.js";
import { fill, find } from "./dom.js";
import { Drafts } from "./drafts.js";

/**
 * What a kind of task brings. It lives in the form #task, and fires `input` there when the answer changes.
 * @typedef {object} Task
 * @property {(item: any, draft: any) => void} show
 * @property {() => any} answer What is sent, and also what `show` gets back as a draft.
 * @property {() => boolean} advance Moves to the item's next part, if there is one, in place of submitting.
 * @property {(feedback: any) => void} showFeedback
 */

/** @typedef {{state: string, earned: string, size: number, items: {id: number}[]}} Sheet */

const root = find("#study", HTMLElement);
const form = find("#task", HTMLFormElement);
const submitButton = find("#submit", HTMLButtonElement);
const continueButton = find("#continue", HTMLButtonElement);
const notice = find("#notice", HTMLElement);
const news = find("#news", HTMLElement);
const texts = root.dataset;
const drafts = new Drafts(String(texts.endpoint));
/** The page is on its way out, so nothing more should happen on it. @returns {Promise<never>} */
const reload = () => new Promise(() => location.reload());

/** @param {"instructions" | "task" | "paused" | "loading"} name */
function showSection(name) {
  for (const id of ["instructions", "task", "paused", "loading"]) find(`#${id}`, HTMLElement).hidden = id !== name;
}

/** @param {string | undefined} text */
function say(text, level = "error") {
  notice.textContent = text ?? "";
  notice.className = `notice ${level}`;
  notice.hidden = !text;
}

/**
 * @param {EventTarget} target
 * @param {string} type
 */
const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

/** @param {boolean} frozen */
function freeze(frozen) {
  for (const part of form.children) part.toggleAttribute("inert", frozen && !part.matches(".submit-bar"));
  submitButton.disabled = frozen;
}

/** @returns {Promise<Sheet>} */
async function fetchSheet() {
  const wishes = { resume: drafts.current?.id };
  const reply = await post(`${texts.endpoint}sheet/`, String(texts.csrf), wishes, () => showSection("loading"));
  if (reply.status === 429) {
    showSection("loading");
    return pause(reply.body.wait).then(fetchSheet);
  }
  return reply.status === 200 ? reply.body : reload();
}

/**
 * Sends an answer, waiting out the sheet's minimum time if need be.
 * @param {number} id
 * @param {unknown} answer
 */
async function send(id, answer) {
  drafts.current = { id, answer, submitted: true };
  for (;;) {
    const reply = await post(`${texts.endpoint}answers/${id}/`, String(texts.csrf), answer, () => {
      say(texts.offline, "warning");
    });
    if (reply.status !== 429) {
      drafts.current = [200, 410].includes(reply.status) ? null : { id, answer, submitted: false };
      return reply;
    }
    say(`${reply.body.error} (${reply.body.wait} s)`, "warning");
    await pause(reply.body.wait);
  }
}

/**
 * Shows one item until its answer is accepted.
 * @param {Task} task
 * @param {{id: number}} item
 * @returns {Promise<Sheet | null>} The next sheet, if it came with the receipt.
 */
async function work(task, item) {
  const draft = drafts.current;
  form.oninput = null;
  showSection("task");
  freeze(false);
  say("");
  task.show(item, draft?.id === item.id ? draft.answer : null);
  form.oninput = () => {
    drafts.current = { id: item.id, answer: task.answer(), submitted: false };
    say("");
  };
  form.focus({ preventScroll: true });
  scrollTo(0, 0);

  for (;;) {
    await once(form, "submit");
    if (task.advance()) continue;
    freeze(true);
    const { status, body } = await send(item.id, task.answer());
    if (status === 200) {
      news.hidden = true;
      if (body.feedback) await teach(task, body.feedback);
      return body.next;
    }
    if (status !== 400) return reload();
    freeze(false);
    say(body.error);
    submitButton.focus();
  }
}

/**
 * @param {Task} task
 * @param {{passed: boolean, message: string}} feedback
 */
async function teach(task, feedback) {
  form.oninput = null;
  say(feedback.message, feedback.passed ? "success" : "error");
  [submitButton.hidden, continueButton.hidden, continueButton.disabled] = [true, false, true];
  task.showFeedback(feedback);
  await pause(0.5); // or the second half of a double click on Submit would skip the lesson
  continueButton.disabled = false;
  continueButton.focus({ preventScroll: true });
  await once(continueButton, "click");
  [submitButton.hidden, continueButton.hidden] = [false, true];
}

async function readInstructions() {
  showSection("instructions");
  find("#instructions", HTMLElement).focus();
  await once(find("#start", HTMLElement), "click");
}

/** @param {Task} task */
export async function runStudy(task) {
  form.addEventListener("submit", (event) => event.preventDefault());
  document.querySelector("#leave")?.addEventListener("submit", (event) => confirm(texts.leave) || event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !form.hidden) {
      event.preventDefault();
      if (!event.repeat) (submitButton.hidden ? continueButton : submitButton).click();
    }
  });
  find("#show-instructions", HTMLElement).addEventListener("click", async () => {
    if (form.hidden) return;
    await readInstructions();
    showSection("task");
  });

  if (!("started" in texts)) await readInstructions();
  // An answer that was on its way when the page closed goes first: its lease may have lapsed since.
  const unsent = drafts.current;
  if (unsent?.submitted) {
    showSection("loading");
    await send(unsent.id, unsent.answer);
  }

  for (let sheet = await fetchSheet(); sheet.state !== "over"; ) {
    document.querySelector("#earned")?.replaceChildren(sheet.earned);
    let next = null;
    if (sheet.state === "paused") {
      showSection("paused");
      await pause(10);
    } else {
      for (const [index, item] of sheet.items.entries()) {
        const number = sheet.size - sheet.items.length + index + 1;
        find("#position", HTMLElement).textContent = fill(texts[sheet.state], { number, size: sheet.size });
        next = await work(task, item);
      }
    }
    const finished = sheet.state;
    sheet = next ?? (await fetchSheet());
    news.textContent = (finished === "quiz" ? texts.quizPassed : texts.sheetDone) ?? "";
    news.hidden = sheet.state !== "work" || finished === "paused";
  }
  await reload();
}
