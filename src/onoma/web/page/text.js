// The Text tab.

import { about, ask } from "./api.js";
import { correct, corrections, markSaved, onCorrected, uncorrect } from "./corrections.js";
import { byId, counted, paragraphs, whenShown } from "./dom.js";
import { Editor } from "./editor.js";
import { csv, extension, inBase64, onCopy, onFileChosen, onTake, saveFile, tsv } from "./files.js";
import { direction, drawText, moved, placeOf, sampleOf, selectedIn } from "./marks.js";
import { Panel, Refusal } from "./panel.js";
import { Rows } from "./rows.js";
import { tickedTypes, typeBox, typeOption } from "./types.js";

const EXAMPLES = {
  "A life, in English": "Wangari Maathai studied at the University of Pittsburgh before she returned to Kenya. In 2004 Maathai travelled to Oslo.",
  "A visit, in German": "Angela Merkel besuchte Gent und sprach dort mit Vertretern der Siemens AG.",
  "A writer, in Spanish": "Gabriel García Márquez trabajó en Bogotá para El Espectador antes de mudarse a México.",
  "A cricketer, in Hindi": "सचिन तेंदुलकर का जन्म मुंबई में हुआ था और उन्होंने भारत के लिए क्रिकेट खेला।",
  "A novelist, in Arabic": "ولد نجيب محفوظ في القاهرة، ودرس الفلسفة في جامعة القاهرة.",
};

const [reading, panel, adding, masking] = ["document", "text-output", "adding", "masking"].map((id) => new Panel(id));
const rows = new Rows("text-rows", about.span_fine_types, 100);
const editor = new Editor("text", EXAMPLES, edited);
const [marked, nameInput, typeMenu, encoding] = ["marked", "missed", "missed-type", "document-encoding"].map(byId);
let shown = { text: "", spans: [], things: [] };
let [maskedText, chosenFile, picked] = ["", null, null];

// Reading a document

export function openDocument(file, chosenEncoding = "utf-8") {
  [chosenFile, encoding.value] = [file, chosenEncoding];
  encoding.parentElement.hidden = ["pdf", "docx"].includes(extension(file));
  reading.show(`Reading ${file.name}…`, async (signal) => {
    const upload = { file: await inBase64(file), file_name: file.name, encoding: encoding.value };
    const { text, notes } = await ask("document", upload, signal);
    editor.replace(text, update);
    byId("document-notes").replaceChildren(...paragraphs(notes));
    return `Read ${file.name}`;
  });
}

function edited(pause) {
  reading.clear();
  encoding.parentElement.hidden = true;
  update(pause);
}

// Marking and masking

function correctedText() {
  const { text } = editor;
  const listed = [...corrections.values()].map((correction) => {
    const places = correction.places ? moved(correction.places, correction.text, text) : [];
    // One that has lost a place stays with its old text, which Undo may bring back.
    if (places.length === correction.places?.length) Object.assign(correction, { text, places });
    return { type: correction.type, name: correction.isLocal ? null : correction.name, places };
  });
  return { text, corrections: listed };
}

function update(pause) {
  updateMasked(pause);
  editor.input.dir = direction(editor.text.slice(0, 5000)) ?? "ltr";
  if (!editor.text.trim()) return panel.clear();
  panel.show("Finding the names…", async (signal) => {
    await pause;
    signal.throwIfAborted();
    const request = correctedText();
    const { spans, things } = await ask("text/marked", request, signal);
    const isSameText = request.text === shown.text;
    shown = { text: request.text, spans, things };
    if (!isSameText) pick(null);
    drawText(marked, shown.text, spans, pick);
    rows.show(things.map(entryOf), isSameText);
    return things.length ? `${counted(things.length, "name")}, in ${counted(spans.length, "mention")}` : "No names found";
  });
}

function updateMasked(pause) {
  const types = tickedTypes(byId("mask-types"));
  if (!byId("mask").open || !editor.text.trim() || !types.length) return masking.clear();
  masking.show("Masking…", async (signal) => {
    await pause;
    signal.throwIfAborted();
    maskedText = (await ask("text/masked", { ...correctedText(), types, style: byId("mask-style").value }, signal)).text;
    drawText(byId("masked"), maskedText);
    return "Read it before you share it: masking can miss a name, and does not make a text anonymous.";
  });
}

// Correcting

const localTo = (name, places) => ({ key: `\n${places}`, name, places, text: shown.text, isLocal: true });

function entryOf({ name, key, type, fine_type: fineType, confidence, other_spellings: others, sample, places }) {
  const local = localTo(name, places);
  const subject = key ? { ...local, key, isLocal: false } : local;
  const also = others.length ? `, also as ${others.slice(0, 5).join("; ")}` : "";
  const remove = () => {
    if (corrections.get(key)?.places) uncorrect(key); // it was added or typed here
    correct({ ...local, type: "OTHER" });
  };
  return {
    subject,
    type: fineType,
    ranks: corrections.has(subject.key) ? [] : [{ type, confidence }],
    note: places.length > 1 ? counted(places.length, "mention") + also : "",
    sample: sampleOf(...sample),
    remove,
  };
}

// A mark, a selection or nothing becomes what the form is about.
function pick(place) {
  if (place && (!place.text || place.end - place.start > about.max_corrected_characters)) return;
  marked.querySelector(".picked")?.classList.remove("picked");
  picked = place && (shown.spans.find(({ start, end }) => start === place.start && end === place.end) ?? place);
  nameInput.value = picked?.text.replace(/\s+/g, " ") ?? "";
  if (about.span_fine_types.includes(picked?.fine_type)) typeMenu.value = picked.fine_type;
  showPicked();
}

function showPicked() {
  byId("add").textContent = picked?.type ? "Change" : "Add";
  byId("remove").hidden = !picked;
  adding.clear();
}

const plain = (text) => text.normalize().replace(/\s+/g, " ").toLowerCase();

function add(event) {
  event.preventDefault();
  const [name, type] = [nameInput.value.trim(), typeMenu.value];
  const local = localTo(name, picked ? [[picked.start, picked.end]] : []);
  // A name that is new to the text is added wherever it stands. Otherwise only this mention is meant.
  const isLocal = Boolean(picked) && shown.spans.some(({ text }) => text === picked.text);
  adding.show("Adding…", async (signal) => {
    if (!plain(editor.text).includes(plain(name))) throw new Refusal("This name is not in the text.");
    const [key] = isLocal ? [local.key] : (await ask("keys", { names: [name] }, signal)).keys;
    if (key) correct({ ...local, key, type, isLocal });
    pick(null);
  });
}

// Taking the names away

function table() {
  const rows = shown.things.map(({ name, type, fine_type, places, other_spellings, sample }) => {
    return [name, type, fine_type, places.length, other_spellings.join("; "), sample.join("")];
  });
  return [["name", "type", "fine_type", "mentions", "other_spellings", "sample"], ...rows];
}

function saveForTraining() {
  const spans = shown.spans.map(({ is_corrected, ...span }) => span);
  saveFile(`${JSON.stringify({ text: shown.text, spans })}\n`, "corrected-text.jsonl");
  markSaved([...corrections.values()].filter(({ text }) => text === shown.text));
}

typeMenu.append(...about.span_fine_types.map(typeOption));
encoding.append(...byId("encoding").cloneNode(true).options);
byId("mask-types").append(...about.span_types.map((type, at) => typeBox(type, at === 0)));
nameInput.maxLength = about.max_corrected_characters;

onFileChosen("document-file", openDocument);
encoding.onchange = () => openDocument(chosenFile, encoding.value);
byId("mask").ontoggle = byId("mask").onchange = () => updateMasked();
byId("add-form").onsubmit = add;
byId("remove").onclick = () => {
  correct({ ...localTo(nameInput.value, [[picked.start, picked.end]]), type: "OTHER" });
  pick(null);
  nameInput.focus({ preventScroll: true });
};
nameInput.oninput = () => {
  picked = null;
  showPicked();
};
document.addEventListener("selectionchange", () => {
  const place = selectedIn(marked);
  if (place) pick(place);
});
editor.input.onselect = ({ target: { value, selectionStart: start, selectionEnd: end } }) => {
  if (value === shown.text) pick(placeOf(value.slice(0, start), value.slice(start, end)));
};
onCopy("text-copy", () => tsv(table()));
onTake("text-save", () => saveFile(csv(table()), "mentions.csv"));
onTake("text-train", saveForTraining);
onCopy("mask-copy", () => maskedText);
onTake("mask-save", () => saveFile(maskedText, "masked.txt"));
onCorrected(() => whenShown("text", update));
update();
