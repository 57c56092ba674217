// The Names tab.

import { ask } from "./api.js";
import { counted, number } from "./dom.js";
import { Panel } from "./panel.js";
import { MOST_ROWS, nameList } from "./rows.js";

const EXAMPLES = {
  "Many scripts": "Siemens AG\nமதுரை\nنجيب محفوظ\nОзеро Байкал\nBoeing 747\nΠανεπιστήμιο Αθηνών",
  "Payees": "ACME LOGISTICS LTD\nOkafor, Chinwe\nCity of Rotterdam\nDr. A. Lindqvist\nn/a",
  "Ambiguous": "Jordan\nAjax\nAmazon\nPhoenix\nTitanic",
};

new Panel("names").follow(EXAMPLES, async (text, signal) => {
  const all = text.split("\n").map((line) => line.trim()).filter(Boolean);
  const names = all.slice(0, MOST_ROWS);
  const { predictions } = await ask("classify", { names, top: 3 }, signal);
  const heading = all.length > names.length
    ? `The first ${names.length} of ${number(all.length)} names. The Table tab takes whole files.`
    : counted(names.length, "name");
  const entries = predictions.map((best, at) => ({ name: names[at], ranks: [best, ...best.alternatives] }));
  return [heading, nameList(entries)];
});
