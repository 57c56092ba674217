"""Telling whether offsets count code points, as Python does, or UTF-16 units, as a browser does."""

import re
from bisect import bisect_left

from onoma.formats.corpora.alignment import CharacterSpan
from onoma.text.tokens import tokenise

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
# Label Studio's quotes lose runs of spaces, spell a line end as a backslash and n, and may halve an emoji.
_NOT_QUOTED = re.compile(r"\s|\\n|[\ud800-\udfff\U00010000-\U0010ffff]")


def is_quoted(name: str, quote: str | None) -> bool:
    """Whether the text at a span's offsets is the text that the span gives for itself, if it gives any."""
    return quote is None or _NOT_QUOTED.sub("", name) == _NOT_QUOTED.sub("", quote)


def from_utf16(text: str, spans: list[CharacterSpan]) -> list[CharacterSpan] | None:
    """The spans in code points, or None if they cannot be UTF-16 offsets into this text."""
    pairs = [match.start() + before for before, match in enumerate(_TWO_UNITS.finditer(text))]
    halves = {start + 1 for start in pairs}
    if any(start in halves or end in halves or end > len(text) + len(pairs) for start, end, _ in spans):
        return None
    return [
        (start - bisect_left(pairs, start), end - bisect_left(pairs, end), kind) for start, end, kind in spans
    ]


def counts_utf16(text: str, spans: list[CharacterSpan]) -> bool | None:
    """What the spans show, if only one way of counting puts them all on the edges of tokens."""
    converted = from_utf16(text, spans)
    if converted == spans:
        return None
    if converted is None or any(end > len(text) for _, end, _ in spans):
        return converted is not None
    tokens = list(tokenise(text))
    starts, ends = {token.start for token in tokens}, {token.end for token in tokens}
    fits_as_given, fits_converted = (
        all(start in starts and end in ends for start, end, _ in reading) for reading in (spans, converted)
    )
    return None if fits_as_given == fits_converted else fits_converted
