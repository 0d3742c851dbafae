// Unsent answers, kept in the browser so that they outlive a reload.

/** @typedef {{answer: any, submitted: boolean}} Draft */

export class Drafts {
  /** @param {string} key */
  constructor(key) {
    this.key = `glyphlab:${key}`;
  }

  /** The draft on hand, with the id of its item. @returns {(Draft & {id: number}) | null} */
  get current() {
    try {
      return JSON.parse(localStorage.getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {(Draft & {id: number}) | null} draft */
  set current(draft) {
    try {
      if (draft) localStorage.setItem(this.key, JSON.stringify(draft));
      else localStorage.removeItem(this.key);
    } catch {
      // Storage may be off or full. The task works without drafts.
    }
  }
}
