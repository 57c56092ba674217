"""Names found in raw text."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.numbering import number_places
from onoma._kernels.splitting import Splitter
from onoma._kernels.text import Strings
from onoma.doc import Span
from onoma.labels import coarse, divisions
from onoma.names.classifier import shipped_classifier
from onoma.running import map_lazily
from onoma.tagging.batch import Tokens
from onoma.tagging.model import Level, TaggerModel
from onoma.text.overlaps import in_reading_order
from onoma.text.sentences import RULES

# A longer text is tagged a section at a time, which bounds memory; names agree only within a section.
SECTION_TOKENS = 20_000
# A larger batch has fewer distinct words for its size, but its score for each token and label must fit.
_BATCH_TOKENS = 100_000
_BATCH_SCORES = 8_000_000
_LARGE_BATCH_TOKENS = 20_000


class _Sections(NamedTuple):
    """The first four have an item for each section; the counts are of all that comes before its end."""

    texts: tuple[str, ...]
    continues: tuple[bool, ...]
    token_counts: tuple[int, ...]
    sentence_counts: tuple[int, ...]
    bounds: NDArray[np.int64]
    lengths: NDArray[np.int64]


def batch_tokens(model: TaggerModel) -> int:
    """A batch ends with the section that brings it to this size."""
    most = _LARGE_BATCH_TOKENS if model.uses_large else _BATCH_TOKENS
    return min(most, _BATCH_SCORES // max(crf.scheme.size for crf in model.crfs))


def find_spans(model: TaggerModel, texts: Iterable[str], threads: int | None) -> Iterator[list[Span]]:
    """The spans of each text, by start, with an inner name after its outer one."""
    return (spans for spans, _ in weigh_tokens(model, texts, (), 1, threads))


def weigh_tokens(
    model: TaggerModel, texts: Iterable[str], types: Sequence[str], least: float, threads: int | None
) -> Iterator[tuple[list[Span], list[Span]]]:
    """As `Tagger.weigh_tokens`."""
    found: list[Span] = []
    likely: list[Span] = []
    for batch in map_lazily(functools.partial(_tag, model, types, least), _batches(model, texts), threads):
        for spans, tokens, continues in batch:
            found += spans
            likely += tokens
            if not continues:
                yield found, likely
                found, likely = [], []


def _batches(model: TaggerModel, texts: Iterable[str]) -> Iterator[_Sections]:
    splitter, enough = Splitter(RULES, model.splits_items), batch_tokens(model)
    sections: list[tuple[str, bool, int, int]] = []

    def take() -> _Sections:
        return _Sections._make((*zip(*sections, strict=True), *splitter.take()))

    for text in texts:
        splitter.open(text)
        continues = True
        while continues:
            continues = splitter.read(SECTION_TOKENS)
            sections.append((text, continues, splitter.size, splitter.sentences))
            if splitter.size + len(sections) >= enough:
                yield take()
                sections = []
    if sections:
        yield take()


def _tag(
    model: TaggerModel, types: Sequence[str], least: float, sections: _Sections
) -> list[tuple[list[Span], list[Span], bool]]:
    """The spans of each section, its likely tokens, and whether its text continues."""
    texts, edges = Strings(sections.texts), np.array((0, *sections.token_counts))
    numbers = np.arange(len(edges))
    token_sections = numbers[:-1].repeat(edges[1:] - edges[:-1])
    starts_document = np.zeros(len(sections.lengths) + 1, bool)
    starts_document.put((0, *sections.sentence_counts), True)
    tokens = Tokens(
        *number_places(texts, token_sections, sections.bounds), sections.lengths, starts_document[:-1]
    )

    found: list[list[Span]] = []
    levels = model.levels(tokens, inner=True, with_confidence=True)[1]
    for depth, level in enumerate(levels):
        spans, span_sections = _spans(level, model.renamed, texts, token_sections, sections.bounds)
        cuts = span_sections.searchsorted(numbers).tolist()
        by_section = [spans[first:end] for first, end in pairwise(cuts)]
        found = list(map(_nested, found, by_section)) if depth else by_section
    likely: list[list[Span]] = [[] for _ in sections.texts]
    for at, kind, probability in _likely_tokens(levels[0], types, least):
        word, (start, end) = tokens.words[tokens.ids[at]], sections.bounds[at].tolist()
        likely[token_sections[at]].append(Span(start, end, word, kind, kind, probability))
    return list(zip(found, likely, sections.continues, strict=True))


def _likely_tokens(level: Level, types: Sequence[str], least: float) -> Iterator[tuple[int, str, float]]:
    """Each with the likeliest of the types, and the probability of them all."""
    wanted = [at for at, kind in enumerate(level.scheme.types) if kind in types]
    if level.lattice is None or not wanted:
        return iter(())
    marginals = level.lattice.type_marginals()[:, wanted]
    chances = marginals.sum(axis=1)
    if level.reading:
        chances = level.reading.chances(chances, wanted)
    (tokens,) = (chances >= least).nonzero()
    kinds = [level.scheme.types[wanted[best]] for best in marginals[tokens].argmax(axis=1)]
    return zip(tokens.tolist(), kinds, chances[tokens].tolist(), strict=True)


def _spans(
    level: Level,
    renamed: Sequence[str],
    texts: Strings,
    token_sections: NDArray[np.intp],
    bounds: NDArray[np.int64],
) -> tuple[list[Span], NDArray[np.intp]]:
    """With the section of each."""
    (in_names,) = (level.labels > 0).nonzero()
    if not len(in_names):
        return [], in_names
    firsts, ends, kinds = level.scheme.spans(level.labels.take(in_names))
    firsts, lasts = in_names[firsts], in_names[ends - 1]
    span_sections, places = token_sections[firsts], bounds.take(firsts, axis=0)
    places[:, 1] = bounds[:, 1][lasts]
    names, ids = number_places(texts, span_sections, places)
    classifier = shipped_classifier().model_  # not the gazetteer's, so that `classify` agrees
    is_within, fine_types = _divisions(tuple(classifier.classes), tuple(level.scheme.types), tuple(renamed))
    chances = classifier.probabilities(names).take(ids, axis=0)
    best = np.where(is_within.take(kinds, axis=0), chances, -1).argmax(axis=1)
    fields = zip(
        *places.T.tolist(),
        map(names.__getitem__, ids.tolist()),
        map(level.scheme.types.__getitem__, kinds.tolist()),
        fine_types[kinds, best].tolist(),
        level.confidences[lasts].tolist(),
        strict=True,
    )
    return list(map(tuple.__new__, repeat(Span), fields)), span_sections  # twice as fast as calling Span


@functools.lru_cache(maxsize=16)
def _divisions(
    classes: tuple[str, ...], types: tuple[str, ...], renamed: tuple[str, ...]
) -> tuple[NDArray[np.bool_], NDArray[np.object_]]:
    """For each type and class: whether the class is within it, and the fine type if that class is best.

    A type that the classifier does not divide, such as MISC, stays.
    """
    kept = {kind: divisions(kind) for kind in renamed}
    is_within = np.array(
        [[coarse(label) == kind or label in kept.get(kind, ()) for label in classes] for kind in types]
    )
    return is_within, np.where(is_within, np.array(classes, object), np.array(types, object)[:, None])


def _nested(outer: list[Span], inner: list[Span]) -> list[Span]:
    return in_reading_order(outer + inner) if inner else outer
