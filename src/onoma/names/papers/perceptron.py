"""NN_CHAR: dense layers of 256 and 64 over TF.IDF, trained with Adam.

scikit-learn's MLPClassifier updates every weight at every step. Here a step touches only the rows of the
terms in its batch, which is what makes a large vocabulary affordable.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from onoma.formats.model_file import Contents
from onoma.names.papers.training_set import TrainingSet
from onoma.names.papers.vectors import inverse_frequencies, weigh

HIDDEN = (256, 64)
LEARNING_RATE, EPSILON, DECAYS = 0.001, 1e-8, (0.9, 0.999)
MOST_EPOCHS = 200
# Bounds memory: training holds up to five copies of the first layer, of 268 MB each.
MOST_TERMS = 2**18

_BATCH = 128
_ROWS_IN_CACHE = 128
_PATIENCE = 2
_LEAST_GAIN = 1e-3
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 20, 20_000

Array = NDArray[np.float32]
Layers = list[tuple[Array, Array]]
"""The weights and the bias of each layer."""


class Perceptron:
    ARRAYS = tuple(f"{kind}_{depth}" for kind in ("weights", "bias") for depth in range(len(HIDDEN) + 1))

    def __init__(self, contents: Contents, term_count: int, class_count: int) -> None:
        self._layers = [
            (
                contents.array(f"weights_{depth}", np.float32, inputs, outputs),
                contents.array(f"bias_{depth}", np.float32, outputs),
            )
            for depth, (inputs, outputs) in enumerate(pairwise((term_count, *HIDDEN, class_count)))
        ]

    def probabilities(self, vectors: csr_array) -> Array:
        return activations(self._layers, vectors)[-1]

    scores = probabilities

    @staticmethod
    def fit(data: TrainingSet) -> Contents:
        idf = inverse_frequencies(data.counts)
        with threadpool_limits(1):  # the products are small, and their result must not depend on the cores
            layers = _trained(weigh(data.counts, idf), data)
        arrays = {"idf": idf}
        for depth, (weights, bias) in enumerate(layers):
            arrays |= {f"weights_{depth}": weights, f"bias_{depth}": bias}
        return Contents({}, arrays)


def activations(layers: Layers, vectors: csr_array) -> list[Array]:
    """The input, and the output of each layer: ReLU, and at the end softmax."""
    found = [vectors]
    for depth, (weights, bias) in enumerate(layers, start=1):
        sums = found[-1] @ weights + bias
        found.append(softmax(sums, axis=1) if depth == len(layers) else np.maximum(sums, 0))
    return found


def gradients(
    layers: Layers, vectors: csr_array, labels: NDArray[np.int64]
) -> tuple[NDArray[np.intp], Layers]:
    """Of the mean cross-entropy. The first layer's has a row for each of the terms that are returned."""
    *inputs, error = activations(layers, vectors)
    error[np.arange(len(labels)), labels] -= 1
    error /= len(labels)
    terms, columns = np.unique(vectors.indices, return_inverse=True)
    inputs[0] = csr_array((vectors.data, columns, vectors.indptr), shape=(len(labels), len(terms)))
    found: Layers = []
    for depth in reversed(range(len(layers))):
        found.insert(0, (inputs[depth].T @ error, error.sum(axis=0)))
        if depth:
            error = (error @ layers[depth][0].T) * (inputs[depth] > 0)
    return terms, found


class _Adam:
    def __init__(self, values: Array) -> None:
        self._values, self._mean, self._square = values, np.zeros_like(values), np.zeros_like(values)
        self._steps = 0

    def step(self, gradient: Array, rows: NDArray[np.intp] | None = None) -> None:
        self._steps += 1
        rate = LEARNING_RATE * math.sqrt(1 - DECAYS[1] ** self._steps) / (1 - DECAYS[0] ** self._steps)
        for start in range(0, len(gradient), _ROWS_IN_CACHE):
            block = slice(start, start + _ROWS_IN_CACHE)
            at, grad = block if rows is None else rows[block], gradient[block]
            mean = self._mean[at] = DECAYS[0] * self._mean[at] + (1 - DECAYS[0]) * grad
            square = self._square[at] = DECAYS[1] * self._square[at] + (1 - DECAYS[1]) * grad * grad
            self._values[at] -= rate * mean / (np.sqrt(square) + EPSILON)


def _trained(vectors: csr_array, data: TrainingSet) -> Layers:
    """The layers of the best epoch, measured on a tenth of the names, or on all where they are very few."""
    random, labels = np.random.default_rng(data.seed), data.labels
    layers = [_glorot(*shape, random) for shape in pairwise((vectors.shape[1], *HIDDEN, data.class_count))]
    optimisers = [(_Adam(weights), _Adam(bias)) for weights, bias in layers]
    train, dev = np.split(random.permutation(len(labels)), [-min(len(labels) // 10, _MOST_HELD_OUT)])
    if len(labels) < 10 * _FEWEST_HELD_OUT:
        train = dev = np.arange(len(labels))
    best, least_loss, best_epoch = layers, math.inf, 0
    for epoch in range(1, MOST_EPOCHS + 1):
        order = random.permutation(train)
        for start in range(0, len(order), _BATCH):
            data.report(f"Epoch {epoch}", start, len(order))
            batch = order[start : start + _BATCH]
            terms, grads = gradients(layers, vectors[batch], labels[batch])
            for depth, (of_weights, of_bias) in enumerate(optimisers):
                of_weights.step(grads[depth][0], None if depth else terms)
                of_bias.step(grads[depth][1])
        likelihoods = activations(layers, vectors[dev])[-1][np.arange(len(dev)), labels[dev]]
        loss = -np.log(likelihoods.clip(1e-12)).mean()
        if loss < least_loss - _LEAST_GAIN:
            best, least_loss, best_epoch = (
                [(weights.copy(), bias.copy()) for weights, bias in layers],
                loss,
                epoch,
            )
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best


def _glorot(inputs: int, outputs: int, random: np.random.Generator) -> tuple[Array, Array]:
    weights = random.random((inputs, outputs), np.float32)
    weights -= 0.5
    weights *= 2 * math.sqrt(6 / (inputs + outputs))
    return weights, np.zeros(outputs, np.float32)
