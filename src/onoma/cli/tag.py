"""`onoma tag`: the names in texts, given as arguments, as documents or as a column of a table."""

import click

from onoma.cli import checks, documents, options
from onoma.cli.progress import progress
from onoma.doc import Doc
from onoma.formats.documents.escapes import unescaped
from onoma.formats.extensions import choose_format
from onoma.formats.output import is_terminal
from onoma.pipeline import Pipeline
from onoma.results.spans import tag_file, write_spans

_FORMATS = ("text", "jsonl", "conll", "csv", "tsv", "html")


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.shared_options(
    options.output_option,
    options.format_option(_FORMATS, "Format of standard output.  [default: text]"),
    documents.min_confidence_option,
    column_help='Column of texts; may be repeated.  [default: "text"]',
    types_help="Give only these types, such as PER,ORG,LOC, or all. EMAIL, PHONE, USER, ID, ADDRESS, DATE, "
    "TIME, DURATION, MONEY, PERCENT, QUANTITY and CARDINAL come only if asked for.",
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

    Each TEXT, file or cell is one document: plain text, Markdown, HTML, e-mail, docx, PDF or image.
    """
    paths, output = given.paths(arguments), given.output
    chosen, source = choose_format(output, output_format), given.read(paths) if paths else None
    pipeline = Pipeline(min_confidence=min_confidence, **given.pipeline_options())
    if source is None:
        checks.hint_at_files(arguments, "Tagging", "tag")
        write_spans(
            pipeline.find([unescaped(Doc(options.text(own))) for own in arguments]), pipeline, output, chosen
        )
        return
    with progress(bar=not is_terminal(output), plain_lines=False) as report:
        tag_file(source, output, output_format=chosen, pipeline=pipeline, report=report)
    documents.raise_if_any_failed(source.failures, "could not be read, and the rest were tagged")
