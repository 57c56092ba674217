"""Training a CRF: AdaGrad on batches of sentences, with dropout, averaged weights and early stopping."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.weights import Optimiser, draw_rows
from onoma.running import Mapper, Report, workers
from onoma.tagging.crf.features import FeatureList
from onoma.tagging.crf.model import Crf, Sequences, ranges
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.templates import Columns, Template

# A batch is always cut into the same parts, so that the result never depends on the number of threads.
_TOKENS_PER_PART = 1024
_MOST_PARTS = 8
_FEWEST_STEPS = 150  # in an epoch
_NEGLIGIBLE_ERROR = 0.005
_UNAVERAGED_EPOCHS = 2


@dataclass(frozen=True)
class Settings:
    epochs: int = 20
    patience: int = 5
    rate: float = 0.15
    """For a hundred templates or more. With fewer, each weight has further to go, and the rate is raised."""
    damping: float = 0.1
    dropout: float = 0.4
    group_dropout: float = 0.35
    error_cost: float = 2.0
    miss_cost: float = 1.0
    """The margins by which a right label must beat a wrong one, and further a name's label must beat O."""
    hard_miss_cost: float = 3.5
    """For hard tokens. Without it, a tagger of text with no capitals misses far more than it invents."""
    tempering: float = 0.25
    """The margins leave the weights too large for probabilities. Scaling them all changes no best path."""
    fewest: int = 1
    full_from: float = 0.25
    """Times the number of labels: a feature seen in so many names gets a weight for every label."""
    size_limit: tuple[int, int] | None = None
    """The most features and weights to keep. The rest go early, so that these learn to do without them."""


class Design(NamedTuple):
    states: Sequence[Template]
    edges: Sequence[Template] = ()
    learns_transitions: bool = True
    dropped_together: Sequence[Collection[tuple[str, int]]] = ()
    """Groups of parts. In training, a token sometimes loses every feature with a part of one group."""

    @property
    def columns(self) -> set[str]:
        return {column for template in (*self.states, *self.edges) for column, _ in template.parts}


class Labelled(NamedTuple):
    """Features are drawn from whole sentences. The chains that the CRF sees may be stretches of them."""

    columns: Columns
    lengths: NDArray[np.int64]
    labels: NDArray[np.int32]
    chain_starts: NDArray[np.int64]
    chain_lengths: NDArray[np.int64]
    is_hard: NDArray[np.bool_]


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
    trainer = _Trainer(crf, design, data, settings, np.random.default_rng(seed))
    judge = None if dev is None or not dev.labels.any() else _Judge(crf, dev)
    live = [crf.states.values, crf.edges.values, crf.transitions]
    average = [values.copy() for values in live]
    best, best_f1, best_epoch, note = average, -1.0, 0, ""
    with workers(threads, trainer.parts) as each:
        for epoch in range(settings.epochs):
            for share in trainer.run_epoch(each):
                report(stage + note, int(100 * (epoch + share)), 100 * settings.epochs)
            if settings.size_limit is not None and epoch == _UNAVERAGED_EPOCHS - 1:
                trainer.prune(state_list, *settings.size_limit)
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


class _Gradient(NamedTuple):
    sequences: Sequences
    by_states: NDArray[np.float32]
    by_edges: NDArray[np.float32]
    by_transitions: NDArray[np.float64]


class _Trainer:
    def __init__(
        self, crf: Crf, design: Design, data: Labelled, settings: Settings, random: np.random.Generator
    ) -> None:
        self._crf, self._design, self._data, self._settings, self._random = (
            crf,
            design,
            data,
            settings,
            random,
        )
        self._sequences = crf.sequences(data.columns, data.lengths)
        self._states, self._edges = Optimiser(crf.states.weights), Optimiser(crf.edges.weights)
        self._transition_squares = np.zeros(crf.scheme.pairs)
        self._miss_costs = np.where(data.is_hard, settings.hard_miss_cost, settings.miss_cost).astype(
            np.float32
        )
        self._rate = settings.rate * max(1, 100 / (len(design.states) + len(design.edges))) ** 0.5
        self._groups = np.zeros(len(design.states), np.uint8)
        for number, group in enumerate(design.dropped_together, start=1):
            reads = [any(part in group for part in own.parts) for own in design.states]
            self._groups[reads] = number
        self._group_chances = np.array(
            [0, *[settings.group_dropout] * len(design.dropped_together)], np.float32
        )
        tokens = int(data.chain_lengths.sum())
        per_step = max(tokens // _FEWEST_STEPS, 64)
        self.parts = int(np.clip(per_step // _TOKENS_PER_PART // 2 * 2, 2, _MOST_PARTS))
        self._steps = max(1, tokens // min(per_step, self.parts * _TOKENS_PER_PART))

    def run_epoch(self, each: Mapper) -> Iterator[float]:
        """Yields the share done, now and then."""
        settings = self._settings
        order = self._random.permutation(len(self._data.chain_starts))
        for step, chains in enumerate(np.array_split(order, self._steps)):
            seeds = self._random.integers(1 << 62, size=self.parts).tolist()
            parts = [(chains[part :: self.parts], seed) for part, seed in enumerate(seeds)]
            by_transitions = np.zeros(self._crf.scheme.pairs)
            for gradient in each(self._gradient, parts):
                self._states.add(gradient.sequences.state_rows, gradient.by_states, _NEGLIGIBLE_ERROR)
                if self._design.edges:
                    self._edges.add(gradient.sequences.edge_rows, gradient.by_edges, _NEGLIGIBLE_ERROR)
                by_transitions += gradient.by_transitions
            self._states.step(self._rate, settings.damping)
            self._edges.step(self._rate, settings.damping)
            if self._design.learns_transitions:
                self._transition_squares += by_transitions**2
                size = self._rate / np.sqrt(self._transition_squares + settings.damping)
                self._crf.transitions -= (size * by_transitions).astype(np.float32)
            if step % 20 == 0:
                yield step / self._steps

    def prune(self, states: FeatureList, most_features: int, most_weights: int) -> None:
        values, squares = self._crf.states.values, np.asarray(self._states.squares)
        # A weight matters as far as it is large and has often had errors to correct.
        dropped = states.least_useful(np.abs(values) * np.sqrt(squares), most_features, most_weights)
        values[dropped], squares[dropped] = 0, np.inf  # which makes every later step 0

    def _gradient(self, part: tuple[NDArray[np.int64], int]) -> _Gradient:
        chains, seed = part
        data, settings = self._data, self._settings
        lengths = data.chain_lengths[chains]
        tokens = ranges(data.chain_starts[chains], lengths)
        rows = draw_rows(
            self._sequences.state_rows, tokens, self._groups, self._group_chances, settings.dropout, seed
        )
        sequences = Sequences(rows, self._sequences.edge_rows[tokens], lengths)
        lattice = self._crf.lattice(sequences)
        return _Gradient(
            sequences,
            *lattice.gradient(data.labels[tokens], self._miss_costs[tokens], settings.error_cost)[1:],
        )


class _Judge:
    """Exact-span F1 on the dev chains, by the weights that the CRF has at the moment."""

    def __init__(self, crf: Crf, dev: Labelled) -> None:
        self._crf = crf
        whole = crf.sequences(dev.columns, dev.lengths)
        self._parts, gold = [], []
        for chains in np.array_split(np.arange(len(dev.chain_starts)), _MOST_PARTS):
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
