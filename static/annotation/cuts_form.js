// The cutter inside a researcher's form.

import { find } from "../crowd/dom.js";
import { Cutter } from "./cutter.js";

const form = find("#cuts-form", HTMLFormElement);
const item = JSON.parse(find("#item-data", HTMLElement).textContent ?? "");
const cutter = new Cutter();

cutter.show(item, item.earlier);
form.addEventListener("submit", (event) => {
  find("[name=cuts]", HTMLInputElement).value = JSON.stringify(cutter.cuts);
  if (cutter.cuts.every(({ sign }) => sign)) return;
  event.preventDefault();
  find(".notice", HTMLElement, form).hidden = false;
});
