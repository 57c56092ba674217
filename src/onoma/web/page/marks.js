// A text with its names marked.

import { element, fill, percent } from "./dom.js";
import { placeOf } from "./places.js";
import { colourClass, described, isPattern } from "./types.js";

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const WORD = /(?<![\p{L}\p{M}[])\p{L}[\p{L}\p{M}]*/gu; // but no label such as [PER]

// That of most words, or nothing if there are none.
function direction(text) {
  const words = text.match(WORD);
  return words && (2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= words.length ? "rtl" : "ltr");
}

// `pick` takes the span of a mark that is clicked.
export function drawText(box, text, spans = [], pick = null) {
  const waiting = spans.toReversed();

  function addSpan(parent, start) {
    const span = waiting.pop();
    const made = mark(span, pick);
    parent.append(text.slice(start, span.start), made);
    start = span.start;
    while (waiting.at(-1)?.start < span.end) start = addSpan(made, start);
    made.append(text.slice(start, span.end));
    return span.end;
  }

  const lines = [];
  for (let start = 0; start < text.length; ) {
    const line = element("div");
    const lineEnd = () => text.indexOf("\n", start) + 1 || text.length;
    let end = lineEnd();
    while (waiting.at(-1)?.start < end) {
      start = addSpan(line, start);
      if (start >= end) end = lineEnd(); // a name that is broken over two lines joins them
    }
    line.append(text.slice(start, end));
    // A name may be in any script, so the words around it come first.
    const prose = [...line.childNodes].map((node) => node.nodeValue).join(" ");
    line.dir = direction(prose) ?? direction(line.textContent) ?? "auto";
    lines.push(line);
    start = end;
  }
  fill(box, lines);
}

function mark(span, pick) {
  const made = element("mark", { className: colourClass(span.type) });
  // The confidence is about the coarse type, so that is the one beside it.
  const sureness = span.is_corrected ? "✓" : isPattern(span.type) ? "" : percent(span.confidence);
  made.dataset.type = `${described(span.type)} ${sureness}`.trim();
  made.onclick = (event) => {
    event.stopPropagation();
    if (!getSelection().isCollapsed) return;
    pick(span);
    made.classList.add("picked");
  };
  return made;
}

// A mention with a few words on each side.
export function sampleOf(before, name, after) {
  const dir = direction(before + after) ?? "auto";
  const [start, end] = [before.replace(/^.* (?=(\S+ ){5}\S*$)/, "…"), after.replace(/^(\S*( \S+){5}) .*/, "$1…")];
  return element("small", { className: "sample", dir }, start, element("b", {}, name), end);
}

export function selectedIn(box) {
  const selection = getSelection();
  if (selection.isCollapsed || !box.contains(selection.anchorNode) || !box.contains(selection.focusNode)) return null;
  const [chosen, before] = [selection.getRangeAt(0), new Range()];
  before.setStart(box, 0);
  before.setEnd(chosen.startContainer, chosen.startOffset);
  return placeOf(before.toString().length, chosen.toString());
}
