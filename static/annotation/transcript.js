// What the text editor shows beside the page: the list of lines, and the close-up of the one being typed.

import { find, shape } from "../crowd/dom.js";
import { pointsOf } from "./boxes.js";

/** @typedef {import("./boxes.js").Cut} Cut */

/** @type {(tag: string, properties: object, ...children: Node[]) => HTMLElement} */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {WeakMap<Cut, HTMLElement>} Kept, since a click is lost if its button is replaced as the text box loses focus. */
const rows = new WeakMap();

/** @type {(cuts: Cut[], chosen: Cut | null, choose: (cut: Cut) => void) => void} */
export function showTranscript(cuts, chosen, choose) {
  const list = find("#transcript", HTMLElement);
  const wanted = cuts.map((cut) => {
    const row = rows.get(cut) ?? element("button", { type: "button", onclick: () => choose(cut) }, element("small", {}), element("bdi", {}));
    rows.set(cut, row);
    const region = cut.what === "region";
    const words = region ? [`Region ${cut.order ?? ""}`, cut.kind].filter(Boolean).join(" · ") : cut.text || "Not typed yet";
    [region ? "" : String(cut.order ?? ""), words].forEach((text, index) => row.children[index].textContent === text || (row.children[index].textContent = text));
    row.className = cut.look ?? "";
    row.setAttribute("aria-current", String(cut === chosen));
    return row;
  });
  if (wanted.length !== list.children.length || wanted.some((row, index) => row !== list.children[index])) list.replaceChildren(...wanted);
  const lines = cuts.filter(({ what }) => what === "line");
  find("#tally", HTMLElement).textContent = lines.length ? `Lines typed: ${lines.filter(({ text }) => text).length} of ${lines.length}` : "No lines yet.";
}

/** Scrolls the list, and never the page. @param {Cut} cut */
export function scrollTranscriptTo(cut) {
  const [pane, row] = [find(".reading", HTMLElement), rows.get(cut)];
  if (row && (row.offsetTop < pane.scrollTop || row.offsetTop + row.offsetHeight > pane.scrollTop + pane.clientHeight)) pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
}

/** The neighbouring lines' strokes are veiled. @type {(cut: Cut, crops: string) => void} */
export function showCloseUp(cut, crops) {
  const [svg, [x, y, width, height]] = [find("#close-up", SVGSVGElement), cut.box];
  const href = `${crops}${cut.box.join(",")}.jpg`;
  svg.setAttribute("preserveAspectRatio", find("#line-text", HTMLElement).matches(":dir(rtl)") ? "xMaxYMid" : "xMinYMid");
  if (svg.firstElementChild?.getAttribute("href") === href) return;
  svg.setAttribute("viewBox", cut.box.join(" "));
  svg.classList.toggle("tall", height > width / 2);
  const veil = cut.ring ? [shape("path", { d: `M${x} ${y}h${width}v${height}h${-width}ZM${pointsOf(cut).join(" ")}Z` })] : [];
  svg.replaceChildren(shape("image", { href, x, y, width, height, preserveAspectRatio: "none" }), ...veil);
}
