// The Unmask tab.

import { ask } from "./api.js";
import { byId, counted } from "./dom.js";
import { typingPause } from "./editor.js";
import { onCopy, onFileChosen, onTake, saveFile } from "./files.js";
import { currentKey, onKeyReplaced, replaceKey, settleKey } from "./key.js";
import { drawText } from "./marks.js";
import { Panel, Refusal } from "./panel.js";

const [panel, opening] = [new Panel("unmask-output"), new Panel("key-opening", { isAboutFile: true })];
const input = byId("unmask-input");
let restored = "";

export function openKey(file) {
  opening.show(`Reading ${file.name}…`, async (signal) => {
    const key = await new Response(file).json().catch(() => null);
    if (!key?.labels) throw new Refusal(`${file.name} is not a masking key, or is damaged.`);
    await ask("unmask", { texts: [], key }, signal); // which checks it
    replaceKey(key);
  });
}

// With another key, a label would come back as someone else.
function describe({ labels }) {
  const first = labels.slice(0, 3).map(({ type, number, spellings }) => `${type}_${number} is ${Object.keys(spellings)[0]}`);
  return `In this key of ${counted(labels.length, "label")}, ${first.join(", ")}. An answer to an older copy needs that copy's key.`;
}

export function updateUnmasked(pause) {
  settleKey();
  const key = currentKey();
  byId("key-state").textContent = key?.labels.length ? describe(key) : "There is no key yet.";
  byId("key-save").hidden = byId("key-new").hidden = !key;
  if (!input.value.trim()) return panel.clear();
  panel.show("Bringing the names back…", async (signal) => {
    if (!key) throw new Refusal("Open the key of the masked copy, or mask a text with numbered labels first.");
    await pause;
    const { texts, unknown } = await ask("unmask", { texts: [input.value], key }, signal);
    drawText(byId("unmasked"), (restored = texts[0]));
    if (unknown.length) return `Left as they are, since the key does not have them: ${unknown.join(", ")}`;
    return restored === input.value ? "This text has no numbered labels." : "With the names back";
  });
}

input.oninput = () => updateUnmasked(typingPause());
onKeyReplaced(updateUnmasked);
onFileChosen("key-file", openKey);
onCopy("unmask-copy", panel, () => restored);
onTake("unmask-save", panel, () => saveFile(restored, "unmasked.txt"));
