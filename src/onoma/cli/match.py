"""`onoma match`: the entries of a list that names stand for."""

from typing import Any

import click

from onoma.cli import checks, options
from onoma.cli.progress import progress
from onoma.cli.terminal import note, print_lines
from onoma.formats.layout import Layout
from onoma.formats.output import is_terminal
from onoma.text.showing import aligned


@click.command()
@click.argument("names", nargs=-1, type=options.text, metavar="[NAME]...")
@options.path_option("-i", "--input", "source", help="Table or list of names; - is standard input.")
@options.column_option('Column of names; may be repeated.  [default: "name", or the only column]')
@options.path_option(
    "--list", "entries", required=True, help="Table or list to search. Its rows with one id are one entry."
)
@click.option(
    "--list-column",
    type=options.text,
    metavar="C",
    help='Its column of names.  [default: "name", or the only column]',
)
@options.output_option
@options.format_option(["csv", "tsv", "jsonl"], "Format of standard output.")
@options.number_option("--top", default=1, most=100, metavar="K", help="Give the K likeliest entries.")
@options.min_confidence_option(
    "Give no entry that is less sure than P.  [default: 0.5, or 0.01 with --top]", None
)
@options.party_option
@options.table_format_option
@options.layout_options
def match(
    names: tuple[str, ...],
    source: str | None,
    columns: tuple[str, ...],
    entries: str,
    output: str | None,
    output_format: str | None,
    input_format: str | None,
    layout: Layout,
    **search: Any,
) -> None:
    """Find each name in a list, however it is spelt.

    \b
      onoma match "महात्मा गांधी" "Cipla Limited" --list parties.csv
      onoma match -i payments.csv --column payee --list parties.csv -o matched.csv

    A table comes back as it was, plus payee_match, payee_match_confidence and the list's other columns.
    Entries that fit equally well are in payee_namesakes. A like name is no proof of identity.
    """
    from onoma.formats.tables import Table
    from onoma.matching.tables import Entries, match_file

    if bool(names) == (source is not None):
        raise click.UsageError("give either names, or a file of them with -i")
    if source == entries == "-":
        raise click.UsageError("-i and --list cannot both be standard input")
    checks.table_options(has_file=not names, input_format=input_format, columns=columns, layout=layout)
    checks.hint_at_files(names, "Matching", "match the names in")
    if names and output is None and output_format is None:
        listed = Entries.read(entries, search.pop("list_column"), search.pop("type"), layout.encoding)
        shown = [["name", *names]]
        for field, (_, cells) in listed.match(list(names), **search).items():
            if field == "match" or any(cell is not None for cell in cells):
                shown.append(
                    [field, *(f"{cell:.3f}" if isinstance(cell, float) else cell or "" for cell in cells)]
                )
        print_lines([aligned(list(zip(*shown, strict=True)))])
        return

    arguments = Table.of_names("arguments", names)
    with progress(bar=not is_terminal(output), plain_lines=False) as report:
        counts = match_file(
            source or arguments,
            entries,
            output,
            columns=columns,
            input_format=input_format,
            output_format=output_format,
            layout=layout,
            report=report,
            **search,
        )
    if source is not None:
        note("{:,} matched, {:,} with namesakes only, {:,} with no match".format(*counts.values()))
