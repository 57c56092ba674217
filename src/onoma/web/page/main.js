// The tabs, and files dropped anywhere on the page.

import { about } from "./api.js";
import "./names.js";
import { openFile } from "./table.js";
import "./text.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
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

for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    select(document.getElementById("table-tab"));
    document.body.classList.toggle("dragging", kind === "dragover");
    if (kind === "drop") openFile(event.dataTransfer.files[0]);
  });
}

select(tabs[0]);
document.getElementById("version").textContent = `· onoma ${about.version}`;
