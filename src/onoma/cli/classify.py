"""`onoma classify`: the types of names, given as arguments or as a column of a table."""

import csv
import io
import json
import math
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from onoma.cli import options
from onoma.cli.progress import progress
from onoma.cli.terminal import aligned
from onoma.formats.output import standard_output
from onoma.names.ranking import CONFIDENCE_DECIMALS

# Polars takes longer to import than a few names take to answer, so only the path for tables loads it.
if TYPE_CHECKING:
    import polars as pl

    from onoma.formats.tables import Batch, Table


Answerer = Callable[[Sequence[str | None]], list[list[Any]]]
"""Takes names and gives columns: a type and a confidence for each rank."""


@click.command()
@click.argument("names", nargs=-1, type=options.text, metavar="[NAME]...")
@options.path_option(
    "-i",
    "--input",
    "source",
    type=click.Path(allow_dash=True, readable=False),
    metavar="FILE",
    help="Table or list of names; - is standard input.",
)
@click.option(
    "--column", type=options.text, metavar="C", help='Column of names. By default "name", or the only column.'
)
@options.path_option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, readable=False),
    metavar="FILE",
    help="File to write, in the format of its extension.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["csv", "tsv", "jsonl"], case_sensitive=False),
    help="Format of standard output.",
)
@options.model_option("A model file.")
@click.option("--top", type=click.IntRange(min=1), default=1, metavar="K", help="Give the K likeliest types.")
@click.option(
    "--types",
    type=options.comma_separated,
    metavar="A,B",
    help="Choose among these types only, fine or coarse.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Under P, give the coarse type if that reaches P, or else none.",
)
@options.input_format_option
@options.encoding_option
@options.sheet_option
def classify(
    names: tuple[str, ...],
    source: str | None,
    column: str | None,
    output: str | None,
    output_format: str | None,
    model_path: str | None,
    top: int,
    types: list[str] | None,
    min_confidence: float,
    input_format: str | None,
    encoding: str,
    sheet: str | None,
) -> None:
    """Tell what kind of thing each name is.

    \b
      onoma classify "Siemens AG" "Den Haag"
      onoma classify -i payments.csv --column payee -o typed.csv

    A table comes back with its rows and cells unchanged, plus the columns C_type and C_confidence.
    """
    if names and source is not None and all(map(os.path.exists, names)):
        raise click.UsageError("files are classified one at a time: give -i one file")
    if bool(names) == (source is not None):
        raise click.UsageError("give either names, or a file of them with -i")
    if names and (column or input_format or sheet):
        raise click.UsageError("--column, --input-format and --sheet describe a file: give it with -i")
    options.refuse_table_options(input_format, column, sheet)
    output = None if output == "-" else output
    options.refuse_to_overwrite(output, source, model_path)
    answer = _load_answerer(model_path, top, types, min_confidence)
    options.hint_at_files(names, "Classifying", "classify the names in")
    if names and output is None:
        _print_answers(names, answer(names), output_format)
        return

    from onoma.formats import tables

    with options.bad_usage():
        output_format = tables.choose_output_format(output, output_format)
    if source is None:
        batch = tables.Batch([list(names)], range(1, len(names) + 1))
        _classify_table(
            tables.Table("arguments", "lines", ["name"], [batch]), None, answer, output, output_format
        )
        return
    wanted = [] if column is None else [column]
    with tables.open_table(
        source, wanted, input_format=input_format, encoding=encoding, sheet=sheet
    ) as table:
        counts = _classify_table(table, column, answer, output, output_format)
    _print_counts(counts)


def _load_answerer(
    model_path: str | None, top: int, types: list[str] | None, min_confidence: float
) -> Answerer:
    from onoma import NameClassifier

    if math.isnan(min_confidence):
        raise click.BadParameter("give a number from 0 to 1", param_hint="--min-confidence")
    rank = partial(NameClassifier.load(model_path).rank, top=top, types=types, min_confidence=min_confidence)
    with options.bad_usage():
        rank([])

    def answer(names: Sequence[str | None]) -> list[list[Any]]:
        ranking = rank(names)
        confidences = ranking.confidences.astype(float).round(CONFIDENCE_DECIMALS).astype(object)
        confidences[np.isnan(ranking.confidences)] = None
        return [
            column.tolist() for pair in zip(ranking.types.T, confidences.T, strict=True) for column in pair
        ]

    return answer


def _headings(prefix: str, count: int) -> list[str]:
    suffixes = ["", *(f"_{rank}" for rank in range(2, count // 2 + 1))]
    return [f"{prefix}{kind}{suffix}" for suffix in suffixes for kind in ("type", "confidence")]


def _print_answers(names: Sequence[str], answers: list[list[Any]], output_format: str | None) -> None:
    header = ["name", *_headings("name_" if output_format else "", len(answers))]
    rows = list(zip(names, *answers, strict=True))
    buffer = io.StringIO()
    if output_format is None:
        print(aligned([header, *([_for_people(cell) for cell in row] for row in rows)]), file=buffer)
    elif output_format == "jsonl":
        for row in rows:
            print(
                json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False, separators=(",", ":")),
                file=buffer,
            )
    else:
        for cells in [header, *rows]:
            # Only with its default line end does the csv module quote both CR and LF.
            line = io.StringIO()
            csv.writer(line, delimiter="," if output_format == "csv" else "\t").writerow(cells)
            print(line.getvalue().removesuffix("\r\n"), file=buffer)
    with standard_output() as stream:
        stream.write(buffer.getvalue().encode())


def _for_people(cell: str | float | None) -> str:
    return f"{cell:.{CONFIDENCE_DECIMALS}f}" if isinstance(cell, float) else cell or ""


def _classify_table(
    table: "Table", column: str | None, answer: Answerer, output: str | None, output_format: str | None
) -> Counter[str | None]:
    """Write the table with its answers, and count the rows of each type."""
    import polars as pl

    from onoma.formats.tables import write_table

    position = table.choose_column(column)
    prefix = (table.header[position] if column is None else column).strip()
    counts: Counter[str | None] = Counter()

    def answer_batch(batch: "Batch") -> "list[pl.Series]":
        answers = answer(batch.text(position).to_list())
        counts.update(answers[0])
        share = batch.share_read
        report(f"{counts.total():,} rows", round(1000 * (share or 0)), 0 if share is None else 1000)
        return [
            pl.Series(cells, dtype=pl.Float64 if at % 2 else pl.String) for at, cells in enumerate(answers)
        ]

    typed = table.with_columns(_headings(f"{prefix}_", len(answer([]))), answer_batch)
    # A bar would be drawn over rows that go to the same terminal.
    with progress(bar=output is not None or not sys.stdout.isatty(), plain_lines=False) as report:
        write_table(typed, output, output_format)
    return counts


def _print_counts(counts: Counter[str | None]) -> None:
    rows = [
        *((label or "no type", count) for label, count in counts.most_common()),
        ("total", counts.total()),
    ]
    width = len(f"{counts.total():,}")
    click.echo(aligned([(label, f"{count:>{width},}") for label, count in rows]), err=True)
