"""Carrying cells from one format to another."""

import json
import math
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, Self, TypeAlias

import polars as pl

# In JSON Lines and xlsx each cell has a type of its own, which a Series could not keep.
Column: TypeAlias = pl.Series | list[Any]


class LazyColumns:
    """Each is made when it is asked for. A table that goes back into its own format needs only one."""

    def __init__(self, count: int, make: Callable[[int], Column]) -> None:
        self._positions, self._make = range(count), make

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Column]:
        return map(self._make, self._positions)

    def __getitem__(self, position: int) -> Column:
        return self._make(self._positions[position])


class SpelledFloat(float):
    """A number that is written as it was read: 1.10 stays 1.10."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __format__(self, format_spec: str) -> str:
        return self.spelling


_DTYPES: dict[type, type[pl.DataType]] = {
    bool: pl.Boolean,
    int: pl.Int64,
    float: pl.Float64,
    date: pl.Date,
    datetime: pl.Datetime,
    time: pl.Time,
    timedelta: pl.Duration,
}


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | list | tuple | dict):
        return to_json(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else format(value)


def to_json(value: Any) -> str:
    try:
        return _encode_json(value)
    except (TypeError, ValueError):
        return _encode_json(_within_json(value))


_encode_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=cell_text
).encode


def _within_json(value: Any) -> Any:
    """JSON has only text for keys, and no NaN or infinity."""
    if isinstance(value, dict):
        return {cell_text(key): _within_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_within_json, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def cell_values(column: Column) -> list[Any]:
    return column if isinstance(column, list) else column.to_list()


def text_column(column: Column) -> pl.Series:
    """A column as strings; missing cells stay null."""
    if isinstance(column, pl.Series) and column.dtype == pl.Time:
        return column.dt.to_string("%H:%M:%S%.f")  # a cast drops the fraction
    if isinstance(column, pl.Series) and not (
        column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration)
    ):
        return column.cast(pl.String)
    texts = [value if value is None else cell_text(value) for value in cell_values(column)]
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair
        return pl.Series([text and text.encode(errors="backslashreplace").decode() for text in texts])


def typed_column(column: Column) -> pl.Series:
    """A column in the one type that holds all its cells exactly, which is text if they are mixed."""
    if isinstance(column, pl.Series):
        return column
    kinds = {float if isinstance(value, float) else type(value) for value in column if value is not None}
    if not kinds:
        return pl.Series(column, dtype=pl.Null)
    largest = max((abs(value) for value in column if type(value) is int), default=0)
    if kinds == {int, float} and largest <= 2**53:
        kinds = {float}
    if len(kinds) == 1 and (dtype := _DTYPES.get(kinds.pop())) and largest < 2**63:
        return pl.Series(column, dtype=dtype)
    return text_column(column)
