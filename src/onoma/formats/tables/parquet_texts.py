"""Changing the texts, field names and long numbers of Parquet.

Programs keep copies of names and values in a file's metadata and dictionaries. So the copy gets new
dictionaries, and no metadata but what pandas needs to find its index and types.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise, starmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onoma.errors import InputError, InputWarning
from onoma.formats.tables.table import Source, distinct_headings
from onoma.formats.tables.texts import (
    Change,
    TextCell,
    TextPart,
    key_cell,
    least_text_number,
    text_of,
    walked_part,
)
from onoma.identifiers.labels import nested_field

_EXTENSION_KEYS = (b"ARROW:extension:name", b"ARROW:extension:metadata")
_EXTENSIONS_WITHOUT_TEXT = ("pandas.period", "pandas.interval", "arrow.uuid", "arrow.bool8")
_NULLABLE_PANDAS_TYPE = re.compile(r"(U?Int|Float)(8|16|32|64)|boolean|string")
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())

_Built = tuple[pa.Field, pa.Array]


def extension_name(field: pa.Field) -> str:
    """Give the name of a field's extension type, whether PyArrow knows that or not."""
    stored = (field.metadata or {}).get(_EXTENSION_KEYS[0], b"").decode(errors="replace")
    return str(getattr(field.type, "extension_name", stored))


def text_parts(source: Source, batches: Iterator[pa.RecordBatch]) -> Iterator[TextPart]:
    """Give a row for each record, after a row of all the field names."""
    names: list[str] = []

    def edited(batch: pa.RecordBatch, is_first: bool, change: Change) -> pa.RecordBatch:
        are_chosen = [not source.chosen or at in source.chosen for at in range(batch.num_columns)]
        editor = _BatchEditor(source, change, names, is_first)
        fields, arrays = editor.fields(batch, np.arange(len(batch)) + is_first, None, are_chosen)
        metadata = _pandas_metadata(batch.schema, [field.name for field in fields])
        return pa.record_batch(arrays, pa.schema(fields, metadata))

    for number, batch in enumerate(batches):
        yield walked_part(len(batch) + (number == 0), partial(edited, batch, number == 0))


@dataclass
class _BatchEditor:
    """Takes a batch apart down to its plain arrays, and builds it anew with other texts."""

    source: Source
    change: Change
    names: list[str]
    """The new field names, which the first batch fills in for the rest."""
    is_first: bool
    fields_named: int = 0

    def fields(
        self, struct: Any, rows: Any, above: str | None, are_chosen: Sequence[bool]
    ) -> tuple[list[pa.Field], list[pa.Array]]:
        """Rebuild the fields of the batch, or those of the struct that is called `above`."""
        fields, child = (struct.schema, struct.column) if above is None else (struct.type, struct.field)
        own = slice(self.fields_named, self.fields_named + len(fields))
        self.fields_named, old = own.stop, [field.name for field in fields]
        if self.is_first:
            self.names[own] = [
                self.change(0, key_cell(at if above is None else above, name, is_chosen=all(are_chosen)))
                for at, name in enumerate(old)
            ]
        keys = [np.full(len(rows), nested_field(above, name), object) for name in old]
        built = [
            self._array(field, child(at), rows, keys[at], are_chosen[at]) for at, field in enumerate(fields)
        ]
        pairs = zip(built, old if self.names[own] == old else distinct_headings(self.names[own]), strict=True)
        return [field.with_name(name) for (field, _), name in pairs], [array for _, array in built]

    def _array(self, field: pa.Field, array: pa.Array, rows: Any, columns: Any, is_chosen: bool) -> _Built:
        """Rebuild an array. `rows` and `columns` say where each of its values is shown."""
        if extension_name(field) in _EXTENSIONS_WITHOUT_TEXT:
            kept = {key: value for key, value in (field.metadata or {}).items() if key in _EXTENSION_KEYS}
            return field.with_metadata(kept), array
        array = getattr(array, "storage", array)
        array = pa.concat_arrays([array]) if array.type.num_fields else array  # which leaves no offset
        if pa.types.is_struct(array.type):
            fields, children = self.fields(array, rows, field.name, [is_chosen] * array.type.num_fields)
            return _nested(field, array, pa.struct(fields), children)
        if not array.type.num_fields:
            return self._plain(field, array, rows, columns, is_chosen)
        sizes = _list_sizes(array)
        rows, columns = np.repeat(rows, sizes), np.repeat(columns, sizes)
        if pa.types.is_map(array.type):
            return self._map(field, array, rows, columns, is_chosen)
        inner = array.type.value_field.with_name(field.name)
        return _list(field, array, *self._array(inner, array.values, rows, columns, is_chosen))

    def _plain(self, field: pa.Field, array: pa.Array, rows: Any, columns: Any, is_chosen: bool) -> _Built:
        is_coded = pa.types.is_dictionary(array.type)
        values = array.dictionary_decode() if is_coded else array
        if is_chosen and values.type in _BYTES:
            raise InputError(
                f"{self.source.name}: the column {field.name!r} holds bytes", "name the columns of text"
            )

        def changed(at: int, text: str | None) -> str | None:
            return text and self.change(rows[at], TextCell(columns[at], text))

        has_numbers = is_chosen and _is_number(values.type)
        if is_chosen and values.type in _STRINGS:
            old = values.to_pylist()
            if (new := list(starmap(changed, enumerate(old)))) != old:
                values = pa.array(new, values.type)
        elif has_numbers and (
            lost := [at for at, text in _long_numbers(values, field.name) if changed(at, text) != text]
        ):
            positions = np.arange(len(values))
            values = values.take(pa.array(positions, mask=np.isin(positions, lost)))
            self._note_nulls()
        values = values.dictionary_encode() if is_coded else values
        # The schema is written first, and a later batch may lose a number.
        return pa.field("", values.type, field.nullable or has_numbers), values

    def _map(self, field: pa.Field, old: pa.Array, rows: Any, columns: Any, is_chosen: bool) -> _Built:
        key_field, item_field = (
            own.with_name(field.name) for own in (old.type.key_field, old.type.item_field)
        )
        _, new_keys = self._array(key_field, old.keys, rows, columns, is_chosen)
        columns = old.keys.to_numpy(zero_copy_only=False) if old.keys.type in _STRINGS else columns
        item_field, new_items = self._array(item_field, old.items, rows, columns, is_chosen)
        if new_keys.null_count:
            raise InputError(
                f"{self.source.name}: the keys of {field.name!r} are numbers, and cannot become text"
            )
        if new_keys.type in _STRINGS and new_keys != old.keys:
            texts = new_keys.to_pylist()
            maps = (distinct_headings(texts[start:end]) for start, end in pairwise(old.offsets.to_pylist()))
            new_keys = pa.array(chain.from_iterable(maps), new_keys.type)
        kind = pa.map_(new_keys.type, item_field.with_name("value"))
        entries = pa.StructArray.from_arrays([new_keys, new_items], fields=[kind.key_field, kind.item_field])
        return _nested(field, old, kind, [entries])

    def _note_nulls(self) -> None:
        cause = f"{self.source.name}: changed numbers are null in the copy, since their columns hold no text"
        if all(notice.cause != cause for notice in self.source.notices):
            self.source.notices.append(InputWarning(cause))


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _long_numbers(values: pa.Array, column: str) -> Iterator[tuple[int, str | None]]:
    """Give the texts of large numbers, with their positions. Most numbers need not pass through Python."""
    is_large = pc.greater_equal(values.cast(pa.float64(), safe=False), least_text_number(column))
    positions = pc.indices_nonzero(is_large)
    return zip(
        positions.to_pylist(),
        (text_of(own, column) for own in values.take(positions).to_pylist()),
        strict=True,
    )


def _list_sizes(array: pa.Array) -> Any:
    if pa.types.is_fixed_size_list(array.type):
        return array.type.list_size
    return array.sizes.to_numpy() if hasattr(array, "sizes") else np.diff(array.offsets.to_numpy())


def _list(field: pa.Field, old: pa.Array, item_field: pa.Field, values: pa.Array) -> _Built:
    make = {
        pa.LargeListType: pa.large_list,
        pa.ListViewType: pa.list_view,
        pa.LargeListViewType: pa.large_list_view,
    }.get(type(old.type), partial(pa.list_, list_size=getattr(old.type, "list_size", -1)))
    return _nested(field, old, make(item_field.with_name("element")), [values])


def _nested(field: pa.Field, old: pa.Array, kind: pa.DataType, children: list[pa.Array]) -> _Built:
    """Put new children under the nulls and offsets of an array."""
    array = pa.Array.from_buffers(kind, len(old), old.buffers()[: kind.num_buffers], children=children)
    return pa.field("", kind, field.nullable), array


def _pandas_metadata(schema: pa.Schema, names: Sequence[str]) -> dict[str, str] | None:
    """Write anew which columns are the index and which have nullable types, from their new `names`."""
    with suppress(KeyError, TypeError, ValueError):
        old, new_names = schema.pandas_metadata, dict(zip(schema.names, names, strict=True))
        index = [level["name"] if isinstance(level, dict) else level for level in old["index_columns"]]
        types = {column["field_name"]: column["numpy_type"] for column in old["columns"]}
        columns = [
            {
                "name": None if name in index and name.startswith("__index_level_") else new,
                "field_name": new,
                "pandas_type": "object",
                "numpy_type": types[name]
                if _NULLABLE_PANDAS_TYPE.fullmatch(types.get(name, ""))
                else "object",
                "metadata": None,
            }
            for name, new in new_names.items()
        ]
        new_index = [new_names[name] for name in index if name in new_names]
        return {"pandas": json.dumps({"index_columns": new_index, "column_indexes": [], "columns": columns})}
    return None
