// Draws the map: a dot for every glyph, and the pictures of as many as there is room for.

/**
 * @typedef {object} Layout Its arrays hold one entry a glyph. Places lie in the unit square.
 * @property {number[]} x
 * @property {number[]} y
 * @property {number[]} samples
 * @property {number[]} glyphs
 * @property {number[]} groups
 * @property {number[][]} neighbours
 * @property {{name: string, variant?: number}[]} legend
 * @property {number} sprite The edge of a picture on the sheets.
 */

const SAFE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a800", "#000000"];
const LEVELS_A_DOUBLING = 3;
const MOST_ZOOM = 500;
const FEW_GLYPHS = 1000; // their pictures may overlap, or a tight group would look like one glyph

export class Scene {
  zoom = 1;
  centre = { x: 0.5, y: 0.5 };
  /** @type {number | null} */ opened = null;
  /** @type {number[][]} */ members = []; // the glyphs on show, by group
  /** @type {number[]} */ #visible = [];
  /** @type {Map<number, number[]>} */ #pictured = new Map(); // by zoom level
  #waiting = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Layout} layout
   * @param {ImageBitmap[]} sheets
   */
  constructor(canvas, layout, sheets) {
    this.canvas = canvas;
    this.layout = layout;
    this.sheets = sheets;
    this.edge = layout.sprite > 32 ? 44 : 30;
    const few = layout.legend.length <= SAFE_COLOURS.length;
    this.colours = layout.legend.map((_, n) => (few ? SAFE_COLOURS[n] : `hsl(${(n * 137.5) % 360} 70% ${32 + (n % 3) * 11}%)`));
    this.showOnly(null);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** Pixels across the unit square. */
  get scale() {
    return this.zoom * Math.max(1, Math.min(this.canvas.clientWidth, this.canvas.clientHeight) - 1.5 * this.edge);
  }

  /** @param {number | null} group */
  showOnly(group) {
    const { groups, legend } = this.layout;
    this.#visible = [...groups.keys()].filter((index) => group === null || groups[index] === group);
    this.members = legend.map(() => []);
    for (const index of this.#visible) this.members[groups[index]].push(index);
    this.#pictured.clear();
    this.redraw();
  }

  /** In pixels. @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const within = (/** @type {number} */ value) => Math.min(1, Math.max(0, value));
    this.centre = { x: within(this.centre.x - dx / this.scale), y: within(this.centre.y - dy / this.scale) };
    this.redraw();
  }

  /** Round a point given in pixels from the middle. @type {(factor: number, dx?: number, dy?: number) => void} */
  zoomBy(factor, dx = 0, dy = 0) {
    const before = this.zoom;
    this.zoom = Math.min(MOST_ZOOM, Math.max(1, before * factor));
    this.pan(dx * (1 - this.zoom / before), dy * (1 - this.zoom / before));
  }

  fit() {
    [this.zoom, this.centre] = [1, { x: 0.5, y: 0.5 }];
    this.redraw();
  }

  /** The glyph whose picture is at this point, or else the nearest. @type {(dx: number, dy: number) => number} */
  glyphAt(dx, dy) {
    const { x, y } = this.layout;
    const { scale, centre } = this;
    const gap = (/** @type {number} */ index) =>
      Math.max(Math.abs((x[index] - centre.x) * scale - dx), Math.abs((y[index] - centre.y) * scale - dy));
    const covering = this.#withPictures().findLast((index) => gap(index) <= this.edge / 2);
    return covering ?? this.#visible.reduce((best, index) => (gap(index) < gap(best) ? index : best));
  }

  redraw() {
    if (!this.#waiting) requestAnimationFrame(() => this.#draw());
    this.#waiting = true;
  }

  /** Chosen over the whole map, once for each zoom level, so that pictures don't flicker as it moves. */
  #withPictures() {
    const level = Math.floor(Math.log2(this.scale) * LEVELS_A_DOUBLING);
    let chosen = this.#pictured.get(level);
    if (chosen) return chosen;
    const { x, y } = this.layout;
    const room = (this.#visible.length > FEW_GLYPHS ? this.edge + 2 : this.edge / 3) / 2 ** (level / LEVELS_A_DOUBLING);
    const across = Math.ceil(1 / room) + 3;
    const around = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * across + column));
    /** @type {Map<number, number>} */
    const taken = new Map();
    chosen = this.#visible.filter((index) => {
      const cell = Math.floor(y[index] / room) * across + Math.floor(x[index] / room);
      const crowded = around.some((step) => {
        const other = taken.get(cell + step);
        return other !== undefined && Math.abs(x[other] - x[index]) < room && Math.abs(y[other] - y[index]) < room;
      });
      if (!crowded) taken.set(cell, index);
      return !crowded;
    });
    this.#pictured.set(level, chosen);
    return chosen;
  }

  #draw() {
    this.#waiting = false;
    const { canvas, scale, centre, edge, opened } = this;
    const { x, y, groups, sprite, neighbours } = this.layout;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);

    const left = (/** @type {number} */ index) => Math.round((x[index] - centre.x) * scale + width / 2);
    const top = (/** @type {number} */ index) => Math.round((y[index] - centre.y) * scale + height / 2);
    const inView = (/** @type {number} */ index) =>
      Math.abs(left(index) - width / 2) < width / 2 + edge && Math.abs(top(index) - height / 2) < height / 2 + edge;
    for (const [group, members] of this.members.entries()) {
      pen.fillStyle = this.colours[group];
      for (const index of members) if (inView(index)) pen.fillRect(left(index) - 2, top(index) - 2, 4, 4);
    }

    const across = this.sheets[0].width / sprite;
    /** @type {(index: number, frame: string, thickness: number) => void} */
    const picture = (index, frame, thickness) => {
      const [cornerX, cornerY, place] = [left(index) - edge / 2, top(index) - edge / 2, index % across ** 2];
      pen.fillStyle = frame;
      pen.fillRect(cornerX - thickness + 2, cornerY - thickness + 2, edge + 2 * thickness - 4, edge + 2 * thickness - 4);
      const [sheet, column, row] = [this.sheets[Math.floor(index / across ** 2)], place % across, Math.floor(place / across)];
      pen.drawImage(sheet, column * sprite, row * sprite, sprite, sprite, cornerX + 2, cornerY + 2, edge - 4, edge - 4);
    };
    for (const index of this.#withPictures()) if (inView(index)) picture(index, this.colours[groups[index]], 2);
    if (opened === null) return;
    pen.beginPath();
    for (const index of neighbours[opened]) {
      pen.moveTo(left(opened), top(opened));
      pen.lineTo(left(index), top(index));
    }
    pen.stroke();
    for (const index of neighbours[opened]) picture(index, this.colours[groups[index]], 4);
    picture(opened, "#26221c", 6);
  }
}
