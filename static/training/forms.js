// Forms that answer as they are changed: filters that apply themselves, and the expected duration of a launch.

for (const form of document.forms) {
  if ("submitOnChange" in form.dataset) form.addEventListener("change", () => form.requestSubmit());
  if ("estimate" in form.dataset) keepEstimateFresh(form);
}

/**
 * Posts the form without its launch button, and takes the estimate from the page that comes back.
 * @param {HTMLFormElement} form
 */
function keepEstimateFresh(form) {
  let latest = 0;
  form.addEventListener("change", async () => {
    const turn = ++latest;
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
    const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
    const fresh = page.getElementById("estimate");
    if (fresh && turn === latest) document.getElementById("estimate")?.replaceChildren(...fresh.childNodes);
  });
}
