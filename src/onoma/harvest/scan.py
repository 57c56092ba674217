"""The one pass over a dump, from wherever an earlier run stopped."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from isal.isal_zlib import crc32
from msgspec.structs import replace

from onoma.errors import InputError, OnomaError
from onoma.formats.files import STANDARD_INPUT, open_input, source_name
from onoma.harvest.dump import CutOffError, Dump, blocks
from onoma.harvest.languages import NameChoice
from onoma.harvest.records import BAD_LINES_SHOWN, Parsed, parse_block
from onoma.harvest.store import Checkpoint, Store
from onoma.processes import ProcessDiedError, ProcessPool
from onoma.running import Report

_BAD_LINES_BEFORE_GIVING_UP = 1000
_BLOCKS_BEFORE_PROCESSES = 4  # a small dump is done before a process has started


class _OtherDumpError(InputError):
    """The dump does not begin with the bytes that were read before."""


@dataclass(frozen=True)
class Scanner:
    choice: NameChoice
    cores: int
    report: Report
    warn: Callable[[str], None]

    def scan(self, source: str | Path, store: Store) -> None:
        """Bring the store up to the end of the dump."""
        name = source_name(source)
        if store.was_damaged:
            self.warn(f"the saved work on {name} is damaged: starting again")
        try:
            self._resume(source, store)
        except _OtherDumpError:
            if _stamp(source) is None:  # a pipe cannot be read again
                raise
            self.warn(f"{name} has changed since the last run: starting again")
            store.clear()
            self._resume(source, store)
        finally:
            if store.checkpoint.entities:
                for line, problem in store.checkpoint.bad_lines:
                    self.warn(f"{name}, line {line}: skipped: {problem}")

    def _resume(self, source: str | Path, store: Store) -> None:
        name, stamp, start = source_name(source), _stamp(source), store.checkpoint
        unchanged = stamp is not None and stamp == start.stamp
        if start.offset:
            self.warn(f"{name}: resuming after line {start.line_ends:,}")
        if unchanged and start.complete:
            return
        size = Path(source).stat().st_size if stamp else 0
        with open_input(source) as stream:
            dump = Dump(stream, name, self.cores)
            jump = start.offset if unchanged and not dump.compression else 0

            def report(stage: str) -> None:
                self.report(stage, dump.position, size)

            with closing(dump.chunks(jump)) as chunks:
                rest = _skip(chunks, start, name, report) if jump < start.offset else b""
                store.restart(replace(start, stamp=stamp, complete=False))
                results = self._parsed(blocks(chain([rest], chunks), name))
                try:
                    for block, parsed in results:
                        store.add(parsed.rows, _advanced(store.checkpoint, block, parsed, name))
                        report(f"Reading {name}, {store.checkpoint.entities:,} entities")
                    _check_end(store.checkpoint, dump, self.warn)
                    store.add(b"", replace(store.checkpoint, complete=True))
                finally:
                    results.close()
                    store.save()

    def _parsed(self, blocks: Iterator[bytes]) -> Generator[tuple[bytes, Parsed], None, None]:
        """Give each block with its result, in order. An error from `blocks` comes after those before it."""
        parse = partial(parse_block, choice=self.choice)
        for block in islice(blocks, _BLOCKS_BEFORE_PROCESSES if self.cores > 1 else None):
            yield block, parse(block)
        with ProcessPool(self.cores) as pool:
            try:
                yield from pool.map(parse, blocks)
            except ProcessDiedError:
                raise OnomaError("a parsing process has died", "run the same command to resume") from None


def _stamp(source: str | Path) -> str | None:
    if str(source) == STANDARD_INPUT or not Path(source).is_file():
        return None
    status = Path(source).stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _skip(chunks: Iterator[bytes], start: Checkpoint, name: str, report: Callable[[str], None]) -> bytes:
    """Pass over what was read before, checking that it is the same. Returns the rest of the last chunk."""
    left, checksum = start.offset, 0
    for chunk in chunks:
        checksum = crc32(chunk[:left], checksum)
        if len(chunk) >= left:
            if checksum == start.checksum:
                return chunk[left:]
            break
        left -= len(chunk)
        report(f"Catching up in {name}")
    raise _OtherDumpError(
        f"{name} differs from the dump that the last run read: give that dump, or delete the work folder"
    )


def _advanced(before: Checkpoint, block: bytes, parsed: Parsed, name: str) -> Checkpoint:
    ends_in_broken_line = parsed.bad_count and not (parsed.line_ends or parsed.entities)
    if ends_in_broken_line and (before.entities or before.array_open):
        raise CutOffError(f"{name} is cut off in line {before.line_ends + 1}")
    bad_lines = (*before.bad_lines, *((before.line_ends + at, problem) for at, problem in parsed.bad_lines))
    after = replace(
        before,
        offset=before.offset + len(block),
        checksum=crc32(block, before.checksum),
        line_ends=before.line_ends + parsed.line_ends,
        entities=before.entities + parsed.entities,
        bad_count=before.bad_count + parsed.bad_count,
        bad_lines=bad_lines[:BAD_LINES_SHOWN],
        array_open=before.array_open if parsed.array_open is None else parsed.array_open,
    )
    if not after.entities and after.bad_count >= _BAD_LINES_BEFORE_GIVING_UP:
        raise _no_entities(after, name)
    return after


def _check_end(end: Checkpoint, dump: Dump, warn: Callable[[str], None]) -> None:
    if not end.entities:
        raise _no_entities(end, dump.name)
    if end.array_open and not dump.compression:
        raise CutOffError(f"{dump.name} is cut off after line {end.line_ends}: it has no closing ]")
    if end.array_open:  # its checksum shows that someone compressed just this much
        warn(f"{dump.name} has no closing ], but its {dump.compression} data is whole: taken as an excerpt")


def _no_entities(end: Checkpoint, name: str) -> InputError:
    cause = "".join(f" (line {line}: {problem})" for line, problem in end.bad_lines[:1])
    return InputError(f"{name} has no entities{cause}; a dump is UTF-8 JSON with one entity a line")
