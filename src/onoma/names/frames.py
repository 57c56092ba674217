"""Reading and making data frames of pandas, Polars and Arrow, each by its own library.

None of this starts Polars' threads, so it also works in a forked process.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from onoma.columns import as_list

_DTYPES = {
    "pandas": {str: "string", float: "Float64", int: "Int64"},
    "pyarrow": {str: "string", float: "float64", int: "int64"},
}


class NewColumn(NamedTuple):
    kind: type
    cells: Sequence[Any]


def library_of(frame: Any) -> str:
    """Name the library that a frame is of, and refuse what is no frame."""
    for library, kind in (("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "Table")):
        if library in sys.modules and isinstance(frame, getattr(sys.modules[library], kind)):
            return library
    remedy = ": collect it first" if hasattr(frame, "collect_schema") else ""
    raise TypeError(f"expected a data frame of pandas, Polars or Arrow, not {type(frame).__name__}{remedy}")


def frame_header(frame: Any) -> list[str]:
    return list(map(str, frame.column_names if library_of(frame) == "pyarrow" else frame.columns))


def frame_cells(frame: Any, position: int, rows: Sequence[slice] = (slice(None),)) -> list[Any]:
    """Give the cells of one column, in some runs of rows."""
    match library_of(frame):
        case "pandas":
            column = frame.iloc[:, position].array
        case "polars":
            column = frame.to_series(position)
        case _:
            column = frame.column(position)
    return [cell for run in rows for cell in as_list(column[run])]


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
