// A picture that zooms and pans. A large one comes in tiles, of which only those in view are fetched.

import { find, shape } from "../crowd/dom.js";
import { Viewport } from "./editor/viewport.js";

/** @typedef {{width: number, height: number, picture?: string, tiles?: string, edge?: number, top?: number}} Scan */

export class Stage {
  /** @type {Scan} */ scan = { width: 1, height: 1 };
  /** @type {Map<string, SVGElement>} */ tiles = new Map();
  /** @type {Map<number, PointerEvent>} */ pointers = new Map();
  level = -1;
  turn = 0; // counts the changes of level
  onMove = () => {};

  /** @type {(event: PointerEvent) => boolean} Whether a drag that begins so moves the picture. */
  pans = () => true;

  /** @param {SVGSVGElement} svg @param {ParentNode} controls */
  constructor(svg, controls) {
    this.svg = svg;
    this.layer = find(".picture", SVGGElement, svg);
    const viewport = (this.viewport = new Viewport(svg, () => (this.#showTiles(), this.onMove())));
    for (const button of controls.querySelectorAll("button")) {
      const factor = Number(button.dataset.zoom);
      if (factor >= 0) button.addEventListener("click", () => (factor ? viewport.zoomBy(factor) : viewport.fit()));
    }
    this.#listenToPointers();
  }

  #listenToPointers() {
    const { svg, viewport, pointers } = this;
    let panning = false;
    svg.addEventListener("pointerdown", (event) => {
      pointers.set(event.pointerId, event);
      panning = pointers.size > 1 || this.pans(event);
    });
    svg.addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before || !panning) return;
      if (!svg.hasPointerCapture(event.pointerId) && gap(before, event) < 4) return; // it may yet be a click
      svg.setPointerCapture(event.pointerId);
      const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
      if (other) viewport.zoomBy(gap(event, other) / (gap(before, other) || 1), viewport.toPicture(other));
      else viewport.drag(viewport.toPicture(before), viewport.toPicture(event));
      pointers.set(event.pointerId, event);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      document.addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
    svg.addEventListener("dragstart", (event) => event.preventDefault());
  }

  /** @param {Scan} scan */
  show(scan) {
    const { width, height } = (this.scan = scan);
    this.tiles.clear();
    const href = scan.picture ?? `${scan.tiles}${scan.top}-0-0.jpg`;
    this.layer.replaceChildren(shape("image", { href, width, height, preserveAspectRatio: "none" }));
    this.viewport.fit(width, height);
  }

  /** Left, top, right and bottom of what can be seen of the picture. */
  get inView() {
    const { left, top, right, bottom } = this.svg.getBoundingClientRect();
    const corners = [{ clientX: left, clientY: top }, { clientX: right, clientY: bottom }];
    return corners.flatMap((corner) => this.viewport.clamp(this.viewport.toPicture(corner)));
  }

  #showTiles() {
    const { tiles, edge = 1, top: coarsest = 0, width, height } = this.scan;
    if (!tiles) return;
    const level = Math.min(coarsest, Math.max(0, Math.floor(Math.log2(this.viewport.pixel / devicePixelRatio))));
    if (level !== this.level) [this.level, this.turn] = [level, this.turn + 1];
    const [span, [left, top, right, bottom]] = [edge * 2 ** level, this.inView];
    for (let y = Math.floor(top / span) * span; y < bottom; y += span) {
      for (let x = Math.floor(left / span) * span; x < right; x += span) {
        const href = `${tiles}${level}-${x / span}-${y / span}.jpg`;
        const size = { width: Math.min(span, width - x), height: Math.min(span, height - y) };
        const tile = this.tiles.get(href) ?? shape("image", { href, x, y, ...size, preserveAspectRatio: "none" });
        // Those of this level go on top, and others show through until they have come.
        if (tile.dataset.turn !== String(this.turn)) this.layer.append(tile);
        tile.dataset.turn = String(this.turn);
        this.tiles.delete(href);
        this.tiles.set(href, tile);
      }
    }
    for (const [href, tile] of [...this.tiles].slice(0, -150)) {
      tile.remove();
      this.tiles.delete(href);
    }
  }
}

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
