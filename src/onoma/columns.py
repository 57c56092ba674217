"""Turning the columns that users hold, of whichever library, into lists of strings."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from onoma._kernels.text import longer_than

MAX_NAME_CHARACTERS = 10_000
_PLAIN = {str, type(None)}


def as_list(column: Iterable[Any]) -> list[Any]:
    if isinstance(column, str | bytes):
        raise TypeError("expected a list of strings, not one string: put it in a list")
    shape = getattr(column, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise TypeError(f"expected one column, not a table of shape {shape}")
        column = _only_column(column)
    for conversion in ("to_pylist", "tolist", "to_list"):  # Arrow, NumPy and pandas, Polars
        if hasattr(column, conversion):
            return list(getattr(column, conversion)())
    return column if isinstance(column, list) else list(column)


def is_frame(source: object) -> bool:
    """Say whether something is a data frame of pandas, Polars or Arrow."""
    return len(getattr(source, "shape", ())) == 2 and hasattr(source, "columns")


def _only_column(table: Any) -> Any:
    """By the table's own library, since a conversion to NumPy loses masks and turns integers into floats."""
    if hasattr(table, "iloc"):  # pandas
        return table.iloc[:, 0]
    if hasattr(table, "columns"):  # Arrow lists its columns, and Polars their names
        first = table.columns[0]
        return table[first] if isinstance(first, str) else first
    return np.asanyarray(table).ravel()


def as_texts(cells: list[Any]) -> list[str | None]:
    """Nulls of any library become None, and numbers or dates their text."""
    return cells if set(map(type, cells)) <= _PLAIN else [_as_text(cell) for cell in cells]


def output_heading(column: str, field: str) -> str:
    """Of a column that onoma adds to a table, such as payee_type."""
    return f"{column.strip()}_{field}"


def each_text(texts: Iterable[Any]) -> Iterator[str]:
    """Lazily, if they come from an iterator. A null is an empty text."""
    cells = texts if isinstance(texts, Iterator) else as_list(texts)
    return (cell if type(cell) is str else _not_a_path(cell) for cell in cells)


def _not_a_path(cell: object) -> str:
    if isinstance(cell, os.PathLike):
        raise TypeError("expected a text, not a path: give it to onoma.read, tag_file or mask_file")
    return _as_text(cell) or ""


def overlong_rows(cells: list[Any]) -> list[int]:
    """Such a cell is a document or a broken export, and a type for its first words would mislead."""
    return longer_than(cells, MAX_NAME_CHARACTERS)


def overlong_notice(first_place: str, count: int, outcome: str) -> str:
    subject = "this name is" if count == 1 else f"this name and {count - 1:,} more are"
    return f"{first_place}: {subject} over the limit of {MAX_NAME_CHARACTERS:,} characters, and {outcome}"


def _as_text(cell: object) -> str | None:
    if hasattr(cell, "as_py"):  # what iterating over an Arrow array gives
        cell = cell.as_py()
    if cell is np.ma.masked:
        return None
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bytes | list | tuple | dict | set | np.ndarray):
        raise TypeError(f"expected a string, not {type(cell).__name__}")
    pandas = sys.modules.get("pandas")
    is_null = (pandas is not None and cell is pandas.NA) or cell != cell  # NaN and NaT differ from themselves
    return None if is_null else str(cell)
