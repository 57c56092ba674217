"""What `tag`, `mentions` and `mask` share: their input, and working through many files on all cores."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import click

from onoma.cli import checks, options
from onoma.cli.errors import explained
from onoma.cli.terminal import counted, note, printable
from onoma.errors import EncodingError, InputError, InputWarning, OnomaError
from onoma.formats.documents import KINDS, Content, DocumentFile, kind_of, list_documents, read_document
from onoma.formats.extensions import is_named_as_table
from onoma.formats.files import STANDARD_INPUT, shown_name
from onoma.formats.layout import Layout
from onoma.running import Report, core_count

Result = TypeVar("Result")
Work = Callable[[Iterable[tuple[DocumentFile, Content]]], Iterator[Result]]
"""Gives a result for each document, in order. Other processes get it pickled."""

_BYTES_AT_ONCE = 300_000
_COST_OF_A_FILE = 5_000  # in bytes of text
_GROUPS_WORTH_A_PROCESS = 4

input_option = click.option(
    "-i",
    "--input",
    "sources",
    type=options.FILE,
    multiple=True,
    metavar="PATH...",
    help="Documents and folders of them, or one table; - is standard input.",
)
input_format_option = click.option(
    "--input-format",
    type=click.Choice([*KINDS, *options.TABLE_FORMATS], case_sensitive=False),
    help="With lines, each line is a document.  [default: by extension, else csv with --column, else text]",
)
min_confidence_option = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Leave out the names whose confidence is under P.",
)


def given_paths(arguments: Sequence[str], sources: Sequence[str]) -> list[str]:
    """The shell turns `-i *.txt` into one option and further arguments."""
    if not (sources or arguments) or (sources and not all(map(os.path.exists, arguments))):
        raise click.UsageError("give either a text, or files with -i")
    return [*sources, *arguments] if sources else []


def is_one_table(
    paths: Sequence[str], input_format: str | None, columns: Sequence[str], layout: Layout
) -> bool:
    """A table among several files, or in a folder, is one document with all its text."""
    checks.table_options(has_file=bool(paths), input_format=input_format, columns=columns, layout=layout)
    is_described = bool(columns) or layout.describes_table or layout.no_header
    is_alone = len(paths) == 1 and not Path(paths[0]).is_dir()
    if input_format in options.TABLE_FORMATS or (is_described and not input_format):
        if not is_alone:
            raise click.UsageError("--column and the like describe one table: give one file")
        return True
    return is_alone and not input_format and is_named_as_table(paths[0])


@dataclass
class _Outcome(Generic[Result]):
    results: list[tuple[DocumentFile, Result]]
    failures: list[str]
    notices: list[str]


@dataclass
class Files:
    """If there are several, one that cannot be read is named, and the rest are done."""

    files: Sequence[DocumentFile]
    is_alone: bool
    kind: str | None
    encoding: str
    failures: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, paths: Sequence[str], kind: str | None, layout: Layout, output: str | None) -> "Files":
        """An output within an input folder would be read as a document on the next run, and is refused."""
        files = list_documents(paths)
        checks.not_an_input(output, *(file.path for file in files))
        is_alone = len(paths) == 1 and not Path(paths[0]).is_dir()
        return cls(files, is_alone, kind if kind in KINDS else None, layout.encoding)

    @property
    def encodings(self) -> list[str]:
        """Of several files, some may be UTF-8 and others old. Read as cp1252, the first would be nonsense."""
        return [self.encoding] if self.is_alone else list(dict.fromkeys(["utf-8", self.encoding]))

    def title(self) -> str:
        if len(self.files) != 1:
            read = f"{len(self.files) - len(self.failures):,} of " * bool(self.failures)
            return f"Names in {read}{len(self.files):,} files" if self.files else "Names in the text"
        return f"Names in {Path(shown_name(self.files[0].path)).name}"

    def place_columns(self) -> list[str]:
        """What tells where a span is, in a table of them."""
        has_pages = any((self.kind or kind_of(file.path)) == "pdf" for file in self.files)
        return ["file"] * any(file.path != STANDARD_INPUT for file in self.files) + ["page"] * has_pages

    def results(self, work: Work[Result], report: Report) -> Iterator[tuple[DocumentFile, Result]]:
        job, groups, done = _Job(work, self.kind, self.encodings), list(_groups(self.files)), 0
        processes = min(core_count(), len(groups) // _GROUPS_WORTH_A_PROCESS * 2)
        outcomes = _in_processes(job, groups, processes) if processes > 1 else map(job, groups)
        for group in groups:
            report(printable(shown_name(group[0].path)), done, 0 if self.is_alone else len(self.files))
            outcome, done = next(outcomes), done + len(group)
            for notice in outcome.notices:
                note(notice)
            for failure in outcome.failures:
                self.fail(failure)
            yield from outcome.results

    def fail(self, message: str) -> None:
        if self.is_alone:
            raise InputError(message)
        note(f"Error: {message}")
        self.failures.append(message)

    def raise_if_any_failed(self, outcome: str) -> None:
        if self.failures:
            raise InputError(f"{counted(len(self.failures), 'file')} could not be read, {outcome}")


@dataclass(frozen=True)
class _Job(Generic[Result]):
    work: Work[Result]
    kind: str | None
    encodings: Sequence[str]

    def __call__(self, files: Sequence[DocumentFile]) -> _Outcome[Result]:
        read, failures = [], []
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as notices:
            for file in files:
                try:
                    read.append(
                        (
                            file,
                            in_its_encoding(
                                partial(read_document, file.path, kind=self.kind), self.encodings
                            ),
                        )
                    )
                except (OnomaError, OSError) as error:
                    message = explained(error)
                    failures.append(
                        message if isinstance(error, InputError | OSError) else f"{file.path}: {message}"
                    )
        results = list(zip((file for file, _ in read), self.work(read), strict=True))
        return _Outcome(
            results, failures, [str(own.message) for own in notices if own.category is InputWarning]
        )


def in_its_encoding(read: Callable[..., Result], encodings: Sequence[str]) -> Result:
    for encoding in encodings[:-1]:
        with suppress(EncodingError):
            return read(encoding=encoding)
    return read(encoding=encodings[-1])


def _groups(files: Iterable[DocumentFile]) -> Iterator[list[DocumentFile]]:
    """Small files are tagged together, which is several times faster."""
    group, size = [], 0
    for file in files:
        group.append(file)
        with suppress(OSError):  # reading it will say what is wrong
            size += Path(file.path).stat().st_size + _COST_OF_A_FILE
        if size >= _BYTES_AT_ONCE:
            yield group
            group, size = [], 0
    if group:
        yield group


def _in_processes(
    job: _Job[Result], groups: Sequence[list[DocumentFile]], count: int
) -> Iterator[_Outcome[Result]]:
    """In order, with only a few groups under way. Parsers hold the GIL, so threads would not do."""
    context = multiprocessing.get_context("spawn")  # Polars cannot run after a fork
    others = set(multiprocessing.active_children())
    pool, waiting = ProcessPoolExecutor(count, context, _start_worker, (job,)), iter(groups)
    started: deque[Future[_Outcome[Result]]] = deque()
    try:
        for group in groups:
            place = group[0].path
            started += (pool.submit(_run_job, own) for own in islice(waiting, 2 * count - len(started)))
            yield started.popleft().result()
    except BrokenProcessPool:
        raise InputError(f"a process died at or just after {place}, perhaps for lack of memory") from None
    finally:
        for process in set(multiprocessing.active_children()) - others if started else ():
            process.kill()
        pool.shutdown(cancel_futures=True)


_job: _Job[Any]


def _start_worker(job: _Job[Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_job(files: Sequence[DocumentFile]) -> _Outcome[Any]:
    return _job(files)
