// The dashboard's few behaviours: live regions, questions before hard-to-undo steps, shortcuts and small buttons.

/**
 * Keeps an element marked `data-live` (seconds between updates) fresh, and reloads the page once it is live no more.
 * @param {HTMLElement} region
 */
function keepFresh(region) {
  let shown = "";
  let pressed = false;
  // Swapping a button between press and release would swallow the click.
  region.addEventListener("pointerdown", () => (pressed = true));
  for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => (pressed = false));

  async function refresh() {
    const response = document.hidden ? null : await fetch(location.href).catch(() => null);
    if (response?.ok) {
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(region.id);
      if (!fresh?.hasAttribute("data-live")) return location.reload();
      const text = fresh.textContent + [...fresh.querySelectorAll("progress")].map((bar) => bar.value).join();
      if (text !== shown && !pressed && !region.querySelector(":focus-visible")) {
        region.replaceChildren(...fresh.childNodes);
        shown = text;
      }
    }
    later();
  }
  const later = () => setTimeout(refresh, 1000 * Number(region.dataset.live || 1));
  later();
}

for (const region of document.querySelectorAll("[data-live]")) keepFresh(/** @type {HTMLElement} */ (region));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof Element)) return;
  const button = /** @type {HTMLInputElement | null} */ (target.closest("[data-copy], [data-opens], [data-tick-all]"));
  if (!button) return;
  const { copy, opens, tickAll } = button.dataset;
  if (opens) /** @type {HTMLDialogElement} */ (document.getElementById(opens)).showModal();
  for (const box of tickAll ? document.getElementsByName(tickAll) : []) {
    /** @type {HTMLInputElement} */ (box).checked = button.checked;
  }
  if (copy) {
    const field = /** @type {HTMLInputElement} */ (document.getElementById(copy));
    field.select();
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  }
});

document.addEventListener("keydown", (event) => {
  const busy = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (busy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control instanceof HTMLElement) control.click();
});

const menu = document.querySelector(".menu");
const current = menu?.querySelector("[aria-current]");
if (menu && current instanceof HTMLElement) menu.scrollLeft = current.offsetLeft - menu.clientWidth / 3;
