"""Running text that was picked out of markup."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

Piece = tuple[str, int, int]
"""Some text with its start and end in the source, which are equal for what is added."""

_ENTITY = re.compile(r"(&#?\w{1,32};)")


class Prose:
    """The running text within a source that also has markup, and the way back from one to the other."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        texts, size = [], 0
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._sources: list[tuple[int, int]] = []
        for text, start, end in pieces:
            texts.append(text)
            if text and start < end:
                self._starts.append(size)
                self._ends.append(size + len(text))
                self._sources.append((start, end))
            size += len(text)
        self.text = "".join(texts)

    def in_source(self, start: int, end: int) -> list[tuple[int, int]]:
        """Where a stretch of the prose lies in the source: in several places if markup interrupts it."""
        places: list[tuple[int, int]] = []
        for at in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            first, last = self._sources[at]
            if last - first == self._ends[at] - self._starts[at]:  # or else it is an entity such as &uuml;
                first, last = first + max(start - self._starts[at], 0), last - max(self._ends[at] - end, 0)
            places.append((places.pop()[0] if places and places[-1][1] == first else first, last))
        return places


def with_entities(source: str, start: int, end: int) -> Iterator[Piece]:
    """A stretch of the source, with a letter for each entity such as &uuml;."""
    for number, piece in enumerate(_ENTITY.split(source[start:end])):
        yield html.unescape(piece) if number % 2 else piece, start, start + len(piece)
        start += len(piece)
