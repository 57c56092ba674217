"""One epoch of AdaGrad on batches of sentences, with dropout."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.weights import Optimiser, draw_rows
from onoma.running import Mapper
from onoma.tagging.crf.design import Design, Labelled, Settings
from onoma.tagging.crf.feature_list import FeatureList
from onoma.tagging.crf.model import Crf, Sequences, ranges

# A batch is always cut into the same parts, so that the result never depends on the number of threads.
_TOKENS_PER_PART = 1024
MOST_PARTS = 8
_FEWEST_STEPS = 150  # in an epoch
_NEGLIGIBLE_ERROR = 0.005


class _Gradient(NamedTuple):
    sequences: Sequences
    by_states: NDArray[np.float32]
    by_edges: NDArray[np.float32]
    by_transitions: NDArray[np.float64]


class Descent:
    def __init__(
        self, crf: Crf, design: Design, data: Labelled, settings: Settings, random: np.random.Generator
    ) -> None:
        self._crf, self._design, self._data = crf, design, data
        self._settings, self._random = settings, random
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
        self.parts = int(np.clip(per_step // _TOKENS_PER_PART // 2 * 2, 2, MOST_PARTS))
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
            *lattice.gradient(
                data.labels[tokens],
                np.zeros((0, self._crf.scheme.size), np.uint8),
                self._miss_costs[tokens],
                settings.error_cost,
            )[1:],
        )
