"""Choosing the format of `onoma tag`'s result, and writing it."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import click

from onoma.cli.highlighting import highlighted
from onoma.cli.progress import shows_results
from onoma.formats.extensions import FORMAT_OF_EXTENSION, extension
from onoma.formats.output import open_output
from onoma.tagging.display import html
from onoma.tagging.display.conll import conll
from onoma.tagging.display.documents import Document, DocumentTagger

FORMATS = ("text", "jsonl", "conll", "csv", "tsv", "html")
TABLE_FORMATS = ("csv", "tsv", "parquet", "xlsx")
_FORMAT_OF_EXTENSION = {".conll": "conll", ".html": "html", ".htm": "html"}
_SPANS_AT_ONCE = 1000
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def choose_format(output: str | None, requested: str | None) -> str:
    if output is None:
        return requested or "text"
    known, suffix = _FORMAT_OF_EXTENSION | FORMAT_OF_EXTENSION, extension(output)
    if suffix in known and requested not in (None, known[suffix]):
        raise click.UsageError(f"{output} is named as {known[suffix]}, but --format is {requested}")
    if suffix not in (*known, ".txt", "") and requested is None:
        raise click.UsageError(f"{output}: end the name in one of .txt, {', '.join(known)}, or give --format")
    return known.get(suffix, requested or "text")


@dataclass(frozen=True)
class Writer:
    path: str | None
    format: str
    title: str
    tagger: DocumentTagger
    place_columns: Sequence[str]

    def write(self, documents: Iterator[Document]) -> None:
        # Nothing is written until the first is tagged, so that an early error leaves standard output empty.
        documents = chain(list(islice(documents, 1)), documents)
        if self.format in TABLE_FORMATS:
            self._write_table(documents)
            return
        with open_output(self.path) as stream:
            for piece in self._pieces(documents):
                stream.write(piece.encode(errors="replace"))

    def _pieces(self, documents: Iterable[Document]) -> Iterable[str]:
        match self.format:
            case "jsonl":
                return chain.from_iterable(map(_json_line, documents))
            case "conll":
                return conll(documents, self.tagger)
            case "html":
                return html.page(documents, self.title)
        has_colour = shows_results(self.path) and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
        return highlighted(documents, colour=has_colour)

    def _write_table(self, documents: Iterable[Document]) -> None:
        from onoma.formats.tables import write_table
        from onoma.tagging.display.span_tables import span_table

        table = span_table(documents, self.format, self.place_columns)
        write_table(table, self.path, self.format)


def _json_line(document: Document) -> Iterator[str]:
    """In pieces, since a long text's spans would take several times its own memory as one object."""
    named = {"file": document.file} if document.file else {}
    yield _to_json(named | {"text": document.text, "spans": []}).removesuffix("]}")
    for start in range(0, len(document.spans), _SPANS_AT_ONCE):
        records = list(map(document.record, document.spans[start : start + _SPANS_AT_ONCE]))
        if start:
            yield ","
        yield _to_json(records)[1:-1]
    yield "]}\n"
