"""Cutting a file of one token a line into columns, sentences and documents."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from onoma.formats.corpora.labels import standard_tag
from onoma.formats.corpora.lines import CorpusFile
from onoma.formats.corpora.spreadsheets import COLUMN_NAMES, plain_lines

_SAMPLE_LINES = 1000
_MOST_WAITING_CELLS = 10_000
_DOCUMENT_START = re.compile(r"-DOCSTART-|#\s*newdoc\b", re.IGNORECASE)
_COMMENT = re.compile(r"#+(\s|$)|#[\w.]+ ?=")
_CELL = re.compile(r"[^ \t]+")


@dataclass
class Grid:
    columns: list[list[str]]
    line_indices: Sequence[int]
    """Where in the file each row is."""
    sentence_starts: Sequence[int]
    document_starts: set[int]
    untagged_lines: set[int]
    """Those of a spreadsheet whose tag was empty, and is now O."""
    column_names: dict[int, list[str]]
    """By the line that declares them."""


def read_grid(file: CorpusFile, mended: Counter[str]) -> Grid:
    lines, numbered_starts, untagged_lines = plain_lines(file, mended)
    separator, width = _shape(lines)
    padding = " " if separator == "\t" else "\t"
    cells: list[str] = []
    columns: list[list[str]] = [[] for _ in range(width)]
    spellings: dict[str, str] = {}
    line_indices, sentence_starts = array("I"), array("I")
    column_names: dict[int, list[str]] = {}
    document_starts: set[int] = set()
    in_sentence = False

    def store_cells() -> None:
        """Equal cells become one string, since a corpus has millions and few that differ."""
        shared = list(map(spellings.setdefault, cells, cells))
        for at, column in enumerate(columns):
            column += shared[at::width]
        cells.clear()

    for index, line in enumerate(lines):
        line = line.rstrip()
        if not line:
            in_sentence = False
            continue
        in_sentence = in_sentence and index not in numbered_starts
        row = line.split(separator)
        # Nearly every line is regular and skips this, which is what makes reading quick.
        if not in_sentence or len(row) != width or line[0] in "#-" or "" in row or padding in line:
            line = line.lstrip(" ")
            if _DOCUMENT_START.match(line):
                document_starts.add(len(line_indices))
                in_sentence = False
                continue
            if declared := COLUMN_NAMES.match(line):
                column_names[index] = declared[1].upper().split()
            row = _split(line, separator, width)
            if _COMMENT.match(line) and not _is_hash_token(row, separator, width):
                continue
            if not row[0].strip() and len(row) == width:
                mended["blank tokens dropped"] += 1
                continue
            if len(row) != width or width < 2:
                parting = "tabs" if separator == "\t" else "spaces"
                usual = f"{width} columns parted by {parting}, as on most lines"
                raise file.error(index, f"expected {usual if width > 1 else 'a token and its tag'}")
            if not in_sentence:
                sentence_starts.append(len(line_indices))
                in_sentence = True
        cells += row
        line_indices.append(index)
        if len(cells) > _MOST_WAITING_CELLS:
            store_cells()
    store_cells()
    return Grid(columns, line_indices, sentence_starts, document_starts, untagged_lines, column_names)


def _shape(lines: Iterable[str]) -> tuple[str, int]:
    """The separator and the number of columns that most lines have."""
    stripped = (line.strip(" \t") for line in lines)
    rows = (line for line in stripped if line and not _DOCUMENT_START.match(line))
    sample = list(islice(rows, _SAMPLE_LINES))
    sample = [line for line in sample if not _COMMENT.match(line)] or sample
    if 2 * sum("\t" in line for line in sample) > len(sample):
        separator, widths = "\t", Counter(len(_split_at_tabs(line)) for line in sample)
    else:
        separator, widths = " ", Counter(len(_CELL.findall(line)) for line in sample)
    return separator, max(widths, key=widths.__getitem__, default=1)


def _split(line: str, separator: str, width: int) -> list[str]:
    """The cells of a line that is padded, or mixes tabs and spaces."""
    if separator == "\t":
        for row in (line.split("\t"), _split_at_tabs(line)):
            if len(row) == width:
                return [cell.strip(" ") for cell in row]
    return _CELL.findall(line)


def _split_at_tabs(line: str) -> list[str]:
    return [cell for cell in line.split("\t") if cell]


def _is_hash_token(row: list[str], separator: str, width: int) -> bool:
    # A comment's words can pass for cells where spaces part them, so there the tag must come last.
    candidates = row[1:] if separator == "\t" else row[-1:]
    has_tag = any(map(standard_tag, candidates)) or (separator == "\t" and ("*" in row or "_" in row))
    return len(row) == width and "=" not in row[1:3] and has_tag
