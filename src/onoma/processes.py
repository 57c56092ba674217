"""Sharing work that holds the GIL among other processes.

They are plain children on pipes: unlike those of `multiprocessing`, they neither run the user's script again
nor outlive a parent that is killed. They are never forked, because Polars cannot run after a fork.
"""

import gc
import os
import pickle
import subprocess
import sys
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, Self, TypeVar, cast

from onoma.errors import InputWarning, OnomaError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 16  # one parent cannot feed more, and each costs memory


class ProcessDiedError(OnomaError):
    """A process that had a share of the work was killed."""


class ProcessPool:
    """Holds up to `count` processes, each of which starts when it is first needed."""

    def __init__(self, count: int) -> None:
        self._count = min(count, _MOST_PROCESSES)
        self._threads = ThreadPoolExecutor(self._count)
        self._workers: list[_Worker] = []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def results(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return (result for _, result in self.map(work, items))

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[tuple[Item, Result], None, None]:
        """Give each item with its result, in order. An error from `items` comes after the items before it."""
        packed_work = pickle.dumps(work)
        running: deque[tuple[Item, Future[bytes]]] = deque()

        def run(item: Item) -> bytes:
            worker = self._idle.get()
            try:
                return worker.run(packed_work, item)
            finally:
                self._idle.put(worker)

        def finished() -> tuple[Item, Result]:
            item, reply = running.popleft()
            return item, _outcome(reply.result())

        waiting, failure = iter(items), None
        while True:
            try:
                item = next(waiting)
            except StopIteration:
                break
            except OnomaError as error:
                failure = error
                break
            if len(self._workers) < min(self._count, len(running) + 1):
                self._workers.append(_Worker())
                self._idle.put(self._workers[-1])
            running.append((item, self._threads.submit(run, item)))
            if len(running) > 2 * self._count + 2:  # enough to stay busy while the caller works
                yield finished()
        while running:
            yield finished()
        if failure:
            raise failure


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from onoma.processes import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self._requests = cast(BinaryIO, self._process.stdin)
        self._replies = cast(BinaryIO, self._process.stdout)
        self._work = b""

    def run(self, work: bytes, item: object) -> bytes:
        """Send the work only if it is new here, since it may hold a model."""
        try:
            pickle.dump((None if work is self._work else work, item), self._requests)
            self._requests.flush()
            self._work = work
            return cast(bytes, pickle.load(self._replies))
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise ProcessDiedError("a process has died, perhaps for lack of memory") from None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()


def _outcome(reply: bytes) -> Any:
    result, error, warned = pickle.loads(reply)
    for warning in warned:
        warnings.warn(warning, stacklevel=1)
    if error:
        raise error
    return result


def _serve() -> None:
    gc.set_threshold(200_000, 20, 20)  # as in the command
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # what a library prints is no reply
    try:
        while True:
            new_work, item = pickle.load(sys.stdin.buffer)
            if new_work:
                work = pickle.loads(new_work)
            result = error = None
            with warnings.catch_warnings(record=True, action="always", category=InputWarning) as warned:
                try:
                    result = work(item)
                except Exception as raised:
                    error = raised
            notices = [own.message for own in warned if isinstance(own.message, InputWarning)]
            pickle.dump(pickle.dumps((result, error, notices)), replies)
            replies.flush()
    except (BrokenPipeError, EOFError, pickle.UnpicklingError, MemoryError):  # the parent has gone, or tells
        os._exit(1)
