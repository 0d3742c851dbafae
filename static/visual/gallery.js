// The opacity slider, over any heatmaps that lie in layers, and filters that apply themselves.

const slider = document.querySelector("[name=opacity]");
if (slider instanceof HTMLInputElement) {
  const apply = () => document.body.style.setProperty("--opacity", `${slider.value}%`);
  slider.addEventListener("input", apply);
  apply();
}

// Only after a choice by pointer: arrow keys pass through every option on their way.
let pointed = false;
const filters = document.querySelector(".filters");
filters?.addEventListener("pointerdown", () => (pointed = true));
filters?.addEventListener("keydown", () => (pointed = false));
filters?.addEventListener("change", ({ target }) => {
  if (pointed && target instanceof HTMLSelectElement && target.value !== "chosen") target.form?.requestSubmit();
});
