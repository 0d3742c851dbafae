// The collection task: cut out glyphs and name them, or check what another person cut.

import { find } from "../crowd/dom.js";
import { runStudy } from "../crowd/shell.js";
import { Cutter } from "./cutter.js";

const { endpoint, csrf } = find("#study", HTMLElement).dataset;
const empty = find("#empty", HTMLInputElement);
const comment = find("#comment", HTMLTextAreaElement);
let itemId = 0;

const cutter = new Cutter(async (box) => {
  const request = { method: "POST", headers: { "X-CSRFToken": String(csrf) }, body: JSON.stringify(box) };
  const reply = await fetch(`${endpoint}guesses/${itemId}/`, request).then((response) => response.json()).catch(() => null);
  return reply?.guesses ?? [];
});

runStudy({
  show(item, draft) {
    itemId = item.id;
    const checking = item.earlier !== null;
    [find("#to-cut", HTMLElement).hidden, find("#to-check", HTMLElement).hidden] = [checking, !checking];
    empty.checked = draft?.empty ?? item.earlier?.length === 0;
    comment.value = draft?.comment ?? "";
    cutter.show(item, draft?.cuts ?? item.earlier ?? []);
  },
  answer: () => ({ cuts: cutter.cuts, empty: empty.checked, comment: comment.value }),
  advance: () => false,
  showFeedback: ({ truth }) => cutter.showTruth(truth),
});
