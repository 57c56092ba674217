"""E-mail addresses, phone numbers and the like, as a finder."""

import re
from collections.abc import Iterator, Sequence

from onoma.doc import Doc, Span
from onoma.identifiers import find_identifiers
from onoma.identifiers.labels import label_of_field
from onoma.labels import coarse
from onoma.tagging.selection import Selection
from onoma.text.overlaps import SpanIndex

_LONGEST_FIELD = 30
_NAMES_FIELD = ("", "key", "field", "label", "type")  # the headings of a cell that may speak for the next
_WHOLE_AS_FLOAT = re.compile(r"\d{7,}\.0")  # as pandas writes a column of numbers with gaps
CONFIDENCE = 0.9  # patterns give no probability


class IdentifierFinder:
    """Finds the identifiers that are `wanted`, and for a `person_type` what follows "Surname:"."""

    def __init__(self, wanted: Selection, person_type: str | None) -> None:
        self._wanted, self._person_type = wanted, person_type

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        for doc in docs:
            spans = []
            for start, end, fine_type in in_cells(doc) if doc.cells else find_identifiers(doc.text):
                if fine_type != "PER":
                    span = Span(start, end, doc.text[start:end], coarse(fine_type), fine_type, CONFIDENCE)
                    spans += [span] * self._wanted.keeps(span)
                elif kind := self._person_type:
                    spans.append(Span(start, end, doc.text[start:end], kind, kind, CONFIDENCE))
            if others := [span for span in spans if span.type != self._person_type]:
                # What the tagger took for a name around an address or a number is two things.
                by_place = SpanIndex(others)
                doc.spans = [span for span in doc.spans if not by_place.overlapping(span.start, span.end)]
            yield spans


def is_field(text: str) -> bool:
    """Say whether a cell is a heading or a label that tells what its values are, as "Tel." is."""
    return (
        len(text) < _LONGEST_FIELD
        and text[:1].isalpha()
        and bool(label_of_field(text).kind)
        and not any(map(str.isdigit, text[:-1]))
    )


def in_cells(doc: Doc) -> Iterator[tuple[int, int, str]]:
    """Search each cell by itself, under its heading or, as in a form, after the label on its left."""
    text, searched, left, left_row = doc.text, 0, "", -1
    for start, end, column, row, is_label in doc.cells:
        last = end - len(".0") * bool(_WHOLE_AS_FLOAT.fullmatch(text, start, end))
        if start > searched + 2:
            yield from _within(text, searched, start)
        heading = column.heading or ""
        if (
            row == left_row
            and not is_label
            and (heading == "value" or not is_field(heading))
            and is_field(left)
        ):
            yield from _within(text, start, last, opening=f"{left.rstrip(':')}: ")
        else:
            yield from _within(text, start, last, field="" if is_label else heading)
        if not (is_label and text[start:end] == "value"):  # the key that parts the two in JSON
            left, left_row = text[start:end] if heading in _NAMES_FIELD else "", row
        searched = end
    if searched < len(text):
        yield from _within(text, searched, len(text))


def _within(
    text: str, start: int, end: int, field: str = "", opening: str = ""
) -> list[tuple[int, int, str]]:
    shift = start - len(opening)
    found = find_identifiers(opening + text[start:end], field)
    return [(first + shift, last + shift, kind) for first, last, kind in found if first >= len(opening)]
