"""Undoing what a spreadsheet does to a column file: its separators, quotes, title and header."""

import csv
import re
from collections import Counter
from itertools import islice, pairwise

from onoma.formats.corpora.labels import standard_tag
from onoma.formats.corpora.lines import CorpusFile

_SAMPLE_LINES = 200
_TITLE_LINES = 10
_LONGEST_HEADER = 1000
_HEADER = re.compile(
    r"(?P<before>(?:[^\t]*\t){0,3}?)\s*(tokens?|words?|form)\s(.*\s)?(ner?_?)?(tags?|labels?|ner?)\s*",
    re.IGNORECASE,
)
_SENTENCE_HEADING = re.compile(r"\s*sent(ence)?([ _]?(#|id|idx|no|number))?\s*", re.IGNORECASE)


def plain_lines(file: CorpusFile, mended: Counter[str]) -> tuple[list[str], set[int]]:
    """The file's lines, in the same places, with cells parted by tabs or spaces and any header blanked.

    Also those at which a column of sentence numbers starts a sentence.
    """
    lines = file.lines
    if separator := _csv_separator(lines):
        lines = []
        for index, line in enumerate(file.lines):
            try:
                lines.append("\t".join(next(csv.reader([line], delimiter=separator, strict=True))))
            except csv.Error:
                raise file.error(
                    index, "a cell's quotation marks do not pair up, or it is too long"
                ) from None
    for count, line in enumerate(lines[:_TITLE_LINES], start=1):
        if len(line) < _LONGEST_HEADER and (header := _HEADER.fullmatch(line)):
            mended["header lines skipped"] += count
            return _from_token_column([""] * count + lines[count:], header["before"].split("\t")[:-1])
        if line.strip() and standard_tag(line.split()[-1]):
            break
    return lines, set()


def _from_token_column(lines: list[str], headings_before: list[str]) -> tuple[list[str], set[int]]:
    """Before the tokens stand the numbers of rows or of sentences. A sentence may give its own just once."""
    if not headings_before:
        return lines, set()
    rows = [line.split("\t", len(headings_before)) for line in lines]
    starts = set()
    for column in (at for at, heading in enumerate(headings_before) if _SENTENCE_HEADING.fullmatch(heading)):
        numbers = [(index, row[column]) for index, row in enumerate(rows) if row[column:-1] and row[column]]
        starts |= {index for (_, before), (index, number) in pairwise(numbers) if number != before}
    return [row[-1] for row in rows], starts


def _csv_separator(lines: list[str]) -> str | None:
    """The separator, if the file is CSV. In other column files a quotation mark is only a token."""
    sample = list(islice((line for line in lines if line.strip(",;\t ")), _SAMPLE_LINES))
    for separator in "\t;,":
        last_cells = [line.rstrip(separator).rpartition(separator)[2] for line in sample if separator in line]
        if 2 * sum(standard_tag(cell.strip('"')) is not None for cell in last_cells) <= len(sample):
            continue
        if separator != "\t" or all(cell.startswith('"') for cell in last_cells):
            return separator
        quoted = [line for line in lines if line.startswith('"')]
        doubled = any(line.startswith('""""\t') for line in quoted)
        return separator if doubled and not any(line.startswith('"\t') for line in quoted) else None
    return None
