// Signs to choose from by their pictures.

/** @typedef {{id: number, code: string, name: string, picture: string | null, typed?: string}} Sign */

const MOST_SHOWN = 300;

/**
 * Shows the signs that fit what was typed, a run's guesses first, and returns them.
 * @param {HTMLElement} palette
 * @param {Sign[]} signs
 * @param {{typed: string, guesses?: number[], current?: (sign: Sign) => boolean, pick: (sign: Sign) => void}} how
 */
export function showSigns(palette, signs, { typed, guesses = [], current = () => false, pick }) {
  const word = typed.trim().toLowerCase();
  /** @param {Sign} sign */
  const rank = ({ id, code }) => {
    if (!word) return guesses.includes(id) ? guesses.indexOf(id) : guesses.length;
    return code === typed.trim() ? 0 : code.toLowerCase().startsWith(word) ? 1 : 2;
  };
  const fitting = signs.filter(({ code, name }) => `${code} ${name}`.toLowerCase().includes(word)).sort((a, b) => rank(a) - rank(b));
  palette.replaceChildren(
    ...fitting.slice(0, MOST_SHOWN).map((sign) => {
      const button = Object.assign(document.createElement("button"), { type: "button", title: sign.name, onclick: () => pick(sign) });
      button.onmousedown = (event) => event.preventDefault(); // the keys stay where they are
      button.setAttribute("aria-pressed", String(current(sign)));
      if (sign.picture) button.append(Object.assign(new Image(), { loading: "lazy", alt: "", src: sign.picture }));
      button.append(sign.code);
      if (guesses.includes(sign.id)) {
        button.className = "guess";
        button.append(Object.assign(document.createElement("small"), { textContent: palette.dataset.guess }));
      }
      return button;
    }),
  );
  return fitting;
}
