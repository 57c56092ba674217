// The Table tab's jobs of matching a column against a list, and of finding its duplicates.

import { ask } from "./api.js";
import { byId, counted, fillColumns, number, paragraphs, tableOf } from "./dom.js";
import { inBase64, onFileChosen, tableFormat } from "./files.js";
import { Panel, Refusal } from "./panel.js";

const reading = new Panel("list-reading", { isAboutFile: true });
const [column, sheet] = ["list-column", "list-sheet"].map(byId);
let list = null;

export function openList(file, chosenSheet = null) {
  sheet.parentElement.hidden = chosenSheet === null;
  sheet.onchange = () => openList(file, sheet.value);
  const tell = () => column.dispatchEvent(new Event("change", { bubbles: true }));
  [list, column.parentElement.hidden, byId("list-name").textContent] = [null, true, file.name];
  tell();
  reading.show(`Reading ${file.name}…`, async (signal) => {
    const upload = { format: tableFormat(file), file: await inBase64(file), encoding: byId("encoding").value, sheet: chosenSheet };
    const { columns, suggested, sheets, notes } = await ask("list/columns", upload, signal);
    sheet.replaceChildren(...sheets.map((title) => new Option(title, title, false, title === chosenSheet)));
    sheet.parentElement.hidden = sheets.length < 2;
    if (!columns.length) throw new Refusal(notes[0]);
    fillColumns(column, columns, suggested);
    byId("list-notes").replaceChildren(...paragraphs(notes));
    [list, column.parentElement.hidden] = [upload, false];
    tell();
    return `Read ${file.name}`;
  });
}

function drawFindings({ headings, rows, total }, title) {
  byId("findings").hidden = !total;
  byId("findings-title").textContent = total > rows.length ? `${title}: ${rows.length} of ${number(total)}` : title;
  byId("findings-rows").replaceChildren(tableOf(headings, rows));
}

export const matching = {
  doing: "Matching the names…",
  paths: ["matches", "matched"],
  options: () => list && column.value && { list: { ...list, column: Number(column.value) } },

  show(findings) {
    const { matched, namesakes, "no match": none } = findings.counts;
    drawFindings(findings, "Matches, the least sure first");
    return `${counted(matched, "row")} matched, ${number(namesakes)} with namesakes, ${number(none)} with no match`;
  },
};

export const deduplicating = {
  doing: "Looking for duplicates…",
  paths: ["duplicates", "deduplicated"],
  options: () => ({}),

  show(findings) {
    drawFindings(findings, "Groups of several rows");
    return `${counted(findings.counts.spellings, "spelling")}, in ${counted(findings.counts.groups, "group")}`;
  },
};

onFileChosen("list-file", openList);
