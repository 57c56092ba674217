// A text with its names marked, and places in it. Places count code points, and JavaScript UTF-16 units.

import { element, fill, percent } from "./dom.js";
import { colourClass, described } from "./types.js";

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const WORD = /(?<![\p{L}\p{M}[])\p{L}[\p{L}\p{M}]*/gu; // but no label such as [PER]

// That of most words, or nothing if there are none.
export function direction(text) {
  const words = text.match(WORD);
  return words && (2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= words.length ? "rtl" : "ltr");
}

// `pick` takes the span of a mark that is clicked.
export function drawText(box, text, spans = [], pick = null) {
  const characters = [...text];
  const waiting = spans.toReversed();
  const slice = (start, end) => characters.slice(start, end).join("");

  function addSpan(parent, start) {
    const span = waiting.pop();
    const made = mark(span, pick);
    parent.append(slice(start, span.start), made);
    start = span.start;
    while (waiting.at(-1)?.start < span.end) start = addSpan(made, start);
    made.append(slice(start, span.end));
    return span.end;
  }

  const lines = [];
  for (let start = 0; start < characters.length; ) {
    const line = element("div");
    const lineEnd = () => characters.indexOf("\n", start) + 1 || characters.length;
    let end = lineEnd();
    while (waiting.at(-1)?.start < end) {
      start = addSpan(line, start);
      if (start >= end) end = lineEnd(); // a name that is broken over two lines joins them
    }
    line.append(slice(start, end));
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
  made.dataset.type = `${described(span.type)} ${span.is_corrected ? "✓" : percent(span.confidence)}`;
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

// The place of what follows `before`, less its outer spaces.
export function placeOf(before, chosen) {
  const start = [...before].length + chosen.length - chosen.trimStart().length;
  return { start, end: start + [...chosen.trim()].length, text: chosen.trim() };
}

export function selectedIn(box) {
  const selection = getSelection();
  if (selection.isCollapsed || !box.contains(selection.anchorNode) || !box.contains(selection.focusNode)) return null;
  const [chosen, before] = [selection.getRangeAt(0), new Range()];
  before.setStart(box, 0);
  before.setEnd(chosen.startContainer, chosen.startOffset);
  return placeOf(before.toString(), chosen.toString());
}

// Where places in an old text are in a new one: those before and after the stretch that changed.
export function moved(places, oldText, newText) {
  if (oldText === newText) return places;
  const [old, now] = [[...oldText], [...newText]];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  // What is mostly new is another text, though it may start or end with the same name.
  if (2 * (head + tail) < shorter) return [];
  const shift = now.length - old.length;
  return places.flatMap(([start, end]) => {
    if (end <= head) return [[start, end]];
    return start >= old.length - tail ? [[start + shift, end + shift]] : [];
  });
}
