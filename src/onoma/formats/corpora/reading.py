"""Choosing a reader for each file, and joining the files into one corpus."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from onoma.errors import InputError
from onoma.formats.corpora.columns import read_column_file
from onoma.formats.corpora.corpus import Corpus
from onoma.formats.corpora.labels import case_variants
from onoma.formats.corpora.levels import pad_levels
from onoma.formats.corpora.lines import CorpusFile
from onoma.formats.corpora.span_lines import read_span_lines
from onoma.formats.corpora.ssf import SENTENCE_START, read_ssf
from onoma.formats.files import source_name

_READERS: dict[str, Callable[[CorpusFile], Corpus]] = {
    "columns": read_column_file,
    "ssf": read_ssf,
    "jsonl": read_span_lines,
}
FORMATS = tuple(_READERS)
_JSON_START = re.compile(r'\s*+\[?\s*\{\s*"[^"]*"\s*:')
_OPENING_LINES = 200
_TITLE_LINES = 10
_CELL_END = re.compile(r"[,;|\t:{]")
_FOR_NAMES = "a table of names and types is for `onoma train names`, `evaluate names` and `compare names`"


def read_corpus(*paths: str | Path, encoding: str = "utf-8", format: str | None = None) -> Corpus:
    """Read plain or gzipped files, or "-", as one corpus.

    `format` is one of `FORMATS`; without it, each file's content decides.
    """
    if not paths:
        raise InputError("no corpus file was given")
    if format is not None and format not in _READERS:
        raise InputError(f"unknown corpus format {format!r}: choose from {', '.join(FORMATS)}")
    corpus = Corpus([])
    for path in paths:
        part = _read_file(path, encoding, format)
        if not part.sentences:
            raise InputError(f"{source_name(path)}: there are no sentences in it")
        # Marked here, so that documents survive being joined with those of other files.
        for document in list(part.documents()):
            document[0].starts_document = True
        corpus.sentences += part.sentences
        corpus.mended += part.mended
    pad_levels([sentence.tags for sentence in corpus.sentences])
    return _merge_case_variants(corpus)


def _read_file(path: str | Path, encoding: str, format: str | None) -> Corpus:
    if Path(path).suffix.lower() in (".xlsx", ".parquet"):
        raise InputError(f"{path}: a corpus must be a text file; {_FOR_NAMES}")
    file = CorpusFile.read(path, encoding)
    try:
        return _READERS[format or _recognise(file)](file)
    except InputError:
        if any(map(_has_name_and_type, file.opening(_TITLE_LINES))):
            raise InputError(f"{file.name}: this is not tagged text; {_FOR_NAMES}") from None
        raise


def _has_name_and_type(line: str) -> bool:
    cells = {cell.strip(' "').casefold() for cell in _CELL_END.split(line)}
    # A JSON line with a text is a corpus, whose spans may have such keys.
    return cells >= {"name", "type"} and not (_JSON_START.match(line) and "text" in cells)


def _recognise(file: CorpusFile) -> str:
    opening = file.opening(_OPENING_LINES)
    if _JSON_START.match("\n".join(opening)):
        return "jsonl"
    return "ssf" if any(map(SENTENCE_START.match, opening)) else "columns"


def _merge_case_variants(corpus: Corpus) -> Corpus:
    tags = Counter(chain.from_iterable(level for sentence in corpus.sentences for level in sentence.tags))
    types = {tag[2:]: count for tag, count in tags.items() if tag.startswith("B-")}
    variants = case_variants(types)
    for variant, usual in variants.items():
        corpus.mended[f"names of type {variant} read as {usual}"] += types[variant]
    return corpus.relabel(variants) if variants else corpus
