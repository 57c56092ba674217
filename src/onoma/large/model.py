"""Running the large model on passages of text and on bare names."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.encoder import add_products
from onoma.formats.model_file import Contents, padded_width
from onoma.large.adapter import Adapter
from onoma.large.graph import NORM_EPSILON, Layer
from onoma.large.subwords import Mark, Passage, Subwords, make_passages
from onoma.large.watching import watcher
from onoma.running import Report, no_report, workers

Floats = NDArray[np.float32]

_SUBWORDS_AT_ONCE = 256


class LargeModel:
    """Runs an adapter's merged layers. Threads may share it, and no answer depends on them or the batch."""

    def __init__(self, adapter: Adapter, merged: Contents) -> None:
        self.adapter, self._merged = adapter, merged
        self._subwords = Subwords(merged.arrays["subwords"].tobytes())
        self._heads, self._projection = list(map(_padded, adapter.heads)), _padded(adapter.projection)
        self._last = len(adapter.exits) - 1
        self._layers: dict[int, Layer] = {}
        self._lock = threading.Lock()

    def passages(
        self, tokens: Sequence[str], *, cuts_start: bool = False, cuts_end: bool = False
    ) -> list[Passage]:
        """Make a passage of a sentence or a part of one; or several, if it is too long."""
        return make_passages(list(map(self._subwords.of_token, tokens)), cuts_start, cuts_end)

    def label_scores(
        self,
        passages: Sequence[Passage],
        is_enough: Callable[[int, int, Floats], bool],
        threads: int | None,
        doubts: Sequence[object] = (),
    ) -> list[Floats]:
        """Give for each passage the log probabilities of its tokens' labels.

        They are those of the first exit at which `is_enough(passage's number, exit's number, scores)` holds,
        or else of the last. `doubts` has for each passage whatever else `is_enough` depends on.
        """

        def scores_of(number: int, exit_number: int, states: Floats) -> Floats | None:
            scores = self._label_scores(exit_number, states[list(passages[number].firsts)])
            return scores if exit_number == self._last or is_enough(number, exit_number, scores) else None

        return self._run(passages, scores_of, threads, doubts=doubts)

    def name_scores(self, names: Sequence[str], threads: int | None) -> Floats:
        """Give for each name the log probabilities of the adapter's `classes`."""
        passages = [Passage((Mark.NAME, *self._subwords.of_name(name))) for name in names]
        means = self._run(passages, lambda _, __, states: states.mean(axis=0), threads, first_exit=self._last)
        states = np.array(means, np.float32).reshape(len(names), len(self._projection))
        return _log_softmax(self._scores(-1, states)[:, self.adapter.label_count :])

    def vectors(
        self, passages: Sequence[Passage], threads: int | None, report: Report = no_report
    ) -> list[Floats]:
        """Give for each passage a row a token: its labels' log probabilities, and its projected state."""

        def vectors_of(number: int, exit_number: int, states: Floats) -> Floats:
            states = states[list(passages[number].firsts)]
            projected = _product(states, self._projection, self.adapter.projection_bias)
            return np.hstack([self._label_scores(exit_number, states), projected])

        return self._run(passages, vectors_of, threads, report, first_exit=self._last)

    def _run(
        self,
        passages: Sequence[Passage],
        result_of: Callable[[int, int, Floats], Floats | None],
        threads: int | None,
        report: Report = no_report,
        first_exit: int = 0,
        doubts: Sequence[object] = (),
    ) -> list[Floats]:
        """Take each passage up the layers until `result_of(its number, the exit's, its states)` gives one."""
        results: dict[int, Floats] = {}
        numbers_of = defaultdict(list)  # a signature or a payee that repeats is read once
        watching, questions = watcher.get(), list(zip_longest(passages, doubts))
        report = watching.report if watching else report
        for number, passage in enumerate(passages):
            if watching and (known := watching.memory.get(questions[number])) is not None:
                results[number] = known
            else:
                numbers_of[passage.ids].append(number)

        def read(batch: list[tuple[int, ...]]) -> None:
            states, done = self._embedded(np.array(batch)), 0
            for exit_number, depth in enumerate(self.adapter.exits[first_exit:], first_exit):
                for layer in range(done, depth):
                    states = self._layer(layer)(states)
                for ids, rows in zip(batch, states, strict=True):
                    for number in numbers_of[ids]:
                        if (result := result_of(number, exit_number, rows)) is not None:
                            results[number] = result
                            if watching:
                                watching.memory.add(questions[number], result)
                    numbers_of[ids] = [number for number in numbers_of[ids] if number not in results]
                staying = [at for at, ids in enumerate(batch) if numbers_of[ids]]
                if not staying:
                    return
                batch, states, done = [batch[at] for at in staying], states[staying], depth

        batches = list(_batches(numbers_of))
        with workers(threads, len(batches)) as each:
            for done, _ in enumerate(chain(batches[:1], each(read, batches))):  # from 0
                report("Reading with the large model", done, len(batches))
        return [results[number] for number in range(len(passages))]

    def _layer(self, number: int) -> Layer:
        """Each is set up when it is first needed, since a short text often needs few or none."""
        with self._lock:
            if number not in self._layers:
                arrays = self._merged.part(f"layer{number}").arrays
                self._layers[number] = Layer(arrays, self.adapter.attention_heads)
            return self._layers[number]

    def _embedded(self, ids: NDArray[np.int64]) -> Floats:
        arrays = self._merged.arrays
        states = arrays["words"][ids] * arrays["word_scales"][ids][..., None]
        states[:, 0] = self.adapter.marks[ids[:, 0]]
        states += arrays["positions"][: ids.shape[1]]
        states -= states.mean(axis=2, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=2, keepdims=True) + np.float32(NORM_EPSILON))
        return np.asarray(states * arrays["norm_scale"] + arrays["norm_shift"])

    def _scores(self, exit_number: int, states: Floats) -> Floats:
        return _product(states, self._heads[exit_number], self.adapter.head_biases[exit_number])

    def _label_scores(self, exit_number: int, states: Floats) -> Floats:
        return _log_softmax(self._scores(exit_number, states)[:, : self.adapter.label_count])


def _batches(passages: Iterable[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    """Group passages of equal length, which need no padding."""
    by_length = defaultdict(list)
    for ids in passages:
        by_length[len(ids)].append(ids)
    for length, alike in by_length.items():
        count = min(-(-len(alike) * length // _SUBWORDS_AT_ONCE), len(alike))
        yield from (alike[start::count] for start in range(count))


def _product(states: Floats, weights: Floats, bias: Floats) -> Floats:
    result = np.tile(bias, (len(states), 1))
    add_products(states, weights, result)  # BLAS would round by the size of the batch
    return result


def _padded(weights: Floats) -> Floats:
    outputs = weights.shape[1]
    return np.ascontiguousarray(np.pad(weights, ((0, 0), (0, padded_width(outputs) - outputs))))


def _log_softmax(scores: Floats) -> Floats:
    scores = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))
