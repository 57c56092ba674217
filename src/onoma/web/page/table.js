// The Table tab. The file stays in the browser, and goes along with each request.

import { about, ask, send } from "./api.js";
import { correctionOf, onCorrected, typesByName } from "./corrections.js";
import { byId, counted, element, number, paragraphs, percent, whenShown } from "./dom.js";
import { offer, typingPause } from "./editor.js";
import { extension, inBase64, onFileChosen, saveFile, stem } from "./files.js";
import { Panel, Refusal } from "./panel.js";
import { Rows } from "./rows.js";
import { bar, described, inOrder, tickedTypes, typeBox } from "./types.js";

const FORMATS = { csv: "csv", txt: "csv", tsv: "tsv", tab: "tsv", xlsx: "xlsx", xlsm: "xlsx" };
const MOST_TO_REVIEW = 10_000;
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

const [reading, typing, saving] = ["reading", "typing", "saving"].map((id) => new Panel(id));
const rows = new Rows("table-rows", about.types, 25);
const [layout, choices, sheet, column, preview] = ["layout", "choices", "sheet", "column", "preview"].map(byId);
let chosenFile, upload, summary;
let isStale = false;

// Reading the table

export function openTable(file) {
  chosenFile = file;
  byId("file-name").textContent = file.name;
  layout.reset();
  sheet.replaceChildren();
  const format = FORMATS[extension(file)];
  layout.hidden = !format;
  sheet.parentElement.hidden = true;
  for (const id of ["encoding", "separator"]) byId(id).parentElement.hidden = format === "xlsx";
  read();
}

function read(pause) {
  for (const panel of [reading, typing, saving]) panel.clear();
  choices.reset();
  choices.hidden = preview.hidden = true;
  byId("header-row").disabled = byId("no-header").checked;
  reading.show("Reading the file…", async (signal) => {
    await pause;
    signal.throwIfAborted();
    const own = await uploadOf(chosenFile);
    const table = await profileOf(own, signal).catch(async (fault) => {
      if (fault instanceof Refusal) await showAnyRows(own, signal);
      throw fault;
    });
    const named = table.profiles.flatMap(({ type }, at) => (type && type !== "OTHER" ? [at] : []));
    const prompt = element("option", { value: "", disabled: true }, "Choose…");
    column.replaceChildren(prompt, ...table.columns.map((heading, at) => new Option(titleOf(heading, at), at)));
    column.value = table.suggested ?? (named.length === 1 ? named[0] : "");
    byId("table-notes").replaceChildren(...paragraphs(table.notes));
    [upload, choices.hidden] = [own, false];
    summarise();
    return "The first rows, as read";
  });
}

async function uploadOf(file) {
  const format = FORMATS[extension(file)];
  if (!format) throw new Refusal("This kind of file cannot be read. Save it as CSV or xlsx.");
  if (!byId("header-row").checkValidity()) throw new Refusal("“Header row” must be a row's number, from 1, or empty.");
  const noHeader = byId("no-header").checked;
  return {
    format,
    encoding: byId("encoding").value,
    sheet: sheet.value || null,
    separator: byId("separator").value || null,
    header_row: noHeader ? null : byId("header-row").valueAsNumber || null,
    no_header: noHeader,
    file: await inBase64(file),
  };
}

async function profileOf(request, signal) {
  const table = await ask("table/profile", request, signal);
  if (!sheet.length) sheet.append(...table.sheets.map((title) => new Option(title, title)));
  sheet.parentElement.hidden = sheet.length < 2;
  if (!table.columns.length) throw new Refusal(table.notes[0]);
  const head = element("tr", {}, element("th", {}, "Row"), ...table.profiles.map(headingOf));
  const body = table.first_rows.map(rowOf);
  preview.replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  preview.hidden = false;
  return table;
}

// With its rows in view, the user can tell which is the header.
function showAnyRows(request, signal) {
  const readWith = (header) => profileOf({ ...request, header_row: null, no_header: false, ...header }, signal);
  return readWith({ no_header: true }).catch(() => readWith({ header_row: 1 })).catch(() => {});
}

const titleOf = (heading, at) => (heading.trim() && heading !== String(at + 1) ? heading.trim() : `Column ${at + 1}`);

function rowOf({ line, cells }) {
  const data = cells.map((cell) => element("td", {}, element("bdi", {}, cell)));
  return element("tr", {}, element("th", { scope: "row" }, line), ...data);
}

function headingOf({ column: heading, holds, type, share, mix }, at) {
  const types = type && type !== "OTHER" ? [[type, share], ...Object.entries(mix).slice(0, 2)] : [];
  const lines = [holds, ...types.map(([label, own]) => `${described(label)} ${percent(own)}`)];
  return element("th", {}, element("bdi", {}, titleOf(heading, at)), ...lines.map((line) => element("small", {}, line)));
}

// Typing a column

function request() {
  const types = tickedTypes(byId("types"));
  return {
    ...upload,
    column: Number(column.value),
    types: types.length ? types : null,
    adapt: byId("adapt").checked,
    corrections: typesByName(),
  };
}

function summarise() {
  [summary, isStale] = [null, false];
  byId("types-chosen").textContent = tickedTypes(byId("types")).length || "all";
  for (const { cells } of preview.firstChild.rows) {
    for (const cell of cells) cell.classList.toggle("chosen", `${cell.cellIndex - 1}` === column.value);
  }
  byId("choose-column").hidden = Boolean(column.value);
  if (!column.value) return;
  typing.show("Typing the names…", async (signal) => {
    summary = await ask("table/summary", { ...request(), review: MOST_TO_REVIEW }, signal);
    rows.show(summary.least_sure.map(entryOf));
    byId("table-save").textContent = `Download typed ${upload.format === "xlsx" ? "xlsx" : upload.format.toUpperCase()}`;
    byId("table-save-xlsx").hidden = upload.format === "xlsx";
    byId("review").hidden = !summary.least_sure.length;
    drawCounts();
    return counted(summary.counts.reduce((sum, count) => sum + count.rows, 0), "row");
  });
}

function entryOf({ name, key, type, confidence, line, rows }) {
  const note = `row ${number(line)}${rows > 1 ? ` and ${number(rows - 1)} more` : ""}`;
  return { subject: { key, name }, type, ranks: [{ type, confidence }], note };
}

// The server has counted the earlier corrections, and has left their names out of the list.
function drawCounts() {
  const totals = new Map(summary.counts.map(({ type, rows }) => [type, rows]));
  const count = (type, rows) => totals.set(type, (totals.get(type) ?? 0) + rows);
  for (const { key, type, rows } of summary.least_sure) {
    count(type, -rows);
    count(correctionOf({ key })?.type ?? type, rows);
  }
  const sorted = [...totals].filter(([, rows]) => rows).sort((one, other) => other[1] - one[1]);
  byId("counts").replaceChildren(...sorted.map(([type, rows]) => bar(type, rows / sorted[0][1], number(rows))));
}

// Any other name is somewhere in the file, or nowhere: only the server can tell.
onCorrected((keys) => {
  if (choices.hidden) return;
  isStale ||= keys.some((key) => !summary?.least_sure.some((listed) => listed.key === key));
  if (summary) drawCounts();
  whenShown("table", () => isStale && !choices.hidden && summarise());
});

function save(asXlsx) {
  saving.show("Preparing the file…", async (signal) => {
    const response = await send("table/typed", { ...request(), as_xlsx: asXlsx }, signal);
    const name = `${stem(chosenFile.name)}-${response.headers.get("content-disposition").match(/typed\.\w+/)[0]}`;
    saveFile(await response.blob(), name);
  });
}

byId("types").append(...inOrder(about.types).map((type) => typeBox(type)));
onFileChosen("file", openTable);
layout.onsubmit = choices.onsubmit = (event) => event.preventDefault();
layout.oninput = ({ target }) => {
  if (target === sheet) [byId("header-row").value, byId("no-header").checked] = ["", false];
  read(target.type === "number" && typingPause());
};
choices.onchange = () => {
  for (const panel of [typing, saving]) panel.clear();
  summarise();
};
byId("table-save").onclick = () => save(false);
byId("table-save-xlsx").onclick = () => save(true);
offer("table-examples", { "A list of payments": PAYMENTS }, (text) => openTable(new File([text], "payments.csv")));
