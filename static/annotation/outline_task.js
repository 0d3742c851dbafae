// The outline task: for each sign asked for, a drawing, a variant and three ratings.

import { choose, chosen, fill, find } from "../crowd/dom.js";
import { runStudy } from "../crowd/shell.js";
import { Drawing } from "./editor/drawing.js";
import { editOneOf, Editor } from "./editor/editor.js";

const CHOICES = ["variant", "similarity", "damage", "difficulty"];

const form = find("#task", HTMLFormElement);
const texts = find(".outline-task", HTMLElement).dataset;
const editor = new Editor(find(".editor", HTMLElement));
const tabs = find("#targets", HTMLElement);
const noVariant = find("#no-variant", HTMLElement);
const missing = find("[name=missing]", HTMLInputElement);
const comment = find("#comment", HTMLTextAreaElement);

/** @type {string[][]} The pictures of each sign's variants. */
let targets = [];
/** @type {Drawing[]} */
let drawings = [];
/** @type {Record<string, unknown>[]} */
let marks = [];
let current = 0;

/** @type {(picture: string, index: number) => HTMLElement} */
function variantChoice(picture, index) {
  const label = /** @type {HTMLElement} */ (noVariant.cloneNode(true));
  label.removeAttribute("id");
  find("input", HTMLInputElement, label).value = String(index);
  const image = Object.assign(new Image(), { src: picture, alt: fill(texts.variant, { number: index + 1 }) });
  find("span", HTMLElement, label).replaceChildren(image);
  return label;
}

function readChoices() {
  marks[current] = { missing: missing.checked, ...Object.fromEntries(CHOICES.map((name) => [name, chosen(form, name)])) };
  for (const scale of form.querySelectorAll("fieldset")) scale.disabled = missing.checked && scale.matches(".scale");
}

/** @type {(index: number, truth?: import("./editor/drawing.js").Ring[]) => void} */
function turnTo(index, truth) {
  current = index;
  find("#variants", HTMLElement).replaceChildren(...targets[index].map(variantChoice), noVariant);
  for (const name of CHOICES) choose(form, name, marks[index][name]);
  missing.checked = marks[index].missing === true;
  readChoices();
  for (const [place, tab] of [...tabs.children].entries()) tab.setAttribute("aria-pressed", String(place === index));
  editOneOf(editor, drawings, index, truth);
}

/** @param {number} index */
function tab(index) {
  const textContent = fill(texts.sign, { number: index + 1 });
  return Object.assign(document.createElement("button"), { type: "button", textContent, onclick: () => turnTo(index) });
}

form.addEventListener("input", readChoices, { capture: true }); // before the shell saves the draft

runStudy({
  show(item, draft) {
    targets = item.targets;
    marks = draft?.marks ?? targets.map(() => ({}));
    drawings = marks.map((mark) => new Drawing(/** @type {any} */ (mark.rings)));
    comment.value = draft?.comment ?? "";
    tabs.replaceChildren(...targets.map((_, index) => tab(index)));
    tabs.hidden = targets.length === 1;
    editor.load(item);
    turnTo(0);
  },
  answer: () => ({ marks: marks.map((mark, index) => ({ ...mark, rings: drawings[index].rings })), comment: comment.value }),
  advance() {
    editor.closeRing();
    editor.changed();
    const untouched = marks.findIndex((mark, index) => index > current && !mark.missing && !drawings[index].rings.length);
    if (untouched >= 0) turnTo(untouched);
    return untouched >= 0;
  },
  showFeedback({ truths, worst }) {
    editor.viewport.fit();
    turnTo(worst, truths[worst]);
    editor.svg.scrollIntoView({ block: "center" });
  },
});
