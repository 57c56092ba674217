"""`onoma tag`: the names in texts, given as arguments, as files or as a column of a table."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from onoma.cli import checks, options, tag_output
from onoma.cli.progress import progress, shows_results
from onoma.cli.terminal import printable
from onoma.formats.extensions import is_named_as_table
from onoma.formats.files import read_text, shown_name
from onoma.formats.layout import Layout
from onoma.formats.web_pages import is_web_page, page_text
from onoma.running import Report
from onoma.tagging.display.documents import Document, tag_documents
from onoma.tagging.tagger import Tagger


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@click.option(
    "-i",
    "--input",
    "sources",
    type=options.FILE,
    multiple=True,
    metavar="FILE...",
    help="Text files and web pages, or one table; - is standard input.",
)
@options.column_option('Column of texts; may be repeated.  [default: "text"]')
@options.output_option
@click.option(
    "--format",
    "output_format",
    type=click.Choice(tag_output.FORMATS, case_sensitive=False),
    help="Format of standard output.  [default: text]",
)
@options.model_option("A tagger's file.")
@options.list_option("--types", help="Give only names of these types, such as PER,ORG,LOC.")
@click.option(
    "--input-format",
    type=click.Choice(["text", "html", *options.TABLE_FORMATS], case_sensitive=False),
    help="With lines, each line is a document.  [default: by extension, else csv with --column, else text]",
)
@options.layout_options
def tag(
    arguments: tuple[str, ...],
    sources: tuple[str, ...],
    columns: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    model_path: str | None,
    types: list[str] | None,
    input_format: str | None,
    layout: Layout,
) -> None:
    """Find the names in text.

    \b
      onoma tag "Angela Merkel besuchte Gent."
      onoma tag -i letters/*.txt -o letters.html
      onoma tag -i tickets.csv --column body -o names.csv

    Each TEXT, text file or cell is one document. Offsets count its code points.
    """
    files = _files(arguments, sources)
    describes_table = bool(columns) or layout.describes_table or layout.no_header
    checks.table_options(has_file=bool(files), input_format=input_format, columns=columns, layout=layout)
    is_table = (
        input_format not in ("text", "html")
        if input_format
        else describes_table or any(map(is_named_as_table, files))
    )
    if is_table and len(files) > 1:
        raise click.UsageError("tables are tagged one at a time: give -i one file")
    checks.not_an_input(output, *files, model_path)
    chosen = tag_output.choose_format(output, output_format)
    texts = [] if files else _texts(arguments)

    tagger = Tagger.load(model_path)
    with checks.bad_usage():
        tagger = tagger.only(types)
    writer = tag_output.Writer(output, chosen, [Path(shown_name(file)).name for file in files], tagger)
    with progress(bar=bool(files) and not shows_results(output), plain_lines=False) as report:
        if not is_table:
            writer.write(tag_documents(tagger, texts or _read(files, input_format, layout.encoding, report)))
            return

        from onoma.cli.tag_table import tag_table
        from onoma.formats.tables import open_table

        with open_table(
            files[0], columns, default_column="text", input_format=input_format, layout=layout
        ) as table:
            tag_table(tagger, table, columns, writer, report)


def _files(arguments: Sequence[str], sources: Sequence[str]) -> list[str]:
    """The shell turns `-i *.txt` into one option and further arguments."""
    if not (sources or arguments) or (sources and not all(map(os.path.exists, arguments))):
        raise click.UsageError("give either a text, or files with -i")
    return [*sources, *arguments] if sources else []


def _texts(arguments: Sequence[str]) -> list[Document]:
    checks.hint_at_files(arguments, "Tagging", "tag")
    return [Document(options.text(argument)) for argument in arguments]


def _read(
    files: Sequence[str], input_format: str | None, encoding: str, report: Report
) -> Iterator[Document]:
    for done, file in enumerate(files):
        name = shown_name(file)
        report(printable(name), done, len(files) if len(files) > 1 else 0)
        text = read_text(file, encoding)
        if input_format == "html" or (input_format is None and is_web_page(file, text)):
            text = page_text(text)
        yield Document(text, name if len(files) > 1 else "")
