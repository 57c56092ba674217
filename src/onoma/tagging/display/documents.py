"""Texts with their names, and the walk through one that every highlighter makes."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import Any, NamedTuple

from onoma.labels import coarse
from onoma.names.ranking import CONFIDENCE_DECIMALS
from onoma.tagging.spans import Span
from onoma.tagging.tagger import Tagger

COLOURS = 6
_USUAL_COLOURS = {"PER": 0, "ORG": 1, "LOC": 2, "MISC": 3, "PRO": 4, "EVT": 5}


class Document(NamedTuple):
    text: str
    title: str = ""
    """What tells it from the others, such as the name of its file."""
    spans: Sequence[Span] = ()


def tag_documents(tagger: Tagger, documents: Iterable[Document]) -> Iterator[Document]:
    """Lazily, so that only a batch of them is in memory."""
    ahead, behind = tee(documents)
    found = tagger.tag_many(document.text for document in ahead)
    return (document._replace(spans=spans) for spans, document in zip(found, behind, strict=True))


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
