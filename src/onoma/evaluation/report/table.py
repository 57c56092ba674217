"""A table of results, which both the terminal and the page show."""

from collections.abc import Iterable, Sequence

Cell = str | int | float | None
"""A text, a count, or a rate from 0 to 1, which may be missing."""


class Table:
    """Holds its rows as text. The columns after the first `text_columns` have numbers."""

    def __init__(
        self, title: str, header: Sequence[str], rows: Iterable[Iterable[Cell]], text_columns: int = 1
    ) -> None:
        self.title, self.header, self.text_columns = title, header, text_columns
        self.rows = [list(map(as_text, row)) for row in rows]


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else percent(cell)


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.1f}"
