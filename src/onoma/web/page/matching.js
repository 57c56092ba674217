// The Table tab's jobs of matching a column against a list, and of finding its duplicates.

import { ask } from "./api.js";
import { byId, counted, fillColumns, number, paragraphs, tableOf } from "./dom.js";
import { inBase64, onFileChosen, tableFormat } from "./files.js";
import { Panel } from "./panel.js";

const reading = new Panel("list-reading", { isAboutFile: true });
const column = byId("list-column");
let list = null;

export function openList(file) {
  const tell = () => column.dispatchEvent(new Event("change", { bubbles: true }));
  [list, column.parentElement.hidden, byId("list-name").textContent] = [null, true, file.name];
  tell();
  reading.show(`Reading ${file.name}…`, async (signal) => {
    const upload = { format: tableFormat(file), file: await inBase64(file), encoding: byId("encoding").value };
    const { columns, suggested, sheets, notes } = await ask("list/columns", upload, signal);
    fillColumns(column, columns, suggested);
    if (sheets.length > 1) notes.push(`Only the list's first sheet, “${sheets[0]}”, is searched.`);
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
