"""`onoma tag`: the names in texts, given as arguments, as files or as a column of a table."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from onoma.cli import options, tag_output
from onoma.cli.progress import progress
from onoma.cli.terminal import printable
from onoma.formats.files import read_lines, source_name
from onoma.running import Report
from onoma.tagging.display.documents import Document, tag_documents
from onoma.tagging.tagger import Tagger

_FILE = click.Path(allow_dash=True, readable=False)


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@click.option(
    "-i",
    "--input",
    "sources",
    type=_FILE,
    multiple=True,
    metavar="FILE...",
    help="Text files, or one table; - is standard input.",
)
@click.option("--column", type=options.text, metavar="C", help='Column of texts.  [default: "text"]')
@options.path_option(
    "-o", "--output", type=_FILE, metavar="FILE", help="File to write; its extension is the format."
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(tag_output.FORMATS, case_sensitive=False),
    help="Format of standard output.  [default: text]",
)
@options.model_option("A tagger's file.")
@click.option(
    "--input-format",
    type=click.Choice(["text", "lines", "csv", "tsv", "jsonl", "parquet", "xlsx"], case_sensitive=False),
    help="With lines, each line is a document.  [default: by extension, else csv with --column, else text]",
)
@options.encoding_option
@options.sheet_option
def tag(
    arguments: tuple[str, ...],
    sources: tuple[str, ...],
    column: str | None,
    output: str | None,
    output_format: str | None,
    model_path: str | None,
    input_format: str | None,
    encoding: str,
    sheet: str | None,
) -> None:
    """Find the names in text.

    \b
      onoma tag "Angela Merkel besuchte Gent."
      onoma tag -i letters/*.txt -o letters.html
      onoma tag -i tickets.csv --column body -o names.csv

    Each TEXT, text file or cell is one document. Offsets count its code points.
    """
    files = _files(arguments, sources)
    describes_table = column is not None or sheet is not None
    if not files and (describes_table or input_format):
        raise click.UsageError("--column, --input-format and --sheet describe a file: give it with -i")
    options.refuse_table_options(input_format, column, sheet)
    is_table = input_format != "text" if input_format else describes_table or any(map(_is_table, files))
    if is_table and len(files) > 1:
        raise click.UsageError("tables are tagged one at a time: give -i one file")
    output = None if output == "-" else output
    options.refuse_to_overwrite(output, *files, model_path)
    chosen = tag_output.choose_format(output, output_format)
    texts = [] if files else _texts(arguments)

    tagger = Tagger.load(model_path)
    writer = tag_output.Writer(output, chosen, [Path(source_name(file)).name for file in files], tagger)
    # A bar would be drawn over text that goes to the same terminal.
    has_bar = bool(files) and (output is not None or not sys.stdout.isatty())
    with progress(bar=has_bar, plain_lines=False) as report:
        if not is_table:
            writer.write(tag_documents(tagger, texts or _read(files, encoding, report)))
            return

        from onoma.cli.tag_table import tag_table
        from onoma.formats.tables import open_table

        wanted = [] if column is None else [column]
        with open_table(
            files[0], wanted, default_column="text", input_format=input_format, encoding=encoding, sheet=sheet
        ) as table:
            tag_table(tagger, table, table.choose_column(column, "text"), writer, report)


def _files(arguments: Sequence[str], sources: Sequence[str]) -> list[str]:
    """The shell turns `-i *.txt` into one option and further arguments."""
    if not (sources or arguments) or (sources and not all(map(os.path.exists, arguments))):
        raise click.UsageError("give either a text, or files with -i")
    return [*sources, *arguments] if sources else []


def _is_table(path: str) -> bool:
    if path == "-" or path.lower().endswith(".txt"):  # without the wait for Polars
        return False
    from onoma.formats.tables.extensions import FORMAT_OF_EXTENSION, extension

    return extension(path) in (*FORMAT_OF_EXTENSION, ".json", ".xlsm", ".xls", ".xlsb", ".ods")


def _texts(arguments: Sequence[str]) -> list[Document]:
    options.hint_at_files(arguments, "Tagging", "tag")
    return [Document(options.text(argument)) for argument in arguments]


def _read(files: Sequence[str], encoding: str, report: Report) -> Iterator[Document]:
    for done, file in enumerate(files):
        name = source_name(file).encode(errors="surrogateescape").decode(errors="replace")
        report(printable(name), done, len(files) if len(files) > 1 else 0)
        yield Document("".join(read_lines(file, encoding)), name if len(files) > 1 else "")
