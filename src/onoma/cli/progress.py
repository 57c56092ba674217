"""Progress on standard error: a bar on a terminal, and elsewhere an occasional line."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from onoma.cli.terminal import note
from onoma.running import Report, no_report

_SECONDS_BETWEEN_LINES = 10.0


@contextmanager
def progress(*, bar: bool = True, plain_lines: bool = True) -> Iterator[Report]:
    if bar and sys.stderr is not None and sys.stderr.isatty():
        with _bar() as report:
            yield report
    else:
        yield _line_printer() if plain_lines else no_report


@contextmanager
def _bar() -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task("", total=None)

        def report(stage: str, done: int, total: int) -> None:
            display.tasks[0].total = total or None  # `update` cannot go back to an unknown total
            display.tasks[0].finished_time = None  # or the clock would stop when the first stage ends
            display.update(task, description=stage, completed=done)

        yield report


def _line_printer() -> Report:
    last_time = float("-inf")

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_time
        if time.monotonic() - last_time >= _SECONDS_BETWEEN_LINES:
            last_time = time.monotonic()
            note(f"{stage}: {done / total:.0%}" if total else stage)

    return report
