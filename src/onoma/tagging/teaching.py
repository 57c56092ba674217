"""Teaching a tagger a domain, a language, new labels or a few corrections, on top of all that it knows.

Each level is taught twice. First the tagger's own templates learn what holds in general. Then what is still
wrong is learnt by heart, so that even one correction takes effect, and changes little else. In between,
a new label with few or alike examples is rehearsed against ordinary text.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from onoma.formats.corpora import Corpus
from onoma.labels import is_standard
from onoma.tagging import feature_sets
from onoma.tagging.annotated import Annotated, Document, documents_of, size_of, varied
from onoma.tagging.crf.design import Design, Settings, is_unmarked
from onoma.tagging.crf.model import Crf
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.teaching import extended, favouring, teach_crf
from onoma.tagging.crf.training import Run, train_crf
from onoma.tagging.crfpp import COLUMN_PREFIX
from onoma.tagging.model import TaggerModel
from onoma.tagging.rehearsal import need_for_rehearsal, rehearsal
from onoma.tagging.training import (
    RECASED_SHARE,
    calibrated,
    dev_shards,
    lesson_of,
    read_ahead,
    shards_of,
    types_by_level,
)
from onoma.tagging.type_matching import Matched

# With `fewest=0`, a feature that is seen once outside any name is kept: it may be a name to unlearn.
_GENERAL = Settings(
    damping=4,
    vector_rate=0.04,
    group_dropout=0.3,
    vector_dropout=0.3,
    error_cost=3,
    miss_cost=0.4,
    hard_miss_cost=1.5,
    tempering=0.5,
    fewest=0,
)
_REHEARSAL = replace(_GENERAL, epochs=10, rate=0.3, vector_rate=0.08, group_dropout=0.6)
_CORRECTIONS = Settings(
    epochs=10,
    rate=0.1,
    error_cost=3,
    dropout=0,
    vector_rate=0,
    miss_cost=0,
    hard_miss_cost=0,
    tempering=1,
    fewest=0,
    full_from=0,
)
# A corpus has slips and names that depend on their context, so it is learnt less firmly.
_BY_HEART = replace(_CORRECTIONS, rate=0.04, error_cost=0.5)
# Weights that fit a little text best are worse elsewhere than the old ones, and a mix beats both. These
# are the greatest share of the new weights, and the number of examples that earns half of it.
_SHARE_FOR_OLD_TYPES = (0.6, 250)
_SHARE_FOR_NEW_TYPES = (0.7, 2)
_VECTOR_SHARE = 0.6  # of those shares; every token has a vector, so its weights overfit first
_HEAD_START = 0.5  # of a new label over the type whose place it takes, with which it would tie
# These three hold in full where the need for rehearsal is greatest. Rehearsal leaves a label far behind on
# all that it has not seen, and the bonus gives back the unseen names that look like the examples.
_LEANING, _REHEARSAL_SHARE, _REHEARSAL_BONUS = 1.5, 0.9, 1.8
_REHEARSED_EXAMPLES = 200  # sentences; fewer are repeated, to weigh as much as the ordinary text
_FEW_SENTENCES = 50
_MOST_ROUNDS = 5  # of insisting, since corrections may contradict each other
_LARGE_TEXT = 1_500_000  # tokens times labels


def teach(model: TaggerModel, matched: Matched, dev: Corpus | None, *, epochs: int, run: Run) -> TaggerModel:
    corpus, random = matched.corpus, Random(run.seed)
    levels = types_by_level(corpus.sentences) or [[]]
    examples, need = _count_examples(corpus), _need(model, matched, levels[0])
    starts = [
        _extended(crf, matched, levels[depth : depth + 1], examples, 0 if depth else need)
        for depth, crf in enumerate(model.crfs)
    ]
    schemes = [*(crf.scheme for crf in starts), *map(Scheme, levels[len(starts) :])]
    outer_design, documents = _general_design(starts[0]), list(documents_of(corpus))
    random.shuffle(documents)
    known = matched.names.values()
    text = shards_of(_varied(documents, outer_design, random), schemes, known)
    as_given, checks = shards_of(documents, schemes, known), dev_shards(dev, schemes)
    read_ahead(model.encoder, [*text, *checks], run.report)
    for shard in as_given:
        _rule_out_wrong_names(shard, replace(model, crfs=starts[:1], hidden=[]))
    is_few = len(corpus.sentences) < _FEW_SENTENCES
    is_corrections = is_few or all(sentence.is_corrected for sentence in corpus.sentences)
    firmness = _CORRECTIONS if is_corrections else _BY_HEART
    by_heart = feature_sets.CORRECTIONS if is_corrections else feature_sets.BY_HEART
    crfs: list[Crf] = []
    with threadpool_limits(1, "blas"):  # whose sums would otherwise depend on the number of cores
        for depth, scheme in enumerate(schemes):
            outer = replace(model, crfs=crfs[:depth])
            if depth >= len(starts):
                design = feature_sets.inner_design(outer_design)
                lesson = lesson_of(outer, design, Settings(epochs=epochs), text, checks)
                crfs.append(train_crf(scheme, lesson, run, model.vector_width))
                continue
            crf, tied = starts[depth], _tied_labels(scheme, corpus)
            if depth < len(levels):
                general = _general_design(crf)._replace(tied=tied)
                shares = _shares(scheme, matched.names.values(), examples)
                first, second = (_within_memory(own, scheme, corpus) for own in (_GENERAL, firmness))
                lesson = lesson_of(outer, general, replace(first, epochs=epochs), text, checks, crf.columns)
                crf = teach_crf(crf, lesson, shares, run, _VECTOR_SHARE)
                crf = favouring(crf, matched.heirs, _HEAD_START)
                if need and not depth:
                    crf = _rehearsed(crf, outer, matched, need, run)
                lesson = lesson_of(outer, by_heart, second, as_given, columns=crf.columns)
                crf = teach_crf(crf, lesson, np.ones_like(shares), run)
                if is_corrections and not depth:
                    crf = _insisting(crf, outer, as_given, second, run)
            crfs.append(crf)
    hidden = {matched.names.get(kind, kind) for kind in model.hidden}.difference(corpus.types())
    renamed = [
        new for old, new in matched.names.items() if old in model.renamed or (new != old and is_standard(old))
    ]
    taught = replace(model, crfs=crfs, hidden=sorted(hidden), people=matched.people, renamed=renamed)
    return calibrated(taught, checks)


def _need(model: TaggerModel, matched: Matched, outer_types: Collection[str]) -> float:
    """Ordinary text has no columns but its words, so a tagger that reads others cannot rehearse."""
    given = {column for column in model.crfs[0].columns if column.startswith(COLUMN_PREFIX)}
    if given - {f"{COLUMN_PREFIX}0"} or matched.new_kinds.isdisjoint(outer_types):
        return 0
    return need_for_rehearsal(matched.corpus)


def _rehearsed(crf: Crf, outer: TaggerModel, matched: Matched, need: float, run: Run) -> Crf:
    """Only the new kinds of name learn, so the choice among all other labels stays as it is."""
    corpus, kinds, scheme = matched.corpus, matched.new_kinds, crf.scheme
    documents = list(documents_of(corpus)) * max(1, _REHEARSED_EXAMPLES // len(corpus.sentences))
    documents += [[sentence] for sentence in rehearsal(corpus, kinds, scheme.types)]
    design = _general_design(crf)._replace(only=np.flatnonzero(scheme.labels_of(kinds))[1:].tolist())
    text = shards_of(_varied(documents, design, Random(run.seed)), [scheme], scheme.types)
    read_ahead(outer.encoder, text, run.report)
    shares = np.full(scheme.size, _REHEARSAL_SHARE * need, np.float32)
    # Each feature gets a weight for every new label, so with many labels only common features are kept.
    settings = replace(_REHEARSAL, fewest=1 + len(kinds) // 4)
    lesson = lesson_of(outer, design, settings, text, columns=crf.columns)
    crf = teach_crf(crf, lesson, shares, run._replace(stage="Rehearsing"))
    return favouring(crf, kinds, _REHEARSAL_BONUS * need)


def _insisting(crf: Crf, outer: TaggerModel, text: Sequence[Annotated], firmness: Settings, run: Run) -> Crf:
    """A word's other mentions in the document can outvote its correction. Its neighbours then settle it."""
    shares = np.ones(crf.scheme.size, np.float32)
    for _ in range(_MOST_ROUNDS):
        tagger = replace(outer, crfs=[crf], hidden=[])
        if not (wrong := [shard for shard in text if _mistakes(shard, tagger).any()]):
            break
        lesson = lesson_of(outer, feature_sets.IN_PLACE, firmness, wrong, columns=crf.columns)
        crf = teach_crf(crf, lesson, shares, run)
    return crf


def _mistakes(shard: Annotated, model: TaggerModel) -> NDArray[np.bool_]:
    """The tokens whose outer label is not one that the text allows."""
    _, (level,) = model.levels(shard.tokens, inner=False, with_confidence=False)
    labels, label_sets = shard.partial[0]
    return np.asarray((level.labels != labels) & ~is_unmarked(level.labels, labels, label_sets))


def _varied(documents: Iterable[Document], design: Design, random: Random) -> Iterator[Document]:
    return varied(documents, RECASED_SHARE if "mode" in design.columns else 0, random)


def _extended(
    crf: Crf, matched: Matched, own_level: Sequence[Sequence[str]], examples: int, need: float
) -> Crf:
    """With the types that the text has at its level, if the text has that level."""
    numbers = {kind: number for number, kind in enumerate(crf.scheme.types)}
    types = [matched.names[kind] for kind in numbers]
    new = [kind for level in own_level for kind in level if kind not in types]
    parents = [numbers.get(matched.parents.get(kind, "")) for kind in new]
    # The fewer its examples, the further behind a new type starts.
    return extended(crf, types + new, parents, handicap=0.5 + 10 / (examples + 5), leaning=_LEANING * need)


def _general_design(crf: Crf) -> Design:
    first_trained = crf.inherited.features if crf.inherited else crf.states
    return feature_sets.teaching_design(first_trained.templates.templates)


def _tied_labels(scheme: Scheme, corpus: Corpus) -> list[int]:
    """O, and the labels of the types that no sentence marks."""
    types = set(scheme.types).difference(corpus.types())
    for sentence in corpus.sentences:
        types &= sentence.left_out()
    return np.flatnonzero(scheme.labels_of(types)).tolist()


def _rule_out_wrong_names(shard: Annotated, model: TaggerModel) -> None:
    """A name that the text denies is to become no name, and not one of a type that the text leaves out."""
    labels, _ = shard.partial[0]
    labels[(labels >= model.crfs[0].scheme.size) & _mistakes(shard, model)] = 0


def _within_memory(settings: Settings, scheme: Scheme, corpus: Corpus) -> Settings:
    """In a large text, rare features get as few weights as they do in training afresh."""
    is_large = size_of(corpus.sentences) * scheme.size > _LARGE_TEXT
    return replace(settings, fewest=Settings.fewest, full_from=Settings.full_from) if is_large else settings


def _count_examples(corpus: Corpus) -> int:
    names = sum(tag.startswith("B-") for sentence in corpus.sentences for tag in sentence.tags[0])
    return max(names, len(corpus.sentences))


def _shares(scheme: Scheme, old_types: Collection[str], examples: int) -> NDArray[np.float32]:
    old, new = (
        most * examples / (examples + half) for most, half in (_SHARE_FOR_OLD_TYPES, _SHARE_FOR_NEW_TYPES)
    )
    return np.where(scheme.labels_of(old_types), old, new).astype(np.float32)
