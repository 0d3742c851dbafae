// Zoom and pan. The browser's own transform maps the screen to the picture, so that holds at any size or zoom.

/** @typedef {import("./drawing.js").Point} Point */

const MARGIN = 0.03;
const MOST_ZOOM = 24;

export class Viewport {
  width = 1;
  height = 1;
  zoom = 1;
  /** @type {Point} */ centre = [0, 0];

  /** @param {SVGSVGElement} svg @param {() => void} moved Called when what is in view, or its size, has changed. */
  constructor(svg, moved) {
    this.svg = svg;
    new MutationObserver(moved).observe(svg, { attributeFilter: ["viewBox"] });
    new ResizeObserver(moved).observe(svg);
    svg.addEventListener("wheel", (event) => {
      if (this.zoom === 1 && event.deltaY > 0 && !event.ctrlKey) return; // let the page scroll on
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.toPicture(event));
    }, { passive: false });
  }

  fit(width = this.width, height = this.height) {
    [this.width, this.height, this.zoom] = [width, height, 1];
    this.moveTo([width / 2, height / 2]);
  }

  /** @param {Point} centre */
  moveTo(centre) {
    this.centre = this.clamp(centre);
    const [width, height] = [this.width, this.height].map((edge) => (edge * (1 + 2 * MARGIN)) / this.zoom);
    this.svg.setAttribute("viewBox", `${this.centre[0] - width / 2} ${this.centre[1] - height / 2} ${width} ${height}`);
  }

  /** Moves the picture so that its point `held` comes to where `now` is. @type {(held: Point, now: Point) => void} */
  drag(held, now) {
    this.moveTo([this.centre[0] + held[0] - now[0], this.centre[1] + held[1] - now[1]]);
  }

  /** @type {(factor: number, about?: Point) => void} */
  zoomBy(factor, about = this.centre) {
    const before = this.zoom;
    this.zoom = Math.min(MOST_ZOOM, Math.max(1, before * factor));
    const shrink = before / this.zoom;
    this.moveTo([about[0] + (this.centre[0] - about[0]) * shrink, about[1] + (this.centre[1] - about[1]) * shrink]);
  }

  /** @type {(screen: {clientX: number, clientY: number}) => Point} */
  toPicture({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
    return [x, y];
  }

  /** The length, in the picture, of one pixel on the screen. */
  get pixel() {
    return 1 / (this.svg.getScreenCTM()?.a || 1);
  }

  /** The nearest point of the picture, to a hundredth of a pixel. @type {(point: Point) => Point} */
  clamp([x, y]) {
    const within = (/** @type {number} */ value, /** @type {number} */ limit) =>
      Math.round(100 * Math.min(limit, Math.max(0, value))) / 100;
    return [within(x, this.width), within(y, this.height)];
  }
}
