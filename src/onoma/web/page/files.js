// Files in, and files and the clipboard out.

import { about } from "./api.js";
import { byId, element } from "./dom.js";
import { Refusal } from "./panel.js";

const FORMULA_START = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
const TABLE_FORMATS = { csv: "csv", txt: "csv", tsv: "tsv", tab: "tsv", xlsx: "xlsx", xlsm: "xlsx" };
const COPIED_MS = 2000;

export const extension = (file) => file.name.split(".").pop().toLowerCase();
export const stem = (name) => name.replace(/\.[^.]*$/, "");

export function tableFormat(file) {
  if (extension(file) in TABLE_FORMATS) return TABLE_FORMATS[extension(file)];
  throw new Refusal("This kind of file cannot be read. Save it as CSV or xlsx.");
}

export function onFileChosen(id, open) {
  byId(id).onchange = ({ target }) => {
    if (target.files.length) open(target.files[0]);
    target.value = ""; // so that the same file can be chosen again after an edit
  };
}

export async function inBase64(file) {
  if (file.size > about.max_file_bytes) {
    throw new Refusal(`The file is over ${about.max_file_bytes / 1e6} MB; split it, or use onoma's command line.`);
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Refusal("The file cannot be read. Choose it again."));
    reader.readAsDataURL(file);
  });
}

export function saveFile(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
function cell(value, separator) {
  const text = String(value ?? "").replace(FORMULA_START, "'$1");
  return /["\r\n;]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
}

function delimited(rows, separator) {
  return rows.map((row) => `${row.map((own) => cell(own, separator)).join(separator)}\n`).join("");
}

export const tsv = (rows) => delimited(rows, "\t");
export const csv = (rows) => `\ufeff${delimited(rows, ",")}`; // without the mark, Excel misreads UTF-8

export function onTake(id, panel, take) {
  byId(id).onclick = () => panel.whenDone(take);
}

export function onCopy(id, panel, text) {
  const button = byId(id);
  const title = button.textContent;
  button.hidden = !navigator.clipboard; // which plain HTTP has on this machine only
  onTake(id, panel, async () => {
    button.textContent = await navigator.clipboard.writeText(text()).then(() => "Copied", () => "Could not copy");
    setTimeout(() => (button.textContent = title), COPIED_MS);
  });
}
