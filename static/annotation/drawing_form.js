// The editor inside a researcher's form, which posts one drawing for each sign asked for.

import { chosen, find } from "../crowd/dom.js";
import { Drawing } from "./editor/drawing.js";
import { editOneOf, Editor } from "./editor/editor.js";

const field = find("[name=drawings]", HTMLInputElement);
const form = /** @type {HTMLFormElement} */ (field.form);
const block = JSON.parse(find("#editor-data", HTMLElement).textContent ?? "");
const editor = new Editor(find(".editor", HTMLElement));
// A drawing that the server refused comes back with the page that says why.
const refused = document.querySelector(".notice.error") && sessionStorage.getItem(location.pathname);
const drawings = (refused ? JSON.parse(refused) : block.drawings).map((/** @type {any} */ rings) => new Drawing(rings));

editor.load(block);
editOneOf(editor, drawings, 0);
form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "target") editOneOf(editor, drawings, Number(chosen(form, "target")));
});
form.addEventListener("submit", () => {
  field.value = JSON.stringify(drawings.map((/** @type {Drawing} */ drawing) => drawing.rings));
  sessionStorage.setItem(location.pathname, field.value);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) find(".primary", HTMLButtonElement, form).click();
});
