// The Text tab.

import { about, ask } from "./api.js";
import { correct, correctionOf, drawCorrections, markSaved, ofTexts, onCorrected, teaches, typesByName, uncorrect } from "./corrections.js";
import { byId, counted, paragraphs, whenShown } from "./dom.js";
import { Editor } from "./editor.js";
import { csv, extension, inBase64, onCopy, onFileChosen, onTake, saveFile, stem, tsv } from "./files.js";
import { drawText, sampleOf, selectedIn } from "./marks.js";
import { updateMasked } from "./masking.js";
import { Panel, Refusal } from "./panel.js";
import { follow, isRevision, offsetsOf, placeOf } from "./places.js";
import { Rows } from "./rows.js";
import { isPattern, PERSON, typeOption } from "./types.js";

const EXAMPLES = {
  "A life, in English": "Wangari Maathai studied at the University of Pittsburgh before she returned to Kenya. In 2004 Maathai travelled to Oslo.",
  "A visit, in German": "Angela Merkel besuchte Gent und sprach dort mit Vertretern der Siemens AG.",
  "A writer, in Spanish": "Gabriel García Márquez trabajó en Bogotá para El Espectador antes de mudarse a México.",
  "A cricketer, in Hindi": "सचिन तेंदुलकर का जन्म मुंबई में हुआ था और उन्होंने भारत के लिए क्रिकेट खेला।",
  "A novelist, in Arabic": "ولد نجيب محفوظ في القاهرة، ودرس الفلسفة في جامعة القاهرة.",
};

const [reading, training] = ["document", "training"].map((id) => new Panel(id, { isAboutFile: true }));
const [panel, adding] = ["text-output", "adding"].map((id) => new Panel(id));
const rows = new Rows("text-rows", about.span_fine_types, 100);
const editor = new Editor("text", EXAMPLES, edited);
const [marked, nameInput, typeMenu, encoding] = ["marked", "missed", "missed-type", "document-encoding"].map(byId);
let shown = { text: "", spans: [], things: [] };
let [chosenFile, picked, lastDraft] = [null, null, {}];

// Reading a document

export function openDocument(file, chosenEncoding = "utf-8") {
  [chosenFile, encoding.value] = [file, chosenEncoding];
  encoding.parentElement.hidden = ["pdf", "docx", "png", "jpg", "jpeg", "tif", "tiff"].includes(extension(file));
  adding.clear();
  editor.replace("", {}, update);
  byId("document-notes").replaceChildren();
  reading.show(`Reading ${file.name}…`, async (signal) => {
    const upload = { file: await inBase64(file), file_name: file.name, encoding: encoding.value };
    const { text, notes, copy_format: format, from_tables: found } = await ask("document", upload, signal);
    const document = { upload, format, text: text.replace(/\r\n?/g, "\n") }; // as the box will have it
    const { fromServer } = offsetsOf(text);
    const dropped = [...text.matchAll(/\r\n/g)].map(({ index }) => index);
    const inBox = (unit) => unit - dropped.filter((at) => at + 1 < unit).length;
    const fromTables = found.map(({ type, places }) => ({ type, text: document.text, places: places.map((own) => own.map(fromServer).map(inBox)) }));
    editor.replace(text, { fileName: file.name, document, fromTables }, update);
    byId("document-notes").replaceChildren(...paragraphs(notes));
    return `Read ${file.name}`;
  });
}

function edited(pause) {
  reading.clear();
  adding.clear();
  encoding.parentElement.hidden = true;
  update(pause);
}

// Marking

const correctionsOf = (draft) => ofTexts().filter((own) => own.draft === draft);
// The box has no columns, so what only they have shown goes along as if it were corrected.
const allOf = (draft) => [...(draft.fromTables ?? []), ...correctionsOf(draft)];
const placeIn = ({ start, end }) => [start, end];

// A name that was added, or is always a person, is that wherever it is typed. No other correction may unmask a new mention.
const holdsByName = ({ isAdded, key, type }) => isAdded || (key && type === PERSON);
const hides = ({ isAdded, type }) => isAdded || type === PERSON || isPattern(type);

function corrected(text, corrections) {
  const { toServer } = offsetsOf(text);
  follow(corrections, text, 0, hides);
  const asked = corrections.map((own) => ({
    type: own.type,
    name: holdsByName(own) ? own.name : null,
    places: own.places.map((place) => place.map(toServer)),
  }));
  const numbers = ofTexts().filter(({ isAdded, type }) => isAdded && isPattern(type));
  return { text, corrections: asked, elsewhere: { ...Object.fromEntries(numbers.map(({ name, type }) => [name, type])), ...typesByName() } };
}

// A text that comes back has its corrections again, and so has a new version of the last one.
function inherit(draft, text) {
  for (const correction of ofTexts()) if (correction.text === text) correction.draft = draft;
  const earlier = correctionsOf(lastDraft);
  if (draft.text || !earlier.length || correctionsOf(draft).length || !isRevision(lastDraft.text, text)) return;
  const heirs = earlier.map((own) => ({ ...own, draft, isSaved: false }));
  follow(heirs, text, 0, hides);
  // If a mention is gone, the earlier text still has something to teach.
  if (heirs.some(({ places }, at) => places.length < earlier[at].places.length)) {
    return correct(...heirs.filter((own) => own.places.length || own.isAdded).map((own) => ({ ...own, id: Symbol() })));
  }
  correct(...heirs);
}

function update(pause) {
  const { text, draft } = editor;
  inherit(draft, text);
  if (text.trim()) lastDraft = draft;
  const corrections = allOf(draft);
  follow(corrections, (draft.text = text), pause ? editor.input.selectionEnd : 0, hides);
  for (const own of corrections) own.isAbsent = !own.places.length && (own.isAbsent || !holdsByName(own) || !text);
  drawCorrections(draft);
  const request = () => corrected(text, corrections);
  const marking = text.trim() ? panel.show("Finding the names…", mark) : panel.clear();
  updateMasked({ draft, request, marking });

  async function mark(signal) {
    await pause;
    signal.throwIfAborted();
    const types = [...about.span_types, ...about.identifier_types, ...(byId("dates").checked ? about.expression_types : [])];
    const { spans, things, keys } = await ask("text/marked", { ...request(), types }, signal);
    const { fromServer } = offsetsOf(text);
    for (const span of spans) [span.start, span.end] = placeIn(span).map(fromServer);
    for (const thing of things) thing.places = thing.places.map((place) => place.map(fromServer));
    shown = { text, draft, spans, things };
    adoptPlaces(corrections, spans);
    const doubted = things.filter(({ key, type, places }) => {
      return type !== PERSON && correctionOf({ key })?.type === PERSON && !subjectAt(places).isEarlier;
    });
    byId("mask-doubted").textContent = doubted.length
      ? `You marked as a person elsewhere what is something else here: ${doubted.map(({ name }) => name).join(", ")}. Change its type to hide it.`
      : "";
    if (picked && picked.within.text !== text) pick(null);
    drawText(marked, text, spans, (span) => pick(span));
    rows.show(things.map(entryOf));
    settle(corrections, keys);
    return headingOf(things);
  }
}

// A mention that was found by its name keeps the correction if it is respelt.
function adoptPlaces(corrections, spans) {
  const taken = new Set(corrections.flatMap(({ places }) => places.map(String)));
  const free = Map.groupBy(spans.filter((span) => span.is_corrected && !taken.has(`${placeIn(span)}`)), ({ text }) => text);
  for (const own of corrections.filter(holdsByName).reverse()) {
    own.places = [...own.places, ...(free.get(own.name) ?? []).map(placeIn)].sort(([one], [other]) => one - other);
    free.delete(own.name);
  }
}

// The server gives a key for each correction whose name it has found.
function settle(corrections, keys) {
  for (const [at, own] of corrections.entries()) own.isAbsent = !own.places.length && !keys[at];
  drawCorrections(shown.draft);
  for (const [at, own] of corrections.entries()) {
    if (!own.isNew) continue;
    own.isNew = false;
    if (!own.isAbsent) {
      if (!own.onlyForMasking) correct(Object.assign(own, { key: keys[at] }));
      continue;
    }
    uncorrect(own);
    nameInput.value ||= own.name;
    adding.show("", async () => {
      throw new Refusal("This name is not in the text, or only within a longer word or name. To mark it there, select it.");
    });
  }
}

function headingOf(things) {
  const names = things.filter(({ type }) => !isPattern(type));
  const mentions = names.reduce((sum, { places }) => sum + places.length, 0);
  const others = things.length > names.length ? `, and ${counted(things.length - names.length, "other detail")}` : "";
  return (names.length ? `${counted(names.length, "name")}, in ${counted(mentions, "mention")}` : "No names found") + others;
}

// Correcting

// It takes the place of an earlier correction of the same mentions.
function subjectAt(places, name, key, { text, draft } = shown) {
  const hasPlaces = (own) => places.length && own.places[0]?.[0] === places[0][0] && `${own.places}` === `${places}`;
  const isSame = (own) => (hasPlaces(own) && own.text === text) || (key && own.key === key && holdsByName(own));
  const { id = Symbol(), isAdded, type } = correctionsOf(draft).findLast(isSame) ?? {};
  return { id, isAdded: isAdded && Boolean(key || isPattern(type)), key, name, places, text, draft, isEarlier: Boolean(type) };
}

function entryOf({ name, key, type, fine_type: fineType, confidence, other_spellings: others, sample, places, value }) {
  const subject = { ...subjectAt(places, name, key), onlyForMasking: isPattern(type) };
  const also = others.length ? `, also as ${others.slice(0, 5).join("; ")}` : "";
  const remove = () => {
    uncorrect(...correctionsOf(subject.draft).filter((own) => key && own.key === key));
    correct({ ...subject, key: null, isAdded: false, type: "OTHER" });
  };
  return {
    subject,
    type: isPattern(type) ? type : fineType,
    ranks: subject.isEarlier || isPattern(type) ? [] : [{ type, confidence }],
    note: [value, places.length > 1 && counted(places.length, "mention") + also].filter(Boolean).join(" · "),
    sample: sampleOf(...sample),
    remove,
  };
}

// A mark, a selection or nothing becomes what the form is about.
function pick(place, within = shown) {
  if (place && (!place.text || place.end - place.start > about.max_corrected_characters)) return;
  marked.querySelector(".picked")?.classList.remove("picked");
  const span = place && within.text === shown.text && shown.spans.find((own) => `${placeIn(own)}` === `${placeIn(place)}`);
  picked = place && { ...(span || place), within };
  nameInput.value = picked?.text.replace(/\s+/g, " ") ?? "";
  const offered = [picked?.fine_type, picked?.type].find((type) => [...typeMenu.options].some(({ value }) => value === type));
  typeMenu.value = offered ?? PERSON; // the last type may be one that is not masked
  showPicked();
}

function showPicked() {
  byId("add").textContent = picked?.type ? "Change" : "Add";
  byId("remove").textContent = isPattern(picked?.type) ? "Spare" : "Not a name";
  byId("remove").hidden = !picked;
  adding.clear();
}

// A name that is new to the text is added wherever it stands. Otherwise only the picked mention is meant.
function correctPicked(type) {
  const isAdded = type !== "OTHER" && !(picked && shown.spans.some(({ text }) => text === picked.text));
  const subject = subjectAt(picked ? [placeIn(picked)] : [], nameInput.value.trim(), null, picked?.within ?? editor);
  const onlyForMasking = isPattern(type === "OTHER" ? picked.type : type);
  pick(null);
  correct({ ...subject, type, isAdded, isNew: isAdded, onlyForMasking });
}

// Taking the names away

const named = ({ fileName }, ending) => (fileName ? `${stem(fileName)}-${ending}` : ending);

function table() {
  const hasValues = byId("dates").checked;
  const rows = shown.things.map(({ name, type, fine_type, places, other_spellings, sample, value }) => {
    return [name, type, fine_type, places.length, other_spellings.join("; "), sample.join(""), ...(hasValues ? [value] : [])];
  });
  return [["name", "type", "fine_type", "mentions", "other_spellings", "sample", ...(hasValues ? ["value"] : [])], ...rows];
}

// Each text is marked anew, with names alone. `marks` tells that a name which it lacks is none.
function saveForTraining(chooseDrafts) {
  training.show("Preparing the file…", async function work(signal) {
    const [drafts, lines, before] = [chooseDrafts(), [], ofTexts()];
    for (const draft of drafts) {
      const request = corrected(draft.text, allOf(draft).filter((own) => (own.draft ? teaches(own) : !isPattern(own.type))));
      const spans = (await ask("text/marked", request, signal)).spans.map(({ is_corrected, ...span }) => span);
      lines.push(`${JSON.stringify({ text: request.text, spans, marks: about.span_types })}\n`);
    }
    const now = ofTexts();
    if (now.length !== before.length || now.some((own, at) => own !== before[at])) return work(signal);
    saveFile(lines.join(""), drafts.length > 1 ? "corrected-texts.jsonl" : named(drafts[0], "corrected-text.jsonl"));
    markSaved(drafts.flatMap(correctionsOf));
  });
}

typeMenu.append(...[...about.span_fine_types, ...about.identifier_types].map(typeOption));
encoding.append(...byId("encoding").cloneNode(true).options);
nameInput.maxLength = about.max_corrected_characters;

onFileChosen("document-file", openDocument);
encoding.onchange = () => openDocument(chosenFile, encoding.value);
byId("dates").onchange = () => update();
byId("add-form").onsubmit = (event) => {
  event.preventDefault();
  if (nameInput.value.trim()) correctPicked(typeMenu.value);
};
marked.onclick = () => picked && getSelection().isCollapsed && pick(null);
byId("remove").onclick = () => {
  correctPicked("OTHER");
  nameInput.focus({ preventScroll: true });
};
nameInput.oninput = () => {
  if (picked?.type && [picked.type, picked.fine_type].includes(typeMenu.value)) typeMenu.value = PERSON;
  picked = null;
  showPicked();
};
document.addEventListener("selectionchange", () => {
  const place = selectedIn(marked);
  if (place) pick(place);
});
// The box also tells of its selection as it loses the focus, by when the user has gone on.
editor.input.onselect = ({ target: { value, selectionStart: start, selectionEnd: end } }) => {
  if (document.activeElement === editor.input) pick(placeOf(start, value.slice(start, end)), { text: value, draft: editor.draft });
};
onCopy("text-copy", panel, () => tsv(table()));
onTake("text-save", panel, () => saveFile(csv(table()), named(shown.draft, "mentions.csv")));
byId("text-train").onclick = () => saveForTraining(() => [editor.draft]);
byId("save-text").onclick = () => saveForTraining(() => [...new Set(ofTexts().filter(teaches).map(({ draft }) => draft))]);
onCorrected(() => whenShown("text", update));
update();
