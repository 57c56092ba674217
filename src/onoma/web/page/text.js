// The Text tab.

import { about, ask } from "./api.js";
import { correct, drawCorrections, markSaved, ofTexts, onCorrected, typesByName, uncorrect } from "./corrections.js";
import { byId, counted, paragraphs, whenShown } from "./dom.js";
import { Editor } from "./editor.js";
import { csv, extension, inBase64, onCopy, onFileChosen, onTake, saveFile, stem, tsv } from "./files.js";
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
let [maskedCopy, chosenFile, picked] = [null, null, null];

// Reading a document

export function openDocument(file, chosenEncoding = "utf-8") {
  [chosenFile, encoding.value] = [file, chosenEncoding];
  encoding.parentElement.hidden = ["pdf", "docx", "png", "jpg", "jpeg", "tif", "tiff"].includes(extension(file));
  editor.replace("", {}, update);
  reading.show(`Reading ${file.name}…`, async (signal) => {
    const upload = { file: await inBase64(file), file_name: file.name, encoding: encoding.value };
    const { text, notes } = await ask("document", upload, signal);
    editor.replace(text, { fileName: file.name }, update);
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

const ownCorrections = () => ofTexts().filter(({ draft }) => draft === editor.draft);

function correctedText() {
  const { text } = editor;
  const corrections = ownCorrections().map((correction) => {
    const places = moved(correction.places, correction.text, text);
    // One that has lost a place stays with its old text, which may be typed again.
    if (places.length === correction.places.length) Object.assign(correction, { text, places });
    return { type: correction.type, places };
  });
  return { text, corrections, elsewhere: typesByName() };
}

function update(pause) {
  const { text, draft } = editor;
  if (text !== shown.text) adding.clear();
  for (const correction of ofTexts()) if (correction.text === text) correction.draft = draft; // it has come back
  drawCorrections(draft);
  updateMasked(pause);
  editor.input.dir = direction(text.slice(0, 5000)) ?? "ltr";
  if (!text.trim()) return panel.clear();
  panel.show("Finding the names…", async (signal) => {
    await pause;
    signal.throwIfAborted();
    const { spans, things } = await ask("text/marked", correctedText(), signal);
    if (text !== shown.text) pick(null);
    const current = ownCorrections().filter((own) => own.text === text);
    shown = { text, draft, spans, things, ids: new Map(current.map(({ places, id }) => [`${places}`, id])) };
    drawText(marked, text, spans, pick);
    rows.show(things.map(entryOf));
    return things.length ? `${counted(things.length, "name")}, in ${counted(spans.length, "mention")}` : "No names found";
  });
}

function updateMasked(pause) {
  if (!byId("mask").open || !editor.text.trim()) return masking.clear();
  masking.show("Masking…", async (signal) => {
    const options = { types: tickedTypes(byId("mask-types")), style: byId("mask-style").value, file_name: editor.draft.fileName };
    if (!options.types.length) throw new Refusal("Nothing would be hidden. Tick at least one type.");
    await pause;
    signal.throwIfAborted();
    maskedCopy = await ask("text/masked", { ...correctedText(), ...options }, signal);
    drawText(byId("masked"), maskedCopy.text);
    byId("mask-name").textContent = `as ${maskedCopy.file_name}`;
    return "Read it before you share it: masking can miss a name, and does not make a text anonymous.";
  });
}

// Correcting

const placeIn = ({ start, end }) => [start, end];

// It takes the place of an earlier correction of the same mentions.
function subjectAt(places, name, key) {
  return { id: shown.ids.get(`${places}`) ?? Symbol(), key, name, places, text: shown.text, draft: shown.draft };
}

function entryOf({ name, key, type, fine_type: fineType, confidence, other_spellings: others, sample, places }) {
  const subject = subjectAt(places, name, key);
  const also = others.length ? `, also as ${others.slice(0, 5).join("; ")}` : "";
  const remove = () => {
    uncorrect(...ownCorrections().filter((own) => key && own.key === key));
    correct({ ...subject, key: null, type: "OTHER" });
  };
  return {
    subject,
    type: fineType,
    ranks: shown.ids.has(`${places}`) ? [] : [{ type, confidence }],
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

// Where a name stands, less the mentions that are marked already, unless it has no others.
async function placesOf(name, type, signal) {
  const removals = correctedText().corrections.filter((own) => own.type === "OTHER");
  const { spans } = await ask("text/marked", { text: shown.text, corrections: [...removals, { name, type }] }, signal);
  const all = spans.filter((span) => span.is_corrected).map(placeIn);
  const taken = new Set(shown.spans.map((span) => `${placeIn(span)}`));
  const free = all.filter((place) => !taken.has(`${place}`));
  return free.length || picked ? free : all;
}

// A name that is new to the text is added wherever it stands. Otherwise only the picked mention is meant.
function add() {
  const [name, type, chosen] = [nameInput.value.trim(), typeMenu.value, picked && placeIn(picked)];
  const isLocal = picked && shown.spans.some(({ text }) => text === picked.text);
  adding.show("Adding…", async (signal) => {
    const places = isLocal ? [] : await placesOf(name, type, signal);
    if (chosen && !places.some((place) => `${place}` === `${chosen}`)) places.push(chosen);
    if (!places.length) throw new Refusal("This name is not in the text. To mark a part of a word or of a longer name, select it.");
    const [key] = isLocal ? [] : (await ask("keys", { names: [name] }, signal)).keys;
    correct({ ...subjectAt(places, name, key), type });
    pick(null);
  });
}

// Taking the names away

const named = (ending) => (shown.draft.fileName ? `${stem(shown.draft.fileName)}-${ending}` : ending);

function table() {
  const rows = shown.things.map(({ name, type, fine_type, places, other_spellings, sample }) => {
    return [name, type, fine_type, places.length, other_spellings.join("; "), sample.join("")];
  });
  return [["name", "type", "fine_type", "mentions", "other_spellings", "sample"], ...rows];
}

function saveForTraining() {
  const spans = shown.spans.map(({ is_corrected, ...span }) => span);
  saveFile(`${JSON.stringify({ text: shown.text, spans })}\n`, named("corrected-text.jsonl"));
  markSaved(ownCorrections());
}

typeMenu.append(...about.span_fine_types.map(typeOption));
encoding.append(...byId("encoding").cloneNode(true).options);
byId("mask-types").append(...about.span_types.map((type, at) => typeBox(type, at === 0)));
nameInput.maxLength = about.max_corrected_characters;

onFileChosen("document-file", openDocument);
encoding.onchange = () => openDocument(chosenFile, encoding.value);
byId("mask").ontoggle = byId("mask").onchange = () => updateMasked();
byId("add-form").onsubmit = (event) => {
  event.preventDefault();
  panel.whenDone(add);
};
marked.onclick = () => picked && getSelection().isCollapsed && pick(null);
byId("remove").onclick = () => {
  correct({ ...subjectAt([placeIn(picked)], nameInput.value), type: "OTHER" });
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
onCopy("text-copy", panel, () => tsv(table()));
onTake("text-save", panel, () => saveFile(csv(table()), named("mentions.csv")));
onTake("text-train", panel, saveForTraining);
onCopy("mask-copy", masking, () => maskedCopy.text);
onTake("mask-save", masking, () => saveFile(maskedCopy.text, maskedCopy.file_name));
onCorrected(() => whenShown("text", update));
update();
