"""`onoma mentions`: who and what is named in some documents."""

from dataclasses import replace

import click

from onoma.cli import documents, options
from onoma.cli.progress import progress
from onoma.cli.terminal import counted, note
from onoma.entities.index import MOST_PASSAGES
from onoma.formats.output import check_output, check_second_table, refuse_input_as_output
from onoma.results import entities


@click.command()
@click.argument("arguments", nargs=-1, type=options.FILE, metavar="PATH...")
@documents.shared_options(
    options.output_option,
    options.format_option(
        ["text", "csv", "tsv", "jsonl", "html"], "Format of standard output.  [default: text]"
    ),
    options.path_option(
        "--pairs", type=options.NEW_FILE, help="Also write who appears with whom, as a table for Gephi."
    ),
    documents.min_confidence_option,
    column_help='Column of texts in a table; may be repeated.  [default: "text"]',
    types_help="List only these types, such as PER,ORG or DATE,MONEY, or all.",
)
def mentions(
    arguments: tuple[str, ...],
    given: documents.SharedOptions,
    output_format: str | None,
    pairs: str | None,
    min_confidence: float,
) -> None:
    """List who and what is named in documents.

    \b
      onoma mentions letters --types PER
      onoma mentions letters -o index.html --pairs pairs.csv
      onoma mentions tickets.csv --column body -o names.csv

    Each PATH is a file or a folder: plain text, Markdown, HTML, e-mail, docx, PDF or image.
    """
    if not (given.sources or arguments):
        raise click.UsageError("give files or folders")
    source, output = given.read(replace(given, sources=[*given.sources, *arguments]).paths(())), given.output
    chosen = entities.mentions_format(output, output_format)
    inputs = [file.path for file in source.files]
    refuse_input_as_output(output, inputs)
    if output is not None:
        check_output(output)
    check_second_table(pairs, output, [*inputs, given.names_path], "pairs")
    chosen_options, passages = given.pipeline_options(), MOST_PASSAGES if chosen == "html" else 1
    with progress(plain_lines=False) as report:
        found = entities.mentions(
            source,
            passages=passages,
            pairs=chosen == "html" or pairs is not None,
            min_confidence=min_confidence,
            report=report,
            **chosen_options,
        )
    entities.write_mentions(found, output, output_format=chosen, title=source.title())
    if pairs is not None:
        entities.write_pairs(found, pairs)
    count = source.rows_read if source.is_table else len(source.files) - len(source.failures)
    note(f"{counted(len(found), 'name')} in {counted(count, 'document')}")
    documents.raise_if_any_failed(source.failures, "could not be read, and the names are those of the rest")
