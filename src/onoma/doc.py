"""What every step passes on: a `Doc`, with its `Span`s and its `Entity`s."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, Self

from onoma.text.endings import Endings, endings_for
from onoma.text.matching import split_words

Piece = tuple[str, int, int]
"""Some text with its start and end in the source, which are equal for what a reader adds."""

_CONTEXT = 100  # characters on each side of a passage
_PARAGRAPH_BREAK = re.compile(r"\n[ \t>]*\r?\n|\f")
_SPACE_OR_QUOTE_MARKS = re.compile(r"\s+(?:>+\s*)*")


class Span(NamedTuple):
    """A name at `text[start:end]`. `confidence` is the probability of these edges with this type."""

    start: int
    end: int
    text: str
    type: str
    fine_type: str
    confidence: float

    @property
    def value(self) -> str | None:
        """What a date or an amount stands for, such as "2026-03" or "5 EUR", if its text settles that."""
        return None


class ValuedSpan(Span):
    """A date or an amount. It unpacks and compares as any `Span` does, and so its value is no field."""

    value: str | None = None
    key: str = ""
    """Those of one type and key are one entity."""

    def with_value(self, value: str | None, key: str) -> Self:
        self.value, self.key = value, key
        return self

    def _replace(self, **fields: Any) -> Self:
        return super()._replace(**fields).with_value(self.value, self.key)

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | {"value": self.value}

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, value={self.value!r})"


class Passage(NamedTuple):
    """A mention, with the text around it."""

    document: str
    page: int | None
    before: str
    text: str
    after: str


class Entity(NamedTuple):
    """A person, an organisation or another named thing. `mentions` and `documents` are counts."""

    name: str
    type: str
    fine_type: str
    mentions: int
    documents: int
    other_spellings: list[str]
    passages: Sequence[Passage] = ()
    """From `onoma.mentions`. The first has the full name."""
    id: int = 0
    """The same in all the documents of a run."""
    spans: Sequence[Span] = ()
    """In a `Doc`, its mentions there. From `onoma.mentions`, only a date or an amount has one."""
    appears_with: Sequence[tuple[int, int]] = ()
    """From `onoma.mentions`: the `id` of each entity that is named near it, and how often, the most first."""

    @property
    def is_valued(self) -> bool:
        """Whether it is a date or an amount."""
        return bool(self.spans) and isinstance(self.spans[0], ValuedSpan)

    @property
    def value(self) -> str | None:
        """The value that all the mentions of a date or an amount have."""
        return self.spans[0].value if self.spans else None


@dataclass(eq=False)
class Column:
    """A column of a table, which all its cells share."""

    heading: str | None = None
    """None until the header is found, if the file does not say which row that is."""
    header_row: int | None = None
    """What lies above it is a title, and none of the column's values."""
    cells_judged: int = 0
    holds_people: bool = False
    holds_parts: bool = False
    """Whether it holds their given names, or their surnames, alone."""


class Cell(NamedTuple):
    """A table's cell at `text[start:end]`. Rows count from 0."""

    start: int
    end: int
    column: Column
    row: int = 0
    is_label: bool = False
    """Whether it only names data, as a heading or a key does. The tagger does not read such text."""


class SourceMap:
    """Holds a text that was picked out of a source, and the way back from one to the other."""

    def __init__(self, source: str, pieces: Iterable[Piece]) -> None:
        texts, size = [], 0
        self.source = source
        self.places: list[tuple[int, int]] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        for text, start, end in pieces:
            texts.append(text)
            if text and start < end:
                self._starts.append(size)
                self._ends.append(size + len(text))
                self.places.append((start, end))
            size += len(text)
        self.text = "".join(texts)

    def in_source(self, start: int, end: int) -> list[tuple[int, int]]:
        """Find where a stretch of the text lies in the source: in several places if markup interrupts it."""
        places: list[tuple[int, int]] = []
        for at in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            first, last = self.places[at]
            if last - first == self._ends[at] - self._starts[at]:  # or else it is an escape such as &uuml;
                first, last = first + max(start - self._starts[at], 0), last - max(self._ends[at] - end, 0)
            places.append((places.pop()[0] if places and places[-1][1] == first else first, last))
        return places

    def in_text(self, offset: int) -> int:
        """Find where an offset of the source lies in the text, if the pieces kept the source's order."""
        if (at := bisect_left(self.places, (offset,)) - 1) < 0:
            return 0
        return min(self._starts[at] + offset - self.places[at][0], self._ends[at])


@dataclass
class Doc:
    """A text, where each of its characters came from, its spans and its entities.

    `onoma.read` makes one for each document or row, with its escapes and markup undone, and a `Pipeline`
    fills in the spans and the entities. Their offsets count `text`.
    """

    text: str
    name: str = ""
    """What tells it from the others, such as its file's path or "Row 3"."""
    spans: list[Span] = field(default_factory=list)
    """The names that were found, by start. An inner name follows its outer one."""
    entities: list[Entity] = field(default_factory=list)
    """Who or what they name. An entity also has the mentions that only the rest of the run gave away."""
    file: str = ""
    kind: str = "text"
    """Such as "markdown" or "pdf", or "table" for a row."""
    page_starts: Sequence[int] = field(default=(), repr=False)
    packed_boxes: Sequence[bytes] = field(default=(), repr=False)
    """For masking a PDF or an image: where on each page the characters of `source` are drawn."""
    cells: list[Cell] = field(default_factory=list, repr=False)
    maps: tuple[SourceMap, ...] = field(default=(), repr=False)
    """The steps from `text` back to `source`."""
    saved_as: tuple[str, str] = field(default=("utf-8", ""), repr=False)
    """The encoding and the byte-order mark with which `source` is written back."""
    markup: list[tuple[int, int]] = field(default_factory=list, repr=False)
    """The stretches of `source` that a copy in plain text leaves out, such as a Word file's style names."""
    given: Sequence[Span] = field(default=(), repr=False)
    """The spans that are the user's word, and no model's."""
    guesses: Sequence[Span] = field(default=(), repr=False)
    """For masking: each word that may be within a name, with that probability."""
    likely_names: Sequence[Span] = field(default=(), repr=False)
    """The spans and guesses from which a run has learnt."""
    spared: Sequence[str] = field(default=(), repr=False)
    """For masking: the words that are surely names of a type that stays."""

    @classmethod
    def join(cls, docs: Iterable[Self], separator: str) -> Self:
        """Make one document of the texts, cells and spans of several."""
        joined, texts, size = cls(""), [], 0
        for doc in docs:
            joined.spans += [own._replace(start=own.start + size, end=own.end + size) for own in doc.spans]
            joined.cells += [own._replace(start=own.start + size, end=own.end + size) for own in doc.cells]
            joined.markup += [(start + size, end + size) for start, end in doc.markup]
            texts.append(doc.text)
            size += len(doc.text) + len(separator)
        joined.text = separator.join(texts)
        return joined

    @property
    def source(self) -> str:
        """The file's own text for plain text and Markdown, and for other kinds what was extracted from it."""
        return self.maps[-1].source if self.maps else self.text

    @cached_property
    def endings(self) -> Endings:
        """The case endings of the languages that the text seems to be in."""
        return endings_for(split_words(self.text)[0])

    def in_source(self, start: int, end: int) -> list[tuple[int, int]]:
        """Find where a stretch of `text` lies in `source`: in several places if markup interrupts it."""
        places = [(start, end)]
        for step in self.maps:
            places = [place for stretch in places for place in step.in_source(*stretch)]
        return places

    def in_text(self, offset: int) -> int:
        """Find where an offset of a plain text's `source` lies in `text`."""
        for step in reversed(self.maps):
            offset = step.in_text(offset)
        return offset

    def as_source(self) -> Self:
        """Give a document whose text is this one's source, with the spans where they lie there."""
        if not self.maps:
            return self
        pages = [0, *(self.in_source(at, len(self.text))[0][0] for at in self.page_starts[1:])]
        return replace(
            self,
            text=self.source,
            spans=list(self._source_spans()),
            entities=[],
            page_starts=pages[: len(self.page_starts)],
            cells=[],
            maps=(),
        )

    def page_at(self, offset: int) -> int | None:
        """Give the page of an offset, from 1, or None if there are no pages."""
        return bisect_right(self.page_starts, offset) or None

    def passage(self, span: Span) -> Passage:
        """Give a mention with the text around it, on one line."""
        before = _PARAGRAPH_BREAK.split(self.text[max(span.start - _CONTEXT, 0) : span.start])[-1]
        after = _PARAGRAPH_BREAK.split(self.text[span.end : span.end + _CONTEXT])[0]
        if len(before) == _CONTEXT:
            before = "…" + before[before.find(" ", 0, _CONTEXT // 3) + 1 :]
        if len(after) == _CONTEXT:
            space = after.rfind(" ", -_CONTEXT // 3)
            after = (after[:space] if space > 0 else after) + "…"
        # The bar keeps a space that stands beside the name.
        before, after = " ".join(f"{before}|".split())[:-1], " ".join(f"|{after}".split())[1:]
        return Passage(self.name, self.page_at(span.start), before, on_one_line(span.text), after)

    def _source_spans(self) -> Iterator[Span]:
        for span in self.spans:
            if places := self.in_source(span.start, span.end):
                start, end = places[0][0], places[-1][1]
                yield span._replace(start=start, end=end, text=self.source[start:end])


def on_one_line(name: str) -> str:
    """Spell a name without the line breaks and quote marks that a text may have within it."""
    return _SPACE_OR_QUOTE_MARKS.sub(" ", name).strip() if ">" in name else " ".join(name.split())


def replaced(source: str, edits: Iterable[Piece]) -> str:
    """Put each edit's text in the place of its stretch of the source. The edits are in order, and apart."""
    pieces, copied = [], 0
    for text, start, end in edits:
        pieces += [source[copied:start], text]
        copied = end
    return "".join([*pieces, source[copied:]])


def edits_within(edits: Sequence[Piece], start: int, end: int) -> list[Piece]:
    """Give the edits of a stretch, counted from its start. One that began earlier only deletes."""
    found = edits[bisect_right(edits, start, key=itemgetter(2)) : bisect_left(edits, end, key=itemgetter(1))]
    return [
        (text * (first >= start), max(first, start) - start, min(last, end) - start)
        for text, first, last in found
    ]
