"""A data frame as texts that can be changed."""

from collections.abc import Sequence
from operator import is_
from typing import Any

import numpy as np

from onoma.formats.tables.frames import frame_cells, has_own_index, outline, with_cells
from onoma.formats.tables.texts import Change, Rows, TextCell, Texts, text_of, walked_part

_INDEX = -1  # stands for a position


class FrameTexts:
    """Holds the texts of a data frame of pandas, Polars or Arrow: those of `columns`, or else all of them.

    Its first row is the header. With no `columns`, a pandas index is a column too.
    """

    def __init__(self, frame: Any, columns: Sequence[str]) -> None:
        table = outline(frame)
        self._frame, self._header = frame, table.header
        positions = table.choose_columns(columns) if columns else range(len(table.header))
        self._columns = {at: (table.header[at], frame_cells(frame, at)) for at in positions}
        if not columns and has_own_index(frame):
            self._columns[_INDEX] = str(frame.index.name or ""), frame.index.tolist()
        self._part = walked_part(len(frame) + 1, self._changes)

    def rows(self) -> Rows:
        return self._part.rows

    def with_texts(self, texts: Texts) -> Any:
        """Give a copy of the frame with other texts for those of `rows`. A changed number is left empty."""
        header, columns = self._part.rebuild(texts)
        index = columns.pop(_INDEX, None)
        frame = with_cells(self._frame, columns, header)
        return frame if index is None else frame.set_axis(index, axis="index").rename_axis(frame.index.names)

    def _changes(self, change: Change) -> tuple[list[str], dict[int, list[Any]]]:
        """Give the new header, and the columns that have changed."""
        header = [change(0, TextCell("", heading, is_label=True)) for heading in self._header]
        changed = {}
        for at, (heading, old) in self._columns.items():
            new = [_replaced(value, heading, row, change) for row, value in enumerate(old, 1)]
            if not all(map(is_, old, new)):
                changed[at] = new
        return header, changed


def _replaced(value: Any, heading: str, row: int, change: Change) -> Any:
    """Give a cell with its new texts, or the very same object if none has changed."""
    if (text := text_of(value, heading)) is not None:
        new = change(row, TextCell(heading, text))
        return value if new == text else new if isinstance(value, str) else None
    if isinstance(value, dict):
        members = {key: _replaced(item, str(key), row, change) for key, item in value.items()}
        return value if all(map(is_, value.values(), members.values())) else members
    if isinstance(value, list | tuple | np.ndarray):
        old = list(value)
        items = [_replaced(item, heading, row, change) for item in old]
        return value if all(map(is_, old, items)) else tuple(items) if isinstance(value, tuple) else items
    return value
