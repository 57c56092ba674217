"""Which spans of a text overlap. A span here is anything with a start and an end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Generic, Protocol, TypeVar


class _HasEdges(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


AnySpan = TypeVar("AnySpan", bound=_HasEdges)


def in_reading_order(spans: Iterable[AnySpan]) -> list[AnySpan]:
    """By start, with an inner span after its outer one."""
    return sorted(spans, key=lambda span: (span.start, -span.end))


def outermost(spans: Iterable[AnySpan]) -> list[AnySpan]:
    """Of spans that overlap, the leftmost longest."""
    kept: list[AnySpan] = []
    for span in in_reading_order(spans):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
    return kept


class SpanIndex(Generic[AnySpan]):
    """Looks spans up by place. They must be in order, and not overlap."""

    def __init__(self, spans: Sequence[AnySpan]) -> None:
        self._spans = spans
        self._starts = [span.start for span in spans]
        self._ends = [span.end for span in spans]

    def overlapping(self, start: int, end: int) -> Sequence[AnySpan]:
        return self._spans[bisect_right(self._ends, start) : bisect_left(self._starts, end)]

    def covers(self, start: int, end: int) -> bool:
        """Whether one span holds all of this place."""
        return any(span.start <= start and end <= span.end for span in self.overlapping(start, end))
