// The outline editor: a picture, a drawing over it, and a toolbar. Its markup is templates/annotation/editor.html.

import { find, shape } from "../../crowd/dom.js";
import { distance, Drawing } from "./drawing.js";
import { listenToPointers } from "./gestures.js";
import { listenToKeys } from "./keyboard.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("./drawing.js").Point} Point */
/** @typedef {import("./drawing.js").Ring} Ring */

/** @param {Ring[]} rings */
const pathOf = (rings) => rings.map(({ points, open }) => `M${points.join("L")}${open ? "" : "Z"}`).join("");

/** Fires a bubbling `input` event on its root whenever the drawing may have changed. */
export class Editor {
  drawing = new Drawing();
  tool = "draw";
  busy = false; // in the middle of a gesture
  /** @type {Ring[]} */ others = []; // outlines of the block's other glyphs
  /** @type {Ring[]} */ truth = [];
  /** @type {Point | null} */ hover = null;
  /** @type {Point | null} */ cursor = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.svg = find(".canvas", SVGSVGElement, root);
    this.image = find("image", SVGImageElement, root);
    this.shapes = find(".shapes", SVGGElement, root);
    this.viewport = new Viewport(this.svg, () => this.paint());
    this.buttons = [...root.querySelectorAll("button")];
    for (const button of this.buttons) {
      button.addEventListener("click", (event) => {
        if (event.detail) this.svg.focus({ preventScroll: true }); // clicked, so give the keys back to the canvas
        this.run(String(button.dataset.command));
      });
    }
    const sliders = [...root.querySelectorAll("input")];
    find(".adjustments", HTMLElement, root).addEventListener("input", () => {
      this.image.style.filter = sliders.map(({ dataset, value }) => `${dataset.filter}(${value})`).join(" ");
    });
    listenToPointers(this);
    listenToKeys(this);
  }

  /** The picture may have been scaled down. `width` and `height` are those on the page. @param {{picture: string, width: number, height: number}} block */
  load({ picture, width, height }) {
    this.image.setAttribute("href", picture);
    for (const layer of this.svg.querySelectorAll("image, mask, .fill")) {
      layer.setAttribute("width", String(width));
      layer.setAttribute("height", String(height));
    }
    this.viewport.fit(width, height);
  }

  /** @type {(drawing: Drawing, others?: Ring[], truth?: Ring[]) => void} */
  edit(drawing, others = [], truth = []) {
    [this.drawing, this.others, this.truth, this.tool, this.cursor] = [drawing, others, truth, "draw", null];
    this.paint();
  }

  /** @param {string} command */
  run(command) {
    const { drawing, viewport } = this;
    if (command === "draw" || command === "hole" || command === "pan") {
      if (command !== "pan" && drawing.openRing?.hole !== (command === "hole")) this.closeRing();
      this.tool = command;
    } else if (command === "zoomIn" || command === "zoomOut") viewport.zoomBy(command === "zoomIn" ? 1.5 : 1 / 1.5);
    else if (command === "fit") viewport.fit();
    else if (command === "next") drawing.selectNext();
    else drawing[/** @type {"undo" | "redo" | "remove" | "clear"} */ (command)]();
    this.changed();
  }

  /** Adds a point. On the ring's first point, or again on its last, closes it. @type {(point: Point, reach: number) => void} */
  place(point, reach) {
    const points = this.drawing.openRing?.points ?? [];
    const onLast = points.length > 0 && distance(point, points[points.length - 1]) <= reach / 3;
    if (onLast || (this.drawing.canClose && distance(point, points[0]) <= reach)) return this.closeRing();
    this.drawing.remember();
    this.drawing.extend(point, this.tool === "hole");
  }

  closeRing() {
    if (!this.drawing.canClose) return;
    this.drawing.remember();
    this.drawing.close();
  }

  changed() {
    this.paint();
    this.root.dispatchEvent(new Event("input", { bubbles: true }));
  }

  paint() {
    const { drawing, hover, cursor } = this;
    const { pixel } = this.viewport;
    const tip = cursor ?? hover;
    const lead = drawing.openRing?.points.at(-1);
    const handles = drawing.vertices.map(({ ring, index }) => {
      const [cx, cy] = drawing.pointAt({ ring, index });
      const first = drawing.rings[ring].open && index === 0;
      const selected = drawing.selected?.ring === ring && drawing.selected.index === index;
      return shape("circle", { cx, cy, r: (first || selected ? 7 : 3.5) * pixel, class: selected ? "selected" : "handle" });
    });
    // Painted in order, as the server reads them: a hole cuts what was drawn before it.
    const layers = drawing.rings.map((ring) => shape("path", { fill: ring.hole ? "black" : "white", d: pathOf([ring]) }));
    find("mask", SVGMaskElement, this.svg).replaceChildren(...layers);
    const arm = 10 * pixel;
    this.shapes.replaceChildren(
      shape("path", { class: "others", d: pathOf(this.others) }),
      shape("path", { class: "halo", d: pathOf([...drawing.rings, ...this.truth]) }),
      shape("path", { class: "truth", d: pathOf(this.truth) }),
      ...drawing.rings.map((ring) => shape("path", { class: ring.hole ? "line hole" : "line", d: pathOf([ring]) })),
      shape("path", { class: "lead", d: lead && tip ? `M${lead}L${tip}` : "" }),
      ...(this.truth.length ? [] : handles),
      shape("path", { class: "cursor", d: cursor ? `M${cursor}m${-arm} 0h${2 * arm}m${-arm} ${-arm}v${2 * arm}` : "" }),
    );

    this.svg.dataset.tool = this.tool;
    /** @type {Record<string, unknown>} */
    const usable = {
      undo: drawing.past.length,
      redo: drawing.future.length,
      remove: drawing.selected ?? drawing.openRing,
      clear: drawing.rings.length,
    };
    for (const button of this.buttons) {
      const command = String(button.dataset.command);
      if (button.hasAttribute("aria-pressed")) button.setAttribute("aria-pressed", String(command === this.tool));
      // Not `disabled`, which would drop the keyboard's focus.
      if (command in usable) button.setAttribute("aria-disabled", String(!usable[command]));
    }
  }
}

/**
 * Shows one of a block's drawings for editing, with the rest greyed behind it.
 * @type {(editor: Editor, drawings: Drawing[], index: number, truth?: Ring[]) => void}
 */
export function editOneOf(editor, drawings, index, truth) {
  const others = drawings.flatMap((drawing, other) => (other === index ? [] : drawing.rings));
  editor.edit(drawings[index], others, truth);
}
