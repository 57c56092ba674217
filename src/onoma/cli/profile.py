"""`onoma profile`: what each column of a table holds."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from onoma.cli import checks, options
from onoma.cli.terminal import print_lines
from onoma.formats.layout import Layout
from onoma.formats.output import refuse_input_as_output
from onoma.text.showing import aligned, printable

if TYPE_CHECKING:
    from onoma.names.profiling import ColumnProfile

_SHOWN_OF_THE_MIX = 3
_SHOWN_CHARACTERS = 30


@click.command()
@click.argument("file", type=options.FILE)
@options.format_option(["csv", "tsv", "jsonl"], "For programs.  [default: a table for people]")
@options.model_option("A name model.")
@options.input_format_option(options.TABLE_FORMATS, "For an input with no known extension.")
@options.layout_options
def profile(
    file: str, output_format: str | None, model_path: str | None, input_format: str | None, layout: Layout
) -> None:
    """Tell what each column of a table holds.

    \b
      onoma profile payments.csv

    For each: its main type and that type's share, the other types, examples, and whether it has personal
    names. A large FILE is sampled, and - is standard input.
    """
    import polars as pl

    from onoma.formats.tables import write_frame
    from onoma.names import profiling

    checks.table_options(has_file=True, input_format=input_format, columns=(), layout=layout)
    refuse_input_as_output(None, [file, model_path])
    columns = profiling.profile(file, model=model_path, input_format=input_format, layout=layout)
    if output_format in ("csv", "tsv"):
        rows = [
            entry._asdict() | {"mix": _mix(entry, len(entry.mix)), "examples": " | ".join(entry.examples)}
            for entry in columns
        ]
        write_frame(pl.DataFrame(rows, infer_schema_length=None), None, output_format)
    elif output_format == "jsonl":
        print_lines(json.dumps(entry._asdict(), ensure_ascii=False) for entry in columns)
    else:
        print_lines([_for_people(columns), "", _where_people_are(columns)])


def _mix(column: "ColumnProfile", count: int) -> str:
    """Show the commonest of a column's other types, and always its people."""
    shown = [label for at, label in enumerate(column.mix) if at < count or label == "PER"]
    return ", ".join(f"{label} {column.mix[label]:.0%}" for label in shown)


def _for_people(columns: Sequence["ColumnProfile"]) -> str:
    rows = [
        (
            entry.column,
            entry.holds,
            entry.type or "",
            "" if entry.share is None else f"{entry.share:5.0%}",
            _mix(entry, _SHOWN_OF_THE_MIX),
            " | ".join(map(_shortened, entry.examples)),
        )
        for entry in columns
    ]
    return aligned([("column", "holds", "type", "share", "mix", "examples"), *rows])


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def _where_people_are(columns: Sequence["ColumnProfile"]) -> str:
    found = [
        entry.column + ("" if entry.type == "PER" else " (among other values)")
        for entry in columns
        if entry.personal_names
    ]
    lines = [
        f"Personal names are in: {', '.join(found)}" if found else "No column of personal names was found."
    ]
    if texts := [entry.column for entry in columns if entry.holds in ("free text", "e-mail addresses")]:
        lines.append(f"Names may also stand within: {', '.join(texts)}")
    return "\n".join(map(printable, lines))
