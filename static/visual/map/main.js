// The glyph map's page: loads the map, and fills its legend and the panel of the opened glyph.

import { find } from "../../crowd/dom.js";
import { listen } from "./controls.js";
import { Scene } from "./scene.js";

const root = find("#map", HTMLElement);
const loadSheet = async (/** @type {number} */ number) => createImageBitmap(await (await fetch(`${number}.jpg`)).blob());
/** @type {[import("./scene.js").Layout, ImageBitmap[]]} */
const [layout, sheets] = await Promise.all([
  fetch("layout.json").then((response) => response.json()),
  Promise.all(Array.from({ length: Number(root.dataset.sheets) }, (_, number) => loadSheet(number))),
]);
const scene = new Scene(find("canvas", HTMLCanvasElement, root), layout, sheets);

/** @type {(kind: string, number: number) => string} */
const address = (kind, number) => String(root.dataset[kind]).replace(/0(?=\D*$)/, String(number));
const groupOf = (/** @type {number} */ index) => layout.legend[layout.groups[index]].name;

/** @type {(text: string, picture: string | null, action: () => void) => HTMLButtonElement} */
function button(text, picture, action) {
  const made = Object.assign(document.createElement("button"), { title: text, onclick: action });
  if (picture) made.append(Object.assign(new Image(), { src: picture, alt: "" }));
  made.append(text);
  return made;
}

/** @param {number} index */
function open(index) {
  scene.opened = index;
  scene.redraw();
  const link = find("#glyph-link", HTMLAnchorElement);
  link.href = address("glyph", layout.glyphs[index]);
  find("img", HTMLImageElement, link).src = address("sample", layout.samples[index]);
  find("span", HTMLElement, link).textContent = `${groupOf(index)}, glyph ${layout.glyphs[index]}`;
  const buttons = layout.neighbours[index].map((other) =>
    button(groupOf(other), address("sample", layout.samples[other]), () => {
      scene.centre = { x: layout.x[other], y: layout.y[other] };
      open(other);
      link.focus({ preventScroll: true });
    }),
  );
  find("#neighbours", HTMLElement).replaceChildren(...buttons);
  find("#opened", HTMLElement).hidden = false;
}

const legend = find("#legend", HTMLElement);
for (const [group, { name, variant }] of layout.legend.entries()) {
  const count = scene.members[group].length;
  if (!count) continue;
  const key = button(`${name} (${count})`, variant ? address("variant", variant) : null, () => {
    const alone = key.ariaPressed !== "true";
    for (const other of legend.children) other.ariaPressed = String(alone && other === key);
    scene.showOnly(alone ? group : null);
  });
  key.ariaPressed = "false";
  key.style.borderLeftColor = scene.colours[group];
  legend.append(key);
}

listen(scene, open);
find("#zoom-in", HTMLElement).addEventListener("click", () => scene.zoomBy(1.5));
find("#zoom-out", HTMLElement).addEventListener("click", () => scene.zoomBy(1 / 1.5));
find("#fit", HTMLElement).addEventListener("click", () => scene.fit());
