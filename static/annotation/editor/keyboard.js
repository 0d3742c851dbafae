// Shortcuts, and drawing with the keyboard alone. They hold only while the focus is in the editor's form.

import { isTyping } from "../../crowd/dom.js";

/** @typedef {import("./editor.js").Editor} Editor */

/** @type {Record<string, string>} */
const COMMANDS = {
  o: "draw", h: "hole", p: "pan", z: "undo", y: "redo", n: "next",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", delete: "remove", backspace: "remove",
};
/** @type {Record<string, [number, number]>} */
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

/**
 * Moves the selected point, or else the cursor, by pixels of the screen.
 * @param {Editor} editor
 * @param {number[]} step
 */
function nudge(editor, [right, down]) {
  const { drawing, viewport } = editor;
  const { selected } = drawing;
  const from = editor.tool === "pan" ? viewport.centre : selected ? drawing.pointAt(selected) : editor.cursor;
  const [x, y] = from ?? viewport.centre;
  const to = viewport.clamp([x + right * viewport.pixel, y + down * viewport.pixel]);
  if (editor.tool === "pan") return viewport.moveTo(to);
  if (selected) {
    drawing.remember();
    drawing.rings[selected.ring].points[selected.index] = to;
  }
  editor.cursor = to;
  if (viewport.zoom > 1) viewport.moveTo(to);
}

/** Returns whether the key meant anything on the canvas. @type {(editor: Editor, key: string, far: boolean) => boolean} */
function drawByKey(editor, key, far) {
  const { drawing, viewport } = editor;
  if (key in ARROWS) nudge(editor, ARROWS[key].map((unit) => unit * (far ? 24 : 4)));
  else if (key === " ") editor.place((editor.cursor ??= viewport.centre), viewport.pixel);
  else if (key === "enter") editor.closeRing();
  else if (key === "escape" && drawing.selected) drawing.selected = null;
  else return false;
  editor.changed();
  return true;
}

/** @param {Editor} editor */
export function listenToKeys(editor) {
  (editor.root.closest("form") ?? editor.root).addEventListener("keydown", (event) => {
    if (isTyping(event) || event.altKey || editor.busy) return;
    const key = event.key.toLowerCase();
    const chord = event.ctrlKey || event.metaKey;
    if (chord && key !== "z" && key !== "y") return; // the browser's own, such as its zoom
    const command = key === "z" && event.shiftKey ? "redo" : COMMANDS[key];
    if (command) editor.run(command);
    if (command || (event.target === editor.svg && drawByKey(editor, key, event.shiftKey))) event.preventDefault();
  });
}
