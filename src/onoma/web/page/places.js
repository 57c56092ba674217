// Places in a text that is being edited. A place is a start and an end, in UTF-16 units as JavaScript counts.

const REACH = 40; // of the text that is remembered on each side of a deleted place
const ENOUGH = 12; // of that, to know the place again
const SPELLING = /^[\p{L}\p{M}\p{N}]{0,20}$/u;
const LONGEST = 150; // half of what the server takes

// The server counts code points.
export function offsetsOf(text) {
  const pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map(({ index }) => index);
  const before = (isPast) => [pairs.findIndex(isPast), pairs.length].find((count) => count >= 0);
  return {
    toServer: (unit) => unit - before((at) => at >= unit),
    fromServer: (point) => point + before((at, count) => at - count >= point),
  };
}

// The place of what is chosen from `start` on, less its outer spaces.
export function placeOf(start, chosen) {
  start += chosen.length - chosen.trimStart().length;
  return { start, end: start + chosen.trim().length, text: chosen.trim() };
}

function sameAtStart(one, other) {
  let count = 0;
  while (count < one.length && one[count] === other[count]) count++;
  return count;
}

function sameAtEnd(one, other) {
  let count = 0;
  while (count < one.length && one.at(-1 - count) === other.at(-1 - count)) count++;
  return count;
}

const around = (text, start, end) => [text.slice(Math.max(start - REACH, 0), start), text.slice(end, end + REACH)];

// Whether most of the words of each text are in the other.
export function isRevision(old, text) {
  const [one, other] = [old, text].map((own) => new Set(own.match(/\S+/g)));
  return 3 * one.intersection(other).size > 2 * Math.max(one.size, other.size);
}

// Take the `places` of some corrections from their `text` to a new one, which has not changed after `caret`.
// A place that is deleted waits in `lost`, and comes back with its surroundings: by undo, paste or typing.
// That of a correction which `hides` may be respelt too.
export function follow(corrections, text, caret, hides) {
  for (const [old, alike] of Map.groupBy(corrections, (own) => own.text)) {
    if (old === text) continue;
    const tail = Math.min(sameAtEnd(old, text), text.length - caret);
    const [oldEnd, newEnd] = [old.length - tail, text.length - tail];
    const head = sameAtStart(old.slice(0, oldEnd), text.slice(0, newEnd));
    const cut = old.slice(head, oldEnd).trim().length;
    const isSpelling = SPELLING.test(text.slice(head, newEnd)) && SPELLING.test(old.slice(head, oldEnd));

    for (const correction of alike) {
      const [places, lost] = [[], [...(correction.lost ?? [])]];
      for (const [start, end] of correction.places) {
        const isWithin = start <= head && oldEnd <= end && start < oldEnd && oldEnd - head < end - start;
        if (isSpelling && isWithin && hides(correction) && end + newEnd - oldEnd - start <= LONGEST) {
          places.push([start, end + newEnd - oldEnd]);
        } else if (end <= head) places.push([start, end]);
        else if (start >= oldEnd) places.push([start + newEnd - oldEnd, end + newEnd - oldEnd]);
        else {
          const [words, sides] = [old.slice(start, end), around(old, start, end)];
          const enough = Math.min(ENOUGH, cut > words.length ? cut - words.length : sides.join("").length);
          lost.push({ words, sides, enough });
        }
      }
      const stillLost = lost.filter((quote) => !findAgain(quote, text, head, newEnd, places));
      Object.assign(correction, { text, places: places.sort(([one], [other]) => one - other), lost: stillLost });
    }
  }
}

// Add to `places` the likeliest of those that the change from `first` to `last` has made, if any fits.
function findAgain({ words, sides, enough }, text, first, last, places) {
  const offset = Math.max(first - words.length, 0);
  const changed = text.slice(offset, last + words.length);
  let best;
  for (let at = changed.indexOf(words); at >= 0; at = changed.indexOf(words, at + 1)) {
    const place = [offset + at, offset + at + words.length];
    const [before, after] = around(text, ...place);
    const same = sameAtEnd(sides[0], before) + sameAtStart(sides[1], after);
    if (same >= enough && !places.some(([start]) => start === place[0])) [best, enough] = [place, same + 1];
  }
  return best && places.push(best);
}
