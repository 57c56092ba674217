"""Texts with their names, and the walk through one that every highlighter makes."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import Any, NamedTuple, Self

from onoma.formats.documents import Content, Prose
from onoma.labels import coarse
from onoma.names.name_list import NameList
from onoma.names.ranking import CONFIDENCE_DECIMALS
from onoma.tagging.selection import Selection
from onoma.tagging.spans import Span
from onoma.tagging.tagger import Tagger, shipped_tagger

COLOURS = 6
_USUAL_COLOURS = {"PER": 0, "ORG": 1, "LOC": 2, "MISC": 3, "PRO": 4, "EVT": 5}


class Document(NamedTuple):
    content: Content
    title: str = ""
    """What tells it from the others, such as the name of its file."""
    spans: Sequence[Span] = ()
    file: str = ""

    @classmethod
    def of(cls, text: str, title: str = "", spans: Sequence[Span] = ()) -> Self:
        return cls(Content(text), title, spans)

    @property
    def text(self) -> str:
        return self.content.text

    def record(self, span: Span) -> dict[str, Any]:
        page = self.content.page_at(span.start)
        return span_record(span) | ({"page": page} if page else {})


class DocumentTagger:
    """The arguments are those of `Tagger.tag`. With the shipped tagger, which is None, it pickles small."""

    def __init__(
        self,
        tagger: Tagger | None = None,
        *,
        types: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        name_list: NameList | None = None,
    ) -> None:
        self._tagger = tagger
        self.selection = Selection(self.tagger.types_, types, min_confidence, name_list)

    @property
    def tagger(self) -> Tagger:
        return self._tagger or shipped_tagger()

    def tag(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Lazily, so that only a batch of them is in memory."""
        ahead, behind = tee(
            (document, document.content.prose() if document.content.has_markup else None)
            for document in documents
        )
        found = self.tagger.tag_many((prose or document).text for document, prose in ahead)
        for spans, (document, prose) in zip(found, behind, strict=True):
            spans = self.selection((prose or document).text, spans)
            yield document._replace(spans=list(_in_source(spans, prose, document.text)) if prose else spans)


def _in_source(spans: Iterable[Span], prose: Prose, source: str) -> Iterator[Span]:
    for span in spans:
        if places := prose.in_source(span.start, span.end):
            start, end = places[0][0], places[-1][1]
            yield span._replace(start=start, end=end, text=source[start:end])


def span_record(span: Span) -> dict[str, Any]:
    return span._asdict() | {"confidence": round(span.confidence, CONFIDENCE_DECIMALS)}


def colour_of(label: str) -> int:
    """A number under COLOURS, the same for a type in every text. Other types avoid PER's, ORG's and LOC's."""
    kind = coarse(label).upper()
    return _USUAL_COLOURS.get(kind, 3 + zlib.crc32(kind.encode(errors="replace")) % (COLOURS - 3))


def highlight(
    text: str, spans: Sequence[Span], escape: Callable[[str], str], wrap: Callable[[Span, str], str]
) -> str:
    """`escape` gets every stretch of the text, and `wrap` each name with what is already made of its inside.

    The spans are in the order that `Tagger.tag` gives.
    """
    waiting = list(reversed(spans))

    def stretch(start: int, end: int) -> str:
        pieces = []
        while waiting and waiting[-1].start < end:
            span = waiting.pop()
            pieces += [escape(text[start : span.start]), wrap(span, stretch(span.start, span.end))]
            start = span.end
        return "".join([*pieces, escape(text[start:end])])

    return stretch(0, len(text))
