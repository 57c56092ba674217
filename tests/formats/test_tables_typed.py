"""The formats whose cells have types: JSON Lines, Parquet and xlsx."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from onoma.errors import InputError
from onoma.formats import files
from onoma.formats.tables import open_table, parquet, read_columns, write_table, xlsx_writer

TYPED = pl.DataFrame(
    {
        "name": pl.Series(["a", None, "c"], dtype=pl.Categorical),
        "small": pl.Series([1, None, 3], dtype=pl.UInt8),
        "id": [2**62 + 1, 2, 3],
        "price": [Decimal("1.10"), None, Decimal("2.00")],
        "when": [datetime(2024, 1, 2, tzinfo=UTC)] * 3,
        "day": [date(1850, 1, 2), date(2024, 1, 2), None],
        "took": [timedelta(hours=1)] * 3,
        "raw": [b"\xff", b"a", None],
        "tags": [["x"], [], None],
        "inner": [{"a": 1.5}] * 3,
    }
)


def convert(source, target):
    """Copy a table, adding each row's line."""
    with open_table(source) as table:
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


def sheet_rows(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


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
    assert_frame_equal(written.drop("at"), TYPED.head(rows))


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


def test_xlsx_cells_keep_their_types_and_number_formats(tmp_path):
    rows = [
        ["name", "x", "x", None],
        ["007", 7, datetime(2024, 1, 2, 3, 4), None],
        [None, None, None, None],
        [True, 1.5, time(3, 4), "aside"],
    ]
    source = save_workbook(tmp_path / "in.xlsx", Notes=[["read me"]], Data=[["Title"], [], *rows])
    workbook = openpyxl.load_workbook(source)
    workbook["Data"]["B4"].number_format = "000"
    workbook.save(source)
    target = convert(source, tmp_path / "out.xlsx")
    assert sheet_rows(target) == [[*row, at] for row, at in zip(rows, ["at", 4, 5, 6], strict=True)]
    assert openpyxl.load_workbook(target).active["B2"].number_format == "000"


def test_xlsx_dates_and_whole_numbers_read_as_plain_text(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", Data=[["name", "day"], [7, date(2024, 1, 2)], [1.5]])
    assert read_columns(source, ["name", "day"]).rows() == [("7", "2024-01-02", 2), ("1.5", None, 3)]


def test_xlsx_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "<r>&</r>", " a\r\n\x01b "]
    pl.DataFrame({"=name": texts}).write_parquet(tmp_path / "in.parquet")
    target = convert(tmp_path / "in.parquet", tmp_path / "out.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(target).active["A"]} == {"s"}
    assert read_columns(target, ["=name"])["=name"].to_list() == texts


def test_several_fitting_sheets_need_a_choice(tmp_path):
    source = save_workbook(tmp_path / "in.xlsx", May=[["name"], ["a"]], June=[["name"], ["b"]])
    with pytest.raises(InputError, match=r"--sheet.*'May', 'June'"):
        read_columns(source, ["name"])
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_columns(source, ["name"], sheet="July")
    assert read_columns(source, ["name"], sheet="june").rows() == [("b", 2)]


@pytest.mark.parametrize(
    ("text", "message"), [("a\n" * 3, "at most 3 rows"), ("a\n" + "b" * 32_768, "line 2, column 'name'")]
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
