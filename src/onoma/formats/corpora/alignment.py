"""From spans of characters to sentences with a tag for each token."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import pairwise

from onoma.formats.corpora.corpus import Sentence
from onoma.formats.corpora.levels import spans_to_levels
from onoma.text.sentences import split_sentences
from onoma.text.tags import TokenSpan

CharacterSpan = tuple[int, int, str]
Bounds = tuple[int, int]


def align(
    text: str, spans: list[CharacterSpan], tokens: list[Bounds] | None, mended: Counter[str]
) -> list[Sentence]:
    """The sentences of a document, in its own tokens if it has any. No sentence ends inside a span."""
    sentences = list(split_sentences(text))
    if tokens is None:
        tokens = [(token.start, token.end) for sentence in sentences for token in sentence]
    spans = _fit_spans(text, spans, tokens, mended)
    tokens = _split_tokens(tokens, sorted({edge for span in spans for edge in span[:2]}))
    starts = [start for start, _ in tokens]
    token_spans = [(bisect_left(starts, start), bisect_left(starts, end), kind) for start, end, kind in spans]
    inside = {index for start, end, _ in token_spans for index in range(start + 1, end)}
    cuts = sorted(
        {0, len(tokens), *(bisect_left(starts, sentence[0].start) for sentence in sentences)} - inside
    )
    by_sentence: list[list[TokenSpan]] = [[] for _ in cuts[1:]]
    for start, end, kind in token_spans:
        number = bisect_right(cuts, start) - 1
        by_sentence[number].append((start - cuts[number], end - cuts[number], kind))
    return [
        Sentence(
            [text[start:end] for start, end in tokens[first:last]],
            spans_to_levels(own, last - first, mended),
            starts_document=first == 0,
        )
        for (first, last), own in zip(pairwise(cuts), by_sentence, strict=True)
    ]


def _fit_spans(
    text: str, spans: list[CharacterSpan], tokens: list[Bounds], mended: Counter[str]
) -> list[CharacterSpan]:
    """Spans with no space at their edges, and no letter parted from its marks."""
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    fitted = []
    for start, end, kind in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if first > last or start == end:
            mended["spans dropped because they hold no token"] += 1
            continue
        if start < starts[first] or end > ends[last]:
            mended["spans trimmed of spaces"] += 1
        trimmed = start, end = max(start, starts[first]), min(end, ends[last])
        while start > starts[first] and _clings(text[start]):
            start -= 1
        while end < ends[last] and _clings(text[end]):
            end += 1
        if (start, end) != trimmed:
            mended["spans widened to whole letters"] += 1
        if start > starts[first] or end < ends[last]:
            mended["spans for which a token was split"] += 1
        fitted.append((start, end, kind))
    return fitted


def _clings(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")


def _split_tokens(tokens: list[Bounds], edges: list[int]) -> list[Bounds]:
    return [
        part
        for start, end in tokens
        for part in pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])
    ]
