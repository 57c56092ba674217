"""What the `evaluate` and `compare` commands share: options, and results as tables, JSON or a page."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from onoma.cli import options
from onoma.cli.terminal import aligned, printable
from onoma.errors import InputError
from onoma.evaluation.report.markup import Html
from onoma.evaluation.report.page import write_page
from onoma.evaluation.tables import Table
from onoma.formats.output import standard_output
from onoma.names.labels import select

files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False), metavar="FILE..."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
report_option = options.path_option(
    "--report", "report_folder", type=click.Path(file_okay=False), metavar="DIR", help="Write DIR/index.html."
)
work_option = options.path_option(
    "--work",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="Keep finished steps here for later runs.  [default: in the cache, until the run ends]",
)
types_option = options.list_option("--types", help="Only these types, fine or coarse.")
languages_option = options.list_option("--languages", help="Only these values of lang.")
min_cases_option = click.option(
    "--min-cases",
    type=click.IntRange(min=1),
    default=100,
    show_default=True,
    metavar="N",
    help="Test cases that a language needs to count in the mean over languages.",
)


def check_types(wanted: Sequence[str] | None, known: Iterable[str]) -> None:
    if wanted is not None:
        with options.bad_usage():
            select(list(dict.fromkeys(known)), wanted)


def check_report_folder(folder: str | None) -> None:
    """Now, and not after an hour of training."""
    if folder is not None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write a report in {folder}: choose a folder that you can write to")


def show(result: object, tables: Sequence[Table], notes: Sequence[str], *, as_json: bool) -> None:
    for note in notes:
        click.echo(printable(note), err=True)
    text = json.dumps(result, allow_nan=False) if as_json else "\n\n".join(map(_as_text, tables))
    with standard_output() as output:
        output.write(f"{text}\n".encode())


def write_report(folder: str, title: str, lines: Sequence[str], parts: Sequence[Html]) -> None:
    click.echo(printable(f"Wrote {write_page(folder, title, lines, parts)}"), err=True)


def file_names(paths: Sequence[str]) -> str:
    """Without their folders, since reports are passed on."""
    return ", ".join("standard input" if path == "-" else Path(path).name for path in paths)


def _as_text(table: Table) -> str:
    columns = [
        column if at < table.text_columns else [cell.rjust(max(map(len, column))) for cell in column]
        for at, column in enumerate(zip(table.header, *table.rows, strict=True))
    ]
    return f"{printable(table.title)}\n{aligned(list(zip(*columns, strict=True)))}"
