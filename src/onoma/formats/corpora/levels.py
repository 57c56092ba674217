"""Laying spans that may nest out as levels of tags."""

from collections import Counter
from collections.abc import Iterable

from onoma.text.tags import OUTSIDE, TokenSpan, spans_to_tags

# Every sentence of a corpus pays for its deepest one. Real corpora nest five deep.
MAX_LEVELS = 16


def spans_to_levels(spans: Iterable[TokenSpan], length: int, mended: Counter[str]) -> list[list[str]]:
    """IOB2 tags, outer level first. Of two spans over the same tokens, the one given first is the outer."""
    levels: list[list[TokenSpan]] = [[]]
    placed: set[TokenSpan] = set()
    open_ends: list[int] = []
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and end > open_ends[-1]:
            mended["spans dropped because they cross an earlier span"] += 1
        elif (start, end, kind) in placed:
            mended["repeated spans kept once"] += 1
        elif len(open_ends) == MAX_LEVELS:
            mended[f"spans dropped because they nest more than {MAX_LEVELS} deep"] += 1
        else:
            if len(open_ends) == len(levels):
                levels.append([])
            levels[len(open_ends)].append((start, end, kind))
            placed.add((start, end, kind))
            open_ends.append(end)
    return [spans_to_tags(level, length) for level in levels]


def pad_levels(sentence_tags: list[list[list[str]]]) -> None:
    """Give every sentence as many levels as the deepest has."""
    depth = max(map(len, sentence_tags), default=1)
    for levels in sentence_tags:
        while len(levels) < depth:
            levels.append([OUTSIDE] * len(levels[0]))
