"""`tag`: where each name stands, in a text or in files."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path

from onoma.doc import Doc, Span
from onoma.forking import fork_safe
from onoma.formats.documents.reading import kind_of
from onoma.formats.documents.sources import Documents, Paths, read
from onoma.formats.extensions import choose_format
from onoma.formats.files import STANDARD_INPUT
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.output import is_terminal, open_output, refuse_input_as_output
from onoma.names.name_list import NameList
from onoma.pipeline import Pipeline
from onoma.running import Report, no_report
from onoma.tagging.display import html
from onoma.tagging.display.conll import conll
from onoma.tagging.display.highlighting import span_record
from onoma.tagging.display.terminal import highlighted
from onoma.tagging.tagger import Tagger

TABLE_FORMATS = ("csv", "tsv", "parquet", "xlsx")
_SPANS_AT_ONCE = 1000
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def tag(
    text: str | None,
    *,
    model: Tagger | str | Path | None = None,
    types: Iterable[str] | None = None,
    min_confidence: float = 0.0,
    name_list: NameList | None = None,
    large: bool = False,
) -> list[Span]:
    """Find the names in a text. The options are those of `Pipeline`."""
    if not isinstance(text, str) and isinstance(text, Iterable):
        raise TypeError(f"expected one text, not {type(text).__name__}; for several, use Pipeline.find")
    pipeline = Pipeline(model, types=types, min_confidence=min_confidence, name_list=name_list, large=large)
    return next(pipeline.find(iter([text or ""]))).as_source().spans


@fork_safe
def tag_file(
    source: Paths | Documents,
    output: str | Path | None,
    *,
    columns: Sequence[str] = (),
    input_format: str | None = None,
    output_format: str | None = None,
    layout: Layout = DETECTED,
    pipeline: Pipeline | None = None,
    report: Report = no_report,
) -> None:
    """Write the names in a file, a folder or a table to `output`, or for None to standard output.

    The input is taken as by `read`, and the format follows the output's extension. `pipeline` holds the
    options.
    """
    if not isinstance(source, Documents):
        source = read(source, columns=columns, input_format=input_format, layout=layout)
    pipeline, chosen = pipeline or Pipeline(), choose_format(output, output_format)
    refuse_input_as_output(output, [file.path for file in source.files])
    if source.is_table:
        _tag_table(source, pipeline, output, chosen, report)
        return
    places = ["file"] * any(file.path != STANDARD_INPUT for file in source.files)
    kinds = {source.input_format or kind_of(file.path) for file in source.files}
    places += ["page"] * bool(kinds & {"pdf", "tiff"})
    docs = _whole_files(pipeline.find(source, report=report), source)
    write_spans(docs, pipeline, output, chosen, title=source.title(), place_columns=places)


def write_spans(
    docs: Iterator[Doc],
    pipeline: Pipeline,
    output: str | Path | None,
    output_format: str,
    *,
    title: str = "Names in the text",
    place_columns: Sequence[str] = (),
) -> None:
    """Write documents with the spans that `pipeline` has found in them."""
    # Nothing is written until the first is tagged, so that an early error leaves standard output empty.
    docs = chain(list(islice(docs, 1)), docs)
    if output_format in TABLE_FORMATS:
        from onoma.formats.tables import write_table
        from onoma.tagging.display.span_tables import span_table

        table = span_table(map(Doc.as_source, docs), output_format, place_columns, pipeline.gives_values)
        write_table(table, output, output_format)
        return
    match output_format:
        case "conll":
            pieces = conll(docs, pipeline.tagger, pipeline.levels)
        case "jsonl":
            pieces = chain.from_iterable(map(_json_line, map(Doc.as_source, docs)))
        case "html":
            pieces = html.page(map(Doc.as_source, docs), title)
        case _:
            has_colour = is_terminal(output) and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
            pieces = highlighted(map(Doc.as_source, docs), colour=has_colour)
    with open_output(output) as stream:
        stream.writelines(piece.encode(errors="replace") for piece in pieces)


def _whole_files(docs: Iterable[Doc], source: Documents) -> Iterator[Doc]:
    """Make one document of the rows of a table among other files. A lone file needs no name above it."""
    for file, own in groupby(docs, lambda doc: doc.kind == "table" and doc.file):
        if not file:
            yield from (replace(doc, name="") if source.is_alone else doc for doc in own)
        elif (table := Doc.join(map(Doc.as_source, own), "\n")) and file not in source.failures:
            yield replace(table, name=file, file=file)


def _tag_table(
    source: Documents, pipeline: Pipeline, output: str | Path | None, output_format: str, report: Report
) -> None:
    from onoma.formats.tables import write_table
    from onoma.tagging.display.span_tables import TaggedTable

    with source.open_table(source.files[0].path, whole=False) as table:
        tagged = TaggedTable(table, source.columns, pipeline.find, report, pipeline.gives_values)
        if output_format == "jsonl":
            write_table(tagged.with_spans(), output, output_format)
        elif output_format in TABLE_FORMATS:
            write_table(tagged.span_rows(output_format), output, output_format)
        else:
            write_spans(tagged.cells(), pipeline, output, output_format, title=source.title())


def _json_line(doc: Doc) -> Iterator[str]:
    """Give the line in pieces, since as one object a long text's spans take several times its memory."""
    named = {"file": doc.file} if doc.file else {}
    yield _to_json(named | {"text": doc.text, "spans": []}).removesuffix("]}")
    for start in range(0, len(doc.spans), _SPANS_AT_ONCE):
        records = [
            span_record(span, doc.page_at(span.start)) for span in doc.spans[start : start + _SPANS_AT_ONCE]
        ]
        yield "," * bool(start) + _to_json(records)[1:-1]
    yield "]}\n"
