// Moving about the map by mouse, fingers and keys.

const CLICK_REACH = 5;
const KEY_STEP = 60;

/**
 * @param {import("./scene.js").Scene} scene
 * @param {(index: number) => void} open
 */
export function listen(scene, open) {
  const { canvas } = scene;
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let travelled = 0;

  /** @param {MouseEvent} event */
  function fromMiddle({ clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, fromMiddle(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), fromMiddle(event)];
    if (!before) return;
    const other = [...pointers.values()].find((point) => point !== before);
    const span = (/** @type {{x: number, y: number}} */ to) => (other ? Math.hypot(to.x - other.x, to.y - other.y) || 1 : 1);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(now.x - before.x, now.y - before.y);
    if (other) scene.zoomBy(span(now) / span(before), other.x, other.y);
    else scene.pan(now.x - before.x, now.y - before.y);
  });
  canvas.addEventListener("pointerup", (event) => {
    const { x, y } = fromMiddle(event);
    if (pointers.delete(event.pointerId) && travelled < CLICK_REACH) open(scene.glyphAt(x, y));
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const { x, y } = fromMiddle(event);
      scene.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), x, y);
    },
    { passive: false },
  );

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => scene.pan(KEY_STEP, 0),
    ArrowRight: () => scene.pan(-KEY_STEP, 0),
    ArrowUp: () => scene.pan(0, KEY_STEP),
    ArrowDown: () => scene.pan(0, -KEY_STEP),
    "+": () => scene.zoomBy(1.5),
    "=": () => scene.zoomBy(1.5),
    "-": () => scene.zoomBy(1 / 1.5),
    0: () => scene.fit(),
    Enter: () => open(scene.glyphAt(0, 0)),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
