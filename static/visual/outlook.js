// Keeps the cost and the detectable difference in step with the set-up form.

import { find } from "../crowd/dom.js";

const form = find("#plan", HTMLFormElement);
const outlook = find("#outlook", HTMLElement);
let asked = 0;

async function refresh() {
  const number = ++asked;
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  query.delete("csrfmiddlewaretoken");
  const response = await fetch(`${outlook.dataset.url}?${query}`);
  const html = response.ok ? await response.text() : "";
  if (number === asked) outlook.innerHTML = html;
}

form.addEventListener("input", refresh);
refresh();
