"""Tables in batches: one row out for each row in, with every cell unchanged."""

from onoma.formats.tables.reading import column_batches, open_table, read_columns, table_reader
from onoma.formats.tables.table import Batch, Table
from onoma.formats.tables.texts import TextCell
from onoma.formats.tables.writing import choose_output_format, write_frame, write_table

__all__ = [
    "Batch",
    "Table",
    "TextCell",
    "choose_output_format",
    "column_batches",
    "open_table",
    "read_columns",
    "table_reader",
    "write_frame",
    "write_table",
]
