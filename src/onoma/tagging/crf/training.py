"""Training a CRF: epochs of descent over shards, with averaged weights and early stopping."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.running import Mapper, Report, workers
from onoma.tagging.crf.design import Lesson, Shards, is_unmarked
from onoma.tagging.crf.feature_list import FeatureList, Tally
from onoma.tagging.crf.model import Crf, no_vector_weights, ranges
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.trainer import Prepared, Trainer

_UNAVERAGED_EPOCHS = 2
KEPT_SHARDS = 6  # of each text; the others are prepared again in every epoch

Arrays = list[NDArray[np.float32]]


class Run(NamedTuple):
    """How training is run. Of these, only the seed changes the result."""

    seed: int
    threads: int | None
    report: Report
    stage: str = "Training"


def train_crf(scheme: Scheme, lesson: Lesson, run: Run, vector_width: int = 0) -> Crf:
    """Train a CRF afresh. `vector_width` is that of the vector that each token has beside its features."""
    state_list, edge_list, tokens = observe(scheme, lesson, run.report)
    crf = Crf(scheme, state_list.features, edge_list.features, np.zeros(scheme.pairs, np.float32))
    crf.vector_weights = no_vector_weights(vector_width, scheme) if vector_width else None
    state_list = descend(crf, state_list, tokens, lesson, run)
    return Crf(scheme, state_list.finished(), edge_list.finished(), crf.transitions, crf.vector_weights)


def descend(crf: Crf, state_list: FeatureList, tokens: int, lesson: Lesson, run: Run) -> FeatureList:
    """Change the CRF's weights in place. Gives its states' features, which may have been pruned."""
    seed, threads, report, stage = run
    _, settings, shards, dev = lesson
    random = np.random.default_rng(seed)
    trainer = Trainer(crf, lesson, tokens, random)
    text, checks = _Stream(crf, shards, threads), _Stream(crf, dev, threads)
    average = best = _copy(_weights(crf))
    averaged, best_f1, best_epoch, note = 0, -1.0, 0, ""
    with workers(threads, trainer.parts) as each:
        for epoch in range(settings.epochs):
            if epoch == _UNAVERAGED_EPOCHS and settings.size_limit is not None:
                state_list = trainer.prune(state_list, *settings.size_limit)
                text, checks = _Stream(crf, shards, threads), _Stream(crf, dev, threads)
                average = best = _copy(_weights(crf))
                best_f1 = -1.0
            for done, shard in enumerate(text.shards(random.permutation(len(shards)).tolist())):
                report(stage + note, epoch * len(shards) + done, settings.epochs * len(shards))
                trainer.learn(shard, each)
                averaged += epoch >= _UNAVERAGED_EPOCHS
                if averaged or done == len(shards) - 1:
                    for mean, values in zip(average, _weights(crf), strict=True):
                        mean += (values - mean) / max(averaged, 1)
            if not dev:
                continue
            _swap(_weights(crf), average)
            f1 = _f1(crf, checks.shards(range(len(dev))), each, trainer.parts)
            _swap(_weights(crf), average)
            if f1 is None:
                continue
            note = f", dev F1 {100 * f1:.1f}"
            best_epoch = epoch if f1 > best_f1 else best_epoch
            if f1 >= best_f1:
                best, best_f1 = _copy(average), f1
            if epoch - best_epoch >= settings.patience:
                break
    for values, chosen in zip(_weights(crf), best, strict=True):
        values[:] = chosen * np.float32(settings.tempering)
    return state_list


def _weights(crf: Crf) -> Arrays:
    arrays = (crf.states.values, crf.edges.values, crf.transitions, crf.vector_weights)
    return [values for values in arrays if values is not None]


def _copy(arrays: Arrays) -> Arrays:
    return [values.copy() for values in arrays]


def _swap(first: Arrays, second: Arrays) -> None:
    for one, other in zip(first, second, strict=True):
        one[:], other[:] = other, one.copy()


def observe(scheme: Scheme, lesson: Lesson, report: Report) -> tuple[FeatureList, FeatureList, int]:
    """Find the features of states and of edges, and count the tokens."""
    design, settings, shards, _ = lesson
    states, edges = Tally(design.states, scheme.size), Tally(design.edges, scheme.pairs)
    count = 0
    for done, shard in enumerate(shards):
        report("Counting features", done, len(shards))
        data = shard()
        starts, lengths = data.targets.chain_starts, data.targets.chain_lengths
        tokens, known = ranges(starts, lengths), _known(scheme, data.targets.labels)
        labels = np.full(len(known), -1, np.int32)
        labels[tokens] = known[tokens]
        pairs = np.where(labels < 0, -1, scheme.numbers[np.roll(known, 1), known])
        pairs[starts[lengths > 0]] = -1
        states.add(data.columns, data.lengths, labels)
        edges.add(data.columns, data.lengths, pairs)
        count += len(tokens)
    always = design.only or design.tied
    return (
        states.choose(fewest=settings.fewest, full_from=settings.full_from * scheme.size, always=always),
        edges.choose(fewest=settings.fewest, full_from=settings.full_from * scheme.pairs),
        count,
    )


def _known(scheme: Scheme, labels: NDArray[np.int32]) -> NDArray[np.int32]:
    """With O for each set of labels."""
    return labels * (labels < scheme.size)


class _Stream:
    """Prepared shards, of which only a few are in memory."""

    def __init__(self, crf: Crf, shards: Shards, threads: int | None) -> None:
        self._crf, self._shards, self._threads = crf, shards, threads
        self._kept: dict[int, Prepared] = {}

    def shards(self, order: Sequence[int]) -> Iterator[Prepared]:
        if self._threads == 1 or len(order) < 2:
            yield from map(self._prepared, order)
            return
        # Each is prepared while the one before is used.
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(self._prepared, order[0])
            for number in order[1:]:
                shard, coming = coming.result(), pool.submit(self._prepared, number)
                yield shard
            yield coming.result()

    def _prepared(self, number: int) -> Prepared:
        shard = self._kept.get(number) or Prepared.of(self._crf, self._shards[number]())
        if number < KEPT_SHARDS:
            self._kept[number] = shard
        return shard


def _f1(crf: Crf, shards: Iterator[Prepared], each: Mapper, parts: int) -> float | None:
    """Of exact spans, by the weights that the CRF has at the moment. None if there is no name to find."""

    def counts(part: tuple[Prepared, NDArray[np.int64]]) -> tuple[int, int, int]:
        ((sequences, targets), chains), scheme = part, crf.scheme
        lengths = targets.chain_lengths[chains]
        tokens = ranges(targets.chain_starts[chains], lengths)
        labels = crf.lattice(sequences.chains(tokens, lengths)).decode(False)[0]
        given = targets.labels[tokens]
        found, gold = (
            set(zip(*(column.tolist() for column in scheme.spans(own)), strict=True))
            for own in (labels, _known(scheme, given))
        )
        unjudged = int(is_unmarked(labels, given, targets.label_sets)[scheme.spans(labels)[0]].sum())
        return len(found & gold), len(found) - unjudged, len(gold)

    totals = np.zeros(3)
    for shard in shards:
        chains = np.array_split(np.arange(len(shard.targets.chain_starts)), parts)
        totals += np.sum(list(each(counts, [(shard, own) for own in chains])), axis=0)
    right, found, gold = totals.tolist()
    return 2 * right / (found + gold) if gold else None
