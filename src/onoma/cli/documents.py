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
from dataclasses import dataclass, field, fields
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import click

from onoma.cli import checks, models, options
from onoma.cli.errors import explained
from onoma.cli.terminal import counted, note, printable
from onoma.errors import InputError, InputWarning, OnomaError
from onoma.formats.documents import KINDS, Content, DocumentFile, kind_of, list_documents, read_document
from onoma.formats.extensions import is_named_as_table
from onoma.formats.files import STANDARD_INPUT, in_its_encoding, shown_name
from onoma.formats.layout import Layout
from onoma.names.name_list import NameList
from onoma.running import Report, core_count
from onoma.tagging.tagger import Tagger

Result = TypeVar("Result")
Work = Callable[[Iterable[tuple[DocumentFile, Content]]], Iterator[Result]]
"""Gives a result for each document, in order. Other processes get it pickled."""

_BYTES_AT_ONCE, _BYTES_FOR_THE_LARGE_MODEL = 300_000, 80_000
_COST_OF_A_FILE = 5_000  # in bytes of text
_GROUPS_WORTH_A_PROCESS = 4

min_confidence_option = options.min_confidence_option("Leave out the names whose confidence is under P.")


@dataclass(frozen=True)
class SharedOptions:
    """What `shared_options` gives a command."""

    sources: Sequence[str]
    columns: Sequence[str]
    output: str | None
    types: list[str] | None
    names_path: str | None
    model_path: str | None
    large: bool
    input_format: str | None
    layout: Layout

    def paths(self, arguments: Sequence[str]) -> list[str]:
        """Empty if the arguments are texts. The shell turns `-i *.txt` into one option and more arguments."""
        if arguments and not self.sources:
            return []
        if not (self.sources and all(map(os.path.exists, arguments))):
            raise click.UsageError("give either a text, or files with -i")
        return [*self.sources, *arguments]

    def is_one_table(self, paths: Sequence[str]) -> bool:
        """A table among several files, or in a folder, is one document with all its text."""
        input_format, columns, layout = self.input_format, self.columns, self.layout
        checks.table_options(has_file=bool(paths), input_format=input_format, columns=columns, layout=layout)
        is_described = bool(columns) or layout.describes_table or layout.no_header
        if input_format in options.TABLE_FORMATS or (is_described and not input_format):
            if not _is_one_file(paths):
                raise click.UsageError("--column and the like describe one table: give one file")
            return True
        return _is_one_file(paths) and not input_format and is_named_as_table(paths[0])

    def files(self, paths: Sequence[str]) -> "Files":
        """An output that is also an input is refused, as within an input folder it is on the second run."""
        files = list_documents(paths)
        checks.not_an_input(self.output, *(file.path for file in files), self.model_path, self.names_path)
        kind = self.input_format if self.input_format in KINDS else None
        return Files(files, _is_one_file(paths), kind, self.layout.encoding)

    def tagger(self) -> Tagger | None:
        """None is the shipped one, which each process loads for itself."""
        return (
            models.load_tagger(self.model_path, self.large, inputs=self.sources)
            if self.model_path or self.large
            else None
        )

    def name_list(self) -> NameList | None:
        return options.read_names(self.names_path, self.layout.encoding)


def shared_options(*others: options.Decorator, column_help: str, types_help: str) -> options.Decorator:
    """The command gets them as `given`. `others` must include -o, and stand among them in the help."""
    declared = [
        click.option(
            "-i",
            "--input",
            "sources",
            type=options.FILE,
            multiple=True,
            metavar="PATH...",
            help="Documents and folders of them, or one table; - is standard input.",
        ),
        options.column_option(column_help),
        *others,
        options.list_option("--types", help=types_help),
        options.names_option,
        options.model_option("A tagger's file."),
        options.large_option,
        options.input_format_option(
            [*KINDS, *options.TABLE_FORMATS],
            "With lines, each line is a document.  "
            "[default: by extension, else csv with --column, else text]",
        ),
        options.layout_options,
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_shared(**arguments: Any) -> None:
            given = SharedOptions(
                **{option.name: arguments.pop(option.name) for option in fields(SharedOptions)}
            )
            command(given=given, **arguments)

        decorated: Callable[..., None] = with_shared
        for option in reversed(declared):
            decorated = option(decorated)
        return decorated

    return decorate


def _is_one_file(paths: Sequence[str]) -> bool:
    return len(paths) == 1 and not Path(paths[0]).is_dir()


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

    @property
    def encodings(self) -> list[str]:
        """Of several files, some may be UTF-8 and others old. Read as cp1252, the first would be nonsense."""
        return [self.encoding] if self.is_alone else list(dict.fromkeys(["utf-8", self.encoding]))

    def title(self) -> str:
        count = len(self.files)
        if count == 0:
            return "Names in the text"
        if count == 1:
            return f"Names in {Path(shown_name(self.files[0].path)).name}"
        if self.failures:
            return f"Names in {count - len(self.failures):,} of {count:,} files"
        return f"Names in {count:,} files"

    def place_columns(self) -> list[str]:
        """What tells where a span is, in a table of them."""
        columns = []
        if any(file.path != STANDARD_INPUT for file in self.files):
            columns.append("file")
        if any((self.kind or kind_of(file.path)) == "pdf" for file in self.files):
            columns.append("page")
        return columns

    def results(
        self, work: Work[Result], tagger: Tagger, report: Report
    ) -> Iterator[tuple[DocumentFile, Result]]:
        """Do the work, which uses this tagger, on every file."""
        # The large model uses all cores in one process, and is slow enough to want frequent progress.
        groups = list(_groups(self.files, _BYTES_FOR_THE_LARGE_MODEL if tagger.large else _BYTES_AT_ONCE))
        job, done = _Job(work, self.kind, self.encodings), 0
        processes = 1 if tagger.large else min(core_count(), len(groups) // _GROUPS_WORTH_A_PROCESS * 2)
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
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as warned:
            for file in files:
                reader = partial(read_document, file.path, kind=self.kind)
                try:
                    read.append((file, in_its_encoding(reader, self.encodings)))
                except (OnomaError, OSError) as error:
                    failures.append(failure_message(file, error))
        results = list(zip((file for file, _ in read), self.work(read), strict=True))
        notices = [explained(own.message) for own in warned if isinstance(own.message, InputWarning)]
        return _Outcome(results, failures, notices)


def failure_message(file: DocumentFile, error: OnomaError | OSError) -> str:
    names_file = isinstance(error, InputError | OSError)
    return explained(error) if names_file else f"{file.path}: {error}"


def _groups(files: Iterable[DocumentFile], enough: int) -> Iterator[list[DocumentFile]]:
    """Small files are tagged together, which is several times faster."""
    group, size = [], 0
    for file in files:
        group.append(file)
        with suppress(OSError):  # reading it will say what is wrong
            size += Path(file.path).stat().st_size + _COST_OF_A_FILE
        if size >= enough:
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
            for later in islice(waiting, 2 * count - len(started)):
                started.append(pool.submit(_run_job, later))
            yield started.popleft().result()
    except BrokenProcessPool:
        raise InputError(f"a process died at or just after {place}, perhaps for lack of memory") from None
    finally:
        if started:  # nobody waits for their results any more
            for process in set(multiprocessing.active_children()) - others:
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
