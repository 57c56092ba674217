// The Table tab. The file stays in the browser, and goes along with each request.

import { ask, send } from "./api.js";
import { onCorrected } from "./corrections.js";
import { byId, element, fillColumns, paragraphs, percent, tableOf, titleOf, whenShown } from "./dom.js";
import { offer, typingPause } from "./editor.js";
import { extension, inBase64, onFileChosen, saveFile, stem, tableFormat } from "./files.js";
import { deduplicating, matching } from "./matching.js";
import { Panel, Refusal } from "./panel.js";
import { described } from "./types.js";
import { typing } from "./typing.js";

// A job has the `paths` of its summary and its file, its `options`, or nothing if some are lacking, and can `show` a summary.
const JOBS = { typing, matching, deduplicating };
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

const [reading, working, saving] = [new Panel("reading", { isAboutFile: true }), new Panel("working"), new Panel("saving")];
const [layout, choices, sheet, column, preview] = ["layout", "choices", "sheet", "column", "preview"].map(byId);
const job = () => JOBS[byId("job").value];
let chosenFile, upload, chosenHeading, savesXlsx;

// Reading the table

export function openTable(file) {
  [chosenFile, chosenHeading, byId("file-name").textContent] = [file, null, file.name];
  layout.reset();
  for (const box of byId("typing-options").querySelectorAll("input")) box.checked = false;
  sheet.replaceChildren();
  layout.hidden = sheet.parentElement.hidden = true;
  for (const id of ["encoding", "separator"]) byId(id).parentElement.hidden = extension(file).startsWith("xls");
  read();
}

function read(pause) {
  for (const panel of [reading, working, saving]) panel.clear();
  choices.hidden = preview.hidden = true;
  byId("table-notes").replaceChildren();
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
    const asBefore = table.columns.findIndex((heading, at) => titleOf(heading, at) === chosenHeading);
    fillColumns(column, table.columns, asBefore >= 0 ? asBefore : (table.suggested ?? (named.length === 1 ? named[0] : null)));
    byId("table-notes").replaceChildren(...paragraphs(table.notes));
    [upload, choices.hidden] = [own, false];
    summarise();
    return "The first rows, as read";
  });
}

async function uploadOf(file) {
  const format = tableFormat(file);
  layout.hidden = false;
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
  preview.replaceChildren(tableOf(["Row", ...table.profiles.map(headingOf)], table.first_rows.map(({ cells }) => cells)));
  for (const [at, { line }] of table.first_rows.entries()) preview.firstChild.rows[at + 1].prepend(element("th", { scope: "row" }, line));
  preview.hidden = false;
  return table;
}

// With its rows in view, the user can tell which is the header.
function showAnyRows(request, signal) {
  const readWith = (header) => profileOf({ ...request, header_row: null, no_header: false, ...header }, signal);
  return readWith({ no_header: true }).catch(() => readWith({ header_row: 1 })).catch(() => {});
}

function headingOf({ column: heading, holds, type, share, mix }, at) {
  const types = type && type !== "OTHER" ? [[type, share], ...Object.entries(mix).slice(0, 2)] : [];
  const lines = [holds, ...types.map(([label, own]) => `${described(label)} ${percent(own)}`)];
  return [element("bdi", {}, titleOf(heading, at)), ...lines.map((line) => element("small", {}, line))];
}

// Doing a job on a column

const request = () => ({ ...upload, column: Number(column.value), ...job().options() });

function summarise() {
  const { doing, paths, options, summaryOptions, show } = job();
  byId("table").dataset.job = byId("job").value;
  for (const { cells } of preview.firstChild.rows) {
    for (const cell of cells) cell.classList.toggle("chosen", `${cell.cellIndex - 1}` === column.value);
  }
  byId("choose-column").hidden = Boolean(column.value);
  if (!options() || !column.value) return saving.clear();
  working.show(doing, async (signal) => {
    const heading = show(await ask(`table/${paths[0]}`, { ...request(), ...summaryOptions }, signal));
    const isWorkbook = upload.format === "xlsx";
    byId("table-save").textContent = `Download ${paths[1]} ${isWorkbook ? "xlsx" : upload.format.toUpperCase()}`;
    Object.assign(byId("table-save-xlsx"), { textContent: `Download ${paths[1]} xlsx`, hidden: isWorkbook });
    byId("sheet-note").textContent = sheet.length > 1 ? `Only the sheet “${sheet.value}” is ${paths[1]}. The others stay as they are.` : "";
    return heading;
  });
}

function save(asXlsx) {
  savesXlsx = asXlsx;
  saving.show("Preparing the file…", async (signal) => {
    const response = await send(`table/${job().paths[1]}`, { ...request(), as_xlsx: asXlsx }, signal);
    const content = await response.blob();
    signal.throwIfAborted();
    saveFile(content, `${stem(chosenFile.name)}-${response.headers.get("content-disposition").match(/"(.*)"/)[1]}`);
  });
}

// A file that is being prepared is begun anew, so that it has every correction and choice.
const saveAnew = () => saving.isBusy && save(savesXlsx);

onCorrected((keys) => {
  if (choices.hidden || job() !== typing || !keys.length) return;
  saveAnew();
  if (working.isBusy || !working.isDone || !typing.recount(keys)) whenShown("table", () => choices.hidden || summarise());
});

onFileChosen("file", openTable);
layout.onsubmit = choices.onsubmit = (event) => event.preventDefault();
layout.oninput = ({ target }) => {
  if (target === sheet) [byId("header-row").value, byId("no-header").checked] = ["", false];
  read(target.type === "number" && typingPause());
};
choices.onchange = ({ target }) => {
  if (target === column) chosenHeading = column.selectedOptions[0].text;
  if (target === byId("job")) saving.clear();
  working.clear();
  summarise();
  saveAnew();
};
byId("table-save").onclick = () => save(false);
byId("table-save-xlsx").onclick = () => save(true);
offer("table-examples", { "A list of payments": PAYMENTS }, (text) => openTable(new File([text], "payments.csv")));
