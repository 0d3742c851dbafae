// A researcher cuts a page into blocks and transcribes them, or cuts single glyphs. Each change is saved at once.

import { find } from "../crowd/dom.js";
import { BoxEditor } from "./boxes.js";
import { showSigns } from "./palette.js";
import { dataOf, post, Saver, say } from "./saving.js";

/** @typedef {import("./boxes.js").Cut} Cut */

const data = dataOf(document);
const blocks = find(".cutting", HTMLElement).dataset.mode === "blocks";
const form = find("#panel", HTMLFormElement);
const text = find("#text", HTMLInputElement);
const extra = find(blocks ? "#position" : "#variant", HTMLInputElement);

/** @param {Cut} cut */
const labelled = (cut) => Object.assign(cut, { label: cut.text ?? "" });

/** @param {Cut} cut */
function save(cut, variant = false) {
  delete cut.look;
  if (!blocks && !cut.text) return;
  saver.save(labelled(cut), { box: cut.box, position: cut.position, text: cut.text, ...(variant && { variant }) });
  editor.paint();
}

/** @param {Cut} cut */
async function guess(cut) {
  cut.guesses = (await post("guess", { box: cut.box }))?.guesses;
  if (cut === editor.chosen) offerSigns();
}

const editor = new BoxEditor(find(".box-editor", HTMLElement), {
  choose(cut, byPointer) {
    commit();
    shown = cut;
    [find("#chosen", HTMLElement).hidden, find("#unchosen", HTMLElement).hidden] = [!cut, Boolean(cut)];
    text.value = cut?.text ?? "";
    if (blocks) extra.value = cut?.position ?? "";
    offerSigns();
    // Or what they type next would be taken for the picture's keys, where a space makes a box.
    if (cut && byPointer && (blocks || !cut.text) && matchMedia("(hover: hover)").matches) text.focus({ preventScroll: true });
  },
  change(cut) {
    if (blocks && !cut.id && !cut.position) cut.position = nextPosition();
    if (blocks && cut === shown) extra.value = cut.position;
    save(cut);
    if (data.guesses && !cut.text) guess(cut);
  },
  remove(cut) {
    if (cut.text && !confirm(`Remove this box, with ${cut.text}?`)) return;
    saver.remove(cut, () => editor.drop(cut));
  },
});

const saver = new Saver(editor, {
  commit,
  saved({ signs }) {
    if (!signs) return;
    const known = new Set(data.signs.map((/** @type {any} */ sign) => sign.id));
    const added = signs.filter((/** @type {any} */ sign) => !known.has(sign.id)).map((/** @type {any} */ sign) => sign.code);
    data.signs = signs;
    offerSigns();
    if (added.length) return `New in the catalog: ${added.join(", ")}.`;
  },
});

/** @type {Cut | null} The one whose words are in the fields. */
let shown = null;

function nextPosition() {
  return String(1 + Math.max(0, ...editor.cuts.map((cut) => Number(cut.position) || 0)));
}

/** Saves what was typed for a block. */
function commit() {
  if (!blocks || !shown || ((shown.text ?? "") === text.value.trim() && (shown.position ?? "") === extra.value)) return;
  if (!shown.id) extra.value ||= nextPosition();
  save(Object.assign(shown, { text: text.value.trim(), position: extra.value }));
}

/** In a transcription, the code that the caret is at the end of. */
const wordAtCaret = () => /[^\s/"]*$/.exec(text.value.slice(0, text.selectionStart ?? 0))?.[0] ?? "";

/** @param {import("./palette.js").Sign} sign */
function pick(sign) {
  if (!blocks) return name(sign.code);
  const caret = text.selectionStart ?? 0;
  text.setRangeText(`${sign.typed} `, caret - wordAtCaret().length, caret, "end");
  text.focus();
  commit();
  offerSigns();
}

/** @param {string} code */
function name(code) {
  if (!shown || !code) return;
  save(Object.assign(shown, { text: code }), extra.checked);
  editor.choose(null);
}

function offerSigns() {
  const typed = blocks ? wordAtCaret() : text.value === shown?.text ? "" : text.value;
  return showSigns(find(".palette", HTMLElement), data.signs, { typed, guesses: shown?.guesses, current: ({ code }) => !blocks && code === shown?.text, pick });
}

text.addEventListener("input", offerSigns);
text.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return editor.svg.focus({ preventScroll: true });
  // An empty field has no use for these, so they go to the box. A held Delete has only just emptied it.
  const forTheBox = event.key.startsWith("Arrow") || (event.key === "Delete" && !event.repeat);
  if (!text.value && forTheBox) return void editor.svg.dispatchEvent(new KeyboardEvent("keydown", event));
  const [best] = event.key === "Tab" && !event.shiftKey && blocks && wordAtCaret() ? offerSigns() : [];
  if (!best) return;
  event.preventDefault();
  pick(best);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!blocks) return name(text.value.trim());
  editor.chooseNext();
});

if (blocks) {
  const [propose, accept, dismiss] = ["#propose", "#accept", "#dismiss"].map((id) => find(id, HTMLButtonElement));
  const proposed = () => editor.cuts.filter(({ look }) => look === "proposed");
  /** @param {number[][]} boxes */
  const offer = (boxes) => {
    editor.cuts = [...editor.cuts.filter(({ look }) => look !== "proposed"), ...boxes.map((box) => ({ box, look: "proposed" }))];
    accept.hidden = dismiss.hidden = !boxes.length;
    editor.choose(null);
  };
  propose.addEventListener("click", async () => {
    say("Looking at the ink…");
    await saver.queue;
    const [left, top, right, bottom] = editor.stage.inView.map(Math.round);
    const model = editor.chosen ?? editor.cuts.filter(({ id }) => id).at(-1);
    const reply = await post("propose", { box: [left, top, right - left, bottom - top], size: model?.box });
    if (!reply) return;
    offer(reply.boxes);
    say(`${reply.boxes.length} proposed. Adjust or transcribe one to keep it, or remove the wrong ones and accept all.`);
  });
  accept.addEventListener("click", () => {
    for (const cut of proposed()) editor.on.change(cut);
    offer([]);
  });
  dismiss.addEventListener("click", () => offer([]));
}

editor.cuts = data.cuts.map(labelled);
editor.stage.show(data.scan);
