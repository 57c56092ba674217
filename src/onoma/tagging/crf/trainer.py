"""AdaGrad on batches of sentences, with dropout."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.weights import Optimiser, draw_rows
from onoma.running import Mapper
from onoma.tagging.crf.design import Labelled, Lesson, Targets
from onoma.tagging.crf.feature_list import FeatureList
from onoma.tagging.crf.model import VECTOR_WIDTH, Crf, Sequences, ranges

# A batch is always cut into the same parts, so that the result never depends on the number of threads.
_TOKENS_PER_PART = 1024
MOST_PARTS = 8
_FEWEST_STEPS = 150  # in an epoch
_NEGLIGIBLE_ERROR = 0.005


class Prepared(NamedTuple):
    """A shard with the rows of its features, which take hundreds of bytes a token."""

    sequences: Sequences
    targets: Targets

    @classmethod
    def of(cls, crf: Crf, data: Labelled) -> "Prepared":
        vectors = data.vectors() if data.vectors else None
        sequences = crf.sequences(data.columns, data.lengths, None if crf.vector_weights is None else vectors)
        if data.fixed_scores:
            sequences = sequences._replace(fixed_scores=data.fixed_scores(vectors))
        if sequences.vectors is not None and sequences.vectors.shape[1] > VECTOR_WIDTH:  # or they fill memory
            sequences = sequences._replace(vectors=sequences.vectors.astype(np.float16))
        return cls(sequences, data.targets)


class _Gradient(NamedTuple):
    sequences: Sequences
    by_states: NDArray[np.float32]
    by_edges: NDArray[np.float32]
    by_transitions: NDArray[np.float64]
    by_vector_weights: NDArray[np.float32] | None


class Trainer:
    def __init__(self, crf: Crf, lesson: Lesson, tokens: int, random: np.random.Generator) -> None:
        """`tokens` is how many an epoch has."""
        design, settings = lesson.design, lesson.settings
        self._crf, self._design, self._settings, self._random = crf, design, settings, random
        self._states, self._edges = Optimiser(crf.states.weights), Optimiser(crf.edges.weights)
        self._transition_squares = np.zeros(crf.scheme.pairs)
        vector_width = 0 if crf.vector_weights is None else len(crf.vector_weights)
        self._vector_squares = np.zeros((vector_width, crf.scheme.size))
        self._rate = settings.rate * max(1, 100 / (len(design.states) + len(design.edges))) ** 0.5
        self._groups = np.zeros(len(design.states), np.uint8)
        for number, group in enumerate(design.dropped_together, start=1):
            reads = [any(part in group for part in own.parts) for own in design.states]
            self._groups[reads] = number
        chances = [settings.group_dropout] * len(design.dropped_together)
        self._group_chances = np.array([0, *chances], np.float32)
        self._tied = np.array(design.tied)
        self._frozen = np.delete(np.arange(crf.scheme.size), design.only or slice(None))
        alike = self._frozen if design.only else self._tied
        pairs = crf.scheme.numbers[np.ix_(alike, alike)]
        self._fixed_transitions = pairs[pairs >= 0] if len(alike) > 1 else []
        per_step = max(tokens // _FEWEST_STEPS, 64)
        self.parts = int(np.clip(per_step // _TOKENS_PER_PART // 2 * 2, 2, MOST_PARTS))
        self._tokens_per_step = min(per_step, self.parts * _TOKENS_PER_PART)

    def learn(self, shard: Prepared, each: Mapper) -> None:
        lengths = shard.targets.chain_lengths
        order = self._random.permutation(len(lengths))
        for chains in np.array_split(order, max(1, lengths.sum() // self._tokens_per_step)):
            seeds = self._random.integers(1 << 62, size=self.parts).tolist()
            parts = [(shard, chains[part :: self.parts], seed) for part, seed in enumerate(seeds)]
            self._step(each, parts)

    def prune(self, states: FeatureList, most_features: int, most_weights: int) -> FeatureList:
        """Go on with the most useful features alone. Shards must then be prepared again."""
        squares = np.asarray(self._states.squares)
        # A weight matters as far as it is large and has often had errors to correct.
        worth = np.abs(states.features.values) * np.sqrt(squares)
        kept = states.most_useful(worth, most_features, most_weights)
        fewer = states.keeping(kept)
        self._crf.states, self._states = fewer.features, Optimiser(fewer.features.weights)
        np.asarray(self._states.squares)[fewer.places] = squares[states.places[kept]]
        return fewer

    def _step(self, each: Mapper, parts: list[tuple[Prepared, NDArray[np.int64], int]]) -> None:
        crf, settings = self._crf, self._settings
        by_transitions, by_vector_weights = np.zeros(crf.scheme.pairs), np.zeros_like(self._vector_squares)
        for gradient in each(self._gradient, parts):
            self._states.add(gradient.sequences.state_rows, gradient.by_states, _NEGLIGIBLE_ERROR)
            if self._design.edges:
                self._edges.add(gradient.sequences.edge_rows, gradient.by_edges, _NEGLIGIBLE_ERROR)
            by_transitions += gradient.by_transitions
            if gradient.by_vector_weights is not None:
                by_vector_weights += gradient.by_vector_weights
        self._states.step(self._rate, settings.damping)
        self._edges.step(self._rate, settings.damping)
        if self._design.learns_transitions:
            by_transitions[self._fixed_transitions] = 0
            crf.transitions -= self._change(by_transitions, self._transition_squares, self._rate)
        if crf.vector_weights is not None:
            change = self._change(by_vector_weights, self._vector_squares, settings.vector_rate)
            crf.vector_weights[:, : crf.scheme.size] -= change

    def _change(
        self, gradient: NDArray[np.float64], squares: NDArray[np.float64], rate: float
    ) -> NDArray[np.float32]:
        squares += gradient**2
        return (rate * gradient / np.sqrt(squares + self._settings.damping)).astype(np.float32)

    def _gradient(self, part: tuple[Prepared, NDArray[np.int64], int]) -> _Gradient:
        ((whole, targets), chains, seed), settings = part, self._settings
        lengths = targets.chain_lengths[chains]
        tokens = ranges(targets.chain_starts[chains], lengths)
        rows = draw_rows(whole.state_rows, tokens, self._groups, self._group_chances, settings.dropout, seed)
        vectors = None
        if whole.vectors is not None:
            # By chain, since a token's neighbours would give its vector away.
            is_dropped = np.random.default_rng(seed).random(len(chains)) < settings.vector_dropout
            vectors = whole.vectors.take(tokens, axis=0).astype(np.float32, copy=False)
            vectors[np.repeat(is_dropped, lengths)] = 0
        fixed = None if whole.fixed_scores is None else whole.fixed_scores[tokens]
        sequences = Sequences(rows, whole.edge_rows[tokens], lengths, vectors, fixed)
        miss_costs = np.where(targets.is_hard[tokens], settings.hard_miss_cost, settings.miss_cost)
        costs = miss_costs.astype(np.float32), settings.error_cost, targets.hiding_costs[chains]
        _, by_states, by_edges, by_transitions = self._crf.lattice(sequences).gradient(
            targets.labels[tokens], targets.label_sets, *costs
        )
        if len(self._tied) > 1:
            by_states[:, self._tied] = by_states[:, self._tied].sum(axis=1, keepdims=True)
        by_states[:, self._frozen] = 0
        by_vector_weights = None if vectors is None else vectors.T @ by_states
        return _Gradient(sequences, by_states, by_edges, by_transitions, by_vector_weights)
