"""Parsing blocks in other processes. They do not load Polars, which keeps them small."""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import islice

from onoma.errors import OnomaError
from onoma.harvest.languages import NameChoice
from onoma.harvest.records import Parsed, parse_block
from onoma.processes import ProcessDiedError, ProcessPool

# A small dump is done before a process has started.
_BLOCKS_BEFORE_PROCESSES = 4


def parse_blocks(
    blocks: Iterator[bytes], choice: NameChoice, cores: int
) -> Generator[tuple[bytes, Parsed], None, None]:
    """Give each block with its result, in order. An error from `blocks` comes after the blocks before it."""
    for block in islice(blocks, _BLOCKS_BEFORE_PROCESSES if cores > 1 else None):
        yield block, parse_block(block, choice)
    with ProcessPool(cores) as pool:
        try:
            yield from pool.map(partial(parse_block, choice=choice), blocks)
        except ProcessDiedError:
            raise OnomaError("a parsing process has died", "run the same command to resume") from None
