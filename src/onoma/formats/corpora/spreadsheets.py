"""Undoing what a spreadsheet does to a column file: its separators, quotes, title and header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from onoma.formats.corpora.labels import standard_tag
from onoma.formats.corpora.lines import CorpusFile
from onoma.text.tags import OUTSIDE

COLUMN_NAMES = re.compile(r"\s*#\s*global\.columns\s*=(.*)", re.IGNORECASE)
"""The first line of CoNLL-U Plus."""

_SAMPLE_LINES = 200
_TITLE_LINES = 10
_TOKEN_HEADING = re.compile(r"tokens?|words?|form|text")
_TAG_HEADING = re.compile(r"((ner?|bio|iob2?|entity)[ _]?)?(tags?|labels?|type)|ner?|bio|iob2?|entity")
_SENTENCE_HEADING = re.compile(r"sent(ence)?([ _]?(#|id|idx|no|number))?")
_DECLARED_SEPARATOR = re.compile(r"sep=[,;\t]+", re.IGNORECASE)


class _Header(NamedTuple):
    line: int
    separator: str
    columns: list[int]
    """Those to keep, from the token's to the tag's."""
    sentence: int | None


class PlainLines(NamedTuple):
    lines: Iterable[str]
    """They can be gone through many times."""
    sentence_starts: set[int]
    """The lines at which a column of sentence numbers starts a sentence."""
    untagged: set[int]


def plain_lines(file: CorpusFile, mended: Counter[str]) -> PlainLines:
    """The file's lines, in the same places, with cells parted by tabs or spaces and any header blanked."""
    header = _find_header(file)
    skipped = header.line + 1 if header else bool(_DECLARED_SEPARATOR.fullmatch(file.opening(1)[0]))
    lines: Iterable[str] = file
    if skipped:
        lines = [""] * skipped + list(islice(file, skipped, None))
        mended["header lines skipped"] += skipped
    separator = header.separator if header and header.separator in ",;" else _csv_separator(lines)
    if separator:
        lines = [_unquoted(file, index, line, separator) for index, line in enumerate(lines)]
    if header and header.separator != " ":
        return _headed_columns(lines, header)
    return PlainLines(lines, set(), set())


def _find_header(file: CorpusFile) -> _Header | None:
    """The last before the first tagged line, since a title may read like one."""
    found = None
    for index, line in enumerate(file.opening(_TITLE_LINES)):
        last = re.split(r"[\s,;]", line.strip()[-100:])[-1]
        if last == OUTSIDE or (len(last) > 2 and standard_tag(last)) or COLUMN_NAMES.match(line):
            break
        for separator in " ,;\t":
            headings = [cell.strip(' "').lower() for cell in line.split(separator)]
            tokens, tags, sentences = (
                [at for at, heading in enumerate(headings) if pattern.fullmatch(heading)]
                for pattern in (_TOKEN_HEADING, _TAG_HEADING, _SENTENCE_HEADING)
            )
            if tokens and tags and (separator != " " or (tokens[0], tags[-1]) == (0, len(headings) - 1)):
                if len(tags) > 1 and headings[tags[-2]] in ("iob", "bio") and headings[tags[-1]] == "type":
                    raise file.error(index, "join the prefix and the type in one column, as in B-PER")
                columns = [*range(tokens[0], tags[-1] + 1)] or [tokens[0], tags[-1]]
                found = _Header(index, separator, columns, next(iter(sentences), None))
    return found


def _headed_columns(lines: Iterable[str], header: _Header) -> PlainLines:
    """A sentence may give its number on its first row only, and an empty tag is O."""
    kept, starts, untagged, number = [], set(), set(), ""
    for index, line in enumerate(lines):
        cells = line.split("\t")
        if len(cells) <= max(header.columns):  # a comment, the start of a document, or a fault
            kept.append(line)
            continue
        own = [cells[at] for at in header.columns]
        if own[0].strip() and not own[-1].strip() and not own[0].startswith("# "):
            own[-1] = OUTSIDE
            untagged.add(index)
        kept.append("\t".join(own))
        if header.sentence is not None and cells[header.sentence :][:1] not in ([], [""], [number]):
            number = cells[header.sentence]
            starts.add(index)
    return PlainLines(kept, starts, untagged)


def _unquoted(file: CorpusFile, index: int, line: str, separator: str) -> str:
    try:
        return "\t".join(next(csv.reader([line], delimiter=separator, strict=True)))
    except csv.Error:
        raise file.error(index, "a cell's quotation marks do not pair up, or it is too long") from None


def _csv_separator(lines: Iterable[str]) -> str | None:
    """The separator, if the file is CSV. In other column files a quotation mark is only a token."""
    sample = list(islice((line for line in lines if line.strip(",;\t ")), _SAMPLE_LINES))
    for separator in "\t;,":
        last_cells = [line.rstrip(separator).rpartition(separator)[2] for line in sample if separator in line]
        if 2 * sum(standard_tag(cell.strip('"')) is not None for cell in last_cells) <= len(sample):
            continue
        if separator != "\t" or all(cell.startswith('"') for cell in last_cells):
            return separator
        doubled = False
        for line in lines:
            if '"' in line:
                if line.startswith('"\t'):
                    return None
                doubled = doubled or line.startswith(('""""\t', '","\t'))
        return separator if doubled else None
    return None
