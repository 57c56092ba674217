"""`onoma mentions`: who and what is named in some documents."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import click

from onoma.cli import checks, documents, options, tag_output
from onoma.cli.progress import progress
from onoma.cli.terminal import aligned, counted, note
from onoma.entities.index import MOST_PASSAGES, Entity, Index, MentionFinder, Tally
from onoma.entities.page import index_page
from onoma.formats.documents import Content, DocumentFile
from onoma.formats.files import shown_name
from onoma.formats.layout import Layout
from onoma.formats.output import open_output
from onoma.tagging.display.documents import Document
from onoma.tagging.tagger import Tagger

_FEW = 3
_SPELLINGS_IN_A_CELL = 100


@click.command()
@click.argument("arguments", nargs=-1, type=options.FILE, metavar="PATH...")
@documents.input_option
@options.column_option('Column of texts in a table; may be repeated.  [default: "text"]')
@options.output_option
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "csv", "tsv", "jsonl", "html"], case_sensitive=False),
    help="Format of standard output.  [default: text]",
)
@options.model_option("A tagger's file.")
@options.list_option("--types", help="List only names of these types, such as PER,ORG.")
@documents.min_confidence_option
@options.names_option
@documents.input_format_option
@options.layout_options
def mentions(
    arguments: tuple[str, ...],
    sources: tuple[str, ...],
    columns: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    model_path: str | None,
    types: list[str] | None,
    min_confidence: float,
    names_path: str | None,
    input_format: str | None,
    layout: Layout,
) -> None:
    """List who and what is named in documents.

    \b
      onoma mentions letters --types PER
      onoma mentions letters -o index.html
      onoma mentions tickets.csv --column body -o names.csv

    Each PATH is a file or a folder: plain text, Markdown, HTML, e-mail, docx or PDF.
    """
    if not (paths := [*sources, *arguments]):
        raise click.UsageError("give files or folders")
    is_table = documents.is_one_table(paths, input_format, columns, layout)
    files = documents.Files.of(paths, input_format, layout, output)
    if (chosen := tag_output.choose_format(output, output_format)) == "conll":
        raise click.UsageError("a list of names has no tokens to write as CoNLL: use onoma tag")
    if output is not None:
        checks.writable(output)
    checks.not_an_input(output, *paths, model_path, names_path)

    tagger, names = Tagger.load(model_path) if model_path else None, options.read_names(names_path)
    with checks.bad_usage():
        finder = MentionFinder(tagger, types=types, min_confidence=min_confidence, name_list=names)
    index = Index(MOST_PASSAGES if chosen == "html" else 1)
    with progress(plain_lines=False) as report:
        if is_table:
            from onoma.cli.tag_table import open_texts, row_documents

            with open_texts(paths[0], columns, input_format, layout) as table:
                for tallies in finder.tallies(row_documents(table, columns, report)):
                    index.add(tallies)
        else:
            for _, tallies in files.results(partial(_tally_files, finder), report):
                index.add(tallies)
    entities = index.entities()
    _write(entities, output, chosen, files.title())
    note(f"{counted(len(entities), 'name')} in {counted(index.documents, 'document')}")
    files.raise_if_any_failed("and the names are those of the rest")


def _tally_files(
    finder: MentionFinder, read: Iterable[tuple[DocumentFile, Content]]
) -> Iterator[list[Tally]]:
    return finder.tallies(Document(content, file=shown_name(file.path)) for file, content in read)


def _write(entities: Sequence[Entity], output: str | None, output_format: str, title: str) -> None:
    if output_format not in ("text", "html"):
        _write_table(entities, output, output_format)
        return
    text = index_page(entities, title) if output_format == "html" else _for_people(entities)
    with open_output(output) as stream:
        stream.write(text.encode(errors="replace"))


def _for_people(entities: Sequence[Entity]) -> str:
    rows = [
        [*own[:3], f"{own.mentions:>8,}", f"{own.documents:>9,}", "; ".join(own.other_spellings[:_FEW])]
        for own in entities
    ]
    return aligned([Entity._fields[:-1], *rows]) + "\n"


def _write_table(entities: Sequence[Entity], output: str | None, output_format: str) -> None:
    import polars as pl

    from onoma.formats.tables import write_frame

    schema: dict[str, pl.DataType | type[pl.DataType]] = {
        **dict.fromkeys(("name", "type", "fine_type"), pl.String),
        **dict.fromkeys(("mentions", "documents"), pl.Int64),
        **{"other_spellings": pl.List(pl.String), "sample": pl.String, "file": pl.String, "page": pl.Int64},
    }
    rows = [(*own[:-1], "".join(own.passages[0][2:]), *own.passages[0][:2]) for own in entities]
    frame = pl.DataFrame(rows, schema, orient="row")
    if output_format not in ("jsonl", "parquet"):
        frame = frame.with_columns(pl.col("other_spellings").list.head(_SPELLINGS_IN_A_CELL).list.join("; "))
    write_frame(frame, output, output_format)
