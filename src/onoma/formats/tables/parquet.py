"""Parquet. PyArrow reads it, and gives it back with every type that it had."""

import errno
import json
import math
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from onoma.errors import InputError, InputWarning, OnomaError
from onoma.formats.tables.cells import Column, LazyColumns, typed_column
from onoma.formats.tables.table import Batch, Source, Table, distinct_headings
from onoma.formats.tables.texts import TextPart

try:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from onoma.formats.tables import parquet_texts
except ModuleNotFoundError:
    raise OnomaError(
        "Parquet needs PyArrow, which is not installed: run pip install pyarrow. "
        "On Windows on Arm, for which it has no wheel, use an x86-64 Python or another format"
    ) from None

_BATCH_ROWS = 100_000
_SAMPLED_GROUPS = 50
_FIRST_DAY, _LAST_DAY = ((day - date(1970, 1, 1)).days for day in (date.min, date.max))
_UNIT_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_AVRO_SCHEMAS = (b"parquet.avro.schema", b"avro.schema")


def read(source: Source, most_cells: int | None = None) -> Table:
    """With `most_cells`, a large file gives only the first rows of row groups that are spread over it."""
    with _errors_explained(source.name):
        file = _open(source, "us")
        if _needs_nanoseconds(source, file):
            file = _open(source, "ns")
        schema = file.schema_arrow
    index = _range_index(schema, file.metadata.num_rows)
    parts = _record_batches(file) if most_cells is None else _sampled(file, most_cells // max(len(schema), 1))
    return Table(
        source.name,
        "parquet",
        [*schema.names, *index],
        _batches(source, file, parts, index),
        schema,
        text_parts=_text_parts,
        write_parts=_write_record_batches,
    )


def _text_parts(table: Table, source: Source) -> Iterator[TextPart]:
    def with_index(batch: Batch) -> pa.RecordBatch:
        """Make a column of an index that is in the metadata alone, since its numbers may identify people."""
        if len(batch.columns) == batch.original.num_columns:
            return batch.original
        return batch.original.append_column(table.header[-1], pa.array(batch.columns[-1], pa.int64()))

    with _errors_explained(source.name):
        yield from parquet_texts.text_parts(source, map(with_index, read(source).batches))


def _open(source: Source, int96_unit: str) -> pq.ParquetFile:
    return pq.ParquetFile(
        source.stream,
        coerce_int96_timestamp_unit=int96_unit,
        pre_buffer=False,
        buffer_size=1 << 20,
        page_checksum_verification=True,
    )


def _record_batches(file: pq.ParquetFile, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    for group in range(file.num_row_groups):  # PyArrow cannot join the nested dictionaries of two groups
        yield from file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)


def _sampled(file: pq.ParquetFile, rows: int) -> Iterator[pa.RecordBatch]:
    groups = range(0, file.num_row_groups, math.ceil(file.num_row_groups / _SAMPLED_GROUPS))
    share = max(rows // len(groups), 1)
    size = min(share, _BATCH_ROWS)
    for group in groups:
        yield from islice(file.iter_batches(size, [group], use_threads=False), share // size)


def _needs_nanoseconds(source: Source, file: pq.ParquetFile) -> bool:
    """The INT96 times of Spark and Hive have nanoseconds and any year, and Arrow's have one or the other."""
    finest, widest = None, None
    for path in (column.path for column in file.schema if column.physical_type == "INT96"):
        both = (map(_ticks, _record_batches(reader, [path])) for reader in (file, _open(source, "ns")))
        for micro, nano in zip(*both, strict=True):
            finest = finest or (path if (nano != micro * 1000).any() else None)  # both wrap around alike
            widest = widest or (path if (abs(micro) >= 2**63 // 1000).any() else None)
    if finest and widest:
        raise InputError(
            f"{source.name}: {finest!r} has nanoseconds and {widest!r} has years outside 1678 to 2261, and "
            "no type holds both; round the times to microseconds"
        )
    return finest is not None


def _ticks(batch: pa.RecordBatch) -> Any:
    array = batch.column(0)
    while array.type.num_fields:
        array = array.flatten()[0] if pa.types.is_struct(array.type) else array.values
    return array.drop_null().cast(pa.int64()).to_numpy()


def _range_index(schema: pa.Schema, rows: int) -> dict[str, range]:
    """pandas stores a named index of evenly spaced numbers in the metadata alone."""
    with suppress(KeyError, IndexError, TypeError, ValueError):
        index = schema.pandas_metadata["index_columns"][0]
        numbers = range(index["start"], index["stop"], index["step"])
        if isinstance(index["name"], str) and index["name"] not in schema.names and len(numbers) == rows:
            return {index["name"]: numbers}
    return {}


def _batches(
    source: Source, file: pq.ParquetFile, parts: Iterator[pa.RecordBatch], index: dict[str, range]
) -> Iterator[Batch]:
    def column(batch: pa.RecordBatch, start: int, position: int) -> Column:
        if position == batch.num_columns:
            return pl.Series(next(iter(index.values()))[start : start + len(batch)], dtype=pl.Int64)
        place = f"{source.name}, column {batch.schema.names[position]!r},"
        # They are stored as counts since 1970, which would pass for plain numbers.
        if parquet_texts.extension_name(batch.schema.field(position)) == "pandas.period":
            raise InputError(f"{place} has periods, which only pandas can spell: write Parquet")
        with _errors_explained(place):
            return _cells(batch.column(position))

    start, rows = 0, file.metadata.num_rows
    with _errors_explained(source.name):
        # A file without rows still has types to pass on.
        for batch in parts if rows else [_no_rows(file.schema_arrow)]:
            columns = LazyColumns(batch.num_columns + len(index), partial(column, batch, start))
            end = start + len(batch)
            yield Batch(columns, range(start + 1, end + 1), min(end / max(rows, 1), 1), original=batch)
            start = end


def _no_rows(schema: pa.Schema) -> pa.RecordBatch:
    return pa.record_batch([pa.nulls(0, field.type) for field in schema], schema)


def _cells(array: pa.Array) -> Column:
    array.validate(full=True)  # Polars would trust that its text is UTF-8
    if _suits_polars(array):
        with suppress(pl.exceptions.ComputeError):
            # Before Polars 1.44, `pl.Series(array)` misreads a list of strings.
            return pl.DataFrame(pa.table([array], ["cells"])).to_series().rename("")
    return list(map(_python_value, array))


def _python_value(cell: pa.Scalar) -> Any:
    if not cell.is_valid:
        return None
    if isinstance(cell, pa.MapScalar | pa.StructScalar):
        is_map = isinstance(cell, pa.MapScalar)
        keys = map(_python_value, cell.values.field(0)) if is_map else cell.type.names
        values = cell.values.field(1) if is_map else (cell[at] for at in range(len(cell)))
        pairs = list(zip(keys, map(_python_value, values), strict=True))
        with suppress(TypeError):
            if len(by_key := dict(pairs)) == len(pairs):
                return by_key
        return pairs  # the keys repeat, or are lists
    if isinstance(cell, pa.ListScalar):
        return list(map(_python_value, cell.values))
    return _time(cell) if pa.types.is_temporal(cell.type) else cell.as_py()


def _time(cell: pa.Scalar) -> Any:
    """Python's own types where they hold it, and else text."""
    kind, ticks = cell.type, cell.value
    unit, zone = getattr(kind, "unit", None), getattr(kind, "tz", None)
    microseconds, nanoseconds = divmod(ticks, 1000) if unit == "ns" else (None, 0)
    if pa.types.is_duration(kind):
        with suppress(OverflowError):
            if not nanoseconds:
                return timedelta(microseconds=ticks * 10**6 // 10 ** _UNIT_DIGITS[kind.unit])
        sign = "-" if ticks < 0 else ""
        return f"{sign}PT{Decimal(abs(ticks)).scaleb(-_UNIT_DIGITS[kind.unit]):f}S"
    if microseconds is not None:
        coarser = pa.timestamp("us", zone) if pa.types.is_timestamp(kind) else pa.time64("us")
        value = _time(pa.scalar(microseconds, coarser))
        if not nanoseconds:
            return value
        text = value.isoformat(timespec="microseconds").replace("T", " ")
        return re.sub(r"\.\d+", lambda fraction: f"{fraction[0]}{nanoseconds:03}", text)
    for candidate in (kind, pa.timestamp(unit, "UTC")) if zone else (kind,):  # its zone may be unknown here
        with suppress(KeyError, ValueError, OverflowError):
            return cell.cast(candidate).as_py()
    return ticks  # no calendar goes so far, as with the "infinity" of databases


def _suits_polars(array: pa.Array) -> bool:
    """Given another, it panics, or the writers lose something."""
    kind, types = array.type, pa.types
    if getattr(kind, "unit", None) == "ns" and (array.drop_null().view(pa.int64()).to_numpy() % 1000).any():
        return False
    if types.is_duration(kind):
        ticks = array.drop_null().view(pa.int64()).to_numpy()
        return bool((abs(ticks // 10 ** _UNIT_DIGITS[kind.unit]) < 2**63 // 10**6).all())
    if types.is_floating(kind):
        return not (types.is_float16(kind) or pc.any(pc.is_inf(array)).as_py())
    if types.is_timestamp(kind) or types.is_date(kind):
        days = array.cast(pa.timestamp("s"), safe=False).drop_null().cast(pa.int64()).to_numpy() // 86_400
        is_offset = (getattr(kind, "tz", None) or "").startswith(("+", "-"))
        return not is_offset and bool(((days >= _FIRST_DAY) & (days <= _LAST_DAY)).all())
    if types.is_dictionary(kind):
        return bool(types.is_string(kind.value_type) or types.is_large_string(kind.value_type))
    if types.is_struct(kind):
        return len(set(kind.names)) == kind.num_fields and all(map(_suits_polars, array.flatten()))
    if types.is_list(kind) or types.is_large_list(kind):
        return _suits_polars(array.flatten())
    plain = (types.is_string, types.is_large_string, types.is_string_view, types.is_decimal128, types.is_null)
    return types.is_primitive(kind) or any(test(kind) for test in plain)


@contextmanager
def _errors_explained(subject: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        detail = str(error).partition("\n")[0]
        raise InputError(f"{subject} cannot be read as Parquet: {detail}") from None


def write(table: Table, stream: BinaryIO) -> None:
    if table.original is None:
        _write_new(table, stream)
        return
    batches = iter(table.batches)
    first = next(batches)
    headings = table.header[len(first.columns) :]
    added = pa.schema(zip(headings, (column.to_arrow().type for column in first.added), strict=True))
    schema = pa.schema([*table.original, *added], _metadata(table, added))
    records = (
        pa.record_batch([*batch.original.columns, *(column.to_arrow() for column in batch.added)], schema)
        for batch in chain([first], batches)
    )
    _write_record_batches(records, stream, table.name)


def _write_record_batches(batches: Iterator[pa.RecordBatch], stream: BinaryIO, name: str) -> None:
    try:
        first = next(batches)
        with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
            for batch in chain([first], batches):
                writer.write_batch(batch)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(f"{name} cannot be written as Parquet again: {error}") from None


def _metadata(table: Table, added: pa.Schema) -> dict[bytes, bytes]:
    """The file's own. Programs that trust their copy of the schema there would miss the new columns."""
    metadata = {
        key: value for key, value in (table.original.metadata or {}).items() if key not in _AVRO_SCHEMAS
    }
    with suppress(KeyError, TypeError, ValueError):
        spark = json.loads(metadata.pop(_SPARK_SCHEMA))
        for field in added:
            kind = {pa.large_string(): "string", pa.float64(): "double"}[field.type]
            spark["fields"].append({"name": field.name, "type": kind, "nullable": True, "metadata": {}})
        metadata[_SPARK_SCHEMA] = json.dumps(spark).encode()
    with suppress(KeyError, TypeError, ValueError):
        pandas = json.loads(metadata[b"pandas"])
        if [level["pandas_type"] for level in pandas["column_indexes"]] not in ([], ["unicode"], ["string"]):
            metadata[b"pandas"] = json.dumps(pandas | {"column_indexes": []}).encode()
            table.notices.append(
                InputWarning(f"{table.name}: pandas will read its column labels as text, like the new ones")
            )
    return metadata


def _write_new(table: Table, stream: BinaryIO) -> None:
    headings = distinct_headings(table.header)
    # A column's type is known only at the end. Polars can join many files into one without loading them.
    with TemporaryDirectory(prefix="onoma-") as folder:
        parts = []
        try:
            for number, batch in enumerate(table.batches):
                part = Path(folder, f"{number}.parquet")
                columns = map(typed_column, batch.all_columns)
                pl.DataFrame(dict(zip(headings, columns, strict=True))).write_parquet(part, compression="lz4")
                parts.append(pl.scan_parquet(part, glob=False))
            whole = Path(folder, "whole.parquet")
            pl.concat(_with_common_types(parts)).sink_parquet(whole)
        except pl.exceptions.PolarsError as error:  # this is how Polars reports a full disk
            raise OSError(errno.EIO, str(error).partition("\n")[0], folder) from None
        with whole.open("rb") as finished:
            shutil.copyfileobj(finished, stream)


def _with_common_types(parts: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """Batches of JSON Lines or xlsx may disagree on the type of a column."""
    schemas = [part.collect_schema() for part in parts]
    common: dict[str, pl.DataType] = {}
    for heading in schemas[0]:
        dtypes = {schema[heading] for schema in schemas} - {pl.Null()} or {pl.Null()}
        if len(dtypes) > 1:
            whole = [
                part for part, schema in zip(parts, schemas, strict=True) if schema[heading].is_integer()
            ]
            is_exact = pl.nth(schemas[0].names().index(heading)).is_between(-(2**53), 2**53).all()
            are_floats = all(dtype.is_numeric() for dtype in dtypes) and all(
                part.select(is_exact).collect().item() for part in whole
            )
            dtypes = {pl.Float64() if are_floats else pl.String()}
        common[heading] = dtypes.pop()
    return [part.cast(pl.Schema(common)) for part in parts]
