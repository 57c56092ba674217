// The Names tab.

import { about, ask } from "./api.js";
import { correctionOf } from "./corrections.js";
import { counted, number } from "./dom.js";
import { Editor } from "./editor.js";
import { csv, onCopy, onTake, saveFile, tsv } from "./files.js";
import { Panel, Refusal } from "./panel.js";
import { Rows } from "./rows.js";

const EXAMPLES = {
  "Names in many scripts": "Siemens AG\nமதுரை\nنجيب محفوظ\nОзеро Байкал\nBoeing 747\nΠανεπιστήμιο Αθηνών",
  "Payees": "ACME LOGISTICS LTD\nOkafor, Chinwe\nCity of Rotterdam\nDr. A. Lindqvist\nn/a",
  "Ambiguous names": "Jordan\nAjax\nAmazon\nPhoenix\nTitanic",
};

const panel = new Panel("names-output");
const rows = new Rows("names-rows", about.types, 100);
const editor = new Editor("names", EXAMPLES, update);
let entries = []; // with the empty lines, so that a copy fits beside the column that was pasted

function update(pause) {
  if (!editor.text.trim()) return panel.clear();
  panel.show("Typing the names…", async (signal) => {
    await pause;
    const names = editor.text.trimEnd().split("\n").map((line) => line.trim());
    if (names.length > about.max_names) {
      throw new Refusal(`There are over ${number(about.max_names)} names. The Table tab takes longer lists.`);
    }
    const [{ predictions }, { keys }] = await Promise.all([
      ask("classify", { names, top: 3 }, signal),
      ask("keys", { names }, signal),
    ]);
    entries = predictions.map((best, at) => ({
      subject: { key: keys[at], name: names[at] },
      type: best.type,
      ranks: [best, ...best.alternatives],
    }));
    const filled = entries.filter(({ subject }) => subject.key);
    rows.show(filled);
    return counted(filled.length, "name");
  });
}

function table() {
  const answers = entries.map(({ subject, ranks }) => {
    const { type, confidence = 1 } = correctionOf(subject) ?? ranks[0];
    return [subject.name, type, confidence && Number(confidence.toFixed(4))];
  });
  return [["name", "type", "confidence"], ...answers];
}

onCopy("names-copy", panel, () => tsv(table()));
onTake("names-save", panel, () => saveFile(csv(table()), "names.csv"));
update();
