"""Finding the texts in a table that `onoma tag` wrote as JSON Lines.

Each row keeps its own columns. The spans of one tagged column are under "spans", and those of several under
"body_spans" and the like. Nothing names the one column, but its spans quote it.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from onoma.columns import output_heading
from onoma.errors import InputError

SPANS, TEXT = "spans", "text"


class ColumnSurvey:
    """Gathers from a file's rows what tells which columns were tagged."""

    def __init__(self) -> None:
        self.has_quotes = False
        """Whether any span has the form that `tag` gives it."""
        self._checksums: dict[str, int] = {}  # of each column's texts, to tell a copy from a rival
        self._with_lists: set[str] = set()
        self._with_prose: set[str] = set()
        self._has_spans = False
        self._matches: Counter[str] = Counter()

    def add(self, row: dict[str, Any]) -> None:
        quotes = list(_quotes(row.get(SPANS)))
        self._has_spans |= bool(row.get(SPANS))
        for key, cell in row.items():
            if isinstance(cell, list):
                self._with_lists.add(key)
                self.has_quotes |= key.endswith(SPANS) and any(_quotes(cell))
            text = _as_text(cell) if isinstance(cell, str) or (quotes and key != SPANS) else ""
            self._checksums[key] = zlib.crc32(ascii(text).encode(), self._checksums.get(key, 0))
            self._matches[key] += sum(text[start:end] == quote for start, end, quote in quotes)
            if isinstance(cell, str) and " " in cell:
                self._with_prose.add(key)

    def tagged_columns(self, name: str) -> dict[str, str]:
        """Give for each key that holds spans the key of their text. `name` is the file's."""
        columns = {output_heading(key, SPANS): key for key in self._checksums}
        columns = {spans: key for spans, key in columns.items() if spans in self._with_lists}
        if SPANS in self._with_lists and (self._has_spans or not columns):
            return {SPANS: self._quoted_column(name)} | columns
        return columns

    def _quoted_column(self, name: str) -> str:
        if most := max(self._matches.values()):
            fitting = [key for key, count in self._matches.items() if count == most]
        else:  # in a file with no names, any column of prose may have been the one
            prose = set() if self._has_spans else self._with_prose
            fitting = [key for key in self._checksums if key in prose or key == TEXT]
        if not fitting:
            problem = (
                "no column has the words that the spans quote" if self._has_spans else "there is no text"
            )
            raise InputError(f"{name}: {problem}")
        # A document's file may well be named after the person with whom its text opens.
        if set(fitting) == {"file", TEXT}:
            return TEXT
        if len({self._checksums[key] for key in fitting}) > 1:
            listed = " or ".join(repr(key[:60]) for key in fitting)
            raise InputError(
                f"{name}: the spans may be those of {listed}",
                f'rename "{SPANS}" after its column, as in "{output_heading(fitting[-1][:60], SPANS)}"',
            )
        return fitting[0]


def column_text(row: dict[str, Any], key: str) -> str:
    """Give a cell as it was tagged. A table's keys may vary in letter case from row to row."""
    spellings = (own for own in row if own.strip().casefold() == key.strip().casefold())
    return _as_text(row.get(key if key in row else next(spellings, key)))


def _as_text(cell: object) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    return json.dumps(cell, ensure_ascii=False, separators=(",", ":"))


def _quotes(listed: object) -> Iterator[tuple[int, int, str]]:
    for span in listed if isinstance(listed, list) else ():
        match span:
            case {"start": int(start), "end": int(end), "text": str(quote), "type": _} if quote:
                yield start, end, quote
