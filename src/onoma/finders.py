"""What finds spans in documents, and how the spans of several finders are merged."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from onoma.doc import Doc, Span
from onoma.labels import OTHER
from onoma.text.overlaps import SpanIndex, holds, in_reading_order

_SURE_ENOUGH_TO_HOLD = 0.5  # a listed name, as "New York Times" holds New York


class Finder(Protocol):
    """Finds spans for a `Pipeline`. Where two finders disagree, the later holds."""

    def find(self, docs: Sequence[Doc]) -> Iterable[Sequence[Span]]:
        """Give the spans of each document, by start. Its `spans` are those of the finders before."""


def resolve_overlaps(earlier: list[Span], later: Sequence[Span]) -> list[Span]:
    """Merge the spans of two finders. A later span takes the place of what it overlaps, with two exceptions.

    A longer name stays around it. And if it only gives a name another type, the names within that one stay.
    """
    if not (earlier and later):
        return earlier or list(later)
    by_place, places = SpanIndex(later), {span[:2] for span in earlier}

    def stays(span: Span) -> bool:
        rivals = by_place.overlapping(span.start, span.end)
        if not rivals:
            return True
        within = [rival for rival in rivals if holds(span, rival)]
        retyped = [own for own in rivals if holds(own, span) and own[:2] in places and own.type != span.type]
        if len(within) + len(retyped) < len(rivals):
            return False
        names = [rival for rival in within if rival.type != OTHER]
        # Two listed names that it takes for one are two.
        is_longer = sum(len(name.text) + 1 for name in names) < len(span.text)
        return not names or (is_longer and span.confidence >= _SURE_ENOUGH_TO_HOLD)

    return in_reading_order([*filter(stays, earlier), *later])
