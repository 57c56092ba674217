"""Choosing a reader for each file, and joining the files into one corpus."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from onoma.errors import InputError
from onoma.formats.corpora.columns import read_column_file
from onoma.formats.corpora.corpus import Corpus
from onoma.formats.corpora.doc_bin import read_doc_bin
from onoma.formats.corpora.label_studio import read_label_studio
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
    "label-studio": read_label_studio,
}
FORMATS = (*_READERS, "spacy")
_JSON_START = re.compile(r'\s*+\[?\s*\{\s*"[^"]*"\s*:')
_TASK = re.compile(r'"(annotations|completions)"\s*:\s*\[\s*\{[^[\]]*"result"\s*:\s*\[')
_OPENING_LINES = 200
_TITLE_LINES = 10
_CELL_END = re.compile(r"[,;|\t:{]")
_FOR_NAMES = "a table of names and types is for `onoma train names`, `evaluate names` and `compare names`"
_FOR_ANSWERS = "to learn from the answers of `onoma tag`, have it write a .jsonl or .conll file"
_SPAN_HEADINGS = {"start", "end", "text", "type", "fine_type"}


def read_corpus(*paths: str | Path, encoding: str = "utf-8", format: str | None = None) -> Corpus:
    """Read files of labelled text, plain or gzipped, as one corpus. "-" is standard input.

    `format` is "columns", "ssf", "jsonl", "label-studio" or "spacy". Without it, each file's content decides,
    or its extension .spacy.
    """
    return Corpus.joined(read_corpora(*paths, encoding=encoding, format=format))


def read_corpora(*paths: str | Path, encoding: str = "utf-8", format: str | None = None) -> list[Corpus]:
    """A corpus for each file, all with the same levels and the same spelling of each type."""
    if not paths:
        raise InputError("no corpus file was given")
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown corpus format {format!r}: choose from {', '.join(FORMATS)}")
    parts = []
    for path in paths:
        part = _read_file(path, encoding, format)
        if not part.sentences:
            raise InputError(f"{source_name(path)}: there are no sentences in it")
        # Marked here, so that documents survive being joined with those of other files.
        for document in list(part.documents()):
            document[0].starts_document = True
        parts.append(part)
    parts = _merge_case_variants(parts)
    pad_levels([sentence.tags for part in parts for sentence in part.sentences])
    return parts


def _read_file(path: str | Path, encoding: str, format: str | None) -> Corpus:
    suffix = Path(path).suffix.lower()
    if format == "spacy" or (format is None and suffix == ".spacy"):
        return read_doc_bin(path)
    if suffix in (".xlsx", ".parquet"):
        raise InputError(f"{path}: a corpus must be a text file", _FOR_NAMES, _FOR_ANSWERS)
    file = CorpusFile.read(path, encoding)
    if any(_cells(line) >= _SPAN_HEADINGS and not _JSON_START.match(line) for line in file.opening(2)):
        raise InputError(f"{file.name} lists names without the texts around them", _FOR_ANSWERS)
    try:
        return _READERS[format or _recognise(file)](file)
    except InputError:
        if any(map(_has_name_and_type, file.opening(_TITLE_LINES))):
            raise InputError(f"{file.name}: this is not tagged text; {_FOR_NAMES}") from None
        raise


def _cells(line: str) -> set[str]:
    return {cell.strip(' "').casefold() for cell in _CELL_END.split(line)}


def _has_name_and_type(line: str) -> bool:
    cells = _cells(line)
    # A JSON line with a text or spans is a corpus, whose spans or other columns may have such keys.
    is_corpus = _JSON_START.match(line) and any(cell.endswith(("text", "spans")) for cell in cells)
    return cells >= {"name", "type"} and not is_corpus


def _recognise(file: CorpusFile) -> str:
    opening = file.opening(_OPENING_LINES)
    if start := _JSON_START.match(text := "\n".join(opening)):
        return "label-studio" if start[0].lstrip().startswith("[") or _TASK.search(text) else "jsonl"
    return "ssf" if any(map(SENTENCE_START.match, opening)) else "columns"


def _merge_case_variants(parts: list[Corpus]) -> list[Corpus]:
    counts = list(map(_type_counts, parts))
    variants = case_variants(sum(counts, Counter()))
    merged = []
    for part, own in zip(parts, counts, strict=True):
        rules = {variant: usual for variant, usual in variants.items() if variant in own}
        for variant, usual in rules.items():
            part.mended[f"names of type {variant} read as {usual}"] += own[variant]
        merged.append(part.relabel(rules) if rules else part)
    return merged


def _type_counts(corpus: Corpus) -> Counter[str]:
    tags = Counter(chain.from_iterable(level for sentence in corpus.sentences for level in sentence.tags))
    return Counter({tag[2:]: count for tag, count in tags.items() if tag.startswith("B-")})
