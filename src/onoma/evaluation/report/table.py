"""A table of results, which both the terminal and the page show."""

from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """The columns after these hold numbers."""


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.1f}"
