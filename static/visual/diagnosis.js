// Orders a sample's pairs of heatmaps, and shows the top ones. All of them are on the page already.

const section = document.getElementById("characters");
if (section) {
  const order = /** @type {HTMLSelectElement} */ (section.querySelector("#order"));
  const top = /** @type {HTMLInputElement} */ (section.querySelector("#top"));
  const bars = /** @type {NodeListOf<HTMLElement>} */ (section.querySelectorAll(".histogram > div"));
  const pairs = /** @type {NodeListOf<HTMLElement>} */ (section.querySelectorAll(".pairs > div"));

  const arrange = () => {
    const ranked = [...pairs]
      .map((pair, index) => ({ pair, bar: bars[index], value: Number(pair.dataset[order.value]) }))
      .sort((a, b) => b.value - a.value);
    for (const [rank, { pair, bar, value }] of ranked.entries()) {
      pair.hidden = rank >= top.valueAsNumber;
      bar.classList.toggle("shown", !pair.hidden);
      bar.style.setProperty("--share", String(value / (ranked[0].value || 1)));
      bar.title = value.toFixed(2);
      pair.parentElement?.append(pair);
      bar.parentElement?.append(bar);
    }
    /** @type {HTMLOutputElement} */ (section.querySelector("output")).value = top.value;
  };
  section.addEventListener("input", arrange);
  arrange();
}
