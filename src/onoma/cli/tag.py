"""`onoma tag`: the names in texts, given as arguments, as documents or as a column of a table."""

from collections.abc import Iterable, Iterator
from functools import partial

import click

from onoma.cli import checks, documents, options, tag_output
from onoma.cli.progress import progress, shows_results
from onoma.formats.documents import Content, DocumentFile
from onoma.formats.files import STANDARD_INPUT, shown_name
from onoma.tagging.display.documents import Document, DocumentTagger


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.shared_options(
    options.output_option,
    options.format_option(tag_output.FORMATS, "Format of standard output.  [default: text]"),
    documents.min_confidence_option,
    column_help='Column of texts; may be repeated.  [default: "text"]',
    types_help="Give only names of these types, such as PER,ORG,LOC.",
)
def tag(
    arguments: tuple[str, ...],
    given: documents.SharedOptions,
    output_format: str | None,
    min_confidence: float,
) -> None:
    """Find the names in text.

    \b
      onoma tag "Angela Merkel besuchte Gent."
      onoma tag -i letters -o letters.html
      onoma tag -i tickets.csv --column body -o names.csv

    Each TEXT, file or cell is one document: plain text, Markdown, HTML, e-mail, docx or PDF.
    """
    paths, output = given.paths(arguments), given.output
    is_table, files = given.is_one_table(paths), given.files(paths)
    chosen = tag_output.choose_format(output, output_format)
    texts = []
    if not paths:
        checks.hint_at_files(arguments, "Tagging", "tag")
        texts = [Document.of(options.text(argument)) for argument in arguments]

    model, names = given.tagger(), given.name_list()
    with checks.bad_usage():
        tagger = DocumentTagger(model, types=given.types, min_confidence=min_confidence, name_list=names)
    writer = tag_output.Writer(output, chosen, files.title(), tagger, files.place_columns())
    with progress(bar=bool(paths) and not shows_results(output), plain_lines=False) as report:
        if is_table:
            from onoma.cli.tag_table import open_texts, tag_table

            with open_texts(paths[0], given) as table:
                tag_table(tagger, table, given.columns, writer, report)
        elif paths:
            results = files.results(partial(_tag_files, tagger, files.is_alone), tagger.tagger, report)
            writer.write(document for _, document in results)
        else:
            writer.write(tagger.tag(texts))
    files.raise_if_any_failed("and the rest were tagged")


def _tag_files(
    tagger: DocumentTagger, is_alone: bool, read: Iterable[tuple[DocumentFile, Content]]
) -> Iterator[Document]:
    def document(file: DocumentFile, content: Content) -> Document:
        name = "" if file.path == STANDARD_INPUT else shown_name(file.path)
        return Document(content, title="" if is_alone else name, file=name)

    return tagger.tag(document(file, content) for file, content in read)
