// A list of names, each with its ranked types and a menu to correct it.

import { about } from "./api.js";
import { correct, corrections, followCorrections } from "./corrections.js";
import { element, percent } from "./dom.js";
import { bar, colourClass, described } from "./types.js";

export const MOST_ROWS = 300;

export const nameList = (entries) => element("ul", { className: "rows" }, ...entries.map(nameRow));

function nameRow({ name, note, ranks }) {
  const label = element("div", { className: "name" }, element("bdi", {}, name));
  if (note) label.append(element("small", {}, note));
  const given = ranks[0].type;
  if (given === null) return element("li", {}, label, element("small", {}, "no type"));

  const options = [...new Set([...about.types, given])].map((type) => new Option(described(type), type));
  const menu = element("select", { ariaLabel: `Type of ${name}` }, ...options);
  menu.onchange = () => correct(name, menu.value === given ? null : menu.value);
  const bars = ranks.map(({ type, confidence }) => bar(type, type, confidence, percent(confidence)));
  const row = element("li", {}, label, menu, element("div", {}, ...bars));
  return followCorrections(row, () => {
    menu.value = corrections.get(name) ?? given;
    menu.className = colourClass(menu.value);
    row.classList.toggle("corrected", corrections.has(name));
  });
}
