"""Stochastic gradient descent for the fast model. Kernels do the sparse layer and NumPy the dense ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from onoma._kernels.memory import page_aligned
from onoma._kernels.name_learning import Batch
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents
from onoma.names.fast.known_names import EMPTY_TABLE
from onoma.names.fast.model import FEATURE_SET, HIDDEN, LANES, PAGE_ROWS, PLACES, FastModel
from onoma.names.fast.quantising import quantise
from onoma.running import workers
from onoma.text.folding import folding

Floats = NDArray[np.float32]

# Without dropout the rows learn the training names by heart, which is the table of known names' job.
FEATURE_DROPOUT = 0.42
WORD_DROPOUT = 0.45
LANE_DROPOUT = 0.15
SPARSE_RATE = 0.3
DENSE_RATE = 6e-3
DAMPING = 3.0
EPOCHS = 20
FEWEST_DRAWS = 40_000

# A step is always cut in two, whatever the number of threads, so that the result never depends on it.
_HALVES = (0, 1)
_LARGEST_HALF = 512
_FEWEST_STEPS = 1500
_WARM_UP_STEPS = 100


@dataclass
class Examples:
    names: Strings
    labels: NDArray[np.int64]
    weights: NDArray[np.float64]  # how often each is drawn in an epoch
    members: Floats
    """A row for each label, which marks the types that it stands for: one, or those of a coarse type."""
    priors: Floats | None = None
    """Probabilities for the network to shift. A label of -1 then says that they are right already."""


class Network:
    def __init__(self, row_count: int, class_count: int, random: np.random.Generator) -> None:
        self._random = random
        # Rows start at zero, so that a feature which training never saw says nothing.
        self.table = page_aligned(np.zeros((row_count // PAGE_ROWS * PAGE_ROWS, LANES), np.float32))
        self.dense: list[Floats] = [
            random.normal(0, LANES**-0.5, (PLACES * LANES, HIDDEN)).astype(np.float32),
            np.full(HIDDEN, 0.1, np.float32),
            random.normal(0, HIDDEN**-0.5, (HIDDEN, class_count)).astype(np.float32),
            np.zeros(class_count, np.float32),
        ]
        kept = random.random((16 * _LARGEST_HALF, PLACES * LANES)) >= LANE_DROPOUT
        self._lane_masks = (kept / (1 - LANE_DROPOUT)).astype(np.float32)

    def row_counts(self, names: list[str]) -> NDArray[np.int64]:
        """For each row, how many of the names have a feature in it."""
        counts = np.zeros(len(self.table), np.int64)
        for start in range(0, len(names), _LARGEST_HALF):
            block = names[start : start + _LARGEST_HALF]
            places = Batch(folding(), Strings(block), np.arange(len(block)), self.table).features()
            for first in range(0, len(places), PLACES):
                counts[list(chain(*places[first : first + PLACES]))] += 1  # once, if a row is repeated
        return counts

    def damp(self, amounts: NDArray[np.float64]) -> None:
        """Slow each row's learning. Its last lane is AdaGrad's sum of squares."""
        self.table[:, -1] = amounts

    def train(self, examples: Examples, threads: int | None, report: Callable[[int, int], None]) -> None:
        draws = max(EPOCHS * examples.weights.sum(), FEWEST_DRAWS)
        half = int(np.clip(draws / _FEWEST_STEPS / 2, 16, _LARGEST_HALF))
        steps = int(draws / half / 2)
        moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in self.dense]
        threads = threads if half == _LARGEST_HALF else 1  # small steps gain nothing from threads
        with threadpool_limits(1, "blas"), workers(threads, len(_HALVES)) as each:
            for step, chosen in zip(range(steps), self._draw(examples.weights, 2 * half), strict=False):
                seeds = self._random.integers(1 << 62, size=2).tolist()
                halves = [(chosen[:half], seeds[0]), (chosen[half:], seeds[1])]
                batches, sparse, dense = zip(*each(partial(self._gradients, examples), halves), strict=True)
                remaining = 1 - step / steps
                list(each(partial(_update_rows, batches, sparse, SPARSE_RATE * remaining), _HALVES))
                rate = DENSE_RATE * remaining * min(1, (step + 1) / _WARM_UP_STEPS)
                for weights, (mean, square), first, second in zip(self.dense, moments, *dense, strict=True):
                    _adam(weights, first + second, mean, square, rate)
                if step % 50 == 0:
                    report(step, steps)

    def model(self, classes: list[str], letterless: str | None) -> FastModel:
        """With no known names."""
        # Sums grow with the root of the number of features, and in use none is dropped.
        arrays = quantise(self.table, self.dense[0] * (1 - FEATURE_DROPOUT) ** 0.5, *self.dense[1:])
        settings = {"classes": classes, "letterless": letterless, "feature_set": FEATURE_SET}
        return FastModel(Contents(settings, arrays | {"known": EMPTY_TABLE}))

    def _draw(self, weights: NDArray[np.float64], size: int) -> Iterator[NDArray[np.int64]]:
        queue = np.empty(0, np.int64)
        while True:
            while len(queue) < size:
                epoch = np.repeat(
                    np.arange(len(weights)), (weights + self._random.random(len(weights))).astype(int)
                )
                queue = np.concatenate([queue, self._random.permutation(epoch)])
            yield queue[:size]
            queue = queue[size:]

    def _gradients(
        self, examples: Examples, half: tuple[NDArray[np.int64], int]
    ) -> tuple[Batch, Floats, list[Floats]]:
        chosen, seed = half
        hidden_weights, hidden_bias, output_weights, output_bias = self.dense
        batch = Batch(folding(), examples.names, chosen, self.table, FEATURE_DROPOUT, WORD_DROPOUT, seed)
        mask = self._lane_masks[seed % (len(self._lane_masks) - len(chosen)) :][: len(chosen)]
        pooled = batch.pool()
        pooled *= mask
        hidden = pooled @ hidden_weights
        hidden += hidden_bias
        np.maximum(hidden, 0, out=hidden)
        # One row a class, since NumPy reduces long rows much faster than short ones.
        error = output_weights.T @ hidden.T + output_bias[:, None]
        error = np.exp(np.maximum(error - error.max(axis=0), -30))
        labels = examples.labels[chosen]
        # The target is the network's own answer among the types that the label allows.
        target = examples.members.T.take(labels, axis=1)
        if examples.priors is None:
            target *= error
        else:
            priors = examples.priors[chosen].T
            error *= priors
            target = np.where(labels < 0, priors, target * error)
        error /= error.sum(axis=0)
        error -= target / target.sum(axis=0)
        hidden_error = error.T @ output_weights.T
        hidden_error *= hidden > 0
        pooled_error = hidden_error @ hidden_weights.T
        pooled_error *= mask
        dense = [pooled.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error.T, error.sum(axis=1)]
        return batch, pooled_error, dense


def _update_rows(batches: tuple[Batch, ...], gradients: tuple[Floats, ...], rate: float, half: int) -> None:
    for batch, gradient in zip(batches, gradients, strict=True):
        batch.update(gradient, rate, DAMPING, half)


def _adam(weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    mean += 0.1 * (gradient + 1e-15 - mean)  # never subnormal, which is slow
    square += 0.005 * (gradient * gradient + 1e-12 - square)
    weights -= rate * mean / np.sqrt(square)
