// The Table tab's job of typing a column.

import { about } from "./api.js";
import { correctionOf, typesByName } from "./corrections.js";
import { byId, counted, number } from "./dom.js";
import { Rows } from "./rows.js";
import { bar, inOrder, tickedTypes, typeBox } from "./types.js";

const rows = new Rows("table-rows", about.types, 25);
let summary;

export const typing = {
  doing: "Typing the names…",
  paths: ["summary", "typed"],
  summaryOptions: { review: 10_000 },

  options() {
    const types = tickedTypes(byId("types"));
    byId("types-chosen").textContent = types.length || "all";
    return { types: types.length ? types : null, adapt: byId("adapt").checked, corrections: typesByName() };
  },

  show(answer) {
    summary = answer;
    rows.show(summary.least_sure.map(entryOf));
    byId("review").hidden = !summary.least_sure.length;
    drawCounts();
    return counted(summary.counts.reduce((sum, count) => sum + count.rows, 0), "row");
  },

  // Whether the counts could be mended. A name that is not listed is somewhere in the file, or nowhere.
  recount(keys) {
    drawCounts();
    return keys.every((key) => summary.least_sure.some((listed) => listed.key === key));
  },
};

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

byId("types").append(...inOrder(about.types).map((type) => typeBox(type)));
