"""The large model as an encoder: each token's vector from it is read by the CRF, after the small encoder's.

Each sentence is read alone. A tagger keeps its adapter in its own file, so its answers never change with the
shipped one. All of this is part of the model format.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from onoma.large.adapter import Adapter
from onoma.large.loading import large_model
from onoma.running import Report, no_report
from onoma.tagging.batch import Batch, Tokens
from onoma.tagging.crf.templates import Columns
from onoma.tagging.encoder import Encoder

Sentence = tuple[str, ...]
Remembered = dict[Sentence, NDArray[np.int8]]
"""The vectors of the sentences that one adapter has read for training."""

# A vector opens with the labels' log probabilities, from this floor up to 0, as numbers from 0 to 2.
_LOWEST_SCORE = -6
SCORE_SCALE = 1 / 3
_PROJECTION_SCALE = 0.25
_STEP = 1 / 50  # vectors are kept in bytes
_SENTENCES_AT_ONCE = 2000


class LargeEncoder:
    def __init__(
        self,
        adapter: Adapter,
        small: Encoder | None,
        threads: int | None = None,
        remembered: Remembered | None = None,
    ) -> None:
        self.adapter, self.small, self.threads = adapter, small, threads
        self.columns = small.columns if small else frozenset[str]()
        self.width = (small.width if small else 0) + adapter.label_count + len(adapter.projection_bias)
        self._remembered = {} if remembered is None else remembered

    def remember(self, texts: Iterable[Tokens], report: Report) -> None:
        """Read text ahead, and keep its vectors, since training asks for them again and again."""
        waiting = self._unread(sentence for tokens in texts for sentence in _sentences(tokens))
        for start in range(0, len(waiting), _SENTENCES_AT_ONCE):
            some = waiting[start : start + _SENTENCES_AT_ONCE]

            def report_share(
                stage: str, done: int, total: int, start: int = start, count: int = len(some)
            ) -> None:
                report(stage, start + count * done // total, len(waiting))

            self._remembered |= self._read(some, report_share)

    def vectors(self, batch: Batch, columns: Columns) -> NDArray[np.float32]:
        sentences = list(_sentences(batch))
        new = self._read(self._unread(sentences), no_report)
        vectors = np.empty((len(batch), self.width), np.float32)
        first = self.small.width if self.small else 0
        if self.small:
            vectors[:, :first] = self.small.vectors(batch, columns)
        if sentences:
            rows = [
                new[sentence] if sentence in new else self._remembered[sentence] for sentence in sentences
            ]
            np.multiply(np.concatenate(rows), np.float32(_STEP), out=vectors[:, first:])
        return vectors

    def _unread(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        return [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._remembered]

    def _read(self, sentences: list[Sentence], report: Report) -> Remembered:
        if not sentences:
            return {}
        model, labels = large_model(self.adapter, may_download=False), self.adapter.label_count
        passages = [passage for sentence in sentences for passage in model.passages(sentence)]
        vectors = np.concatenate(model.vectors(passages, self.threads, report))
        vectors[:, :labels] = (vectors[:, :labels].clip(_LOWEST_SCORE) - _LOWEST_SCORE) * SCORE_SCALE
        vectors[:, labels:] *= _PROJECTION_SCALE
        rounded = np.rint(vectors / _STEP).clip(-127, 127).astype(np.int8)
        return dict(zip(sentences, np.split(rounded, np.cumsum(list(map(len, sentences)))[:-1]), strict=True))


def _sentences(tokens: Tokens | Batch) -> Iterator[Sentence]:
    words = [tokens.words[word] for word in tokens.ids.tolist()]
    edges = pairwise([0, *np.cumsum(tokens.lengths).tolist()])
    return (tuple(words[start:end]) for start, end in edges if start < end)
