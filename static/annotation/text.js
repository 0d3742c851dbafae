// A researcher draws text regions and lines, and types what they say. Each change is saved at once.

import { find } from "../crowd/dom.js";
import { BoxEditor } from "./boxes.js";
import { dataOf, Saver } from "./saving.js";
import { scrollTranscriptTo, showCloseUp, showTranscript } from "./transcript.js";

/** @typedef {import("./boxes.js").Cut} Cut */

const data = dataOf(document);
const form = find("#panel", HTMLFormElement);
const lineText = find("#line-text", HTMLInputElement);
const regionText = find("#region-text", HTMLTextAreaElement);
const regionKind = find("#region-kind", HTMLInputElement);
const [earlier, later] = ["#earlier", "#later"].map((id) => find(id, HTMLButtonElement));
/** @type {Cut | null} The one whose words are in the fields. */
let shown = null;

const editor = new BoxEditor(find(".box-editor", HTMLElement), {
  choose(cut, byPointer) {
    commit();
    shown = cut;
    lineText.value = regionText.value = cut?.text ?? "";
    regionKind.value = cut?.kind ?? "";
    show();
    if (cut) scrollTranscriptTo(cut);
    if (cut?.what === "line" && byPointer && matchMedia("(hover: hover)").matches) lineText.focus({ preventScroll: true });
  },
  change(cut) {
    cut.what ??= editor.svg.dataset.tool === "region" ? "region" : "line";
    save(cut, { box: cut.box });
  },
  remove(cut) {
    commit();
    const lines = linesOf(cut).length;
    if ((cut.text || lines) && !confirm(lines ? `Remove this region, with the lines in it (${lines})?` : `Remove this ${cut.what}, with its text?`)) return;
    saver.remove(cut, (reply) => {
      editor.drop(cut);
      if (reply.cuts) take(reply.cuts);
    });
  },
});
editor.crowded = true;
const saver = new Saver(editor, { commit, saved: (reply) => take(reply.cuts) });

/** @param {Cut} region */
const linesOf = (region) => editor.cuts.filter((cut) => region.what === "region" && region.id && cut.region === region.id);
/** @param {string} kind */
const all = (kind) => editor.cuts.filter(({ what }) => what === kind);

/** @type {(cut: Cut, fields: Record<string, any>) => void} */
function save(cut, fields) {
  saver.save(Object.assign(cut, fields), fields);
  show();
}

/** Takes the page as the server has it, but for changes that are still on their way. @param {Cut[]} cuts */
function take(cuts) {
  const known = new Map(editor.cuts.map((cut) => [`${cut.what} ${cut.id}`, cut]));
  const saved = cuts.map((now) => {
    const cut = known.get(`${now.what} ${now.id}`) ?? now;
    const typing = cut === shown ? { text: cut.text, kind: cut.kind } : {};
    return Object.assign(cut, now, typing, saver.unsaved.get(cut));
  });
  editor.cuts = [...saved, ...editor.cuts.filter(({ id }) => !id)];
  if (shown && !editor.cuts.includes(shown)) editor.choose((shown = null));
  show();
}

/** Saves what was typed. */
function commit() {
  if (!shown) return;
  const typed = shown.what === "line" ? { text: lineText.value } : { text: regionText.value, kind: regionKind.value };
  if (Object.entries(typed).some(([name, value]) => value !== (shown?.[name] ?? ""))) save(shown, typed);
}

function show() {
  const cuts = editor.cuts.filter(({ what }) => what);
  for (const cut of cuts) cut.look = cut.what === "region" ? "region" : cut.text ? "" : "blank";
  editor.paint();
  showTranscript(cuts, shown, goTo);
  [find("#chosen", HTMLElement).hidden, find("#unchosen", HTMLElement).hidden] = [!shown, Boolean(shown)];
  if (!shown) return;
  const line = shown.what === "line";
  lineText.hidden = find("#keys", HTMLElement).hidden = !line;
  find("#region-fields", HTMLElement).hidden = line;
  /** @type {HTMLElement} */ (regionText.parentElement).hidden = !shown.text && linesOf(shown).length > 0;
  const fellows = all(shown.what);
  find("#place", HTMLElement).textContent = `${line ? "Line" : "Region"} ${fellows.indexOf(shown) + 1} of ${fellows.length}.`;
  [earlier.disabled, later.disabled] = [-1, 1].map((step) => !placeAfter(step));
  showCloseUp(shown, data.crops);
}

/** Where a step in reading order takes the chosen one. A line at its region's end goes into the next. @param {number} step */
function placeAfter(step) {
  if (!shown?.id) return null;
  const { what, region, order } = shown;
  const regions = all("region");
  if (all(what).some((cut) => cut.region === region && cut.order === order + step)) return { order: order + step };
  const next = what === "line" && regions[regions.findIndex(({ id }) => id === region) + step];
  return next ? { region: next.id, order: step > 0 ? 1 : linesOf(next).length + 1 } : null;
}

/** Shows it at a size that can be read, with its neighbours. @param {Cut} cut */
function goTo(cut) {
  const [{ viewport }, [x, y, width, height]] = [editor.stage, cut.box];
  const room = editor.svg.getBoundingClientRect();
  const fits = viewport.pixel * Math.min(room.width / width, room.height / height);
  if (fits < 1 || viewport.zoom === 1) viewport.zoomBy(Math.min(0.9 * fits, (1.1 * viewport.pixel * room.width) / viewport.width));
  if (viewport.zoom > 1) viewport.moveTo([fits * width > viewport.width ? viewport.width / 2 : x + width / 2, y + height / 2]);
  editor.choose(cut);
  if (cut.what === "line") lineText.focus();
}

/** @param {number} step */
function goOn(step) {
  const lines = all("line");
  const next = shown?.what === "line" ? lines[lines.indexOf(shown) + step] : shown && linesOf(shown)[0];
  if (next) goTo(next);
  else if (step > 0) editor.choose(null);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  goOn(1);
});
lineText.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || event.isComposing) return; // an input method's list of candidates needs the arrows
  event.preventDefault();
  goOn(step);
});
for (const [button, step] of /** @type {const} */ ([[earlier, -1], [later, 1]])) {
  button.addEventListener("click", async () => {
    await saver.queue;
    const place = placeAfter(step);
    if (shown && place) save(shown, place);
  });
}

editor.stage.show(data.scan);
take(data.cuts);
const asked = Number(new URLSearchParams(location.search).get("line"));
const first = all("line").find(({ id }) => id === asked) ?? all("line").find(({ text }) => !text);
if (first) goTo(first);
