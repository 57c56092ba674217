// The masking key. One serves all the texts, so that a number never stands for two people.
//
// The masked copy in view changes as the user works, so its numbers are only settled once it may have been used.

import { byId } from "./dom.js";
import { saveFile } from "./files.js";

const listeners = [];
let [settled, inView, saved] = [null, null, null];
let isNeeded = false;

export const currentKey = () => inView ?? settled;
export const keyToAddTo = () => settled ?? true;
export const onKeyReplaced = (listener) => listeners.push(listener);
export const showKey = (key) => (inView = key);
export const settleKey = () => ([settled, inView] = [currentKey(), null]);

const labelsOf = (key) => `${key?.labels.map(({ type, number }) => type + number) ?? []}`;
const isUnsaved = () => isNeeded && labelsOf(settled) !== labelsOf(saved);

// For a copy that leaves the page.
export function keepKey(key) {
  if (key) [settled, inView, isNeeded] = [key, null, true];
}

export function saveKey() {
  settleKey();
  saveFile(`${JSON.stringify((saved = settled))}\n`, "key.json");
}

export function replaceKey(key) {
  if (isUnsaved() && !confirm("The key to your masked copies has not been downloaded. Discard it?")) return;
  [settled, inView, saved, isNeeded] = [key, null, key, false];
  for (const listener of listeners) listener();
}

byId("key-save").onclick = saveKey;
byId("key-new").onclick = () => replaceKey(null);
addEventListener("beforeunload", (event) => {
  if (isUnsaved()) event.preventDefault();
});
