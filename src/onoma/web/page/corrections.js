// The user's corrections, the latest last. They live in this page alone, until they are downloaded.
//
// Each has an `id`, a `name` and a `type`. With a `key`, it holds in Names and Table for the spellings that have that key.
// One from the Text tab has `places` in the `text` of a `draft`. No others say what a mention is.
// One that is `onlyForMasking` is about a number or the like, and so is in no download.

import { byId, counted, element, fill } from "./dom.js";
import { csv, saveFile } from "./files.js";
import { described } from "./types.js";

const [corrections, byKey, listeners] = [new Map(), new Map(), []];
let shownDraft;

export const ofNames = () => [...byKey.values()];
export const typesByName = () => Object.fromEntries(ofNames().map(({ name, type }) => [name, type]));
export const ofTexts = () => [...corrections.values()].filter(({ draft }) => draft);
export const correctionOf = ({ id, key, draft }) => (draft ? corrections.get(id) : byKey.get(key));

const isListed = (own) => byKey.get(own.key) === own;
export const teaches = (own) => Boolean(own.draft) && !own.onlyForMasking && !own.isAbsent;
// The others wait unseen, in case their text comes back.
const inForce = () => [...corrections.values()].filter((own) => isListed(own) || teaches(own) || own.draft === shownDraft);
const isUnsaved = (own) => !own.isSaved && (isListed(own) || teaches(own));
const areSaved = () => !inForce().some(isUnsaved);

export function markSaved(saved) {
  for (const correction of saved) correction.isSaved = true;
  drawCorrections(shownDraft);
}

// The listener takes the keys that changed.
export const onCorrected = (listener) => listeners.push(listener);

export function correct(...made) {
  const replaced = made.map(({ id, key }) => corrections.get(id ?? key) ?? {});
  for (const correction of made) {
    corrections.delete((correction.id ??= correction.key));
    corrections.set(correction.id, correction);
  }
  announce([...replaced, ...made]);
}

export function uncorrect(...removed) {
  for (const { id } of removed) corrections.delete(id);
  announce(removed);
}

// From Names or Table, what was decided in a text is left standing there.
export function undo(subject) {
  if (subject.draft) return uncorrect(subject);
  for (const own of ofTexts()) if (own.key === subject.key) own.key = null;
  uncorrect({ id: subject.key, key: subject.key });
}

function announce(changed) {
  byKey.clear();
  for (const own of corrections.values()) if (own.key) byKey.set(own.key, own);
  drawCorrections(shownDraft);
  for (const listener of listeners) listener(changed.map(({ key }) => key).filter(Boolean));
}

export function drawCorrections(draft) {
  shownDraft = draft;
  const all = inForce();
  const local = all.filter((own) => teaches(own) && !isListed(own));
  const earlier = local.filter((own) => own.draft !== draft && isUnsaved(own)).length;
  const texts = new Set(all.filter(teaches).map((own) => own.draft)).size;
  byId("corrections").hidden = !all.length;
  byId("corrections-count").textContent = counted(all.length, "correction");
  byId("corrections-local").textContent = local.length ? `· ${local.length} only in the download for training` : "";
  byId("corrections-earlier").textContent = earlier ? `Not yet downloaded: ${counted(earlier, "correction")} of an earlier text.` : "";
  byId("save").hidden = !byKey.size;
  byId("save-text").hidden = !texts;
  byId("save-text").textContent = `Download ${texts > 1 ? `${texts} texts` : "text"} for training`;
  fill(byId("corrections-list"), all.map(listed).reverse());
}

function listed(correction) {
  const { key, name, type } = correction;
  const words = type === "OTHER" && !key ? (correction.onlyForMasking ? "spared" : "not a name") : described(type);
  const isShown = correction.draft === shownDraft;
  const where = isListed(correction) ? "" : isShown ? ", in this text only" : ", in an earlier text";
  const meaning = words + (isShown && correction.isAbsent ? ", but no longer in this text" : where);
  const onclick = () => {
    uncorrect(correction);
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
  if (areSaved() || confirm(`Discard ${counted(inForce().length, "correction")}?`)) uncorrect(...corrections.values());
};

addEventListener("beforeunload", (event) => {
  if (!areSaved()) event.preventDefault();
});
