"""`onoma classify`: the types of names, given as arguments or as a column of a table."""

import csv
import io
import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from onoma.cli import checks, models, options
from onoma.cli.progress import progress
from onoma.cli.terminal import counted, note, note_lines, print_lines
from onoma.columns import overlong_notice, overlong_rows
from onoma.formats.layout import Layout
from onoma.formats.output import check_second_table, is_terminal, refuse_input_as_output
from onoma.names.classifier import NameClassifier
from onoma.names.ranking import CONFIDENCE_DECIMALS, Ranking
from onoma.text.showing import aligned

if TYPE_CHECKING:
    from onoma.names.tables import FileSummary

_CHANGE_WORTH_A_HINT = 0.05


@click.command()
@click.argument("names", nargs=-1, type=options.text, metavar="[NAME]...")
@options.path_option("-i", "--input", "source", help="Table or list of names; - is standard input.")
@options.column_option('Column of names; may be repeated.  [default: "name", or the only column]')
@options.output_option
@options.format_option(["csv", "tsv", "jsonl"], "Format of standard output.")
@options.model_option("A name model.")
@options.large_option
@options.number_option("--top", default=1, metavar="K", help="Give the K likeliest types.")
@options.list_option("--types", help="Choose among these types only, such as PER,ORG or ORG-CO.")
@options.min_confidence_option(
    "For a name that is less sure than P, give the broader type (ORG for ORG-CO) or none."
)
@click.option("--adapt", is_flag=True, help="Lean towards the types that the rest of the column has.")
@options.names_option
@options.path_option(
    "--review",
    type=options.NEW_FILE,
    help="Also write the names most worth checking. Once edited, give it to --names.",
)
@options.number_option("--review-size", default=200, help="How many names --review writes at most.")
@options.table_format_option
@options.layout_options
def classify(
    names: tuple[str, ...],
    source: str | None,
    columns: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    model_path: str | None,
    large: bool,
    names_path: str | None,
    review: str | None,
    review_size: int,
    input_format: str | None,
    layout: Layout,
    **rank_options: Any,
) -> None:
    """Tell what kind of thing each name is.

    \b
      onoma classify "Siemens AG" "Den Haag"
      onoma classify -i payments.csv --column payee -o typed.csv
      onoma classify -i payments.csv --column payee --adapt --review check.csv

    A table comes back as it was, plus two columns such as payee_type and payee_confidence.

    The types are PER (person), ORG (organisation), LOC (place), PRO (product or work), EVT (event) and
    OTHER. Two more letters give the kind, as in ORG-CO for a company.
    """
    if names and source is not None and all(map(os.path.exists, names)):
        raise click.UsageError("files are classified one at a time: give -i one file")
    if bool(names) == (source is not None):
        raise click.UsageError("give either names, or a file of them with -i")
    checks.table_options(has_file=not names, input_format=input_format, columns=columns, layout=layout)
    refuse_input_as_output(output, [source, model_path, names_path])
    check_second_table(review, output, [source, model_path, names_path], "review")
    classifier = models.load(NameClassifier, model_path, large, inputs=[source] if source else [])
    listed = options.read_names(names_path, layout.encoding, classifier)
    checks.hint_at_files(names, "Classifying", "classify the names in")
    if names and output is None and review is None:
        _print_answers(names, classifier.rank(names, name_list=listed, **rank_options), output_format)
        return

    # Polars takes longer to import than a few names take to answer, so only the path for tables loads it.
    from onoma.formats.tables import Table
    from onoma.names.tables import classify_file

    arguments = Table.of_names("arguments", names)
    with progress(bar=not is_terminal(output), plain_lines=False) as report:
        summary = classify_file(
            arguments if source is None else source,
            output,
            columns=columns,
            model=classifier,
            name_list=listed,
            review=review,
            review_size=review_size,
            input_format=input_format,
            output_format=output_format,
            layout=layout,
            report=report,
            **rank_options,
        )
    if source is not None:
        _print_summary(summary)
    if summary.earlier_review is not None:
        note(f"Kept the earlier {review} as {summary.earlier_review}")
    if review is not None:
        written = counted(summary.names_to_review, "name")
        note(f"Wrote {written} to check. Correct their types, then give --names {review}")


def _print_summary(summary: "FileSummary") -> None:
    for heading, counts in summary.counts.items():
        if len(summary.counts) > 1:
            note(f"{heading}:")
        rows = [
            *((label or "no type", own) for label, own in counts.items()),
            ("total", sum(counts.values())),
        ]
        width = len(f"{rows[-1][1]:,}")
        note_lines(aligned([(label, f"{total:>{width},}") for label, total in rows]))
    for heading, share in summary.adapt_would_change.items():
        if share >= _CHANGE_WORTH_A_HINT:
            note(
                f"--adapt would change the type of about {share:.0%} of the names in {heading!r}, "
                "by using what the rest of the column holds."
            )


def _print_answers(names: Sequence[str], ranking: Ranking, output_format: str | None) -> None:
    header = ["name", *ranking.headings("name" if output_format else None)]
    rows = list(zip(names, *ranking.columns(), strict=True))
    match output_format:
        case None:
            print_lines([aligned([header, *([_for_people(cell) for cell in row] for row in rows)])])
        case "jsonl":
            objects = (dict(zip(header, row, strict=True)) for row in rows)
            print_lines(json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in objects)
        case _:
            print_lines(_delimited(row, "," if output_format == "csv" else "\t") for row in [header, *rows])
    if overlong := overlong_rows(list(names)):
        note(overlong_notice(f"Argument {overlong[0] + 1}", len(overlong), "given no type"))


def _for_people(cell: str | float | None) -> str:
    return f"{cell:.{CONFIDENCE_DECIMALS}f}" if isinstance(cell, float) else cell or ""


def _delimited(cells: Sequence[Any], separator: str) -> str:
    line = io.StringIO()
    # Only with its default line end does the writer quote CR and LF.
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
