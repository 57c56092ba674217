"""The formats whose cells have types: JSON Lines, Parquet and xlsx."""

import json
import re
import tracemalloc
import zipfile
from contextlib import nullcontext
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from openpyxl.xml.constants import SHEET_MAIN_NS, XLSM, XLSX
from polars.testing import assert_frame_equal

from onoma.errors import InputError, InputWarning
from onoma.formats import files
from onoma.formats.layout import Layout
from onoma.formats.tables import open_table, parquet, read_columns, write_table, xlsx_writer

TYPED = pl.DataFrame(
    {
        "name": pl.Series(["a", None, "c"], dtype=pl.Categorical),
        "small": pl.Series([1, None, 3], dtype=pl.UInt8),
        "id": [2**62 + 1, 2, 3],
        "price": pl.Series([Decimal("1.10"), None, Decimal("2.00")], dtype=pl.Decimal(38, 2)),
        "when": [datetime(2024, 1, 2, tzinfo=UTC)] * 3,
        "day": [date(1850, 1, 2), date(2024, 1, 2), None],
        "took": [timedelta(hours=1)] * 3,
        "raw": [b"\xff", b"a", None],
        "tags": [["x"], [], None],
        "inner": [{"a": 1.5}] * 3,
    }
)


def convert(source, target, **layout):
    """Copy a table, adding each row's line."""
    with open_table(source, layout=Layout(**layout)) as table:
        numbered = table.with_columns(["at"], lambda batch: [pl.Series(batch.lines, dtype=pl.Int64)])
        write_table(numbered, target)
    return target


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def test_a_sheet_with_two_tables_loses_neither(tmp_path):
    rows = [["name", "sum"], ["A", 1], [], ["name", "sum", "note"], ["B", 2, "x"]]
    with pytest.raises(InputError, match=r"line 4: .* second table"):
        convert(save_workbook(tmp_path / "in.xlsx", Both=rows), tmp_path / "out.csv")


def test_json_lines_keep_their_own_text(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text('{"name": "a", "n": 1.10}\n\n{ }\r\n{"n": "007", "late": [1e5], "name": "\\ud800"}')
    assert convert(source, tmp_path / "out.jsonl").read_text().splitlines() == [
        '{"name": "a", "n": 1.10,"at":1}',
        '{"at":3}',
        '{"n": "007", "late": [1e5], "name": "\\ud800","at":4}',
    ]
    assert convert(source, tmp_path / "out.csv").read_text().splitlines() == [
        "name,n,late,at",
        "a,1.10,,1",
        ",,,3",
        "\\ud800,007,[100000.0],4",
    ]


@pytest.mark.parametrize("block_bytes", [8, 1 << 20])
def test_json_values_find_a_parquet_type(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block_bytes)
    source = tmp_path / "in.jsonl"
    source.write_text('{"n": 1, "mixed": 1}\n{"n": 2.5, "mixed": "x", "late": true}\n')
    rows = pl.read_parquet(convert(source, tmp_path / "out.parquet")).rows()
    assert rows == [(1.0, "1", None, 1), (2.5, "x", True, 2)]


@pytest.mark.parametrize("line", ['{"name": "b', "[1]", "{} {}"])
def test_a_bad_json_line_is_named(tmp_path, line):
    (tmp_path / "in.jsonl").write_text('{"name": "a"}\n' + line)
    with pytest.raises(InputError, match=r"in\.jsonl, line 2"):
        read_columns(tmp_path / "in.jsonl", ["name"])


@pytest.mark.parametrize("rows", [0, 3])
def test_parquet_types_survive(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    TYPED.head(rows).write_parquet(tmp_path / "in.parquet")
    written = pl.read_parquet(convert(tmp_path / "in.parquet", tmp_path / "out.parquet"))
    assert_frame_equal(written.drop("at"), TYPED.head(rows), categorical_as_str=True)


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "jsonl", "xlsx"])
def test_parquet_goes_into_every_format_without_rounding(tmp_path, ending):
    TYPED.write_parquet(tmp_path / "in.parquet")
    target = convert(tmp_path / "in.parquet", tmp_path / f"out.{ending}")
    frame = read_columns(target, ["id", "day", "tags", "raw"]).drop("line")
    assert frame.row(0) == (str(2**62 + 1), "1850-01-02", '["x"]', "\\xff")


def test_repeated_headings_are_numbered_where_they_must_differ(tmp_path):
    (tmp_path / "in.csv").write_text("x,x,x_2,\n1,2,3,4\n")
    expected = {"x": "1", "x_3": "2", "x_2": "3", "": "4", "at": 2}
    assert json.loads(convert(tmp_path / "in.csv", tmp_path / "out.jsonl").read_text()) == expected
    assert pl.read_parquet(convert(tmp_path / "in.csv", tmp_path / "out.parquet")).to_dicts() == [expected]


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, part, change):
    parts = parts_of(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, change(content) if name == part else content)


def test_a_workbook_comes_back_whole(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "read me")
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        sheet.merge_range("A1:F1", "Title")
        sheet.write_row("A3", ["name", "net", "gross"], bold)
        for row, name in ((4, "007"), (6, "B")):
            sheet.write_url(f"A{row}", "https://example.org", string=name)
            sheet.write(f"B{row}", row)
            sheet.write_formula(f"C{row}", f"=B{row}*2", None, row * 2)
        sheet.write("D6", "aside")
        sheet.write_blank("E4", None, book.add_format({"num_format": "dd.mm.yyyy"}))
        sheet.write("G4", "further aside")
        sheet.write_comment("A4", "a comment")
        sheet.set_column("A:A", 40)
        sheet.set_row(5, options={"hidden": True})
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$B$4:$B$6"})
        sheet.insert_chart("J2", chart)
    with pytest.warns(InputWarning, match="only the sheet 'Data'|line 3 is the header"):
        target = convert(source, tmp_path / "out.xlsx")
    before, after = parts_of(source), parts_of(target)
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet2.xml"]
    written = openpyxl.load_workbook(target)["Data"]
    assert [cell.value for cell in written["E"]] == [None, None, "at", 4, None, 6]
    assert [cell.value for cell in written[4]] == ["007", 4, "=B4*2", None, 4, None, "further aside"]
    assert (written["A1"].value, written["E3"].font.bold, written["E4"].is_date) == ("Title", True, False)
    assert written["A6"].hyperlink.target.startswith("https://example.org")
    assert (written.row_dimensions[6].hidden, int(written.column_dimensions["A"].width)) == (True, 40)
    assert pd.read_excel(target, "Data", header=2)[["gross", "at"]].dropna().values.tolist() == [
        [8, 4],
        [12, 6],
    ]


def test_a_filter_takes_the_new_columns_in(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        for title in ("Jo's & Al's", "Other"):
            sheet = book.add_worksheet(title)
            sheet.write_column("B2", ["name", "a"])
            sheet.autofilter("B2:B3")
    target = convert(source, tmp_path / "out.xlsx", sheet="Jo's & Al's")
    assert [sheet.auto_filter.ref for sheet in openpyxl.load_workbook(target)] == ["B2:C3", "B2:B3"]
    assert re.findall(rb"!\$B\$2:\$(.)", parts_of(target)["xl/workbook.xml"]) == [b"C", b"B"]


@pytest.mark.parametrize("is_next", [True, False])
def test_an_excel_table_takes_the_new_columns_in_or_is_named(tmp_path, is_next):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        columns = [{"header": "name", "total_string": "Total"}, {"header": "sum", "total_function": "sum"}]
        sheet = book.add_worksheet()
        sheet.add_table("A1:B3", {"columns": columns, "data": [["a", 1]], "total_row": True})
        sheet.write("C2", None if is_next else "aside")
    with nullcontext() if is_next else pytest.warns(InputWarning, match="'Table1' cannot take"):
        written = openpyxl.load_workbook(convert(source, tmp_path / "out.xlsx")).active
    table = written.tables["Table1"]
    assert (table.ref, table.autoFilter.ref) == (("A1:C3", "A1:C2") if is_next else ("A1:B3", "A1:B2"))
    assert table.column_names == ["name", "sum", "at"][: 2 + is_next]
    assert written["C3"].value is None


def test_new_columns_pass_by_those_that_only_look_free(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", "a"])
        sheet.write_formula("B2", '=""', None, "none")
        sheet.merge_range("C2:D2", "")
        sheet.set_column("E:E", options={"hidden": True})
    rewrite(source, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b">none<", b"><"))
    written = openpyxl.load_workbook(convert(source, tmp_path / "out.xlsx")).active
    assert [cell.value for cell in written[2]] == ["a", '=""', None, None, None, 2]


def test_a_sheet_with_prefixes_and_no_cell_references_gains_its_columns(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", Data=[["name"]])
    cell = "<x:c t='inlineStr'><x:is><x:t>{}</x:t></x:is></x:c>".format
    rows = "".join(f"<x:row>{cell(text)}<x:c/><x:c/></x:row>" for text in ("name", "Köln"))
    sheet = f"<x:worksheet xmlns:x='{SHEET_MAIN_NS}'><x:sheetData>{rows}</x:sheetData></x:worksheet>"
    rewrite(source, "xl/worksheets/sheet2.xml", lambda _: sheet.encode())
    written = openpyxl.load_workbook(convert(source, tmp_path / "out.xlsx"))["Data"]
    assert list(written.values) == [("name", "at", None), ("Köln", 2, None)]


def test_a_workbook_with_macros_keeps_its_extension(tmp_path):
    source = save_workbook(tmp_path / "in.xlsm", Data=[["name"], ["a"]])
    with pytest.raises(InputError, match=r"has no macros: .* \.xlsx"):
        convert(source, tmp_path / "out.xlsm")
    rewrite(source, "[Content_Types].xml", lambda xml: xml.replace(XLSX.encode(), XLSM.encode()))
    with pytest.raises(InputError, match=r"has macros: .* \.xlsm"):
        convert(source, tmp_path / "out.xlsx")
    assert read_columns(convert(source, tmp_path / "out.xlsm"), ["at"]).rows() == [("2", 2)]


def test_a_formula_with_no_saved_value_is_not_a_blank(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", Data=[["name", "twice"], ["a", "=A2&A2"]])
    assert openpyxl.load_workbook(convert(source, tmp_path / "out.xlsx"))["Data"]["B2"].value == "=A2&A2"
    for attempt in (lambda: convert(source, tmp_path / "out.csv"), lambda: read_columns(source, ["twice"])):
        with pytest.raises(InputError, match="cell B2: this formula has no saved value"):
            attempt()


def test_shared_text_is_unescaped_once(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        book.add_worksheet().write_column("A1", ["col_x0020_name", "a\rb"])
    assert read_columns(source, ["col_x0020_name"]).rows() == [("a\rb", 2)]
    with open_table(source, ["col_x0020_name"]) as table:
        doubled = table.with_columns(["<&_x0020_x0020_ம"], lambda batch: [batch.text(0)])
        write_table(doubled, tmp_path / "out.xlsx")
    assert read_columns(tmp_path / "out.xlsx", ["<&_x0020_x0020_ம"]).rows() == [("a\rb", 2)]


def test_a_sheet_without_a_header_keeps_its_first_row(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", Data=[["Acme Ltd"], ["Oslo"]])
    with pytest.raises(InputError, match="no_header=True"):
        convert(source, tmp_path / "out.xlsx")
    written = openpyxl.load_workbook(convert(source, tmp_path / "out.xlsx", no_header=True))["Data"]
    assert list(written.values) == [("Acme Ltd", 1), ("Oslo", 2)]


def test_a_cover_sheet_is_not_taken_for_the_data(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", Cover=[["Name", "Jo"]], Data=[["payee"], ["a"], ["b"]])
    with pytest.raises(InputError, match=r"sheet=.* to choose"):
        convert(source, tmp_path / "out.csv")


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_a_stray_cell_far_to_the_right_costs_one_column(tmp_path, ending):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", *["a"] * 500])
        sheet.write("XFD9", "stray")
    assert peak_bytes(lambda: convert(source, tmp_path / f"out.{ending}")) < 20e6
    assert read_columns(tmp_path / f"out.{ending}", [""]).rows() == [("stray", 9)]


def test_a_new_key_on_each_line_costs_no_column_of_blanks(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text("".join(f'{{"name":"a","key{number}":1}}\n' for number in range(3000)))
    assert peak_bytes(lambda: convert(source, tmp_path / "out.jsonl")) < 20e6
    assert (tmp_path / "out.jsonl").read_text().endswith('{"name":"a","key2999":1,"at":3000}\n')
    with pytest.raises(InputError, match="3,002 columns that are nearly all empty: write it as jsonl"):
        convert(source, tmp_path / "out.csv")


def test_a_long_integer_is_not_rounded_to_join_another_batchs_fractions(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 8)
    (tmp_path / "in.jsonl").write_text(f'{{"n": {2**60 + 1}}}\n{{"n": 2.5}}\n')
    written = pl.read_parquet(convert(tmp_path / "in.jsonl", tmp_path / "out.parquet"))
    assert written["n"].to_list() == [str(2**60 + 1), "2.5"]


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 4, name="id"), pd.Index(["x", "y", "z"], name="id")])
def test_pandas_reads_back_its_own_frame(tmp_path, monkeypatch, index):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    columns = {
        "name": pd.Categorical(["a", None, "c"], ["c", "unused", "a"], ordered=True),
        "count": pd.array([1, None, 2**60 + 1], "Int64"),
        "when": pd.date_range("2024-01-01", periods=3, tz="+05:30", unit="ns"),
        "month": pd.period_range("2024-01", periods=3, freq="M"),
    }
    pd.DataFrame(columns, index).to_parquet(tmp_path / "in.parquet")
    frame = pd.read_parquet(tmp_path / "in.parquet")
    written = pd.read_parquet(convert(tmp_path / "in.parquet", tmp_path / "out.parquet"))
    pd.testing.assert_frame_equal(written, frame.assign(at=[1, 2, 3]))
    with pytest.raises(InputError, match="column 'month', has periods"):
        convert(tmp_path / "in.parquet", tmp_path / "out.csv")
    as_text = read_columns(tmp_path / "in.parquet", ["id", "when"])
    assert as_text.row(2)[:2] == (str(index[2]), "2024-01-03 00:00:00+05:30")


def test_pandas_reads_back_a_frame_whose_columns_are_numbered(tmp_path):
    pd.DataFrame([["a", 1]]).to_parquet(tmp_path / "in.parquet")
    with pytest.warns(InputWarning, match="labels as text"):
        convert(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").to_dict("records") == [{"0": "a", "1": 1, "at": 1}]


def int96(path, **columns):
    pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True, store_schema=False)
    return path


def test_int96_times_keep_their_years_or_their_nanoseconds(tmp_path):
    far = [datetime(9999, 12, 31), None, datetime(1601, 1, 1, 0, 0, 0, 1)]
    fine, target = pa.array([1, None, 2**60 + 1], pa.timestamp("ns")), tmp_path / "out.parquet"
    written = pq.read_table(convert(int96(tmp_path / "in.parquet", t=far, ts=[[day] for day in far]), target))
    assert (written["t"].to_pylist(), written["ts"].to_pylist()) == (far, [[day] for day in far])
    assert pq.read_table(convert(int96(tmp_path / "in.parquet", t=fine), target))["t"].chunk(0) == fine
    with pytest.raises(InputError, match="'fine' has nanoseconds and 'far' has years outside"):
        convert(int96(tmp_path / "in.parquet", far=far, fine=fine), target)


ODD_TYPES = {
    "integer keys": (pa.array([[(1, "a")]], pa.map_(pa.int32(), pa.string())), {"1": "a"}),
    "date keys": (pa.array([[(date(2024, 1, 2), 1)]], pa.map_(pa.date32(), pa.int8())), {"2024-01-02": 1}),
    "repeated keys": (pa.array([[(1, 2), (1, 3)]], pa.map_(pa.int8(), pa.int8())), [[1, 2], [1, 3]]),
    "offset": (
        pa.array([[datetime(2024, 1, 2, tzinfo=timezone(timedelta(hours=5.5)))]]),
        ["2024-01-02 00:00:00+05:30"],
    ),
    "no such zone": (pa.array([0], pa.timestamp("ms", "Moon/Base")), "1970-01-01 00:00:00+00:00"),
    "long decimal": (pa.array([Decimal(10**50 + 1)], pa.decimal256(60)), str(10**50 + 1)),
    "half float": (pa.array([1.5]).cast(pa.float16()), 1.5),
    "fixed bytes": (pa.array([b"ab"], pa.binary(2)), "ab"),
    "fixed list": (pa.array([[1.5, float("nan")]], pa.list_(pa.float64(), 2)), [1.5, None]),
    "uuid": (pa.array([bytes(16)], pa.uuid()), "00000000-0000-0000-0000-000000000000"),
    "nanoseconds": (pa.array([1], pa.timestamp("ns")), "1970-01-01 00:00:00.000000001"),
    "infinity": (pa.array([[-float("inf")]]), ["-inf"]),
    "far year within": (pa.array([{"t": 2**62}], pa.struct({"t": pa.timestamp("us", "UTC")})), {"t": 2**62}),
    "far year": (pa.array([2**62], pa.timestamp("ms")), 2**62),
}


@pytest.mark.parametrize(("array", "as_json"), ODD_TYPES.values(), ids=ODD_TYPES)
def test_whatever_pyarrow_reads_goes_into_every_format(tmp_path, capfd, array, as_json):
    pq.write_table(pa.table({"name": [b"a"], "odd": array}), source := tmp_path / "in.parquet")
    written, own = pq.read_table(convert(source, tmp_path / "out.parquet")), pq.read_table(source)
    assert (written["odd"].type, str(written["odd"])) == (own["odd"].type, str(own["odd"]))
    assert json.loads(convert(source, tmp_path / "out.jsonl").read_text())["odd"] == as_json
    for ending in ("csv", "xlsx"):
        assert len(read_columns(convert(source, tmp_path / f"out.{ending}"), ["odd"])) == 1
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize(
    ("ticks", "kind", "text"),
    [
        (1000, pa.timestamp("ms", "+05:30"), "1970-01-01 05:30:01+05:30"),
        (1001, pa.timestamp("ns", "-03:30"), "1969-12-31 20:30:00.000001001-03:30"),
        (-1, pa.timestamp("ns"), "1969-12-31 23:59:59.999999999"),
        (1, pa.time64("ns"), "00:00:00.000000001"),
        (1250, pa.time32("ms"), "00:00:01.25"),
        (-1, pa.duration("ns"), "-PT0.000000001S"),
        (2**62, pa.duration("s"), f"PT{2**62}S"),
    ],
)
def test_a_time_keeps_its_zone_and_its_last_digit(tmp_path, ticks, kind, text, ending):
    pq.write_table(pa.table({"t": pa.array([ticks, None], kind)}), source := tmp_path / "in.parquet")
    [written] = read_columns(convert(source, tmp_path / f"out.{ending}"), ["t"])["t"]
    assert written.rstrip("0") == text.rstrip("0")


def test_a_page_with_a_wrong_checksum_is_refused(tmp_path):
    pq.write_table(pa.table({"name": ["Oslo"]}), path := tmp_path / "in.parquet", write_page_checksum=True)
    path.write_bytes(path.read_bytes().replace(b"Oslo", b"Osla"))
    with pytest.raises(InputError, match="checksum"):
        read_columns(path, ["name"])


def test_a_folder_of_parts_is_explained(tmp_path):
    (tmp_path / "part-00000.parquet").touch()
    with pytest.raises(InputError, match="is a folder of parts"):
        read_columns(tmp_path, ["name"])


def test_spark_is_told_of_the_new_columns(tmp_path):
    key, field = b"org.apache.spark.sql.parquet.row.metadata", {"name": "name", "type": "string"}
    metadata = {key: json.dumps({"type": "struct", "fields": [field]}), b"origin": b"ours"}
    pq.write_table(pa.table({"name": ["a"]}, metadata=metadata), tmp_path / "in.parquet")
    with open_table(tmp_path / "in.parquet") as table:
        write_table(table.with_columns(["again"], lambda batch: [batch.text(0)]), tmp_path / "out.parquet")
    written = pq.read_metadata(tmp_path / "out.parquet").metadata
    assert [field["name"] for field in json.loads(written[key])["fields"]] == ["name", "again"]
    assert written[b"origin"] == b"ours"


def test_xlsx_dates_and_whole_numbers_read_as_plain_text(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", Data=[["name", "day"], [7, date(2024, 1, 2)], [1.5]])
    assert read_columns(source, ["name", "day"]).rows() == [("7", "2024-01-02", 2), ("1.5", None, 3)]


@pytest.mark.parametrize(
    ("number_format", "number", "text"),
    [
        *(
            (number, 45293, "2024-01-02")
            for number in (27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59), 71, 81)
        ),
        *((number, 0.5, "12:00:00") for number in (32, 33, 34, 55, 56, 75)),
        *((code, 45293, "2024-01-02") for code in ('[$-411]ggge"年"m"月"', '[$-404]e"年"', "[$-411]aaaa")),
        *((code, 45293, "45293") for code in (11, 37, 59, "0.0E+0", "G/標準", '[Red]General" e"', "0\\e")),
    ],
)
def test_xlsx_east_asian_dates_are_dates(tmp_path, number_format, number, text):
    with xlsxwriter.Workbook(tmp_path / "plain.xlsx") as book:
        style = book.add_format({"num_format": number_format if isinstance(number_format, str) else 14})
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["day", number], style)
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
        zipfile.ZipFile(tmp_path / "in.xlsx", "w") as local,
    ):
        for name in plain.namelist():  # a built-in format has only its number
            local.writestr(name, plain.read(name).replace(b'FmtId="14"', f'FmtId="{number_format}"'.encode()))
    assert read_columns(tmp_path / "in.xlsx", ["day"]).rows() == [(text, 2)]


def test_xlsx_text_stays_text(tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "https://example.org",
        "007",
        "<r>&</r>",
        "😀" * 16_383,
        " a\r\n\x01b ",
        "a_x0020_b",
        "<r>_x0020_\x01</r>",
        "_x0020_x0020_",
        "x005F_",
    ]
    pl.DataFrame({"=name": texts}).write_parquet(tmp_path / "in.parquet")
    target = convert(tmp_path / "in.parquet", tmp_path / "out.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(target).active["A"]} == {"s"}
    assert read_columns(target, ["=name"])["=name"].to_list() == texts


def test_several_fitting_sheets_need_a_choice(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", May=[["name"], ["a"]], June=[["name"], ["b"]])
    with pytest.raises(InputError, match=r"sheet=.*'May', 'June'"):
        read_columns(source, ["name"])
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_columns(source, ["name"], layout=Layout(sheet="July"))
    assert read_columns(source, ["name"], layout=Layout(sheet="june")).rows() == [("b", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n" * 3, "at most 3 rows"),
        *((f"a\n{cell}", "line 2, column 'name'") for cell in ("b" * 32_768, "😀" * 16_384)),
    ],
    ids=["rows", "letters", "emoji"],
)
def test_what_xlsx_cannot_hold_is_refused(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", 3)
    (tmp_path / "in.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        convert(tmp_path / "in.txt", tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize("ending", ["parquet", "xlsx", "jsonl"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: b"name\na\n"])
def test_empty_cut_off_and_foreign_files_are_refused(tmp_path, ending, damage):
    (tmp_path / "in.txt").write_text("a\nb\n")
    path = convert(tmp_path / "in.txt", tmp_path / f"bad.{ending}")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=rf"bad\.{ending}"):
        read_columns(path, ["name"])
