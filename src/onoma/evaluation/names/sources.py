"""Test names from tables of labelled names, or from the mentions in tagged corpora."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from onoma.errors import InputError, InputWarning
from onoma.formats.corpora import Corpus, read_corpus
from onoma.formats.extensions import is_named_as_table
from onoma.formats.files import STANDARD_INPUT, source_name
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import open_table
from onoma.names.labelled import labelled_names, read_labelled_names
from onoma.text.tags import tags_to_spans


def read_test_names(
    paths: Sequence[str | Path], *, layout: Layout = DETECTED, as_corpus: bool = False
) -> tuple[pl.DataFrame, bool]:
    """The labelled names, and whether any came from a corpus. A file with the headings is a table."""
    tables, parts = [], []
    for path in paths:
        table_error = None if as_corpus else _error_as_table(path, layout)
        if table_error is None and not as_corpus:
            tables.append(path)
            continue
        try:
            corpus = read_corpus(path, encoding=layout.encoding)
            corpus.warn_of_losses(source_name(path))
            parts.append(mentions(corpus))
        except InputError:
            if table_error is not None and is_named_as_table(path):
                raise table_error from None
            raise
    has_corpus = bool(parts)
    if tables:
        parts.append(read_labelled_names(tables, layout=layout))
    return pl.concat(parts), has_corpus


def mentions(corpus: Corpus) -> pl.DataFrame:
    """The outer names, with spaces between their tokens but for two that are Chinese or Japanese."""
    import regex

    between_unspaced = regex.compile(r"(?<=[\p{Han}\p{Hira}\p{Kana}ー]) (?=[\p{Han}\p{Hira}\p{Kana}ー])")
    spans = [
        (between_unspaced.sub("", " ".join(sentence.tokens[start:end])), label)
        for sentence in corpus.sentences
        for start, end, label in tags_to_spans(sentence.tags[0])
    ]
    return labelled_names([name for name, _ in spans], [label for _, label in spans])


def _error_as_table(path: str | Path, layout: Layout) -> InputError | None:
    if str(path) == STANDARD_INPUT or not Path(path).is_file():  # a pipe can be read only once
        return None
    try:
        with (
            warnings.catch_warnings(action="ignore", category=InputWarning),  # it is read again
            open_table(path, ("name", "type"), layout=layout) as table,
        ):
            for heading in ("name", "type") if table.has_header else ("1", "2"):
                table.require_column(heading)
    except InputError as error:
        return error
    return None
