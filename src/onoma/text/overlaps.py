"""Which spans of a text overlap. A span here is anything with a start and an end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, Protocol, TypeVar


class _HasEdges(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


AnySpan = TypeVar("AnySpan", bound=_HasEdges)


def in_reading_order(spans: Iterable[AnySpan]) -> list[AnySpan]:
    """Sort spans by start, with an inner span after its outer one."""
    return sorted(spans, key=lambda span: (span.start, -span.end))


def holds(outer: _HasEdges, inner: _HasEdges) -> bool:
    """Say whether one span has all of another within it, and more."""
    is_around = outer.start <= inner.start and inner.end <= outer.end
    return is_around and outer.end - outer.start > inner.end - inner.start


class SpanIndex(Generic[AnySpan]):
    """Looks spans up by place. They must be in the order of their starts."""

    def __init__(self, spans: Iterable[AnySpan]) -> None:
        self._spans = list(spans)
        self._starts = [span.start for span in self._spans]
        self._reaches = list(accumulate([span.end for span in self._spans], max))

    def overlapping(self, start: int, end: int) -> list[AnySpan]:
        near = self._spans[bisect_right(self._reaches, start) : bisect_left(self._starts, end)]
        return near if len(near) < 2 else [span for span in near if span.end > start]

    def covers(self, start: int, end: int) -> bool:
        """Say whether one span has all of this place."""
        return any(span.start <= start and end <= span.end for span in self.overlapping(start, end))
