"""Parsing blocks in other processes.

They are plain children on pipes: unlike those of `multiprocessing`, they neither run the user's script again
nor outlive a parent that is killed. They do not load Polars, which keeps them small.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain, islice
from queue import SimpleQueue
from typing import BinaryIO, cast

from onoma.errors import OnomaError
from onoma.harvest.languages import NameChoice
from onoma.harvest.records import Parsed, parse_block

# One reader cannot feed more, and each costs memory.
MAX_PROCESSES = 16
# A small dump is done before a process has started.
_BLOCKS_BEFORE_PROCESSES = 4


def parse_blocks(
    blocks: Iterator[bytes], choice: NameChoice, cores: int
) -> Generator[tuple[bytes, Parsed], None, None]:
    """Each block with its result, in order. An error from `blocks` comes after all the blocks before it."""
    for block in islice(blocks, _BLOCKS_BEFORE_PROCESSES if cores > 1 else None):
        yield block, parse_block(block, choice)
    if (following := next(blocks, None)) is not None:
        yield from _in_processes(chain([following], blocks), choice, min(cores, MAX_PROCESSES))


def _in_processes(blocks: Iterator[bytes], choice: NameChoice, count: int) -> Iterator[tuple[bytes, Parsed]]:
    idle: SimpleQueue[_Parser] = SimpleQueue()

    def parse(block: bytes) -> tuple[bytes, Parsed]:
        parser = idle.get()
        try:
            return block, parser.parse(block, choice)
        finally:
            idle.put(parser)

    with ExitStack() as stack:
        pool = ThreadPoolExecutor(count)
        stack.callback(pool.shutdown, cancel_futures=True)
        for _ in range(count):
            idle.put(parser := _Parser())
            stack.callback(parser.stop)
        running: deque[Future[tuple[bytes, Parsed]]] = deque()
        while True:
            try:
                block = next(blocks, None)
            except OnomaError:
                yield from (future.result() for future in running)
                raise
            if block is None:
                break
            running.append(pool.submit(parse, block))
            if len(running) > 2 * count + 8:  # enough to stay busy while a part is saved
                yield running.popleft().result()
        yield from (future.result() for future in running)


class _Parser:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self._requests = cast(BinaryIO, self._process.stdin)
        self._replies = cast(BinaryIO, self._process.stdout)

    def parse(self, block: bytes, choice: NameChoice) -> Parsed:
        try:
            pickle.dump((block, choice), self._requests)
            self._requests.flush()
            return cast(Parsed, pickle.load(self._replies))
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise OnomaError("a parsing process has died; run the same command to resume") from None

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()


def _serve() -> None:
    try:
        while True:
            pickle.dump(parse_block(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):  # the parent has gone
        os._exit(0)
    except MemoryError:  # the parent says that this process has died
        os._exit(1)


if __name__ == "__main__":
    _serve()
