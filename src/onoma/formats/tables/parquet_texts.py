"""Changing the texts, field names and long numbers of Parquet.

Programs keep copies of names and values in a file's metadata and dictionaries. So the copy gets new
dictionaries, and no metadata but what pandas needs to find its index and types.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onoma.errors import InputError, InputWarning
from onoma.formats.tables.table import Source, distinct_headings
from onoma.formats.tables.texts import LONG_NUMBERS, Rows, TextCell, TextPart, Texts, key_cell, text_of

_EXTENSION_KEYS = (b"ARROW:extension:name", b"ARROW:extension:metadata")
_EXTENSIONS_WITHOUT_TEXT = ("pandas.period", "pandas.interval", "arrow.uuid", "arrow.bool8")
_NULLABLE_PANDAS_TYPE = re.compile(r"(U?Int|Float)(8|16|32|64)|boolean|string")
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())

_Rebuild = Callable[[], tuple[pa.Field, pa.Array]]


def extension_name(field: pa.Field) -> str:
    """Give the name of a field's extension type, whether PyArrow knows that or not."""
    stored = (field.metadata or {}).get(_EXTENSION_KEYS[0], b"").decode(errors="replace")
    return str(getattr(field.type, "extension_name", stored))


def text_parts(source: Source, batches: Iterator[pa.RecordBatch]) -> Iterator[TextPart]:
    """Give a row for each record, after a row of all the field names."""
    names: list[str] = []
    for number, batch in enumerate(batches):
        editor = _BatchEditor(source, batch, names)
        yield TextPart(editor.records if number else [editor.labels, *editor.records], editor.rebuild)


class _BatchEditor:
    """Takes a batch apart down to its plain arrays, and keeps for each the function that builds it anew.

    `names` are the new field names, which the first batch fills in for the rest.
    """

    def __init__(self, source: Source, batch: pa.RecordBatch, names: list[str]) -> None:
        self._source, self._batch, self._names = source, batch, names
        self.labels: list[TextCell] = []
        self.records: Rows = [[] for _ in range(len(batch))]
        self._edited: Texts = []
        are_chosen = [not source.chosen or at in source.chosen for at in range(batch.num_columns)]
        self._columns = self._fields(batch, np.arange(len(batch)), None, are_chosen)

    def rebuild(self, edited: Texts) -> pa.RecordBatch:
        if len(edited) > len(self.records):
            self._names += edited[0]
        self._edited = edited[len(edited) - len(self.records) :]
        fields, arrays = self._columns()
        metadata = _pandas_metadata(self._batch.schema, [field.name for field in fields])
        return pa.record_batch(arrays, pa.schema(fields, metadata))

    def _fields(
        self, struct: Any, rows: Any, above: str | None, are_chosen: Sequence[bool]
    ) -> Callable[[], tuple[list[pa.Field], list[pa.Array]]]:
        """Take apart the fields of the batch, or those of the struct that is called `above`."""
        fields, first = list(struct.schema if above is None else struct.type), len(self.labels)
        old = [field.name for field in fields]
        self.labels += (
            key_cell(at if above is None else above, name, is_chosen=all(are_chosen))
            for at, name in enumerate(old)
        )
        child = struct.column if above is None else struct.field
        children = [
            self._array(field, child(at), rows, np.full(len(rows), field.name, object), are_chosen[at])
            for at, field in enumerate(fields)
        ]

        def rebuild() -> tuple[list[pa.Field], list[pa.Array]]:
            new, built = self._names[first : first + len(old)], [child() for child in children]
            pairs = zip(built, new if new == old else distinct_headings(new), strict=True)
            return [field.with_name(name) for (field, _), name in pairs], [array for _, array in built]

        return rebuild

    def _array(self, field: pa.Field, array: pa.Array, rows: Any, columns: Any, is_chosen: bool) -> _Rebuild:
        """Take apart an array. `rows` and `columns` say where each of its values is shown."""
        if extension_name(field) in _EXTENSIONS_WITHOUT_TEXT:
            kept = {key: value for key, value in (field.metadata or {}).items() if key in _EXTENSION_KEYS}
            return lambda: (field.with_metadata(kept), array)
        array = getattr(array, "storage", array)
        array = pa.concat_arrays([array]) if array.type.num_fields else array  # which leaves no offset
        if pa.types.is_struct(array.type):
            fields = self._fields(array, rows, field.name, [is_chosen] * array.type.num_fields)
            return lambda: _nested(field, array, pa.struct((built := fields())[0]), built[1])
        if not array.type.num_fields:
            return self._plain(field, array, rows, columns, is_chosen)
        sizes = _list_sizes(array)
        rows, columns = np.repeat(rows, sizes), np.repeat(columns, sizes)
        if not pa.types.is_map(array.type):
            items = self._array(
                array.type.value_field.with_name(field.name), array.values, rows, columns, is_chosen
            )
            return partial(_list, field, array, items)
        keys = self._array(array.type.key_field.with_name(field.name), array.keys, rows, columns, is_chosen)
        columns = array.keys.to_numpy(zero_copy_only=False) if array.keys.type in _STRINGS else columns
        items = self._array(
            array.type.item_field.with_name(field.name), array.items, rows, columns, is_chosen
        )
        return partial(self._map, field, array, keys, items)

    def _plain(self, field: pa.Field, array: pa.Array, rows: Any, columns: Any, is_chosen: bool) -> _Rebuild:
        is_coded = pa.types.is_dictionary(array.type)
        values = array.dictionary_decode() if is_coded else array
        if is_chosen and values.type in _BYTES:
            raise InputError(
                f"{self._source.name}: the column {field.name!r} holds bytes", "name the columns of text"
            )
        is_text, places = values.type in _STRINGS, []
        if is_chosen and (is_text or _is_number(values.type)):
            for at, value in enumerate(values.to_pylist()) if is_text else _large_numbers(values):
                if text := text_of(value):
                    cells = self.records[row := rows[at]]
                    places.append((at, row, len(cells), text))
                    cells.append(TextCell(columns[at], text))

        def rebuild() -> tuple[pa.Field, pa.Array]:
            new = values
            changes = {at: text for at, row, cell, old in places if (text := self._edited[row][cell]) != old}
            if changes and is_text:
                new = pa.array(
                    [changes.get(at, old) for at, old in enumerate(values.to_pylist())], values.type
                )
            elif changes:
                is_changed = np.isin(positions := np.arange(len(values)), list(changes))
                new = values.take(pa.array(positions, mask=is_changed))
                self._note_nulls()
            new = new.dictionary_encode() if is_coded else new
            # The schema is written first, and a later batch may lose a number.
            return pa.field("", new.type, field.nullable or (is_chosen and _is_number(values.type))), new

        return rebuild

    def _map(
        self, field: pa.Field, old: pa.Array, keys: _Rebuild, items: _Rebuild
    ) -> tuple[pa.Field, pa.Array]:
        (_, new_keys), (item_field, new_items) = keys(), items()
        if new_keys.null_count:
            raise InputError(
                f"{self._source.name}: the keys of {field.name!r} are numbers, and cannot become text"
            )
        if new_keys.type in _STRINGS and new_keys != old.keys:
            texts = new_keys.to_pylist()
            maps = (distinct_headings(texts[start:end]) for start, end in pairwise(old.offsets.to_pylist()))
            new_keys = pa.array(chain.from_iterable(maps), new_keys.type)
        kind = pa.map_(new_keys.type, item_field.with_name("value"))
        entries = pa.StructArray.from_arrays([new_keys, new_items], fields=[kind.key_field, kind.item_field])
        return _nested(field, old, kind, [entries])

    def _note_nulls(self) -> None:
        cause = f"{self._source.name}: changed numbers are null in the copy, since their columns hold no text"
        if all(notice.cause != cause for notice in self._source.notices):
            self._source.notices.append(InputWarning(cause))


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _large_numbers(values: pa.Array) -> Iterator[tuple[int, Any]]:
    """Give those that may count as text, with their positions. Most numbers need not pass through Python."""
    is_large = pc.greater_equal(values.cast(pa.float64(), safe=False), LONG_NUMBERS.start)
    positions = pc.indices_nonzero(is_large)
    return zip(positions.to_pylist(), values.take(positions).to_pylist(), strict=True)


def _list_sizes(array: pa.Array) -> Any:
    if pa.types.is_fixed_size_list(array.type):
        return array.type.list_size
    return array.sizes.to_numpy() if hasattr(array, "sizes") else np.diff(array.offsets.to_numpy())


def _list(field: pa.Field, old: pa.Array, items: _Rebuild) -> tuple[pa.Field, pa.Array]:
    item_field, values = items()
    make = {
        pa.LargeListType: pa.large_list,
        pa.ListViewType: pa.list_view,
        pa.LargeListViewType: pa.large_list_view,
    }.get(type(old.type), partial(pa.list_, list_size=getattr(old.type, "list_size", -1)))
    return _nested(field, old, make(item_field.with_name("element")), [values])


def _nested(
    field: pa.Field, old: pa.Array, kind: pa.DataType, children: list[pa.Array]
) -> tuple[pa.Field, pa.Array]:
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
