"""A user's corrections of one text, as a finder."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from onoma.doc import Doc, Span, on_one_line
from onoma.labels import OTHER, PATTERN_TYPES, coarse
from onoma.names.name_list import NameList
from onoma.tagging.selection import Selection
from onoma.text.folding import fold
from onoma.text.overlaps import SpanIndex, holds, in_reading_order

Place = tuple[int, int]

_REACHES = (0, 12, 100)  # characters on each side of a place, by which it is known in another text


class Correction(NamedTuple):
    """A type for each of `places`, and wherever `name` stands. OTHER is for no name."""

    type: str
    name: str | None = None
    places: Sequence[Place] = ()


class Corrections:
    """Finds the spans that a user has corrected. Where two corrections disagree, the later holds.

    Places count the source. `elsewhere` has the types that the user gave to names in other texts. A fine type
    owes nothing to the context, so those are better than the name model's. For masking, such a name is also
    found if it has one of `hidden_types`, unless this text shows it to be something else.

    If the user was `shown` less of a document than is masked, the places count that text.
    """

    def __init__(
        self,
        corrections: Sequence[Correction],
        tagger_types: Sequence[str],
        elsewhere: Mapping[str, str],
        hidden_types: Sequence[str] | None = None,
        shown: str | None = None,
    ) -> None:
        self._corrections, self._shown = corrections, shown
        self.holding: set[int] = set()
        """The positions of the corrections that have been found to hold somewhere."""
        self._selection = Selection(tagger_types)
        self._fine_types = dict(zip(fold(elsewhere), elsewhere.values(), strict=True))
        self._elsewhere, known = elsewhere, list(dict.fromkeys([*tagger_types, *PATTERN_TYPES]))
        self._hidden = hidden_types and Selection(known, hidden_types, name_list=NameList(elsewhere))

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        for doc in docs:
            doc.spans = list(map(self._refined, doc.spans))
            numbers = self._numbers(doc)
            self.holding.update(numbers.values())
            spans = [
                self._selection.span(start, end, doc.text[start:end], self._corrections[number].type)
                for (start, end), number in sorted(numbers.items(), key=lambda item: -item[1])
            ]
            names = _without_overruled([span for span in spans if span.type != OTHER])
            removed = [span for span in spans if span.type == OTHER]
            # A name with new edges takes the place of the old one, which is no name around it.
            by_place = SpanIndex(names)
            doc.spans = [
                span
                for span in doc.spans
                if not any(
                    own.type == span.type and own[:2] != span[:2]
                    for own in by_place.overlapping(span.start, span.end)
                )
            ]
            spans = in_reading_order([*names, *removed])
            yield in_reading_order([*spans, *self._hidden_elsewhere(doc, spans)])

    def _hidden_elsewhere(self, doc: Doc, corrected: Sequence[Span]) -> Iterator[Span]:
        taken = SpanIndex(in_reading_order([*doc.spans, *corrected]))
        for span in filter(self._hidden.keeps, self._hidden.listed(doc.text)) if self._hidden else ():
            is_name = span.text in self._elsewhere or not span.text.islower()
            if is_name and not taken.overlapping(span.start, span.end):
                yield span

    def _refined(self, span: Span) -> Span:
        fine_type = self._fine_types.get(fold([on_one_line(span.text)])[0], "")
        return span._replace(fine_type=fine_type) if fine_type and coarse(fine_type) == span.type else span

    def _numbers(self, doc: Doc) -> dict[Place, int]:
        """Give for each corrected place the number of the last correction that holds there."""
        corrections, text = self._corrections, doc.text
        numbers = {place: at for at, own in enumerate(corrections) for place in self._places(own, doc)}
        removed = {place for place, at in numbers.items() if corrections[at].type == OTHER}
        found = SpanIndex(span for span in doc.spans if span[:2] not in removed)
        matches = list(
            NameList({own.name: str(at) for at, own in enumerate(corrections) if own.name}).find(text)
        )
        with_capital = {label for start, end, label in matches if not text[start:end].islower()}
        for start, end, label in matches:
            place, name, written = (start, end), corrections[int(label)].name, on_one_line(text[start:end])
            if met := found.overlapping(start, end):  # Jordan says nothing of Michael Jordan
                is_within = found.covers(start, end) and place not in {own[:2] for own in met}
                applies = not is_within and len(set(fold([written, name]))) == 1
            else:  # nor Will of will, if the text has both
                applies = written == name or not written.islower() or label not in with_capital
            if applies:
                numbers[place] = max(int(label), numbers.get(place, 0))
        return numbers

    def _places(self, correction: Correction, doc: Doc) -> Iterator[Place]:
        """Find the places of a correction in a document's text. Any doubt ends in more being hidden."""
        if self._shown is None:
            yield from ((doc.in_text(start), doc.in_text(end)) for start, end in correction.places)
            return
        shown, starts = self._shown, {start for start, _ in correction.places}
        in_shown, in_text = (cache(partial(_occurrences, own)) for own in (shown, doc.text))
        settled = set[tuple[str, str, str]]()
        for start, end in correction.places:
            quotes = [_quote(shown, start, end, reach) for reach in _REACHES]
            for quote in quotes if settled.isdisjoint(quotes) else ():
                seen, found = in_shown(*quote), in_text(*quote)
                if start in seen and found and starts.issuperset(seen):
                    settled.add(quote)
                    yield from ((own, own + end - start) for own in found)
                    break
                if start in seen and len(seen) == len(found):
                    yield (own := found[seen.index(start)]), own + end - start
                    break
            else:
                if settled.isdisjoint(quotes) and self._hides(correction.type):
                    yield from ((own, own + end - start) for own in in_text(*quotes[0]))

    def _hides(self, label: str) -> bool:
        return bool(self._hidden and self._hidden.has_type(coarse(label), label))


def _quote(text: str, start: int, end: int, reach: int) -> tuple[str, str, str]:
    """Give the text of a place, with what stands before and after it on its line."""
    before, after = text[max(start - reach, 0) : start], text[end : end + reach]
    return before.rpartition("\n")[2], text[start:end], after.partition("\n")[0]


def _occurrences(text: str, before: str, words: str, after: str) -> list[int]:
    """Find where some words start between two others, or else where no letter touches them."""
    starts, at = [], -1
    while (at := text.find(before + words + after, at + 1)) >= 0:
        end = at + len(words)
        if before or after or not (text[at - 1 : at].isalpha() or text[end : end + 1].isalpha()):
            starts.append(at + len(before))
    return starts


def _without_overruled(latest_first: Sequence[Span]) -> list[Span]:
    """Leave out each span that overlaps a later one, unless one of the two may lie within the other."""
    by_place, kept = SpanIndex(sorted(latest_first)), set[Span]()
    for span in latest_first:
        rivals = kept.intersection(by_place.overlapping(span.start, span.end))
        if all(own.type != span.type and (holds(own, span) or holds(span, own)) for own in rivals):
            kept.add(span)
    return in_reading_order(kept)
