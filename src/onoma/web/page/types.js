// How a type looks: its wording, its colour and its bar.

import { about } from "./api.js";
import { element } from "./dom.js";

const usual = Object.keys(about.words);

export const [PERSON] = about.span_types;
export const isPattern = (type) => about.identifier_types.includes(type) || about.expression_types.includes(type);
export const inOrder = (types) => types.toSorted((one, other) => usual.indexOf(one) - usual.indexOf(other));
export const colourClass = (type) => (type === "OTHER" ? "" : `c${about.colours[type]}`);

// In words, with the code second.
export function described(type) {
  const words = type === null ? "no type" : about.words[type];
  return type === null || words === type ? words : `${words} · ${type}`;
}

export const typeOption = (type) => new Option(described(type), type ?? "");

export function typeBox(type, checked = false) {
  const box = element("input", { type: "checkbox", value: type, defaultChecked: checked });
  return element("label", { className: "check" }, box, described(type));
}

export const tickedTypes = (parent) => [...parent.querySelectorAll(":checked")].map((box) => box.value);

export function bar(type, share, figure) {
  const track = element("span", { className: "track" });
  track.style.setProperty("--share", `${100 * share}%`);
  const className = `bar ${colourClass(type)}`;
  const label = element("span", {}, ...described(type).split(/(?<= )(?=· )/).map((part) => element("span", {}, part)));
  return element("div", { className }, label, track, element("span", {}, figure));
}
