"""Teaching a CRF: its scores stay as they are, and further features learn what to add to them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.tagging.crf.design import Labelled, Lesson
from onoma.tagging.crf.feature_list import FeatureList
from onoma.tagging.crf.features import Features
from onoma.tagging.crf.model import Crf, Inherited, no_vector_weights
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.templates import Template, TemplateSet
from onoma.tagging.crf.training import Run, descend, observe

_BIAS = Template(())
_NEGLIGIBLE_WEIGHT = 0.002


class _Weights(NamedTuple):
    """An item for each weight, in any order."""

    keys: NDArray[np.uint64]
    labels: NDArray[np.int32]
    values: NDArray[np.float32]


def extended(
    crf: Crf, types: Sequence[str], parents: Sequence[int | None], handicap: float, leaning: float = 0
) -> Crf:
    """A CRF that is ready to be taught these types, of which the first are its own, perhaps renamed.

    Each further type starts with the scores of its parent, which is the number of an old type. One that has
    none starts with those of O less the `handicap`, so that it takes no word before it has earned it. By
    `leaning`, it reads the vectors as the old types do, and so loses where a word is surely no name.
    """
    old, scheme = crf.scheme, Scheme(types)
    sources = np.zeros(scheme.size, np.int32)  # the old label that each label starts from
    for at, parent in enumerate([*range(len(old.types)), *parents]):
        if parent is not None:
            sources[1 + at :: len(types)] = np.arange(1 + parent, old.size, len(old.types))
    is_old = scheme.labels_of(types[: len(old.types)])
    orphans, is_pair = np.flatnonzero(~is_old & (sources == 0)), scheme.numbers >= 0
    transitions = np.zeros(scheme.pairs, np.float32)
    transitions[scheme.numbers[is_pair]] = crf.transitions[old.numbers[np.ix_(sources, sources)][is_pair]]
    vector_weights = None
    if crf.vector_weights is not None:
        vector_weights = no_vector_weights(len(crf.vector_weights), scheme)
        vector_weights[:, : scheme.size] = crf.vector_weights[:, sources]
        by_place = crf.vector_weights[:, 1 : old.size].reshape(-1, 4, len(old.types)).mean(axis=2)
        towards_names = by_place[:, (orphans - 1) // len(types)] - crf.vector_weights[:, :1]
        vector_weights[:, orphans] += leaning * towards_names

    templates, weights = [_BIAS], [_biases(orphans, -handicap)]
    inherited = Inherited(crf.states, sources)
    if crf.inherited:
        inherited = Inherited(crf.inherited.features, crf.inherited.labels[sources])
        templates += crf.states.templates.templates
        keys, labels, values = _listed(crf.states)
        for label, source in enumerate(sources):
            own = labels == source
            weights.append(_Weights(keys[own], np.full(own.sum(), label, np.int32), values[own]))
    edges = _renumbered(crf.edges, old.numbers, scheme.numbers[np.ix_(is_old, is_old)], scheme.pairs)
    return Crf(
        scheme, _summed(templates, weights, scheme.size), edges, transitions, vector_weights, inherited
    )


def favouring(crf: Crf, types: Collection[str], bonus: float) -> Crf:
    """A copy of an `extended` CRF in which each name of these types scores so much more."""
    scheme = crf.scheme
    openings = np.flatnonzero(scheme.labels_of(types) & scheme.opens)[1:]
    weights = [_listed(crf.states), _biases(openings, bonus)]
    return replace(crf, states=_summed([*crf.states.templates.templates, _BIAS], weights, scheme.size))


def teach_crf(
    crf: Crf, lesson: Lesson, shares: NDArray[np.float32], run: Run, vector_share: float = 1
) -> Crf:
    """A copy of an `extended` CRF that has learnt more, with the design's templates for states.

    It moves each label's weights only a share of the way to those that fit the new text best. Those of the
    vectors move `vector_share` of that.
    """
    scheme, scale = crf.scheme, np.float32(1 / lesson.settings.tempering)  # `descend` tempers them back
    text, dev = (
        [partial(_with_scores, crf, scale, own) for own in part] for part in (lesson.text, lesson.dev)
    )
    lesson = lesson._replace(text=text, dev=dev)
    state_list, _, tokens = observe(scheme, lesson, run.report)
    edges = crf.edges
    scaled = Features(edges.templates, edges.slots, edges.outcomes, edges.values * scale, scheme.pairs)
    pupil = Crf(scheme, state_list.features, scaled, crf.transitions * scale)
    if crf.vector_weights is not None and lesson.settings.vector_rate:
        pupil.vector_weights = np.zeros_like(crf.vector_weights)
    descend(pupil, state_list, tokens, lesson, run)

    values = state_list.features.values[state_list.places] * shares[state_list.outcomes]
    weights = [_listed(crf.states), _Weights(state_list.keys, state_list.outcomes, values)]
    taught = replace(
        crf,
        states=_summed([*crf.states.templates.templates, *lesson.design.states], weights, scheme.size),
        transitions=crf.transitions + shares[0] * (pupil.transitions - crf.transitions),
    )
    if crf.vector_weights is not None and pupil.vector_weights is not None:
        pupil.vector_weights[:, : scheme.size] *= shares * vector_share
        taught.vector_weights = crf.vector_weights + pupil.vector_weights
    return taught


def _with_scores(crf: Crf, scale: np.float32, shard: Callable[[], Labelled]) -> Labelled:
    data = shard()

    def scores(vectors: NDArray[np.float32] | None) -> NDArray[np.float32]:
        return crf.scores_of(crf.sequences(data.columns, data.lengths, vectors)) * scale

    return data._replace(fixed_scores=scores)


def _biases(labels: NDArray[np.intp], bias: float) -> _Weights:
    key = TemplateSet([_BIAS]).expander({}, np.ones(1, np.int64)).keys(0)
    values = np.full(len(labels), bias, np.float32)
    return _Weights(key.repeat(len(labels)), labels.astype(np.int32), values)


def _listed(features: Features) -> _Weights:
    assert features.keys is not None
    is_weight = features.is_weight()
    counts = features.outcomes[~is_weight][1:]  # row 0 is no feature's
    return _Weights(features.keys.repeat(counts), features.outcomes[is_weight], features.values[is_weight])


def _summed(templates: Sequence[Template], parts: Sequence[_Weights], width: int) -> Features:
    """Features that give the sum of what these weights give."""
    keys, labels, values = map(np.concatenate, zip(*parts, strict=True))
    distinct, owners = np.unique(keys, return_inverse=True)
    pairs, places = np.unique(owners * width + labels, return_inverse=True)
    sums = np.bincount(places, values, len(pairs))
    matters = np.bincount(pairs // width, np.abs(sums) > _NEGLIGIBLE_WEIGHT) > 0
    pairs, sums = (own[matters[pairs // width]] for own in (pairs, sums))
    keys, labels = distinct[pairs // width], (pairs % width).astype(np.int32)
    summed = FeatureList(TemplateSet(list(dict.fromkeys(templates))), keys, labels, width)
    summed.features.values[summed.places] = sums
    return summed.finished(with_keys=True)


def _renumbered(edges: Features, old: NDArray[np.int32], new: NDArray[np.int32], width: int) -> Features:
    """`old` and `new` number the same transitions."""
    numbers = np.zeros(edges.weights.width, np.int32)
    numbers[old[old >= 0]] = new[old >= 0]
    outcomes, is_weight = edges.outcomes.copy(), edges.is_weight()
    outcomes[is_weight] = numbers[outcomes[is_weight]]
    return Features(edges.templates, edges.slots, outcomes, edges.values, width)
