// The user's corrections, the latest last. They live in this page alone, until they are downloaded.
//
// Each has a `key`, a `name` and a `type`. One from the Text tab also has `places` in a `text`, and if it
// `isLocal`, it holds nowhere else. The others hold for all the spellings that the server gives their key.

import { byId, counted, element, fill } from "./dom.js";
import { csv, saveFile } from "./files.js";
import { described } from "./types.js";

const listeners = [];

export const corrections = new Map();
export const ofNames = () => [...corrections.values()].filter(({ isLocal }) => !isLocal);
export const markSaved = (saved) => saved.forEach((correction) => (correction.isSaved = true));
const areSaved = () => [...corrections.values()].every(({ isSaved }) => isSaved);

// The listener takes the keys that changed, less the local ones.
export const onCorrected = (listener) => listeners.push(listener);

export function correct(correction) {
  corrections.delete(correction.key);
  corrections.set(correction.key, correction);
  announce([correction]);
}

export function uncorrect(...keys) {
  const removed = keys.map((key) => corrections.get(key));
  for (const key of keys) corrections.delete(key);
  announce(removed);
}

function announce(changed) {
  byId("corrections").hidden = !corrections.size;
  byId("corrections-count").textContent = counted(corrections.size, "correction");
  byId("save").hidden = !ofNames().length;
  fill(byId("corrections-list"), [...corrections.values()].map(listed).reverse());
  for (const listener of listeners) listener(changed.filter(({ isLocal }) => !isLocal).map(({ key }) => key));
}

function listed({ key, name, type, isLocal }) {
  const meaning = isLocal ? `${type === "OTHER" ? "not a name" : described(type)}, in the text` : described(type);
  const onclick = () => {
    uncorrect(key);
    byId("corrections-count").parentElement.focus();
  };
  const button = element("button", { ariaLabel: `Remove the correction of ${name}`, onclick }, "Remove");
  return element("li", {}, element("bdi", {}, name), element("small", {}, meaning), button);
}

byId("save").onclick = () => {
  saveFile(csv([["name", "type"], ...ofNames().map(({ name, type }) => [name, type])]), "corrections.csv");
  markSaved(ofNames());
};

byId("discard").onclick = () => {
  if (areSaved() || confirm(`Discard ${counted(corrections.size, "correction")}?`)) uncorrect(...corrections.keys());
};

addEventListener("beforeunload", (event) => {
  if (!areSaved()) event.preventDefault();
});
