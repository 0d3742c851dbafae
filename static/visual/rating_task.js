// The rating task, in up to three steps: one heatmap alone, the other alone, then both.

import { choose, chosen, find, isTyping } from "../crowd/dom.js";
import { runStudy } from "../crowd/shell.js";

const QUESTIONS = ["rating0", "rating1", "preference"];

const form = find("#task", HTMLFormElement);
const root = find(".rating-task", HTMLElement);
const comment = find("#comment", HTMLInputElement);
const submit = find("#submit", HTMLButtonElement);
const submitText = submit.textContent;
const back = find("#back", HTMLElement);
const asked = [...String(root.dataset.asked)].map(Number);
const [first, last] = [asked[0], asked[asked.length - 1]];
let step = first;

const options = () => [...form.querySelectorAll("input")].filter(({ name }) => name === QUESTIONS[step]);

/** @param {number} next */
function turnTo(next) {
  step = next;
  for (const part of root.querySelectorAll("[data-steps]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-steps")?.includes(String(step)));
  }
  back.hidden = step === first;
  submit.textContent = step < last ? String(root.dataset.next) : submitText;
}

/** @param {{picture: string, width: number, height: number, parts: string}} example */
function reference({ picture, width, height, parts }) {
  const svg = find("svg", SVGSVGElement, document.importNode(find("#reference", HTMLTemplateElement).content, true));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const image = find("image", SVGImageElement, svg);
  for (const [name, value] of Object.entries({ href: picture, width, height })) image.setAttribute(name, String(value));
  find("path", SVGPathElement, svg).setAttribute("d", parts);
  return svg;
}

/** The button or option that had the focus is hidden now. @param {number} next */
function moveTo(next) {
  turnTo(next);
  (options().find(({ checked }) => checked) ?? options()[0]).focus({ preventScroll: true });
}

back.addEventListener("click", () => moveTo(step - 1));
form.addEventListener("keydown", (event) => {
  const option = isTyping(event) || event.ctrlKey || event.metaKey || event.altKey ? null : options()[Number(event.key) - 1];
  option?.click();
  option?.focus();
});

// Side by side on a phone, three pictures of a long, low glyph would each be a sliver.
const glyph = find("#glyph", HTMLImageElement);
glyph.addEventListener("load", () => find(".heatmaps", HTMLElement).classList.toggle("flat", glyph.naturalWidth > 2 * glyph.naturalHeight));

runStudy({
  show(item, draft) {
    find("#references", HTMLElement).replaceChildren(...item.references.map(reference));
    find("#description", HTMLElement).textContent = item.description;
    glyph.src = item.picture;
    for (const [side, image] of root.querySelectorAll(".heatmap").entries()) image.setAttribute("src", item.heatmaps[side]);
    const given = [...(draft?.ratings ?? [null, null]), draft?.preference];
    for (const [index, name] of QUESTIONS.entries()) choose(form, name, given[index]);
    comment.value = draft?.comment ?? "";
    turnTo(first);
  },
  answer: () => ({
    ratings: [chosen(form, "rating0"), chosen(form, "rating1")],
    preference: chosen(form, "preference"),
    comment: comment.value,
  }),
  advance() {
    // Submitting with a rating missing brings the server's message, which says so.
    if (chosen(form, QUESTIONS[step]) === null) return false;
    if (step < last) moveTo(step + 1);
    else if (step === 2 && !comment.value.trim() && document.activeElement?.matches("[type=radio]")) comment.focus();
    else return false;
    return true;
  },
  showFeedback() {
    // The lesson speaks of both robots.
    for (const image of root.querySelectorAll(".heatmap")) image.parentElement?.removeAttribute("hidden");
  },
});
