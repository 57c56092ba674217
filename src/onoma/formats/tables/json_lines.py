"""JSON Lines, which has an object a line, and JSON, which is a table if it is an array of objects."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Any, BinaryIO

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import count_line_ends, split_lines
from onoma.formats.tables.cells import Column, LazyColumns, SpelledFloat, cell_values, to_json
from onoma.formats.tables.header import heading_key
from onoma.formats.tables.json_syntax import members
from onoma.formats.tables.json_texts import text_parts
from onoma.formats.tables.table import Batch, Source, Table, batch_slices, distinct_headings, is_sparse

_REMEDY = 'save it as JSON Lines, in pandas with orient="records", lines=True'
_JSON_SPACE = " \t\r\n"
_FIRST_OF_LINES = re.compile(r"\s*+([^\r\n]++)\s++\S")
_RECORDS_AT_ONCE = 10_000

_Records = list[tuple[int, str]]
"""The text of some rows, each after the number of its line."""


def format_of(source: Source) -> str:
    """Tell JSON from JSON Lines, which is often saved under the same extension."""
    first = _FIRST_OF_LINES.match("".join(islice(source.blocks(), 2)))
    source.rewind()
    with suppress(ValueError, RecursionError):
        if first and isinstance(json.loads(first[1]), dict):
            return "jsonl"
    return "json"


def read(source: Source) -> Table:
    is_lines = source.format == "jsonl"
    if not source.needs_header:
        source.blocks()  # which finds the encoding
        return Table(source.name, "jsonl" if is_lines else "json", [], [], text_parts=text_parts)
    if source.is_whole and not is_lines:
        named = (key for _, key, parent in members(source) if key and parent.has_columns)
        header = {heading_key(key): key for key in dict.fromkeys(named)}
        return Table(source.name, "json", list(header.values()), [], text_parts=text_parts)
    records = _line_records if is_lines else _array_records
    # Any line may bring a new key, so the header takes a pass of its own.
    counts: Counter[str] = Counter()
    told_apart: set[str] = set()
    rows, has_plain_cell = 0, False
    for _, _, objects in _parse(source.name, records(source), json.JSONDecoder()):
        rows += len(objects)
        cells = (cell for parsed in objects for cell in parsed.values())
        has_plain_cell = has_plain_cell or not all(isinstance(cell, list | dict) for cell in cells)
        for keys, lines in Counter(map(tuple, objects)).items():
            counts.update(dict.fromkeys(keys, lines))
            told_apart.update(key for key, count in Counter(map(heading_key, keys)).items() if count > 1)
    if not counts:
        raise InputError(f"{source.name} is empty: a table needs an object for each row")
    if rows == 1 and not has_plain_cell:
        raise InputError(f"{source.name} holds a table as one JSON object; {_REMEDY}")
    # Keys that match as headings do are one column, unless some line has two of them.
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for key in counts:
        spellings[key if heading_key(key) in told_apart else heading_key(key)].append(key)
    columns = [sorted(group, key=lambda key: -counts[key]) for group in spellings.values()]
    source.rewind()
    return Table(
        source.name,
        "jsonl",
        [group[0] for group in columns],
        _batches(source, records(source), columns),
        original=len(columns),
        is_sparse=is_sparse(rows, len(columns), counts.total()),
        text_parts=text_parts,
    )


def _cells(objects: list[dict[str, Any]], keys: list[list[str]], position: int) -> list[Any]:
    spellings = keys[position]
    cells = [parsed.get(spellings[0]) for parsed in objects]
    for key in spellings[1:]:
        cells = [parsed.get(key, cell) for parsed, cell in zip(objects, cells, strict=True)]
    return cells


def _batches(source: Source, records: Iterator[_Records], keys: list[list[str]]) -> Iterator[Batch]:
    for lines, texts, objects in _parse(source.name, records, json.JSONDecoder(parse_float=SpelledFloat)):
        for part in batch_slices(len(lines), len(keys)):
            columns = LazyColumns(len(keys), partial(_cells, objects[part], keys))
            yield Batch(columns, lines[part], source.share_read(), original=texts[part])


def _line_records(source: Source) -> Iterator[_Records]:
    lines = count(1)
    for block in source.blocks():
        numbered = zip(split_lines(block), lines, strict=False)
        yield [(line, text) for padded, line in numbered if (text := padded.strip(_JSON_SPACE))]


def _array_records(source: Source) -> Iterator[_Records]:
    """Give each element of the array, or else the whole value, on one line."""
    records: _Records = []
    pieces: list[str] = []
    line, start, depth = 1, 1, 0
    for match, _, parent in members(source):
        closer, comma, key, value = match.groups("")
        line += count_line_ends(match[0])
        if not depth:
            if not value or (value == "[" and not parent.closer):
                continue
            start, comma = line, ""
        pieces.append(f"{closer}{comma}{key and key + ':'}{value}")
        if not (depth := depth + (value in ("[", "{")) - bool(closer)):
            records.append((start, "".join(pieces)))
            pieces.clear()
        if len(records) == _RECORDS_AT_ONCE:
            yield records
            records = []
    yield records


def _parse(
    name: str, records: Iterator[_Records], decoder: json.JSONDecoder
) -> Iterator[tuple[list[int], list[str], list[dict[str, Any]]]]:
    """Give the line numbers, the texts and the objects of some rows at a time."""
    for some in records:
        lines, texts, objects = [], [], []
        for line, text in some:
            try:
                parsed, end = decoder.raw_decode(text)
            except (ValueError, RecursionError):
                parsed, end = None, 0
            if end < len(text) or not isinstance(parsed, dict):
                remedy = f"; {_REMEDY}" if text.startswith("[") else ""
                raise InputError(
                    f"{name}, line {line}: expected one whole JSON object for each row, "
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
