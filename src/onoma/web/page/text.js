// The Text tab.

import { ask } from "./api.js";
import { corrections, followCorrections } from "./corrections.js";
import { counted, element, percent } from "./dom.js";
import { Panel } from "./panel.js";
import { MOST_ROWS, nameList } from "./rows.js";
import { colourClass } from "./types.js";

const EXAMPLES = {
  "English": "Wangari Maathai studied at the University of Pittsburgh before she returned to Kenya. In 2004 she travelled to Oslo.",
  "Deutsch": "Angela Merkel besuchte Gent und sprach dort mit Vertretern der Siemens AG.",
  "Español": "Gabriel García Márquez trabajó en Bogotá para El Espectador antes de mudarse a México.",
  "हिन्दी": "सचिन तेंदुलकर का जन्म मुंबई में हुआ था और उन्होंने भारत के लिए क्रिकेट खेला।",
  "العربية": "ولد نجيب محفوظ في القاهرة، ودرس الفلسفة في جامعة القاهرة.",
};

new Panel("text").follow(EXAMPLES, async (text, signal) => {
  const [{ spans }] = (await ask("tag", { texts: [text] }, signal)).documents;
  const entries = [...Map.groupBy(spans, (span) => span.text)].map(([name, [first, ...others]]) => ({
    name,
    note: others.length ? counted(others.length + 1, "time") : "",
    ranks: [{ type: first.fine_type, confidence: first.confidence }],
  }));
  let heading = spans.length ? `${counted(spans.length, "name")} found` : "No names found";
  if (entries.length > MOST_ROWS) heading += `; the first ${MOST_ROWS} are listed under the text`;
  return [heading, markedText(text, spans), nameList(entries.slice(0, MOST_ROWS))];
});

function markedText(text, spans) {
  const characters = [...text]; // offsets count code points, and JavaScript's own count UTF-16 units
  const waiting = spans.toReversed();
  function fill(parent, start, end) {
    while (waiting.at(-1)?.start < end) {
      const span = waiting.pop();
      const marked = fill(mark(span), span.start, span.end);
      marked.toggleAttribute("data-opens-line", (characters[span.start - 1] ?? "\n") === "\n");
      parent.append(characters.slice(start, span.start).join(""), marked);
      start = span.end;
    }
    parent.append(characters.slice(start, end).join(""));
    return parent;
  }
  return fill(element("div", { className: "tagged" }), 0, characters.length);
}

function mark(span) {
  const made = element("mark");
  return followCorrections(made, () => {
    const corrected = corrections.get(span.text);
    made.className = colourClass(corrected ?? span.type);
    made.dataset.type = corrected ?? span.fine_type;
    made.dataset.note = corrected ? "✓" : percent(span.confidence);
  });
}
