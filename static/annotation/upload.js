// Dropping files and folders, and sending them with a progress bar.

import { find } from "../crowd/dom.js";

const MOST_FILES = 900;
const form = find("#upload", HTMLFormElement);
const input = find("[type=file]", HTMLInputElement, form);
const zone = find(".drop", HTMLElement, form);
const bar = find("progress", HTMLProgressElement, form);
const notice = find(".notice", HTMLElement, form);

/** @type {[string, File][]} Each with its path in what was dropped. */
let chosen = [];

/** @param {string} text */
function say(text) {
  [notice.textContent, notice.hidden] = [text, !text];
}

/** @param {[string, File][]} files */
function choose(files) {
  chosen = files;
  const megabytes = files.reduce((sum, [, file]) => sum + file.size, 0) / 1e6;
  const what = files.length === 1 ? files[0][0] : `${files.length} files`;
  find("#chosen", HTMLElement).textContent = `${what}, ${megabytes.toFixed(1)} MB`;
  say(files.length > MOST_FILES ? `That is more than ${MOST_FILES} files. Put them in a zip.` : "");
}

/** @type {(entry: any) => Promise<[string, File][]>} */
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const inner of batch) found.push(await filesIn(inner));
  }
  return found.flat();
}

input.addEventListener("change", () => choose([...(input.files ?? [])].map((file) => [file.name, file])));
// On the whole page, or a near miss would have the browser open the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("ready");
});
document.addEventListener("dragleave", () => zone.classList.remove("ready"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("ready");
  const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
  const lists = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), /** @type {File} */ (item.getAsFile())];
    return entry ? filesIn(entry) : [/** @type {[string, File]} */ ([file.name, file])];
  });
  if (items.length) choose((await Promise.all(lists)).flat());
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!chosen.length) return say("Choose or drop some files first.");
  if (chosen.length > MOST_FILES || !bar.hidden) return;
  const data = new FormData(form, event.submitter);
  data.delete("file");
  for (const [path, file] of chosen) {
    data.append("file", file);
    data.append("path", path);
  }
  const request = new XMLHttpRequest(); // fetch cannot tell how far an upload is
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
  request.onloadend = () => {
    if (request.status === 200) return location.assign(location.pathname);
    bar.hidden = true;
    const causes = { 403: "You may not change this project.", 413: "That is more than this server takes at once." };
    say(request.response?.error ?? causes[/** @type {403} */ (request.status)] ?? "The upload broke off. Try again.");
  };
  request.open("POST", location.href);
  request.responseType = "json";
  request.setRequestHeader("Accept", "application/json");
  bar.hidden = false;
  request.send(data);
});
