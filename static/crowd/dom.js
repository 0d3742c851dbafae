/**
 * The element that a template is known to hold.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page lacks ${selector}`);
  return element;
}

/**
 * Fills a translated text's {placeholders}.
 * @param {string | undefined} text
 * @param {Record<string, string | number>} values
 */
export const fill = (text = "", values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/** Whether a key press belongs to a text field, and so is no shortcut. @param {KeyboardEvent} event */
export const isTyping = ({ target }) =>
  target instanceof HTMLElement && target.matches("textarea, select, input:not([type=radio], [type=checkbox], [type=range])");

/**
 * The chosen value of a group of radio buttons, as a number if it is one.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function chosen(form, name) {
  const value = /** @type {HTMLInputElement | null} */ (form.querySelector(`[name="${name}"]:checked`))?.value;
  if (value === undefined) return null;
  return Number.isNaN(Number(value)) ? value : Number(value);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 * @param {unknown} value
 */
export function choose(form, name, value) {
  for (const input of form.querySelectorAll("input")) {
    if (input.name === name) input.checked = input.value === String(value);
  }
}

/** An SVG element. @type {(tag: string, attributes: Record<string, string | number>, text?: string) => SVGElement} */
export function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}
