// The Table tab. The file stays in the browser, and goes along with each request.

import { about, ask, post } from "./api.js";
import { corrections, followCorrections } from "./corrections.js";
import { counted, element, number, saveFile } from "./dom.js";
import { Panel } from "./panel.js";
import { nameList } from "./rows.js";
import { bar, described } from "./types.js";

const FORMATS = { csv: "csv", txt: "csv", tsv: "tsv", xlsx: "xlsx", xlsm: "xlsx" };
const HEADER_ROWS = 60;
const PAYMENTS = `name,amount
Siemens AG,1200.00
"Okafor, Chinwe",85.50
Universidad de Chile,430.00
Tata Motors,9800.00
Мария Иванова,60.00
Ajax,75.00
City of Rotterdam,312.40
Siemens AG,640.00
Jordan,18.00
`;

const panel = new Panel("table");
const [picker, sheet, encoding, separator, header, column] = ["file", "sheet", "encoding", "separator", "header", "column"].map(
  (id) => document.getElementById(id),
);
let chosenFile;

export function openFile(file) {
  chosenFile = file;
  document.getElementById("file-name").textContent = file.name;
  [encoding.value, separator.value] = ["utf-8", ""];
  encoding.parentElement.hidden = separator.parentElement.hidden = true;
  setOptions(sheet, []);
  const rows = Array.from({ length: HEADER_ROWS }, (_, at) => new Option(`Row ${at + 1}`, at + 1));
  setOptions(header, [new Option("Automatic", ""), new Option("None", "none"), ...rows]);
  listColumns();
}

function setOptions(menu, options) {
  menu.replaceChildren(...options);
  menu.parentElement.hidden = !options.length;
}

async function readUpload(file) {
  const format = FORMATS[file.name.split(".").pop().toLowerCase()];
  if (!format) throw new Error("This kind of file cannot be read. Save it as CSV or xlsx.");
  if (file.size > about.max_file_bytes) {
    throw new Error(`The file is over ${about.max_file_bytes / 1e6} MB. Use onoma classify -i FILE for it.`);
  }
  encoding.parentElement.hidden = separator.parentElement.hidden = format === "xlsx";
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error("The file cannot be read. Choose it again."));
    reader.readAsDataURL(file);
  });
  return {
    file: address.split(",")[1] ?? "",
    format,
    encoding: encoding.value,
    sheet: sheet.value || null,
    separator: separator.value || null,
    header_row: Number(header.value) || null,
    no_header: header.value === "none",
  };
}

// The server names the options of the command line, which are menus here.
const inPageWords = (message) =>
  message
    .replace(/name its encoding with --encoding.*/, "choose its encoding.")
    .replace(/(give )?--header-row (\d+)/g, "set Header to Row $2")
    .replace(/(give )?--no-header/g, "set Header to None")
    .replace(/give --separator/g, "choose the separator");

const askOfTable = (...request) => ask(...request).catch((error) => Promise.reject(new Error(inPageWords(error.message))));
const noteList = (notes) => notes.map((note) => element("p", { className: "note" }, inPageWords(note)));

function listColumns() {
  setOptions(column, []);
  panel.status.textContent = "Reading…";
  panel.show(async (signal) => {
    const upload = await readUpload(chosenFile);
    const { columns, suggested, sheets, notes } = await askOfTable("table/columns", upload, signal);
    if (!sheet.length && sheets.length > 1) setOptions(sheet, sheets.map((title) => new Option(title, title)));
    if (!columns.length) throw new Error(inPageWords(notes[0]));
    const prompt = element("option", { value: "", disabled: true }, "Choose…");
    setOptions(column, [prompt, ...columns.map((heading, at) => new Option(heading.trim() || `Column ${at + 1}`, at))]);
    column.value = suggested ?? "";
    column.onchange = () => panel.show((signal) => summarise(upload, signal));
    return suggested === null ? ["Choose the column that holds the names.", ...noteList(notes)] : summarise(upload, signal);
  });
}

async function summarise(upload, signal) {
  panel.status.textContent = "Typing the names…";
  const request = { ...upload, column: Number(column.value) };
  const { counts, least_sure: leastSure, notes } = await askOfTable("table/summary", request, signal);
  const entries = leastSure.map((unsure) => ({
    name: unsure.name,
    note: `row ${number(unsure.line)}${unsure.rows > 1 ? ` and ${number(unsure.rows - 1)} more` : ""}`,
    ranks: [unsure],
  }));
  const corrected = () => leastSure.filter(({ name }) => about.types.includes(corrections.get(name)));
  const chart = element("div", { className: "counts" });
  const actions = element("div", { className: "actions" }, downloadButton(request, request.format, corrected));
  if (request.format !== "xlsx") actions.append(downloadButton(request, "xlsx", corrected));
  return [
    counted(counts.reduce((sum, { rows }) => sum + rows, 0), "row"),
    ...noteList(notes),
    followCorrections(chart, () => chart.replaceChildren(...countBars(counts, corrected()))),
    actions,
    element("h2", {}, "Least sure"),
    nameList(entries),
  ];
}

function countBars(counts, corrected) {
  const totals = new Map(counts.map(({ type, rows }) => [type, rows]));
  for (const { name, type, rows } of corrected) {
    totals.set(type, totals.get(type) - rows);
    totals.set(corrections.get(name), (totals.get(corrections.get(name)) ?? 0) + rows);
  }
  const sorted = [...totals].filter(([, rows]) => rows).sort((one, other) => other[1] - one[1]);
  return sorted.map(([type, rows]) => bar(type, described(type ?? "no type"), rows / sorted[0][1], number(rows)));
}

function downloadButton(request, format, corrected) {
  const title = `Download typed ${format === "xlsx" ? format : format.toUpperCase()}`;
  const stem = chosenFile.name.replace(/\.[^.]*$/, "");
  const button = element("button", { className: format === request.format ? "primary" : "" }, title);
  button.onclick = async () => {
    if (button.ariaDisabled) return;
    [button.ariaDisabled, button.textContent, panel.alert.textContent] = ["true", "Preparing…", ""];
    const types = Object.fromEntries(corrected().map(({ name }) => [name, corrections.get(name)]));
    try {
      const response = await post("table/typed", { ...request, corrections: types, as_xlsx: format === "xlsx" });
      saveFile(await response.blob(), `${stem}-${response.headers.get("content-disposition").match(/typed\.\w+/)[0]}`);
    } catch (error) {
      panel.alert.textContent = error.message;
    }
    [button.ariaDisabled, button.textContent] = [null, title];
  };
  return button;
}

picker.onchange = () => {
  if (picker.files.length) openFile(picker.files[0]);
  picker.value = ""; // so that the same file can be chosen again after an edit
};
encoding.onchange = separator.onchange = header.onchange = listColumns;
sheet.onchange = () => {
  header.value = "";
  listColumns();
};
panel.offer({ "A list of payments": PAYMENTS }, (text) => openFile(new File([text], "payments.csv")));
