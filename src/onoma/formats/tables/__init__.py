"""Tables in batches: one row out for each row in, with every cell unchanged."""

from onoma.formats.extensions import choose_output_format
from onoma.formats.tables.reading import column_batches, open_table, read_again, read_columns
from onoma.formats.tables.table import Batch, Table
from onoma.formats.tables.texts import TextCell
from onoma.formats.tables.writing import write_frame, write_table

__all__ = [
    "Batch",
    "Table",
    "TextCell",
    "choose_output_format",
    "column_batches",
    "open_table",
    "read_again",
    "read_columns",
    "write_frame",
    "write_table",
]
