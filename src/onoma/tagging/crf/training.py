"""Training a CRF: epochs of descent, with averaged weights and early stopping."""

import numpy as np
from numpy.typing import NDArray

from onoma.running import Mapper, Report, workers
from onoma.tagging.crf.descent import MOST_PARTS, Descent
from onoma.tagging.crf.design import Design, Labelled, Settings
from onoma.tagging.crf.feature_list import FeatureList
from onoma.tagging.crf.model import Crf, ranges
from onoma.tagging.crf.scheme import Scheme

_UNAVERAGED_EPOCHS = 2


def train_crf(
    scheme: Scheme,
    design: Design,
    data: Labelled,
    dev: Labelled | None,
    settings: Settings,
    *,
    seed: int,
    threads: int | None,
    report: Report,
    stage: str = "Training",
) -> Crf:
    state_list, edge_list = _observe(scheme, design, data, settings)
    crf = Crf(scheme, state_list.features, edge_list.features, np.zeros(scheme.pairs, np.float32))
    descent = Descent(crf, design, data, settings, np.random.default_rng(seed))
    judge = None if dev is None or not dev.labels.any() else _Judge(crf, dev)
    live = [crf.states.values, crf.edges.values, crf.transitions]
    average = [values.copy() for values in live]
    best, best_f1, best_epoch, note = average, -1.0, 0, ""
    with workers(threads, descent.parts) as each:
        for epoch in range(settings.epochs):
            for share in descent.run_epoch(each):
                report(stage + note, int(100 * (epoch + share)), 100 * settings.epochs)
            if settings.size_limit is not None and epoch == _UNAVERAGED_EPOCHS - 1:
                descent.prune(state_list, *settings.size_limit)
            for mean, values in zip(average, live, strict=True):
                mean += (values - mean) / max(1, epoch + 1 - _UNAVERAGED_EPOCHS)
            if judge is None:
                continue
            _swap(live, average)
            f1 = judge.f1(each)
            _swap(live, average)
            note = f", dev F1 {100 * f1:.1f}"
            best_epoch = epoch if f1 > best_f1 else best_epoch
            if f1 >= best_f1:
                best, best_f1 = [mean.copy() for mean in average], f1
            if epoch - best_epoch >= settings.patience:
                break
    states, edges, transitions = (values * np.float32(settings.tempering) for values in best)
    return Crf(scheme, state_list.finished(states), edge_list.finished(edges), transitions)


def _swap(first: list[NDArray[np.float32]], second: list[NDArray[np.float32]]) -> None:
    for one, other in zip(first, second, strict=True):
        one[:], other[:] = other.copy(), one.copy()


def _observe(
    scheme: Scheme, design: Design, data: Labelled, settings: Settings
) -> tuple[FeatureList, FeatureList]:
    tokens = ranges(data.chain_starts, data.chain_lengths)
    labels = np.full(len(data.labels), -1, np.int32)
    labels[tokens] = data.labels[tokens]
    pairs = np.where(labels < 0, -1, scheme.numbers[np.roll(data.labels, 1), data.labels])
    pairs[data.chain_starts[data.chain_lengths > 0]] = -1
    states, edges = (
        FeatureList.observe(
            templates,
            data.columns,
            data.lengths,
            outcomes,
            width,
            fewest=settings.fewest,
            full_from=settings.full_from * width,
        )
        for templates, outcomes, width in [
            (design.states, labels, scheme.size),
            (design.edges, pairs, scheme.pairs),
        ]
    )
    return states, edges


class _Judge:
    """Exact-span F1 on the dev chains, by the weights that the CRF has at the moment."""

    def __init__(self, crf: Crf, dev: Labelled) -> None:
        self._crf = crf
        whole = crf.sequences(dev.columns, dev.lengths)
        self._parts, gold = [], []
        for chains in np.array_split(np.arange(len(dev.chain_starts)), MOST_PARTS):
            tokens = ranges(dev.chain_starts[chains], dev.chain_lengths[chains])
            self._parts.append(whole.chains(tokens, dev.chain_lengths[chains]))
            gold.append(dev.labels[tokens])
        self._gold = self._spans(gold)

    def f1(self, each: Mapper) -> float:
        found = self._spans(list(each(lambda part: self._crf.lattice(part).decode(False)[0], self._parts)))
        return 2 * len(found & self._gold) / max(len(found) + len(self._gold), 1)

    def _spans(self, labels: list[NDArray[np.int32]]) -> set[tuple[int, ...]]:
        return set(
            zip(*(column.tolist() for column in self._crf.scheme.spans(np.concatenate(labels))), strict=True)
        )
