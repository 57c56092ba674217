"""Reading and making data frames of pandas, Polars and Arrow, each by its own library.

None of this starts Polars' threads, so it also works in a forked process.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from onoma.columns import as_list
from onoma.formats.tables.table import Table, distinct_headings

_FRAME_CLASSES = {"pandas": ["DataFrame"], "polars": ["DataFrame"], "pyarrow": ["Table", "RecordBatch"]}
_DTYPES = {
    "pandas": {str: "string", float: "Float64", int: "Int64"},
    "pyarrow": {str: "string", float: "float64", int: "int64"},
}


class NewColumn(NamedTuple):
    kind: type
    cells: Sequence[Any]


def library_of(frame: Any) -> str:
    """Name the library that a frame is of, and refuse what is no frame."""
    for library, kinds in _FRAME_CLASSES.items():
        if any(isinstance(frame, getattr(sys.modules.get(library), kind, ())) for kind in kinds):
            return library
    remedy = ": collect it first" if hasattr(frame, "collect_schema") else ""
    raise TypeError(f"expected a data frame of pandas, Polars or Arrow, not {type(frame).__name__}{remedy}")


def outline(frame: Any) -> Table:
    """Make a table of a frame's headings alone, by which columns are chosen as they are in a file."""
    header = frame.column_names if library_of(frame) == "pyarrow" else frame.columns
    return Table("the data frame", "frame", list(map(str, header)), [])


def frame_cells(frame: Any, position: int, rows: Sequence[slice] | None = None) -> list[Any]:
    """Give the cells of one column: all, or those in some runs of rows."""
    match library_of(frame):
        case "pandas":  # its array is quicker to slice, but gives NumPy's numbers
            column = frame.iloc[:, position] if rows is None else frame.iloc[:, position].array
        case "polars":
            column = frame.to_series(position)
        case _:
            column = frame.column(position)
    return as_list(column) if rows is None else [cell for run in rows for cell in as_list(column[run])]


def with_cells(frame: Any, columns: Mapping[int, list[Any]], header: Sequence[str]) -> Any:
    """Give a copy of a frame with other cells in the columns at some positions, under this header."""
    library, old_header = library_of(frame), outline(frame).header
    module = sys.modules[library]
    frame = frame.copy() if library == "pandas" else frame
    for at, cells in columns.items():
        if library == "pandas":
            frame.isetitem(at, module.Series(cells, frame.index))
        elif library == "polars":
            frame = frame.with_columns(module.Series(old_header[at], cells, strict=False))
        else:  # its metadata may list the old values
            frame = frame.set_column(at, old_header[at], module.array(cells)).replace_schema_metadata()
    if header == old_header:
        return frame
    if library == "pandas":  # whose labels need not be text
        labels = [old if new == str(old) else new for old, new in zip(frame.columns, header, strict=True)]
        return frame.set_axis(labels, axis="columns")
    if library == "polars":
        return frame.rename(dict(zip(old_header, distinct_headings(header), strict=True)))
    return frame.rename_columns(distinct_headings(header))


def has_own_index(frame: Any) -> bool:
    """Say whether a frame is of pandas, and has an index that does more than count its rows."""
    return library_of(frame) == "pandas" and not isinstance(frame.index, sys.modules["pandas"].RangeIndex)


def with_columns(frame: Any, columns: Mapping[str, NewColumn]) -> Any:
    """Give a new frame with more columns. Their types are stated, since nulls do not show them."""
    library = library_of(frame)
    module = sys.modules[library]
    for heading, (kind, cells) in columns.items():
        if library == "polars":
            frame = frame.hstack([module.Series(heading, cells, kind)])
        elif library == "pandas":
            frame = frame.assign(**{heading: module.array(cells, _DTYPES[library][kind])})
        else:
            frame = frame.append_column(heading, module.array(cells, _DTYPES[library][kind]))
    return frame


def frame_like(frame: Any, columns: Mapping[str, NewColumn]) -> Any:
    """Make a frame of these columns, in the library of another."""
    library = library_of(frame)
    module = sys.modules[library]
    if library == "polars":
        return module.DataFrame([module.Series(name, cells, kind) for name, (kind, cells) in columns.items()])
    arrays = {name: module.array(cells, _DTYPES[library][kind]) for name, (kind, cells) in columns.items()}
    return module.DataFrame(arrays) if library == "pandas" else module.table(arrays)
