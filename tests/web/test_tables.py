import gzip
import io
import zipfile
from base64 import b64encode

import openpyxl
import pytest
from made_up_corpus import onoma

from onoma import classify_file, profile
from onoma.formats.tables import read_columns
from onoma.web import limits

PAYEES = "\ufeffid;payee\r\n007;Qwx Limited\r\n2;Müller\r\n3;\r\n4;=1+1\r\n5;Qwx Limited\r\n".encode()


@pytest.fixture
def send(api):
    def post(step, file, format="csv", **options):
        upload = {"file": b64encode(file).decode(), "format": format}
        return api.post(f"/v1/table/{step}", json=upload | options)

    return post


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for place, value in cells.items():
            sheet[place] = value
    book.save(stream)
    return stream.getvalue()


def test_the_typed_file_is_the_command_lines(send, models, tmp_path):
    (path := tmp_path / "payees.csv").write_bytes(PAYEES)
    result = onoma("classify", "-i", path, "--column", "payee", "--model", models / "names.model")
    assert send("typed", PAYEES, column=1).content == result.stdout_bytes


def test_the_summary_counts_rows_and_lists_each_name_once(send):
    summary = send("summary", PAYEES, column=1).json()
    assert sum(count["rows"] for count in summary["counts"]) == 5
    assert {"type": None, "rows": 1} in summary["counts"]
    places = {row["name"]: (row["line"], row["rows"]) for row in summary["least_sure"]}
    assert places == {"Qwx Limited": (2, 2), "Müller": (3, 1), "=1+1": (5, 1)}


def test_the_names_to_check_are_the_command_lines(send, models, tmp_path):
    names = ["Qwx", "QWX", "Lake Anna", *(f"Anna Q{number % 7}" for number in range(20))]
    (path := tmp_path / "names.csv").write_text("\n".join(["name", *names]))
    options = ["--adapt", "--types", "PER,ORG", "--model", models / "names.model"]
    typed = onoma("classify", "-i", path, "--review", tmp_path / "review.csv", *options).stdout_bytes
    question = {"column": 0, "adapt": True, "types": ["PER", "ORG"]}
    assert send("typed", path.read_bytes(), **question).content == typed
    listed = send("summary", path.read_bytes(), review=3, **question).json()["least_sure"]
    assert [own["name"] for own in listed] == read_columns(tmp_path / "review.csv", ["name"])["name"][
        :3
    ].to_list()


def test_the_file_and_the_counts_are_the_librarys(send, classifier, tmp_path):
    (path := tmp_path / "payees.csv").write_bytes(PAYEES)
    options = {"adapt": True, "min_confidence": 0.7}
    summary = classify_file(path, tmp_path / "typed.csv", columns=["payee"], model=classifier, **options)
    assert send("typed", PAYEES, column=1, **options).content == (tmp_path / "typed.csv").read_bytes()
    counts = send("summary", PAYEES, column=1, **options).json()["counts"]
    assert [(own["type"], own["rows"]) for own in counts] == list(summary.counts["payee"].items())


def test_a_profile_is_the_librarys_with_the_first_rows(send, classifier, tmp_path):
    (path := tmp_path / "payees.csv").write_bytes(PAYEES)
    answer = send("profile", PAYEES).json()
    assert answer["profiles"] == [own._asdict() for own in profile(path, model=classifier)]
    assert answer["first_rows"][2] == {"line": 4, "cells": ["3", ""]}


def test_an_unsaved_formula_in_another_column_stops_no_profile(send):
    answer = send(
        "profile", workbook(a={"A1": "name", "B1": "sum", "A2": "Lake Q", "B2": "=1+1"}), "xlsx"
    ).json()
    assert answer["first_rows"] == [{"line": 2, "cells": ["Lake Q", ""]}]
    assert "cell B2" in answer["notes"][0]


def test_xlsx_holds_corrections_and_no_formula(send):
    response = send("typed", PAYEES, column=1, as_xlsx=True, corrections={"=1+1": "EVT-OC"})
    row = openpyxl.load_workbook(io.BytesIO(response.content)).active[5]
    assert [cell.value for cell in row] == ["4", "=1+1", "EVT-OC", 1]
    assert row[1].data_type == "s"


def test_a_workbook_offers_its_filled_sheets(send):
    file = workbook(one={"A1": "a", "B1": "b"}, two={"A1": "id", "B1": "Name", "B2": "Lake Q"})
    outline = send("columns", file, "xlsx").json()
    assert "“No header row”" in outline.pop("notes")[0]
    assert outline == {"columns": ["a", "b"], "suggested": None, "sheets": ["one", "two"]}
    assert send("columns", file, "xlsx", sheet="two").json()["suggested"] == 1
    typed = openpyxl.load_workbook(io.BytesIO(send("typed", file, "xlsx", sheet="two", column=1).content))
    assert [cell.value for cell in typed["two"]["C"]] == ["Name_type", "LOC-OT"]
    assert typed["one"]["B1"].value == "b"


def test_a_sheet_that_cannot_be_read_locks_out_no_other(send):
    file = workbook(
        cover={"A1": "Our accounts"}, data={"B1": "Report", "B2": "id", "C2": "Name", "XFD3": " "}
    )
    outline = send("columns", file, "xlsx").json()
    assert (outline["columns"], outline["sheets"]) == ([], ["cover", "data"])
    assert "may be a heading or data" in outline["notes"][0]
    assert send("columns", file, "xlsx", sheet="data").json()["columns"] == ["", "id", "Name", ""]


def test_the_layout_is_found_and_told_or_else_given(send):
    file = b"Costs, May\nWho;Sum\nA;1,50\nB;2,25\nAll;3,75\n"
    outline = send("columns", file).json()
    assert outline["columns"] == ["Who", "Sum"]
    for notes in (outline["notes"], send("summary", file, column=0).json()["notes"]):
        assert "line 2 is the header" in notes[0]
    assert send("typed", file, column=0).content.startswith(b"Costs, May\nWho;Sum;Who_type;Who_confidence\n")
    assert send("columns", file, header_row=3, separator=",").json()["columns"] == ["A;1", "50"]
    assert send("columns", file, no_header=True).json()["columns"] == ["1", "2"]


def test_a_column_without_names_has_no_types(send):
    summary = send("summary", b"id,name\n1,\n", column=1).json()
    assert summary == {"counts": [{"type": None, "rows": 1}], "least_sure": [], "notes": []}


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b"name\n", {}, "no rows"),
        (b"name\nM\xfcller\n", {}, "line 2: this is not utf-8"),
        (b"name,name_type\na,b\n", {}, "already has a column 'name_type'"),
        (PAYEES, {"column": 2}, "from 0 to 1"),
        (PAYEES, {"types": ["FISH"]}, "unknown type 'FISH'"),
        (PAYEES, {"format": "xlsx"}, "not an xlsx workbook"),
        (PAYEES, {"corrections": {"a": "=1"}}, "unknown type"),
        (gzip.compress(PAYEES), {}, "gzip"),
        (b"name," * 999 + b"\n" + b"a,b\n" * 10_001, {}, "10,000,000 cells"),
        (workbook(far={"A1": "name", "CV1000000": 1}), {"format": "xlsx"}, "10,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_told_its_cause(send, file, options, cause):
    response = send("typed", file, **{"column": 0} | options)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_workbook_that_unpacks_too_far_is_refused(send):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.UNPACKED_BYTES + 1))
    assert "unpacks to over" in send("columns", stream.getvalue(), "xlsx").json()["detail"]
