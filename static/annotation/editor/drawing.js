// What has been drawn, with its history. Knows nothing of the screen.

/** @typedef {[number, number]} Point In the page's pixels, from the picture's corner. */
/** @typedef {{points: Point[], hole: boolean, open?: boolean}} Ring Only the last ring can be open. */
/** @typedef {{ring: number, index: number}} Vertex */

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(point: Point, a: Point, b: Point) => number} */
function distanceToEdge(point, a, b) {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.min(1, Math.max(0, along));
  return distance(point, [a[0] + share * dx, a[1] + share * dy]);
}

/**
 * Thins a freehand stroke to points that are few enough to edit (Ramer, Douglas and Peucker).
 * @param {Point[]} points
 * @param {number} tolerance
 * @returns {Point[]}
 */
export function simplify(points, tolerance) {
  if (points.length < 3) return points;
  const [first, last] = [points[0], points[points.length - 1]];
  const gaps = points.map((point) => distanceToEdge(point, first, last));
  const worst = gaps.indexOf(Math.max(...gaps));
  if (gaps[worst] <= tolerance) return [first, last];
  return [...simplify(points.slice(0, worst + 1), tolerance).slice(0, -1), ...simplify(points.slice(worst), tolerance)];
}

export class Drawing {
  /** @type {Ring[][]} */ past = [];
  /** @type {Ring[][]} */ future = [];
  /** @type {Vertex | null} */ selected = null;

  /** @param {Ring[]} rings */
  constructor(rings = []) {
    this.rings = structuredClone(rings);
  }

  get openRing() {
    const last = this.rings.at(-1);
    return last?.open ? last : null;
  }

  /** Call before a change that should be one step to undo. */
  remember() {
    this.past.push(structuredClone(this.rings));
    this.future = [];
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /** Takes back the change in progress, leaving nothing to redo. */
  abandon() {
    this.#travel(this.past, []);
  }

  /** @type {(from: Ring[][], to: Ring[][]) => void} */
  #travel(from, to) {
    const rings = from.pop();
    if (!rings) return;
    to.push(this.rings);
    [this.rings, this.selected] = [rings, null];
  }

  /** @type {(point: Point, hole: boolean) => void} */
  extend(point, hole) {
    if (!this.openRing) this.rings.push({ points: [], hole, open: true });
    this.openRing?.points.push(point);
    this.selected = null;
  }

  get canClose() {
    return (this.openRing?.points.length ?? 0) >= 3;
  }

  close() {
    if (this.canClose) delete this.openRing?.open;
  }

  /** Removes the selected point, or else the last one placed. A closed ring goes when it would have only two. */
  remove() {
    const last = this.openRing && { ring: this.rings.length - 1, index: this.openRing.points.length - 1 };
    const vertex = this.selected ?? last;
    if (!vertex) return;
    this.remember();
    const ring = this.rings[vertex.ring];
    ring.points.splice(vertex.index, 1);
    if (ring.points.length < (ring.open ? 1 : 3)) this.rings.splice(vertex.ring, 1);
    this.selected = null;
  }

  clear() {
    if (!this.rings.length) return;
    this.remember();
    [this.rings, this.selected] = [[], null];
  }

  get vertices() {
    return this.rings.flatMap(({ points }, ring) => points.map((_, index) => ({ ring, index })));
  }

  /** @param {Vertex} vertex */
  pointAt({ ring, index }) {
    return this.rings[ring].points[index];
  }

  selectNext() {
    const { vertices, selected } = this;
    const place = vertices.findIndex(({ ring, index }) => ring === selected?.ring && index === selected.index);
    this.selected = vertices[place + 1] ?? null;
  }

  /** @type {(point: Point, reach: number) => Vertex | null} */
  vertexNear(point, reach) {
    return this.#nearest((vertex) => distance(point, this.pointAt(vertex)), reach);
  }

  /** The vertex at which the nearest edge begins. @type {(point: Point, reach: number) => Vertex | null} */
  edgeNear(point, reach) {
    return this.#nearest(({ ring, index }) => {
      const { points } = this.rings[ring];
      return distanceToEdge(point, points[index], points[(index + 1) % points.length]);
    }, reach);
  }

  /** @type {(gapTo: (vertex: Vertex) => number, reach: number) => Vertex | null} */
  #nearest(gapTo, reach) {
    const within = this.vertices.map((vertex) => ({ vertex, gap: gapTo(vertex) })).filter(({ gap }) => gap <= reach);
    return within.sort((a, b) => a.gap - b.gap)[0]?.vertex ?? null;
  }
}
