"""Following the large model's work on one job, however deep in a tagger or a classifier it is asked."""

import hashlib
import threading
from collections import OrderedDict
from contextvars import ContextVar

import numpy as np
from numpy.typing import NDArray

from onoma.running import Report

_MOST_NUMBERS = 10_000_000  # 40 MB


class Memory:
    """Keeps the latest answers, so that only the changed part of an edited text is read again.

    It holds numbers under hashes, and no text.
    """

    def __init__(self) -> None:
        self._answers = OrderedDict[bytes, NDArray[np.float32]]()
        self._size, self._lock = 0, threading.Lock()

    def get(self, question: object) -> NDArray[np.float32] | None:
        return self._answers.get(_hash(question))

    def add(self, question: object, answer: NDArray[np.float32]) -> None:
        with self._lock:
            if (key := _hash(question)) not in self._answers:
                self._answers[key] = answer.copy()
                self._size += answer.size
            while self._size > _MOST_NUMBERS:
                self._size -= self._answers.popitem(last=False)[1].size


def _hash(question: object) -> bytes:
    return hashlib.blake2b(repr(question).encode(), digest_size=16).digest()


class Watcher:
    """Hears of the progress of one job, which `report` may stop by raising. Jobs may share a `memory`."""

    def __init__(self, report: Report, memory: Memory) -> None:
        self.memory, self._report, self._part = memory, report, 0

    def report(self, stage: str, done: int, total: int) -> None:
        """Number the parts of a long input, each of which is counted from its start."""
        self._part += done == 0
        self._report(f"{stage}, part {self._part}" if self._part > 1 else stage, done, total)


watcher = ContextVar[Watcher | None]("watcher", default=None)
