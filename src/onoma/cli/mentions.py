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
from onoma.formats.output import open_output
from onoma.tagging.display.documents import Document

_SPELLINGS_ON_SCREEN = 3
_SPELLINGS_IN_A_CELL = 100


@click.command()
@click.argument("arguments", nargs=-1, type=options.FILE, metavar="PATH...")
@documents.shared_options(
    options.output_option,
    options.format_option(
        ["text", "csv", "tsv", "jsonl", "html"], "Format of standard output.  [default: text]"
    ),
    documents.min_confidence_option,
    column_help='Column of texts in a table; may be repeated.  [default: "text"]',
    types_help="List only names of these types, such as PER,ORG.",
)
def mentions(
    arguments: tuple[str, ...],
    given: documents.SharedOptions,
    output_format: str | None,
    min_confidence: float,
) -> None:
    """List who and what is named in documents.

    \b
      onoma mentions letters --types PER
      onoma mentions letters -o index.html
      onoma mentions tickets.csv --column body -o names.csv

    Each PATH is a file or a folder: plain text, Markdown, HTML, e-mail, docx or PDF.
    """
    paths, output = [*given.sources, *arguments], given.output
    if not paths:
        raise click.UsageError("give files or folders")
    is_table, files = given.is_one_table(paths), given.files(paths)
    if (chosen := tag_output.choose_format(output, output_format)) == "conll":
        raise click.UsageError("a list of names has no tokens to write as CoNLL: use onoma tag")
    if output is not None:
        checks.writable(output)

    tagger, names = given.tagger(), given.name_list()
    most_passages = MOST_PASSAGES if chosen == "html" else 1
    with checks.bad_usage():
        finder = MentionFinder(
            tagger,
            types=given.types,
            min_confidence=min_confidence,
            name_list=names,
            most_passages=most_passages,
        )
    index = Index(most_passages)
    with progress(plain_lines=False) as report:
        if is_table:
            from onoma.cli.tag_table import open_texts, row_documents

            with open_texts(paths[0], given) as table:
                for tallies in finder.tallies(row_documents(table, given.columns, report)):
                    index.add(tallies)
        else:
            for _, tallies in files.results(partial(_tally_files, finder), finder.tagger, report):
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
    rows = [("name", "type", "fine_type", "mentions", "documents", "other_spellings")]
    for entity in entities:
        counts = f"{entity.mentions:>8,}", f"{entity.documents:>9,}"
        spellings = "; ".join(entity.other_spellings[:_SPELLINGS_ON_SCREEN])
        rows.append((entity.name, entity.type, entity.fine_type, *counts, spellings))
    return aligned(rows) + "\n"


def _write_table(entities: Sequence[Entity], output: str | None, output_format: str) -> None:
    import polars as pl

    from onoma.formats.tables import write_frame

    schema: dict[str, pl.DataType | type[pl.DataType]] = {
        "name": pl.String,
        "type": pl.String,
        "fine_type": pl.String,
        "mentions": pl.Int64,
        "documents": pl.Int64,
        "other_spellings": pl.List(pl.String),
        "sample": pl.String,
        "file": pl.String,
        "page": pl.Int64,
    }
    frame = pl.DataFrame(list(map(_record, entities)), schema)
    if output_format not in ("jsonl", "parquet"):
        frame = frame.with_columns(pl.col("other_spellings").list.head(_SPELLINGS_IN_A_CELL).list.join("; "))
    write_frame(frame, output, output_format)


def _record(entity: Entity) -> dict[str, object]:
    record = entity._asdict()
    first = record.pop("passages")[0]
    return record | {
        "sample": first.before + first.text + first.after,
        "file": first.document,
        "page": first.page,
    }
