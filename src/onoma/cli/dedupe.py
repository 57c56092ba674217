"""`onoma dedupe`: the rows of a table that name the same party."""

from typing import Any

import click

from onoma.cli import checks, options
from onoma.cli.progress import progress
from onoma.cli.terminal import counted, note
from onoma.formats.layout import Layout
from onoma.formats.output import check_output, is_terminal
from onoma.matching.grouping import MIN_CONFIDENCE


@click.command()
@options.path_option(
    "-i", "--input", "source", required=True, help="Table or list of names; - is standard input."
)
@options.column_option('Column of names.  [default: "name", or the only column]')
@options.output_option
@options.format_option(["csv", "tsv", "jsonl"], "Format of standard output.")
@options.min_confidence_option(
    f"Join no names that are less sure than P.  [default: {MIN_CONFIDENCE}]", MIN_CONFIDENCE
)
@options.party_option
@options.table_format_option
@options.layout_options
def dedupe(
    source: str,
    columns: tuple[str, ...],
    output: str | None,
    input_format: str | None,
    layout: Layout,
    **settings: Any,
) -> None:
    """Group the rows that name the same party.

    \b
      onoma dedupe -i donors.csv --column donor -o grouped.csv

    The table comes back as it was, plus donor_group, a number, and donor_canonical, the group's best
    spelling. Only the names are compared, so two people with one name are one group.
    """
    from onoma.matching.tables import dedupe_file

    if len(columns) > 1:
        raise click.UsageError("names are grouped one column at a time: give --column once")
    checks.table_options(has_file=True, input_format=input_format, columns=columns, layout=layout)
    if output is not None:
        check_output(output, source)
    with progress(bar=not is_terminal(output), plain_lines=False) as report:
        column = columns[0] if columns else None
        counts = dedupe_file(
            source, output, column=column, input_format=input_format, layout=layout, report=report, **settings
        )
    note(f"{counted(counts['spellings'], 'spelling')} in {counted(counts['groups'], 'group')}")
