"""Splitting those of spaCy's tokens that are too coarse to hold the names."""

from collections import defaultdict
from collections.abc import Container
from itertools import pairwise

import regex
from spacy.tokens import Doc, Token

from onoma.doc import Span as Name

_UNSPACED = regex.compile(r"[\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def split_tokens(doc: Doc, names: list[Name], protected: Container[int]) -> None:
    """Where taking the whole token would merge two names, or swallow a clause that has no spaces."""
    pieces: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
    for name in names:
        if span := doc.char_span(name.start, name.end, alignment_mode="expand"):
            for token in (span[0], span[-1]):
                pieces[token.i].add((max(name.start - token.idx, 0), min(name.end - token.idx, len(token))))
    cuts = {}
    for at, bounds in pieces.items():
        token = doc[at]
        edges = sorted({edge for piece in bounds for edge in piece} - {0, len(token)})
        if edges and at not in protected and (len(bounds) > 1 or _is_unspaced_beside(token, bounds)):
            cuts[at] = edges
    if cuts:
        _split(doc, cuts)


def _is_unspaced_beside(token: Token, pieces: set[tuple[int, int]]) -> bool:
    return any(_UNSPACED.search(token.text[:start] + token.text[end:]) for start, end in pieces)


def _split(doc: Doc, cuts: dict[int, list[int]]) -> None:
    # The retokenizer keeps the entities, but not the groups of spans, nor sentences that have no parse.
    groups = {key: [(span.start_char, span.end_char) for span in group] for key, group in doc.spans.items()}
    is_parsed, has_sentences = doc.has_annotation("DEP"), doc.has_annotation("SENT_START")
    starts = {token.idx: token.is_sent_start for token in doc}
    with doc.retokenize() as retokenizer:
        for at, edges in cuts.items():
            token = doc[at]
            parts = [token.text[start:end] for start, end in pairwise([0, *edges, len(token)])]
            heads: list[Token | tuple[Token, int]] = [(token, part) for part in range(len(parts))]
            attrs: dict[str | int, list[str]] = {}
            if is_parsed:
                heads = [(token, 0) if token.head == token else token.head, *[(token, 0)] * len(edges)]
                attrs["DEP"] = [token.dep_, *["dep"] * len(edges)]
            retokenizer.split(token, parts, heads, attrs)
    if not is_parsed:
        for token in doc:
            token.is_sent_start = starts.get(token.idx, False if has_sentences else None)
    for key, places in groups.items():
        group = doc.spans[key]
        for at, (start, end) in enumerate(places):
            old = group[at]
            if moved := doc.char_span(start, end, old.label, old.kb_id, span_id=old.id):
                group[at] = moved
