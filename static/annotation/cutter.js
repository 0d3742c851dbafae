// Boxes with a sign each, chosen from a palette. Its markup is templates/annotation/collecting_task/cutter.html.

import { find } from "../crowd/dom.js";
import { BoxEditor } from "./boxes.js";
import { showSigns } from "./palette.js";

/** @typedef {import("./boxes.js").Cut} Cut */

/** @type {{signs: import("./palette.js").Sign[], guesses?: boolean}} */
const { signs, guesses: canGuess } = JSON.parse(find("#palette-data", HTMLElement).textContent ?? "");

export class Cutter {
  /** @param {(box: number[]) => Promise<number[]>} [guess] */
  constructor(guess) {
    const root = find(".cutting", HTMLElement);
    this.palette = find(".palette", HTMLFieldSetElement, root);
    this.search = find("#sign-search", HTMLInputElement, root);
    this.changed = () => root.dispatchEvent(new Event("input", { bubbles: true }));
    this.editor = new BoxEditor(find(".box-editor", HTMLElement, root), {
      choose: async (cut) => {
        this.search.value = "";
        this.offer();
        if (!cut || !guess || !canGuess || cut.guessed === String(cut.box)) return;
        cut.guessed = String(cut.box);
        cut.guesses = await guess(cut.box);
        if (cut === this.editor.chosen) this.offer();
      },
      change: this.changed,
      remove: (cut) => (this.editor.drop(cut), this.changed()),
    });
    this.search.addEventListener("input", () => this.offer());
    this.search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.palette.querySelector("button")?.click();
    });
  }

  offer() {
    const cut = this.editor.chosen;
    this.palette.disabled = !cut;
    showSigns(this.palette, signs, {
      typed: this.search.value,
      guesses: cut?.guesses,
      current: ({ id }) => id === cut?.sign,
      pick: ({ id, code }) => {
        Object.assign(cut ?? {}, { sign: id, label: code });
        this.editor.choose(cut);
        this.editor.svg.focus({ preventScroll: true });
        this.changed();
      },
    });
  }

  /** @type {(cuts: Cut[], look?: string) => Cut[]} */
  #labelled = (cuts, look) => cuts.map(({ box, sign }) => ({ box, sign, look, label: signs.find(({ id }) => id === sign)?.code }));

  /** @type {(item: import("./stage.js").Scan, cuts: Cut[]) => void} */
  show(item, cuts) {
    this.editor.cuts = this.#labelled(cuts);
    this.editor.stage.show(item);
    this.editor.choose(null);
  }

  /** @param {Cut[]} truth */
  showTruth(truth) {
    this.editor.cuts.push(...this.#labelled(truth, "truth"));
    this.editor.stage.viewport.fit();
    this.editor.choose(null);
  }

  get cuts() {
    return this.editor.cuts.map(({ box, sign }) => ({ box, sign }));
  }
}
