// How a type looks: its wording, its colour and its bar.

import { about } from "./api.js";
import { element } from "./dom.js";

const MEANINGS = new Map(Object.entries({
  "PER": "person",
  "ORG-PP": "public body", "ORG-CO": "company", "ORG-SP": "sports team", "ORG-ER": "education", "ORG-MU": "band",
  "LOC-FA": "facility", "LOC-OT": "land or water", "LOC-GP": "country or town",
  "PRO-EL": "electronics", "PRO-WE": "weapon", "PRO-VE": "vehicle", "PRO-AR": "work of art",
  "EVT-IN": "incident", "EVT-NA": "natural event", "EVT-OC": "occasion",
  "OTHER": "none of these",
}));

export const described = (type) => (MEANINGS.has(type) ? `${type} · ${MEANINGS.get(type)}` : type);
export const colourClass = (type) => (type === "OTHER" ? "" : `c${about.colours[type]}`);

export function bar(type, label, share, figure) {
  const track = element("span", { className: "track" });
  track.style.setProperty("--share", `${100 * share}%`);
  const className = `bar ${colourClass(type)}`;
  return element("div", { className }, element("span", {}, label), track, element("span", {}, figure));
}
