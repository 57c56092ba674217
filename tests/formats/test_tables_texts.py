"""A table's texts: which are given, and that a copy changes in them alone."""

import datetime
import gzip
import io
import json
import sys
from decimal import Decimal
from zipfile import ZipFile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.errors import InputError, InputWarning, MissingColumnError
from onoma.formats import files
from onoma.formats.layout import Layout
from onoma.formats.tables import TextCell, json_texts, open_table, parquet, read_columns, write_table


def label(column, text):
    return TextCell(column, text, is_label=True)


def hide(text):
    return "[ID]" if text.isdigit() else text.replace("Ortiz", "[PER]").replace("Lind", "[PER]")


def edited(path, data=None, *columns, change=hide, **layout):
    """Give a file's rows and its copy, and check that `edit` gets the very same rows."""
    if data is not None:
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
    got = []

    def edit(rows):
        got.extend(rows)
        return [[change(cell.text) for cell in row] for row in rows]

    with open_table(path, columns, layout=Layout(**layout), whole=True) as table:
        next(table.text_rows(), None)
        table.write_texts(copy := io.BytesIO(), edit)
        assert list(table.text_rows()) == got
    return got, copy.getvalue()


def data_cells(rows):
    return [[(cell.column, cell.text) for cell in row if not cell.is_label] for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_titles_and_headings_of_a_csv_are_labels(tmp_path, encoding):
    text = '\ufeffReport for "{0}\r\n\r\nid;note;"{0}; paid"\r\n1;ask {0};Ortiz\r\n'
    with pytest.warns(InputWarning, match="line 3 is the header"):
        rows, copy = edited(
            tmp_path / "t.csv", text.format("Ortiz").encode(encoding), "note", encoding=encoding
        )
    assert rows == [
        [label(0, 'Report for "Ortiz')],
        [label(0, "")],
        [label("id", "id"), label("note", "note"), label("Ortiz; paid", "Ortiz; paid")],
        [TextCell("note", "ask Ortiz")],
    ]
    assert copy == text.format("[PER]").encode(encoding)


def test_with_no_columns_no_header_is_doubted(tmp_path):
    rows, copy = edited(
        tmp_path / "t.csv", "Ortiz,12\nLind,3,x", change=lambda text: text.replace("i", ",\n")
    )
    assert data_cells(rows) == [[(0, "Ortiz"), (1, "12")], [(0, "Lind"), (1, "3"), (2, "x")]]
    assert copy == b'"Ort,\nz",12\n"L,\nnd",3,x'


@pytest.mark.parametrize("columns", [(), ("name",)])
def test_excels_separator_line_is_no_text(tmp_path, columns):
    _, copy = edited(tmp_path / "t.csv", "sep=|\nname|n\na|1\n", *columns, change=str.upper)
    assert copy == b"sep=|\nNAME|N\nA|1\n"


def test_a_first_row_is_data_without_a_header(tmp_path):
    rows, copy = edited(tmp_path / "t.csv", "Ortiz,Lind\nLind,x\n", "1", no_header=True)
    assert (data_cells(rows), copy) == ([[("1", "Ortiz")], [("1", "Lind")]], b"[PER],Lind\n[PER],x\n")


def test_a_pipe_is_read_again(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\nb\n")))
    with open_table("-", input_format="lines", whole=True) as table:
        assert list(table.text_rows()) == list(table.text_rows()) == [[TextCell(0, "a")], [TextCell(0, "b")]]


def test_texts_need_a_whole_table(tmp_path):
    (path := tmp_path / "t.csv").write_text("name\nOrtiz\n")
    with open_table(path) as table, pytest.raises(TypeError, match="whole=True"):
        table.text_rows()


PEOPLE = """{{"by": "{0}", "people"
 : [ {{"who": {{"surname":
 "{0}"}}, "phone": {1}, "n": [1.10, 2024, -12345, 12345.5, null]}},
\t{{"who": ["caf\\u00e9 {0}"], "{0}": true}} ] }}
"""


@pytest.mark.parametrize("block", [3, 1 << 20])
def test_json_has_a_row_for_each_element_and_cells_under_their_nearest_keys(tmp_path, monkeypatch, block):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block)
    rows, copy = edited(tmp_path / "t.json", PEOPLE.format("Ortiz", 5550123))
    assert data_cells(rows) == [
        [("by", "Ortiz")],
        [("surname", "Ortiz"), ("phone", "5550123")],
        [("who", "café Ortiz")],
    ]
    labels = [cell.text for row in rows for cell in row if cell.is_label]
    assert labels == ["by", "people", "who", "surname", "phone", "n", "Ortiz"]
    assert copy.decode() == PEOPLE.format("[PER]", '"[ID]"')


def test_json_is_chosen_by_the_keys_of_its_top_or_its_rows(tmp_path):
    path, text = tmp_path / "t.json", PEOPLE.format("Ortiz", 1)
    assert data_cells(edited(path, text, "WHO")[0]) == [[], [("surname", "Ortiz")], [("who", "café Ortiz")]]
    assert data_cells(edited(path, text, "by")[0]) == [[("by", "Ortiz")], [], []]
    with pytest.raises(MissingColumnError, match="'surname'"):
        edited(path, text, "surname")


@pytest.mark.parametrize("name", ["t.jsonl", "t.json", "t.json.gz"])
def test_a_key_is_given_once_and_changed_in_every_line(tmp_path, monkeypatch, name):
    monkeypatch.setattr(json_texts, "_MEMBERS_AT_ONCE", 4)
    line = '{{"a": ["x", "y"], "{}": 1, "{}": {{"{}": 2}}}}\n'
    data = line.format("Ortiz", "Lind", "Ask Lind").encode() * 3
    rows, copy = edited(tmp_path / name, gzip.compress(data) if name.endswith("gz") else data)
    assert [cell.text for row in rows for cell in row].count("Ortiz") == 1
    assert [cell for cell in rows[0] if " " in cell.text] == [TextCell("Lind", "Ask Lind")]
    assert copy.decode() == line.format("[PER]", "[PER] 2", "Ask [PER]") * 3


def test_a_changed_key_takes_no_other_keys_place(tmp_path):
    _, copy = edited(tmp_path / "t.json", '{"Ortiz": 1, "[PER]": 2, "Lind": 3, "a": 4, "a": 5}')
    assert copy == b'{"[PER]": 1, "[PER] 2": 2, "[PER] 3": 3, "a": 4, "a": 5}'


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(max_value=9999) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


def marked(value):
    if isinstance(value, dict):
        return {marked(key): marked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(marked, value))
    return f'"{value}' if isinstance(value, str) else value


@settings(derandomize=True, deadline=None)
@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_every_string_of_any_json_is_reached(tmp_path_factory, value, indent, ensure_ascii):
    path = tmp_path_factory.getbasetemp() / "any.json"
    text = json.dumps(value, indent=indent, ensure_ascii=ensure_ascii)
    assert edited(path, text, change=str)[1].decode() == text
    assert json.loads(edited(path, text, change=marked)[1]) == marked(value)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from([*'[]{},:" 01-.e\\', '"a"', '"a":', "null"]), max_size=7).map("".join))
def test_json_is_refused_where_the_json_module_refuses_it(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "odd.json"
    try:
        json.loads(text)
    except ValueError:
        with pytest.raises(InputError):
            edited(path, text)
    else:
        assert edited(path, text, change=str)[1].decode() == text


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('[\n"a",\n]', 3),
        ('{\n"a": 1\n"b": 2}', 3),
        ('{"a": 1}\n{"a": \'b\'}\n', 2),
        ('[\n{"a": 1]}', 2),
        ('[\n"a\nb"]', 2),
        ('[\n{"a": 1}', 2),
        ('{"a": 1}\n{"a": "b"\n{"a": 3}\n', 3),
    ],
)
def test_invalid_json_is_refused_with_its_line(tmp_path, text, line):
    with pytest.raises(InputError, match=f"line {line}: this is not valid JSON"):
        edited(tmp_path / "t.json", text)


def test_an_array_of_objects_is_an_ordinary_table(tmp_path):
    path = tmp_path / "t.json"
    path.write_text('[\n {"name":\n "Ortiz", "n": [1.10, {}]},\n {"name": "Lind"}\n]\n')
    assert read_columns(path, ["name"]).rows() == [("Ortiz", 2), ("Lind", 4)]
    with open_table(path) as table:
        write_table(table, copy := tmp_path / "out.jsonl")
    assert copy.read_text() == '{"name":"Ortiz","n":[1.10,{}]}\n{"name":"Lind"}\n'
    path.write_text('[{"name": "Ortiz"},\n"Lind"]')
    with pytest.raises(InputError, match="line 2: expected one whole JSON object"):
        read_columns(path, ["name"])


def nested(name, field):
    person = pa.struct([pa.field(field, pa.string(), nullable=False), ("at", pa.timestamp("ns"))])
    return pa.table(
        {
            "who": pa.array([{field: name, "at": 1}, None, {field: "x", "at": None}], person),
            "lists": pa.array([[[name], None], [], None], pa.large_list(pa.list_(pa.string()))),
            "pair": pa.array([["a", "b"], [None, name], ["c", "d"]], pa.list_(pa.string(), 2)),
            "map": pa.array([None, [("surname", name)], []], pa.map_(pa.string(), pa.string())),
            "small": pa.array([1, 2, None], pa.uint8()),
        }
    )


def test_parquet_gives_texts_and_field_names_at_any_depth(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    pq.write_table(nested("Ortiz", "Lind"), path := tmp_path / "t.parquet")
    rows, copy = edited(path)
    assert [cell.text for cell in rows[0] if cell.is_label] == [*nested("", "").column_names, "Lind", "at"]
    assert data_cells(rows[1:]) == [
        [("Lind", "Ortiz"), ("lists", "Ortiz"), ("pair", "a"), ("pair", "b")],
        [("pair", "Ortiz"), ("map", "surname"), ("surname", "Ortiz")],
        [("Lind", "x"), ("pair", "c"), ("pair", "d")],
    ]
    assert pq.read_table(io.BytesIO(copy)) == nested("[PER]", "[PER]")
    assert data_cells(edited(path, None, "lists")[0]) == [[], [("lists", "Ortiz")], [], []]


def test_the_keys_of_a_parquet_map_stay_distinct(tmp_path):
    scores = pa.array([[("Ortiz", 1), ("Lind", 2)], [("Lind", 3)]], pa.map_(pa.string(), pa.int8()))
    pq.write_table(pa.table({"scores": scores}), path := tmp_path / "t.parquet")
    copy = pq.read_table(io.BytesIO(edited(path)[1]))
    assert copy["scores"].to_pylist() == [[("[PER]", 1), ("[PER]_2", 2)], [("[PER]", 3)]]


@pytest.mark.parametrize("kind", [pa.int64(), pa.float64(), pa.decimal128(9, 0)])
def test_a_changed_number_of_parquet_is_null(tmp_path, kind):
    numbers = pa.array(map(Decimal, [5550123, 2024, 5550124]), pa.decimal128(9, 0)).cast(kind)
    schema = pa.schema([pa.field("code", kind, nullable=False)])
    pq.write_table(pa.table([numbers], schema=schema), path := tmp_path / "t.parquet", row_group_size=1)
    assert pq.read_table(io.BytesIO(edited(path, change=str)[1]))["code"].to_pylist() == numbers.to_pylist()
    with pytest.warns(InputWarning, match="changed numbers are null") as warned:
        rows, copy = edited(path)
    assert data_cells(rows) == [[], [("code", "5550123")], [], [("code", "5550124")]]
    assert (pq.read_table(io.BytesIO(copy))["code"].to_pylist(), len(warned)) == ([None, 2024, None], 1)


def all_that_parquet_holds(data):
    file = pq.ParquetFile(io.BytesIO(data))
    table = file.read()
    dictionaries = [getattr(chunk, "dictionary", "") for column in table.columns for chunk in column.chunks]
    schema = table.schema.to_string(truncate_metadata=False)
    return f"{schema} {file.metadata.metadata} {file.metadata.to_dict()} {dictionaries} {table.to_pylist()}"


@pytest.mark.parametrize("columns", [(), ("who",)])
def test_no_old_text_stays_in_parquets_metadata_or_dictionaries(tmp_path, columns):
    unused = pa.DictionaryArray.from_arrays([0], ["a", "Ortiz"])
    inner = pa.struct([pa.field("x", pa.int8(), metadata={"comment": "Ortiz"})])
    table = pa.table({"who": ["Ortiz"], "kind": unused, "inner": pa.array([{"x": 1}], inner)})
    metadata = dict.fromkeys(["PANDAS_ATTRS", "pandas", "parquet.avro.schema", "Ortiz"], '{"by": "Ortiz"}')
    pq.write_table(table.replace_schema_metadata(metadata), path := tmp_path / "t.parquet")
    assert "Ortiz" not in all_that_parquet_holds(edited(path, None, *columns)[1])


def test_polars_reads_the_changed_cells_of_an_enum(tmp_path):
    kind = pl.Enum(["Ortiz", "Lind", "Oslo"])
    frame = pl.DataFrame({"who": ["Ortiz", None, "Oslo"], "all": [["Lind"], [], None]})
    frame.cast({"who": kind, "all": pl.List(kind)}).write_parquet(path := tmp_path / "t.parquet")
    _, copy = edited(path)
    assert pl.read_parquet(copy).rows() == [("[PER]", ["[PER]"]), (None, []), ("Oslo", None)]
    assert "Lind" not in all_that_parquet_holds(copy)


@pytest.mark.parametrize("index", [["Ortiz", "a"], pd.RangeIndex(5, 7), [4, 2]])
@pytest.mark.parametrize("index_name", ["by Lind", "n"])
def test_pandas_gets_its_index_and_types_back(tmp_path, index, index_name):
    def frame(change):
        columns = {
            "count": pd.array([1, None], "Int64"),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "at": pd.date_range("2024-01-01", periods=2, tz="Europe/Oslo"),
            change("Ortiz"): [change("Lind"), "x"],
        }
        labels = [change(own) for own in index] if isinstance(index[0], str) else index
        return pd.DataFrame(columns, pd.Index(labels, name=change(index_name)))

    original = frame(str)
    original.attrs = {"author": "Ortiz"}
    original.to_parquet(path := tmp_path / "t.parquet")
    _, copy = edited(path)
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(copy)), frame(hide))
    assert "Ortiz" not in all_that_parquet_holds(copy)


def test_parquet_without_rows_keeps_its_fields(tmp_path):
    pq.write_table(nested("", "Lind").schema.empty_table(), path := tmp_path / "t.parquet")
    assert pq.read_table(io.BytesIO(edited(path)[1])) == nested("", "[PER]").schema.empty_table()


def workbook(path, *rows):
    book = openpyxl.Workbook()
    book.active.title = "Ortiz"
    for row in rows:
        book.active.append(row)
    book.save(path)
    return book


def test_a_sheets_titles_and_headings_are_labels_and_its_long_numbers_cells(tmp_path):
    day = datetime.datetime(2024, 5, 1)
    rows = [["Report for Ortiz"], ["name", "code", "Lind"], ["Ortiz", 5550123, 5550124], [day, 2024, "Lind"]]
    workbook(path := tmp_path / "t.xlsx", *rows)
    with pytest.warns(InputWarning, match="line 2 is the header"):
        cells, copy = edited(path, None, "name", "code")
    assert data_cells(cells) == [[], [], [], [("name", "Ortiz"), ("code", "5550123")], []]
    sheet = openpyxl.load_workbook(io.BytesIO(copy))["PER"]
    assert list(sheet.values) == [
        ("Report for [PER]", None, None),
        ("name", "code", "[PER]"),
        ("[PER]", "[ID]", 5550124),
        (day, 2024, "Lind"),
    ]
    assert openpyxl.load_workbook(io.BytesIO(edited(path, change=str)[1])).active["B3"].value == 5550123


def test_what_a_workbook_hides_is_not_shown_by_its_copy(tmp_path):
    book = workbook(path := tmp_path / "t.xlsx", ["a", "b", "c"], ["Ortiz"], ["flat"], ["shown"])
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    book.active.row_dimensions[3].height = 0.1
    book.create_sheet("Secret").sheet_state = "hidden"
    book.save(path)
    with pytest.warns(InputWarning, match="left out the sheet 'Secret'") as warned:
        _, copy = edited(path)
    [sheet] = openpyxl.load_workbook(io.BytesIO(copy))
    assert [sheet.row_dimensions[row].hidden for row in range(1, 5)] == [False, True, True, False]
    assert [sheet.column_dimensions[column].hidden for column in "ABC"] == [False, True, False]
    assert (sheet["A2"].value, len(warned)) == ("[PER]", 1)
    assert b"Secret" not in ZipFile(io.BytesIO(copy)).read("xl/workbook.xml")
