"""A data frame as texts that can be changed."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from onoma.columns import as_list
from onoma.formats.tables.table import Table, distinct_headings
from onoma.formats.tables.texts import Rows, TextCell, text_of


class FrameTexts:
    """Holds the texts of a data frame of pandas, Polars or Arrow: those of `columns`, or else all of them.

    Its first row is the header. With no `columns`, a pandas index is a column too.
    """

    def __init__(self, frame: Any, columns: Sequence[str]) -> None:
        self._frame, self._is_pandas = frame, hasattr(frame, "iloc")
        self._header = list(getattr(frame, "column_names", frame.columns))
        table = Table("the data frame", "frame", list(map(str, self._header)), ())
        self._positions = list(table.choose_columns(columns) if columns else range(len(self._header)))
        self._headings = [table.header[at] for at in self._positions]
        self._values = [
            as_list(frame.iloc[:, at] if self._is_pandas else frame[self._header[at]])
            for at in self._positions
        ]
        if self._is_pandas and not columns and not isinstance(frame.index, sys.modules["pandas"].RangeIndex):
            self._headings.append(str(frame.index.name or ""))
            self._values.append(frame.index.tolist())

    def rows(self) -> Rows:
        header = [TextCell("", str(heading), is_label=True) for heading in self._header]
        rows = zip(*self._values, strict=True)
        return [
            header,
            *(
                [cell for own in zip(row, self._headings, strict=True) for cell in _cells(*own)]
                for row in rows
            ),
        ]

    def with_texts(self, texts: Sequence[Sequence[str]]) -> Any:
        """Give a copy of the frame with other texts for those of `rows`. A changed number is left empty."""
        header, *rows = map(iter, texts)
        frame = self._frame.copy() if self._is_pandas else self._frame
        for at, old in enumerate(self._values):
            new = list(map(_replaced, old, rows))
            if any(map(_differs, old, new)):
                frame = self._with_column(frame, at, new)
        names = [old if new == str(old) else new for old, new in zip(self._header, header, strict=True)]
        if names == self._header:
            return frame
        if self._is_pandas:
            return frame.set_axis(names, axis="columns")
        names = distinct_headings(names)
        return (
            frame.rename_columns(names)
            if hasattr(frame, "column_names")
            else frame.rename(dict(zip(self._header, names, strict=True)))
        )

    def _with_column(self, frame: Any, at: int, values: list[Any]) -> Any:
        if at == len(self._positions):
            return frame.set_axis(values, axis="index").rename_axis(frame.index.names)
        position = self._positions[at]
        if self._is_pandas:
            frame.isetitem(position, sys.modules["pandas"].Series(values, frame.index))
            return frame
        if hasattr(frame, "column_names"):  # whose metadata may list the old values
            return frame.set_column(position, self._header[position], [values]).replace_schema_metadata()
        return frame.with_columns(sys.modules["polars"].Series(self._header[position], values, strict=False))


def _cells(value: Any, heading: str) -> Iterator[TextCell]:
    if (text := text_of(value)) is not None:
        yield TextCell(heading, text)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _cells(item, str(key))
    elif isinstance(value, list | tuple | np.ndarray):
        for item in value:
            yield from _cells(item, heading)


def _replaced(value: Any, texts: Iterator[str]) -> Any:
    """Put the next texts in place of those that `_cells` gives."""
    if (text := text_of(value)) is not None:
        return value if (new := next(texts)) == text else new if isinstance(value, str) else None
    if isinstance(value, dict):
        return {key: _replaced(item, texts) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        items = [_replaced(item, texts) for item in list(value)]
        return tuple(items) if isinstance(value, tuple) else items
    return value


def _differs(old: Any, new: Any) -> bool:
    return old is not new and list(_cells(old, "")) != list(_cells(new, ""))
