// Mouse, pen and touch. A tap places a point, a drag draws or moves one, and two fingers zoom and pan.

import { distance, simplify } from "./drawing.js";

/** @typedef {import("./editor.js").Editor} Editor */
/** @typedef {import("./drawing.js").Point} Point */
/** @typedef {{move: (event: PointerEvent) => void, end?: () => void, cancel?: () => void}} Gesture */

// In pixels of the screen.
const REACH = { mouse: 8, pen: 10, touch: 18 };
const SLIP = { mouse: 5, pen: 7, touch: 10 }; // a press that moves less is a tap
const FREEHAND_TOLERANCE = 1.2;

/** @param {PointerEvent} event */
const device = ({ pointerType }) => (pointerType === "touch" || pointerType === "pen" ? pointerType : "mouse");

/** @type {(editor: Editor, down: PointerEvent) => Gesture} */
function pan({ viewport }, down) {
  const held = viewport.toPicture(down);
  return { move: (event) => viewport.drag(held, viewport.toPicture(event)) };
}

/** @type {(editor: Editor, fingers: Map<number, PointerEvent>) => Gesture} */
function pinch({ viewport }, fingers) {
  const measure = () => {
    const [a, b] = fingers.values();
    const middle = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
    return { middle, spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1 };
  };
  const start = measure();
  const [held, zoom] = [viewport.toPicture(start.middle), viewport.zoom];
  return {
    move() {
      const { middle, spread } = measure();
      viewport.zoomBy((zoom * spread) / start.spread / viewport.zoom);
      viewport.drag(held, viewport.toPicture(middle));
    },
  };
}

/**
 * A press that is a tap until it has moved far enough to be a drag. Either is one step to undo.
 * @param {Editor} editor
 * @param {PointerEvent} down
 * @param {{tap: () => void, drag: (point: Point) => void, drop?: () => void}} actions
 * @returns {Gesture}
 */
function tapOrDrag({ drawing, viewport }, down, { tap, drag, drop }) {
  let dragging = false;
  return {
    move(event) {
      if (!dragging) {
        if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SLIP[device(down)]) return;
        drawing.remember();
        dragging = true;
      }
      drag(viewport.clamp(viewport.toPicture(event)));
    },
    end: () => (dragging ? drop?.() : tap()),
    cancel: () => dragging && drawing.abandon(),
  };
}

/** @type {(editor: Editor, down: PointerEvent) => Gesture} */
function draw(editor, down) {
  const { drawing, viewport } = editor;
  const start = viewport.clamp(viewport.toPicture(down));
  const reach = REACH[device(down)] * viewport.pixel;
  const fresh = !drawing.openRing;
  let strokeBegins = -1;
  return tapOrDrag(editor, down, {
    tap: () => editor.place(start, reach),
    drag(point) {
      if (strokeBegins < 0) {
        strokeBegins = drawing.openRing?.points.length ?? 0;
        drawing.extend(start, editor.tool === "hole");
      }
      drawing.extend(point, editor.tool === "hole");
    },
    drop() {
      const points = drawing.openRing?.points ?? [];
      const stroke = simplify(points.splice(strokeBegins), FREEHAND_TOLERANCE * viewport.pixel);
      points.push(...stroke);
      // A stroke that has turned back towards the start is a whole outline. Any other can be carried on.
      const farthest = Math.max(...points.map((point) => distance(point, points[0])));
      const gap = distance(points[points.length - 1], points[0]);
      if (farthest > 2 * reach && gap < (fresh ? Math.max(reach, 0.6 * farthest) : 2 * reach)) drawing.close();
    },
  });
}

/** @type {(editor: Editor, down: PointerEvent) => Gesture} */
function begin(editor, down) {
  const { drawing, viewport } = editor;
  if (editor.tool === "pan" || down.button === 1 || down.shiftKey) return pan(editor, down);
  if (drawing.openRing) return draw(editor, down);
  const [point, reach] = [viewport.toPicture(down), REACH[device(down)] * viewport.pixel];
  let vertex = drawing.vertexNear(point, reach);
  const edge = vertex ? null : drawing.edgeNear(point, reach * 0.75);
  if (!vertex && !edge) return draw(editor, down);

  /** The vertex under the pointer, which is made first if that was an edge. @param {Point} to */
  const grab = (to) => {
    if (!vertex && edge) {
      vertex = { ring: edge.ring, index: edge.index + 1 };
      drawing.rings[edge.ring].points.splice(vertex.index, 0, viewport.clamp(to));
    }
    return (drawing.selected = vertex);
  };
  return tapOrDrag(editor, down, {
    tap() {
      if (edge) drawing.remember();
      grab(point);
    },
    drag(to) {
      const held = grab(to);
      if (held) drawing.rings[held.ring].points[held.index] = to;
    },
  });
}

/** @param {Editor} editor */
export function listenToPointers(editor) {
  const { svg, viewport } = editor;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  /** @type {Gesture | null} */
  let gesture = null;

  svg.addEventListener("pointerdown", (event) => {
    const penIsDown = [...pointers.values()].some(({ pointerType }) => pointerType === "pen");
    if (event.button > 1 || penIsDown) return; // a palm may rest beside the pen
    event.preventDefault();
    svg.focus({ preventScroll: true });
    svg.setPointerCapture(event.pointerId);
    if (event.pointerType === "pen") pointers.clear();
    pointers.set(event.pointerId, event);
    gesture?.cancel?.();
    gesture = pointers.size === 1 ? begin(editor, event) : pinch(editor, pointers);
    editor.busy = true;
    editor.cursor = null;
  });
  svg.addEventListener("pointermove", (event) => {
    if (pointers.has(event.pointerId)) {
      pointers.set(event.pointerId, event);
      gesture?.move(event);
    }
    editor.hover = gesture || event.pointerType === "touch" ? null : viewport.toPicture(event);
    editor.paint();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    svg.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      (type === "pointerup" ? gesture?.end : gesture?.cancel)?.();
      gesture = null; // a finger that stays down after a pinch draws nothing
      editor.busy = false;
      editor.changed();
    });
  }
  svg.addEventListener("pointerleave", () => {
    editor.hover = null;
    editor.paint();
  });
  svg.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (editor.busy) return; // a long touch
    editor.drawing.selected = editor.drawing.vertexNear(viewport.toPicture(event), REACH.mouse * viewport.pixel);
    editor.run("remove");
  });
}
