"""What every way of showing spans shares: their colours, their fields, and the walk through a text."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

from onoma.doc import Span
from onoma.labels import coarse
from onoma.names.ranking import CONFIDENCE_DECIMALS

COLOURS = 6
_USUAL_COLOURS = {"PER": 0, "ORG": 1, "LOC": 2, "MISC": 3, "PRO": 4, "EVT": 5}


def span_record(span: Span, page: int | None = None) -> dict[str, Any]:
    record = span._asdict() | {"confidence": round(span.confidence, CONFIDENCE_DECIMALS)}
    return record | {"page": page} if page else record


def colour_of(label: str) -> int:
    """Give a type its number under COLOURS, the same in every text. Others avoid those of PER, ORG, LOC."""
    kind = coarse(label).upper()
    return _USUAL_COLOURS.get(kind, 3 + zlib.crc32(kind.encode(errors="replace")) % (COLOURS - 3))


def highlight(
    text: str, spans: Sequence[Span], escape: Callable[[str], str], wrap: Callable[[Span, str], str]
) -> str:
    """Mark the names in a text.

    `escape` gets every stretch of it, and `wrap` each name with what is already made of its inside. The
    spans are in the order that `Tagger.tag` gives.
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
