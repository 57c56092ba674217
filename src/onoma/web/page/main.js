// The tabs, and files dropped anywhere on the page.

import { about } from "./api.js";
import { byId, counted, showTab } from "./dom.js";
import { extension } from "./files.js";
import { openList } from "./matching.js";
import "./names.js";
import { openTable } from "./table.js";
import { openDocument } from "./text.js";
import { openKey, updateUnmasked } from "./unmask.js";

const TABLES = ["csv", "tsv", "tab", "xlsx", "xlsm", "xls", "xlsb", "ods", "numbers", "parquet"];
const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    showTab(tab.getAttribute("aria-controls"), tab === chosen);
  }
  if (chosen === byId("unmask-tab")) updateUnmasked();
}

for (const [at, tab] of tabs.entries()) {
  tab.onclick = () => select(tab);
  tab.onkeydown = (event) => {
    const target = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    select(tabs.at(target));
    tabs.at(target).focus();
  };
}

// Excel saves tables as .txt too, so the Table tab's own field takes one.
function open([file, ...others], target) {
  const left = others.length > 3 ? counted(others.length, "other") : others.map(({ name }) => name).join(", ");
  byId("unopened").textContent = left && `The page takes one file at a time, so it opened ${file.name} and left out ${left}.`;
  if (left) byId("unopened").scrollIntoView({ block: "nearest" });
  if (byId("list-drop").contains(target)) return openList(file);
  if (!byId("unmask").hidden && extension(file) === "json") return openKey(file);
  const isTable = TABLES.includes(extension(file)) || (extension(file) === "txt" && byId("table-drop").contains(target));
  (isTable ? openTable : openDocument)(file);
  select(byId(isTable ? "table-tab" : "text-tab"));
}

for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", kind === "dragover");
    if (kind === "drop") open(event.dataTransfer.files, event.target);
  });
}

addEventListener("input", () => byId("unopened").replaceChildren());
// By the second click of a double one, the button means something else, or another has taken its place.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
byId("large").hidden = !about.large;
select(tabs[0]);
byId("version").textContent = `· onoma ${about.version}`;
