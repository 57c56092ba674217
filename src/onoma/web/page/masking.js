// The masked copy of the Text tab.

import { about, ask } from "./api.js";
import { byId, paragraphs } from "./dom.js";
import { onCopy, onTake, saveFile } from "./files.js";
import { keepKey, keyToAddTo, onKeyReplaced, saveKey, settleKey, showKey } from "./key.js";
import { drawText } from "./marks.js";
import { Panel, Refusal } from "./panel.js";
import { PERSON, tickedTypes, typeBox } from "./types.js";

const FORMATS = { docx: "Word file", pdf: "PDF" };
const [panel, copying] = [new Panel("masking"), new Panel("copying")];
let latest = { draft: {} };
let [asked, copy] = [null, null];

// `request` gives the corrected text, once `marking` is over: the large model then has nothing left to read.
export function updateMasked(job = latest) {
  const { draft, request, marking } = job;
  if (draft !== latest.draft) settleKey();
  const wasCopying = copying.isBusy && draft === latest.draft;
  latest = job;
  copying.clear();
  byId("mask-dates").hidden = !byId("dates").checked;
  if (!byId("mask").open || !draft.text?.trim()) return panel.clear();
  if (wasCopying) saveOwnFormat();

  panel.show("Masking…", async (signal) => {
    const types = ["mask-names", "mask-contacts", "mask-dates"].map(byId).flatMap((own) => (own.hidden ? [] : tickedTypes(own)));
    if (!types.length) throw new Refusal("Nothing would be hidden. Tick at least one type.");
    await marking;
    signal.throwIfAborted();
    const style = byId("mask-style").value;
    const question = { ...request(), types, style, file_name: draft.fileName, key: style === "numbered" && keyToAddTo() };
    [copy, asked] = [await ask("text/masked", question, signal), question];
    showKey(copy.key);
    drawText(byId("masked"), copy.text);
    drawDownloads(draft);
    return "Read it before you share it: masking can miss a name, and does not make a text anonymous.";
  });
}

// An edit may take out what the user wants nobody to see, and the file would still have it.
const isEdited = ({ text, document }) => text !== document?.text;

function drawDownloads(draft) {
  const format = draft.document?.format;
  const words = FORMATS[format] ?? `.${format} file`;
  Object.assign(byId("mask-file"), { hidden: !format || isEdited(draft), textContent: `Download masked ${words}` });
  byId("mask-edited").textContent = format && isEdited(draft) ? `The text has been edited, so the copy is no ${words}.` : "";
  byId("mask-key").hidden = !copy.key;
  byId("mask-name").textContent = `as ${copy.file_name}`;
}

function saveOwnFormat() {
  copying.show("Preparing the file…", async (signal) => {
    const { draft } = latest;
    await panel.finished();
    signal.throwIfAborted();
    if (!panel.isDone || isEdited(draft)) return;
    keepKey(copy.key);
    const masking = { ...asked, key: copy.key ?? false };
    const { file, file_name: name, notes, key } = await ask("document/masked", { ...draft.document.upload, masking }, signal);
    keepKey((copy.key = key)); // the file may have more names than its text, such as in a link
    saveFile(Uint8Array.from(atob(file), (byte) => byte.charCodeAt()), name);
    byId("copy-notes").replaceChildren(...paragraphs(notes));
    return `Downloaded ${name}`;
  });
}

function takenText() {
  keepKey(copy.key);
  return copy.text;
}

byId("mask-names").append(...about.span_types.map((type) => typeBox(type, type === PERSON)));
byId("mask-contacts").append(...about.identifier_types.map((type) => typeBox(type, true)));
byId("mask-dates").append(...about.expression_types.map((type) => typeBox(type)));
byId("mask").ontoggle = byId("mask").onchange = () => updateMasked();
byId("masked").oncopy = () => keepKey(copy.key);
byId("mask-file").onclick = saveOwnFormat;
onKeyReplaced(updateMasked);
onCopy("mask-copy", panel, takenText);
onTake("mask-save", panel, () => saveFile(takenText(), copy.file_name));
onTake("mask-key", panel, () => copying.finished().then(saveKey));
