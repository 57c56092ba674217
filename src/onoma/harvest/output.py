"""Writing tables whose text comes from a knowledge base, which anyone may have edited."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from onoma.formats.formulas import guarded
from onoma.formats.tables import Batch, Table, choose_output_format, write_table


def write_frames(frames: Iterable[pl.DataFrame], header: Sequence[str], path: str | Path) -> None:
    """As `write_frame`, for a table that comes in batches."""
    output_format = choose_output_format(path) or "csv"
    frames = (guarded(frame, output_format) for frame in frames)
    batches = (Batch(frame.select(header).get_columns(), range(len(frame))) for frame in frames)
    write_table(Table(str(path), output_format, header, batches), path, output_format)
