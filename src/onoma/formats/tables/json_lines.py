"""JSON Lines: an object a line."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import split_lines
from onoma.formats.tables.cells import Column, LazyColumns, SpelledFloat, cell_values, to_json
from onoma.formats.tables.header import heading_key
from onoma.formats.tables.table import Batch, Source, Table, batch_slices, distinct_headings, is_sparse

_REMEDY = 'save it as JSON Lines, in pandas with orient="records", lines=True'
_JSON_SPACE = " \t\r\n"


def read(source: Source) -> Table:
    # Any line may bring a new key, so the header takes a pass of its own.
    start = source.stream.tell()
    counts: Counter[str] = Counter()
    told_apart: set[str] = set()
    rows, has_plain_cell = 0, False
    for _, _, objects in _parse(source, json.JSONDecoder()):
        rows += len(objects)
        cells = (cell for parsed in objects for cell in parsed.values())
        has_plain_cell = has_plain_cell or not all(isinstance(cell, list | dict) for cell in cells)
        for keys, lines in Counter(map(tuple, objects)).items():
            counts.update(dict.fromkeys(keys, lines))
            told_apart.update(key for key, count in Counter(map(heading_key, keys)).items() if count > 1)
    if not counts:
        raise InputError(f"{source.name} is empty: JSON Lines needs an object on each line")
    if rows == 1 and not has_plain_cell:
        raise InputError(f"{source.name} holds a table as one JSON object; {_REMEDY}")
    # Keys that match as headings do are one column, unless some line has two of them.
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for key in counts:
        spellings[key if heading_key(key) in told_apart else heading_key(key)].append(key)
    columns = [sorted(group, key=lambda key: -counts[key]) for group in spellings.values()]
    source.stream.seek(start)
    return Table(
        source.name,
        "jsonl",
        [group[0] for group in columns],
        _batches(source, columns),
        original=len(columns),
        is_sparse=is_sparse(rows, len(columns), counts.total()),
    )


def _cells(objects: list[dict[str, Any]], keys: list[list[str]], position: int) -> list[Any]:
    spellings = keys[position]
    cells = [parsed.get(spellings[0]) for parsed in objects]
    for key in spellings[1:]:
        cells = [parsed.get(key, cell) for parsed, cell in zip(objects, cells, strict=True)]
    return cells


def _batches(source: Source, keys: list[list[str]]) -> Iterator[Batch]:
    for lines, texts, objects in _parse(source, json.JSONDecoder(parse_float=SpelledFloat)):
        for part in batch_slices(len(lines), len(keys)):
            columns = LazyColumns(len(keys), partial(_cells, objects[part], keys))
            yield Batch(columns, lines[part], source.share_read(), original=texts[part])


def _parse(
    source: Source, decoder: json.JSONDecoder
) -> Iterator[tuple[list[int], list[str], list[dict[str, Any]]]]:
    """For each block: its line numbers, its lines and their objects."""
    line = 0
    for block in source.blocks():
        lines, texts, objects = [], [], []
        for padded in split_lines(block):
            line += 1
            if not (text := padded.strip(_JSON_SPACE)):
                continue
            try:
                parsed, end = decoder.raw_decode(text)
            except (ValueError, RecursionError):
                parsed, end = None, 0
            if end < len(text) or not isinstance(parsed, dict):
                remedy = f"; {_REMEDY}" if text.startswith("[") else ""
                raise InputError(
                    f"{source.name}, line {line}: expected one whole JSON object on each line, "
                    f"but found {text[:60]!r}{remedy}"
                )
            lines.append(line)
            texts.append(text)
            objects.append(parsed)
        yield lines, texts, objects


def write(table: Table, stream: BinaryIO) -> None:
    keys = distinct_headings(table.header)
    for batch in table.batches:
        if table.original is None:
            stream.write(_encode(keys, batch.all_columns))
            continue
        # Adding to each line's own text keeps its keys, their order and the spelling of its numbers.
        added = _encode(keys[table.original :], batch.added).decode().split("\n")[:-1]
        objects = map(_merge, batch.original, added) if added else batch.original
        stream.write("".join(f"{text}\n" for text in objects).encode())


def _merge(first: str, second: str) -> str:
    opening = first[:-1].rstrip(_JSON_SPACE)
    return second if opening == "{" else f"{opening},{second[1:]}"


def _encode(keys: Sequence[str], columns: Sequence[Column]) -> bytes:
    if all(map(_suits_polars, columns)):
        buffer = io.BytesIO()
        pl.DataFrame(dict(zip(keys, columns, strict=True))).write_ndjson(buffer)
        return buffer.getvalue()
    rows = zip(*map(_members, keys, columns), strict=True)
    return "".join(f"{{{','.join(row)}}}\n" for row in rows).encode(errors="backslashreplace")


def _members(key: str, column: Column) -> list[str]:
    if _suits_polars(column):
        return [line[1:-1] for line in _encode([key], [column]).decode().split("\n")[:-1]]
    start = f"{to_json(key)}:"
    return [start + to_json(value) for value in cell_values(column)]


def _suits_polars(column: Column) -> bool:
    """It cannot write bytes as JSON, however deep in a list or a struct they lie."""
    return isinstance(column, pl.Series) and "Binary" not in str(column.dtype)
