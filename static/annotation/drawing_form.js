// The editor inside a researcher's form, which posts one drawing for each sign asked for.

import { chosen, find } from "../crowd/dom.js";
import { Drawing } from "./editor/drawing.js";
import { editOneOf, Editor } from "./editor/editor.js";

const field = find("[name=drawings]", HTMLInputElement);
const form = /** @type {HTMLFormElement} */ (field.form);
const block = JSON.parse(find("#editor-data", HTMLElement).textContent ?? "");
const editor = new Editor(find(".editor", HTMLElement));
const drawings = block.drawings.map((/** @type {any} */ rings) => new Drawing(rings));

editor.load(block);
editOneOf(editor, drawings, 0);
form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "target") editOneOf(editor, drawings, Number(chosen(form, "target")));
});
form.addEventListener("submit", () => {
  field.value = JSON.stringify(drawings.map((/** @type {Drawing} */ drawing) => drawing.rings));
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) find(".primary", HTMLButtonElement, form).click();
});
