"""Dates, times, durations and amounts, as a finder."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from onoma.doc import Doc, Span, ValuedSpan, on_one_line
from onoma.entities.name_words import is_person
from onoma.expressions.finder import Expression, find_expressions
from onoma.finding.identifiers import CONFIDENCE, in_cells
from onoma.identifiers import find_identifiers
from onoma.identifiers.labels import label_of_field
from onoma.text.overlaps import SpanIndex, holds

_SURE = 0.5
_SHORTEST_IDENTIFIER, _SHORTEST_UNLABELLED, _LABEL_REACH, _STREET_REACH = 4, 8, 30, 24  # characters
_GOES_ON = re.compile(r" (?:\d|[A-Z]\w+ [A-Z])")  # as a phone number or a street does


class ExpressionFinder:
    """Finds the dates and amounts of some `types`, where they are no part of a name or an identifier.

    Those with one value are one entity. `by_spelling` keeps them apart, so that each can be restored.
    """

    def __init__(self, types: Collection[str], *, by_spelling: bool) -> None:
        self._types, self._by_spelling = types, by_spelling

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        for doc in docs:
            names = SpanIndex(doc.spans)
            found = [
                self._span(own, doc.text[own.start : own.end])
                for own in find_expressions(doc.text, {cell[:2]: cell.column.heading for cell in doc.cells})
                if own.type in self._types
                and not _is_in_name(own, names.overlapping(own.start, own.end), doc.text)
                and not (own.is_bare and _is_identifier(own, doc))
            ]
            if found and doc.cells:
                identifiers = SpanIndex(Span(*own[:2], "", "", "", 0) for own in in_cells(doc))
                found = [span for span in found if not identifiers.covers(span.start, span.end)]
            if doc.guesses:
                by_place = SpanIndex(found)
                doc.guesses = [own for own in doc.guesses if not by_place.overlapping(own.start, own.end)]
            yield found

    def _span(self, expression: Expression, text: str) -> Span:
        start, end, kind, value, _ = expression
        if self._by_spelling:
            key = on_one_line(text) if "\n" in text else text
        else:
            key = value or f'"{on_one_line(text).casefold()}"'
        return ValuedSpan(start, end, text, kind, kind, CONFIDENCE).with_value(value, key)


def _is_in_name(expression: Expression, names: Sequence[Span], text: str) -> bool:
    """Say whether it is only the May of Theresa May, or the number of Formula 1 or Windows 2000."""
    words = text[expression.start : expression.end].split() if names else []
    for name in names:
        if is_person(name.type) and name.confidence >= _SURE:
            if (expression.is_bare and words[0].istitle()) or (
                name.start < expression.start and len(words) < 3
            ):
                return True
        elif expression.is_bare and len(words) == 1:
            # The year of an event or a law is still a date.
            is_year = words[0][0].isdigit() and expression.type == "DATE" and name.type != "PRO"
            if holds(name, expression) and not is_year:
                return True
    return False


@lru_cache(1 << 14)
def _may_open_identifier(word: str) -> bool:
    return word[-1:] in ":#)" or word[-1].isdigit() or bool(label_of_field(word.rstrip(".")).kind)


def _is_identifier(expression: Expression, doc: Doc) -> bool:
    """Search only the words around doubtful digits, which is far quicker than to search the text."""
    (start, end, kind, _, _), text = expression, doc.text
    if doc.cells or end - start < _SHORTEST_IDENTIFIER or not text[end - 1].isdigit():
        return False
    first = max(start - _LABEL_REACH, 0)
    before = text[first:start].rstrip().rpartition(" ")[2]
    is_long = kind == "CARDINAL" and end - start >= _SHORTEST_UNLABELLED
    if not (
        is_long
        or (before and _may_open_identifier(before))
        or (before != "the" and _GOES_ON.match(text, end))
    ):
        return False
    found = find_identifiers(text[first : end + _STREET_REACH])
    return any(first + own[0] <= start and end <= first + own[1] for own in found)
