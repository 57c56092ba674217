"""`onoma classify`: the types of names, given as arguments or as a column of a table."""

import math
import os
from functools import partial

import click

from onoma.cli import checks, options
from onoma.cli.classify_arguments import print_answers
from onoma.formats.layout import Layout
from onoma.names.classifier import NameClassifier


@click.command()
@click.argument("names", nargs=-1, type=options.text, metavar="[NAME]...")
@options.path_option(
    "-i",
    "--input",
    "source",
    type=options.FILE,
    metavar="FILE",
    help="Table or list of names; - is standard input.",
)
@options.column_option('Column of names; may be repeated.  [default: "name", or the only column]')
@options.output_option
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["csv", "tsv", "jsonl"], case_sensitive=False),
    help="Format of standard output.",
)
@options.model_option("A model file.")
@click.option("--top", type=click.IntRange(min=1), default=1, metavar="K", help="Give the K likeliest types.")
@options.list_option("--types", help="Choose among these types only, fine or coarse.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Under P, give the coarse type if that reaches P, or else none.",
)
@click.option(
    "--input-format",
    type=click.Choice(options.TABLE_FORMATS, case_sensitive=False),
    help="For an input with no known extension.  [default: csv with --column, else lines]",
)
@options.layout_options
def classify(
    names: tuple[str, ...],
    source: str | None,
    columns: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    model_path: str | None,
    top: int,
    types: list[str] | None,
    min_confidence: float,
    input_format: str | None,
    layout: Layout,
) -> None:
    """Tell what kind of thing each name is.

    \b
      onoma classify "Siemens AG" "Den Haag"
      onoma classify -i payments.csv --column payee -o typed.csv

    A table comes back as it was, plus C_type and C_confidence for each column C.
    """
    if names and source is not None and all(map(os.path.exists, names)):
        raise click.UsageError("files are classified one at a time: give -i one file")
    if bool(names) == (source is not None):
        raise click.UsageError("give either names, or a file of them with -i")
    if math.isnan(min_confidence):
        raise click.BadParameter("give a number from 0 to 1", param_hint="--min-confidence")
    checks.table_options(has_file=not names, input_format=input_format, columns=columns, layout=layout)
    checks.not_an_input(output, source, model_path)
    rank = partial(NameClassifier.load(model_path).rank, top=top, types=types, min_confidence=min_confidence)
    with checks.bad_usage():
        rank([])
    checks.hint_at_files(names, "Classifying", "classify the names in")
    if names and output is None:
        print_answers(names, rank(names), output_format)
        return

    # Polars takes longer to import than a few names take to answer, so only the path for tables loads it.
    from onoma.cli.classify_table import classify_table, print_counts
    from onoma.formats import tables

    with checks.bad_usage():
        output_format = tables.choose_output_format(output, output_format)
    if source is None:
        batch = tables.Batch([list(names)], range(1, len(names) + 1))
        classify_table(tables.Table("arguments", "lines", ["name"], [batch]), (), rank, output, output_format)
        return
    with tables.open_table(source, columns, input_format=input_format, layout=layout) as table:
        counts = classify_table(table, columns, rank, output, output_format)
    print_counts(counts)
