// The user's corrections. They live in this page alone, until they are downloaded.

import { counted, saveFile } from "./dom.js";

const FORMULA_START = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
const tray = document.getElementById("corrections");
let isSaved = true;

export const corrections = new Map();

export function correct(name, type) {
  if (type === null) corrections.delete(name);
  else corrections.set(name, type);
  announce();
}

// Have `redraw` keep an element true to the corrections, for as long as it is in the page.
export function followCorrections(target, redraw) {
  target.dataset.follows = "";
  target.addEventListener("corrected", redraw);
  redraw();
  return target;
}

function announce() {
  isSaved = !corrections.size;
  tray.hidden = !corrections.size;
  tray.querySelector("strong").textContent = counted(corrections.size, "correction");
  for (const target of document.querySelectorAll("[data-follows]")) target.dispatchEvent(new Event("corrected"));
}

// A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
const cell = (text) => `"${text.replace(FORMULA_START, "'$1").replaceAll('"', '""')}"`;

document.getElementById("save").onclick = () => {
  const rows = [...corrections].map((row) => `${row.map(cell).join(",")}\n`);
  // Without the byte-order mark, Excel misreads UTF-8.
  saveFile(new Blob(["\ufeffname,type\n", ...rows], { type: "text/csv" }), "corrections.csv");
  isSaved = true;
};

document.getElementById("discard").onclick = () => {
  if (!isSaved && !confirm(`Discard ${counted(corrections.size, "correction")}?`)) return;
  corrections.clear();
  announce();
};

addEventListener("beforeunload", (event) => {
  if (!isSaved) event.preventDefault();
});
