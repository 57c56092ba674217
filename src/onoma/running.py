"""What long jobs share: reports of progress, and threads."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_FOR_A_THREAD = 2
_STEPS = 1000

Report = Callable[[str, int, int], None]
"""Takes the stage, the work done and the total, which is 0 if it is unknown."""


def no_report(stage: str, done: int, total: int) -> None:
    """The report of a job that nobody watches."""


def in_steps(share: float | None) -> tuple[int, int]:
    """The work done and the total, for a report of the share of a job that is done. None is unknown."""
    return (0, 0) if share is None else (round(_STEPS * share), _STEPS)


class Mapper(Protocol):
    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item], /) -> Iterable[Result]: ...


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(threads: int | None, most: int) -> Iterator[Mapper]:
    """A `map` on up to `most` threads; None means all cores. None outlives the block, so forking is safe."""
    count = min(most, core_count() if threads is None else threads)
    if count <= 1:
        yield map
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which slows work that makes many objects and no cycles by a third."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def map_lazily(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """In order, a few items for each thread at a time. No thread is alive while the caller runs, or forks."""
    count = core_count() if threads is None else threads
    waiting = iter(items)
    while some := list(islice(waiting, _ITEMS_FOR_A_THREAD * count if count > 1 else 1)):
        with workers(count, len(some)) as mapper:
            results = list(mapper(work, some))
        del some
        yield from results
