// Cutting boxes out of a picture, by pointer or keyboard. Its markup is templates/annotation/box_editor.html.

import { find, shape } from "../crowd/dom.js";
import { Stage } from "./stage.js";

/** @typedef {{box: number[], label?: string, look?: string, fixed?: boolean, ring?: number[][], [more: string]: any}} Cut
 * `box` is left, top, width, height. `ring` is an outline within it, in shares of its sides. */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number[]} box */
const cornersOf = ([x, y, width, height]) => [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];

/** @param {Cut} cut */
export const pointsOf = ({ box, ring }) => ring?.map(([x, y]) => [box[0] + x * box[2], box[1] + y * box[3]]) ?? cornersOf(box);

/** @type {(cut: Cut, point: number[]) => boolean} Whether a ray from the point crosses the outline an odd number of times. */
function contains(cut, [x, y]) {
  const crossed = pointsOf(cut).filter(([ax, ay], index, points) => {
    const [bx, by] = points[(index + 1) % points.length];
    return ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
  });
  return crossed.length % 2 === 1;
}

/** @type {(a: number[], b: number[]) => number[]} */
function between(a, b) {
  const [left, top] = [0, 1].map((axis) => Math.round(Math.min(a[axis], b[axis])));
  return [left, top, Math.round(Math.max(a[0], b[0])) - left, Math.round(Math.max(a[1], b[1])) - top];
}

export class BoxEditor {
  /** @type {Cut[]} */ cuts = [];
  /** @type {Cut | null} */ chosen = null;
  /** Where the next box often begins inside the last or at its corner: only the corners of a clicked box can be dragged. */
  crowded = false;
  /** @type {Cut | null} */ #justDrawn = null;
  #paintDue = false;

  /**
   * @param {HTMLElement} root
   * @param {{choose: (cut: Cut | null, byPointer: boolean) => void, change: (cut: Cut) => void, remove: (cut: Cut) => void}} on
   */
  constructor(root, on) {
    this.on = on;
    this.svg = find(".stage", SVGSVGElement, root);
    this.layer = find(".boxes", SVGGElement, root);
    this.removeButton = find(".remove", HTMLButtonElement, root);
    this.stage = new Stage(this.svg, root);
    this.stage.onMove = () => this.paint();
    this.stage.pans = (event) => this.svg.dataset.tool === "pan" || event.button === 1 || event.shiftKey;
    this.svg.dataset.tool = "cut";
    const tools = [...root.querySelectorAll("button")].filter((button) => button.dataset.tool);
    for (const tool of tools) {
      tool.addEventListener("click", () => {
        this.svg.dataset.tool = tool.dataset.tool;
        for (const other of tools) other.setAttribute("aria-pressed", String(other === tool));
      });
    }
    this.removeButton.addEventListener("click", () => this.chosen && on.remove(this.chosen));
    this.svg.addEventListener("pointerdown", (event) => event.button || this.stage.pans(event) || this.#press(event));
    this.svg.addEventListener("keydown", (event) => this.#key(event) && event.preventDefault());
  }

  /** @param {Cut | null} cut */
  choose(cut, byPointer = false) {
    this.chosen = cut;
    this.paint();
    this.on.choose(cut, byPointer);
  }

  /** @param {Cut} cut */
  drop(cut) {
    this.cuts = this.cuts.filter((other) => other !== cut);
    this.choose(this.chosen === cut ? null : this.chosen);
  }

  chooseNext() {
    const next = this.cuts[this.cuts.findIndex((cut) => cut === this.chosen) + 1] ?? null;
    if (next && this.stage.viewport.zoom > 1) this.stage.viewport.moveTo([next.box[0], next.box[1]]);
    this.choose(next);
  }

  get #adjustable() {
    return this.chosen?.fixed || (this.crowded && this.chosen === this.#justDrawn) ? null : this.chosen;
  }

  /** @param {PointerEvent} down */
  #press(down) {
    const { viewport, pointers } = this.stage;
    if (pointers.size > 1) return;
    down.preventDefault();
    this.svg.focus({ preventScroll: true });
    const start = viewport.clamp(viewport.toPicture(down));
    const reach = (down.pointerType === "touch" ? 18 : 8) * viewport.pixel;
    const holds = (/** @type {Cut} */ cut) => contains(cut, start);
    const held = this.#adjustable;
    const corners = held ? cornersOf(held.box) : [];
    const corner = corners.findIndex(([x, y]) => Math.hypot(x - start[0], y - start[1]) <= reach);
    const cut = held && (corner >= 0 || (!this.crowded && holds(held))) ? held : { box: between(start, start) };
    const [before, listening] = [cut.box, new AbortController()];
    let dragged = false;

    /** @param {PointerEvent} event */
    const move = (event) => {
      if (pointers.size > 1) return end(event); // a second finger: this is a pinch
      const now = viewport.clamp(viewport.toPicture(event));
      if (!dragged && Math.hypot(now[0] - start[0], now[1] - start[1]) < reach / 2) return;
      if (!dragged && cut !== held) this.cuts.push(cut);
      dragged = true;
      if (cut === held && corner < 0) cut.box = this.#inside([before[0] + now[0] - start[0], before[1] + now[1] - start[1], before[2], before[3]]);
      else cut.box = between(cut === held ? corners[(corner + 2) % 4] : start, now);
      this.paint();
    };
    /** @param {PointerEvent} event */
    const end = (event) => {
      listening.abort();
      const lifted = event.type === "pointerup";
      this.#justDrawn = dragged && cut !== held ? cut : null;
      if (dragged && lifted && Math.min(cut.box[2], cut.box[3]) >= 2) {
        this.on.change(cut);
        return this.choose(cut, true);
      }
      cut.box = before;
      this.cuts = this.cuts.filter((other) => other === held || other !== cut);
      const smallestFirst = this.cuts.filter(holds).sort((a, b) => a.box[2] * a.box[3] - b.box[2] * b.box[3]);
      return lifted ? this.choose(smallestFirst[0] ?? null, true) : this.paint();
    };
    const { signal } = listening;
    document.addEventListener("pointermove", move, { signal });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) document.addEventListener(type, end, { signal });
  }

  /** @param {number[]} box */
  #inside(box) {
    const { width, height } = this.stage.scan;
    const [across, down] = [Math.min(width, Math.max(2, box[2])), Math.min(height, Math.max(2, box[3]))].map(Math.round);
    return [Math.min(width - across, Math.max(0, box[0])), Math.min(height - down, Math.max(0, box[1])), across, down].map(Math.round);
  }

  /** Returns whether the key meant anything. @param {KeyboardEvent} event */
  #key({ key, shiftKey, ctrlKey, metaKey }) {
    const { chosen, stage: { viewport } } = this;
    if (ctrlKey || metaKey) return false;
    if (key === " ") {
      const edge = 60 * viewport.pixel;
      const cut = { box: this.#inside([viewport.centre[0] - edge / 2, viewport.centre[1] - edge / 2, edge, edge]) };
      this.cuts.push(cut);
      this.on.change(cut);
      this.choose(cut);
    } else if (key.toLowerCase() === "n") this.chooseNext();
    else if (key === "Escape") this.choose(null);
    else if (chosen && (key === "Delete" || key === "Backspace")) this.on.remove(chosen);
    else if (chosen && !chosen.fixed && key in ARROWS) {
      const step = ARROWS[key].map((unit) => unit * Math.max(1, Math.round(4 * viewport.pixel)));
      const by = shiftKey ? [0, 0, ...step] : [...step, 0, 0];
      chosen.box = this.#inside(chosen.box.map((value, index) => value + by[index]));
      this.paint();
      this.on.change(chosen);
    } else return false;
    return true;
  }

  /** Once for all that one event changes, which may be every box of a page. */
  paint() {
    if (!this.#paintDue) queueMicrotask(() => this.#paint());
    this.#paintDue = true;
  }

  #paint() {
    this.#paintDue = false;
    const { pixel } = this.stage.viewport;
    const { chosen } = this;
    const boxes = this.cuts.map((cut) => {
      const [x, y, width, height] = cut.box;
      const look = { class: `${cut.look ?? (cut.label ? "" : "blank")} ${cut === chosen ? "chosen" : ""} ${cut.refusal ? "refused" : ""}` };
      return cut.ring ? shape("polygon", { points: pointsOf(cut).join(" "), ...look }) : shape("rect", { x, y, width, height, ...look });
    });
    const labels = this.cuts
      .filter((cut) => cut.label && (cut === chosen || cut.box[2] > 8 * cut.label.length * pixel))
      .map(({ box, label, look }) => shape("text", { x: box[0] + 3 * pixel, y: box[1] + (look === "truth" ? box[3] : 0) - 3 * pixel, "font-size": 12 * pixel }, label));
    const handles = this.#adjustable ? cornersOf(this.#adjustable.box).map(([cx, cy]) => shape("circle", { cx, cy, r: 5 * pixel })) : [];
    this.layer.replaceChildren(...boxes, ...labels, ...handles);
    this.removeButton.disabled = !chosen;
  }
}
