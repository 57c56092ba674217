"""Between a tag for each token and spans of tokens."""

import sys
from collections.abc import Iterable, Sequence

from onoma.errors import InputError

TokenSpan = tuple[int, int, str]
"""The first token, the token after the last, and the type."""

OUTSIDE = "O"
_OPENING = ("B-", "S-", "U-")
_CLOSING = ("E-", "L-", "S-", "U-")
_PREFIXES = frozenset((*_OPENING, *_CLOSING, "I-"))


def tags_to_spans(tags: Sequence[str]) -> list[TokenSpan]:
    """The spans of IOB1, IOB2, BIOES or BILOU tags. As in conlleval, a stray I- opens a span."""
    spans: list[TokenSpan] = []
    continuable = None
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            continuable = None
            continue
        prefix, kind = tag[:2], tag[2:]
        if prefix not in _PREFIXES or not kind:
            raise InputError(f"{tag!r} is not a tag such as B-PER, I-PER or O")
        start = spans.pop()[0] if kind == continuable and prefix not in _OPENING else index
        spans.append((start, index + 1, kind))
        continuable = None if prefix in _CLOSING else kind
    return spans


def spans_to_tags(spans: Iterable[TokenSpan], length: int) -> list[str]:
    """IOB2 tags for spans that do not overlap."""
    tags = [OUTSIDE] * length
    for start, end, kind in spans:
        if not 0 <= start < end <= length or tags[start:end].count(OUTSIDE) < end - start:
            raise InputError(
                f"the span {start}-{end} is empty, overlaps another or is not within {length} tokens"
            )
        # Interned, since a corpus holds millions of tags but few distinct ones.
        tags[start:end] = [sys.intern(f"B-{kind}")] + [sys.intern(f"I-{kind}")] * (end - start - 1)
    return tags
