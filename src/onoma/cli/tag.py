"""`onoma tag`: the names in texts, given as arguments, as documents or as a column of a table."""

from collections.abc import Iterable, Iterator
from functools import partial

import click

from onoma.cli import checks, documents, options, tag_output
from onoma.cli.progress import progress, shows_results
from onoma.formats.documents import Content, DocumentFile
from onoma.formats.files import STANDARD_INPUT, shown_name
from onoma.formats.layout import Layout
from onoma.tagging.display.documents import Document, DocumentTagger
from onoma.tagging.tagger import Tagger


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.input_option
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
@documents.min_confidence_option
@options.names_option
@documents.input_format_option
@options.layout_options
def tag(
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
    """Find the names in text.

    \b
      onoma tag "Angela Merkel besuchte Gent."
      onoma tag -i letters -o letters.html
      onoma tag -i tickets.csv --column body -o names.csv

    Each TEXT, file or cell is one document: plain text, Markdown, HTML, e-mail, docx or PDF.
    """
    paths = documents.given_paths(arguments, sources)
    is_table = documents.is_one_table(paths, input_format, columns, layout)
    files = documents.Files.of(paths, input_format, layout, output)
    checks.not_an_input(output, *paths, model_path, names_path)
    chosen = tag_output.choose_format(output, output_format)
    checks.hint_at_files(() if paths else arguments, "Tagging", "tag")
    texts = [] if paths else [Document.of(options.text(argument)) for argument in arguments]

    own_tagger, names = Tagger.load(model_path) if model_path else None, options.read_names(names_path)
    with checks.bad_usage():
        tagger = DocumentTagger(own_tagger, types=types, min_confidence=min_confidence, name_list=names)
    writer = tag_output.Writer(output, chosen, files.title(), tagger, files.place_columns())
    with progress(bar=bool(paths) and not shows_results(output), plain_lines=False) as report:
        if is_table:
            from onoma.cli.tag_table import open_texts, tag_table

            with open_texts(paths[0], columns, input_format, layout) as table:
                tag_table(tagger, table, columns, writer, report)
        elif paths:
            writer.write(own for _, own in files.results(partial(_tag_files, tagger, files.is_alone), report))
        else:
            writer.write(tagger.tag(texts))
    files.raise_if_any_failed("and the rest were tagged")


def _tag_files(
    tagger: DocumentTagger, is_alone: bool, read: Iterable[tuple[DocumentFile, Content]]
) -> Iterator[Document]:
    names = ((shown_name(file.path) * (file.path != STANDARD_INPUT), content) for file, content in read)
    return tagger.tag(Document(content, "" if is_alone else name, file=name) for name, content in names)
