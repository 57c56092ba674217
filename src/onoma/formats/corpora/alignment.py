"""From spans of characters to sentences with a tag for each token."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import pairwise

import regex

from onoma.formats.corpora.corpus import CUT_WORD, Sentence
from onoma.formats.corpora.levels import spans_to_levels
from onoma.text.endings import any_endings
from onoma.text.folding import fold
from onoma.text.sentences import split_sentences
from onoma.text.tags import TokenSpan

CharacterSpan = tuple[int, int, str]
Bounds = tuple[int, int]

_MOST_NAMED = 10  # spans that cut a word, in one file
_LONGEST_SLIP = 2  # characters
# Between letters. A capital after a small letter opens a word, as in #GoLeeds; these scripts have no spaces.
_WITHIN_WORD = regex.compile(
    r"""(?V1x) (?<= \p{L} \p{M}* ) (?! (?<= \p{Ll} \p{M}* ) \p{Lu} )
    [\p{L}--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"""
)
_JOINS_PARTICLES = regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Hangul}\p{Ethiopic}]")  # to a name's either end


def align(
    text: str, spans: list[CharacterSpan], tokens: list[Bounds] | None, mended: Counter[str], place: str
) -> list[Sentence]:
    """The sentences of a document, in its own tokens if it has any. No sentence ends inside a span."""
    sentences = list(split_sentences(text))
    if tokens is None:
        tokens = [(token.start, token.end) for sentence in sentences for token in sentence]
    spans = _fit_spans(text, spans, tokens, mended, place)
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
    text: str, spans: list[CharacterSpan], tokens: list[Bounds], mended: Counter[str], place: str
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
        cuts_start = start > starts[first] and _is_within_word(text, start)
        cuts_end = end < ends[last] and _is_within_word(text, end)
        cuts_end = cuts_end and not _is_ending(text[starts[last] : end], text[end : ends[last]])
        if cuts_start or cuts_end:
            note = f"{text[start:end][:60]!r} in {text[starts[first] : ends[last]][:80]!r}"
            # An end alone may be cut before an ending that the tables lack, but a start is a slip.
            near = _nearest(start, tokens[first]), _nearest(end, tokens[last]) if cuts_end else end
            if cuts_start and near[0] != start and (name := text[slice(*near)].strip()):
                start = text.index(name, near[0])
                end, note = start + len(name), f"{note}, read as {name[:60]!r}"
            is_named = sum(CUT_WORD in repair for repair in mended) < _MOST_NAMED
            mended[f"span {CUT_WORD}: {note} ({place})" if is_named else f"more, each a span {CUT_WORD}"] += 1
        elif start > starts[first] or end < ends[last]:
            mended["spans for which a token was split"] += 1
        fitted.append((start, end, kind))
    return fitted


def _is_within_word(text: str, at: int) -> bool:
    return bool(_WITHIN_WORD.match(text, at)) and not _JOINS_PARTICLES.match(text, at)


def _is_ending(stem: str, rest: str) -> bool:
    if rest.islower() and stem[-2:].isupper() and len(stem) > 1:  # NGOs
        return True
    folded, word = fold([stem, stem + rest])
    return folded in any_endings().forms(word)


def _nearest(at: int, token: Bounds) -> int:
    """The nearer edge of the token, if a slip could have missed it."""
    edge = min(token, key=lambda own: abs(own - at))
    return edge if abs(edge - at) <= _LONGEST_SLIP else at


def _clings(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")


def _split_tokens(tokens: list[Bounds], edges: list[int]) -> list[Bounds]:
    return [
        part
        for start, end in tokens
        for part in pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])
    ]
