import csv
import gzip
import io
import json
from pathlib import Path

import polars as pl
import processes
import pytest
import xlsxwriter
from made_up_corpus import onoma as run
from made_up_names import AMBIGUOUS, PEOPLE

import onoma
from onoma.formats import files
from onoma.formats.tables import read_columns, write_frame
from onoma.names import review
from onoma.names.review import ReviewList, read_corrections

COLUMN = [*AMBIGUOUS, *PEOPLE, "Jordan", "=Anna+Co", "Siemens AG"]


@pytest.fixture(autouse=True)
def payments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pl.DataFrame({"id": range(len(COLUMN)), "payee": COLUMN})
    frame.write_csv("payments.csv")
    return frame


def classify(*options, source="payments.csv"):
    return run("classify", "-i", source, "--column", "payee", *options)


def answers(text):
    rows = csv.DictReader(io.StringIO(text))
    return [(row["payee_type"], float(row["payee_confidence"])) for row in rows]


def adapted():
    return [(label, round(sure, 4)) for label, sure in onoma.classify(COLUMN, adapt=True)]


def edit(path, changes, column="payee_type", *, decimal_comma=False):
    frame = pl.read_csv(path)
    for row, label in changes.items():
        frame[row, column] = label
    if decimal_comma:
        frame = frame.with_columns(pl.col(pl.Float64).round(2).cast(pl.String).str.replace(r"\.", ","))
    frame.write_csv(path, separator=";" if decimal_comma else ",")


@pytest.mark.parametrize("source", ["payments.csv", "p.csv.gz", "p.jsonl", "p.parquet", "p.xlsx"])
def test_a_file_of_many_batches_is_adapted_as_one_column(payments, source, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 200)
    Path("p.csv.gz").write_bytes(gzip.compress(Path("payments.csv").read_bytes()))
    payments.write_ndjson("p.jsonl")
    payments.write_parquet("p.parquet", row_group_size=8)
    payments.write_excel("p.xlsx")
    assert answers(classify("--adapt", "--format", "csv", source=source).stdout) == adapted()


def test_a_pipe_is_adapted(tmp_path):
    process = processes.start(tmp_path, "classify", "-i", "-", "--column", "payee", "--adapt")
    printed, _ = process.communicate(Path("payments.csv").read_bytes())
    assert answers(printed.decode()) == adapted()


def test_arguments_are_adapted():
    printed = run("classify", "--adapt", "--format", "jsonl", *COLUMN).stdout.splitlines()
    assert [json.loads(line)["name_type"] for line in printed] == [label for label, _ in adapted()]


def test_the_count_suggests_adapting_only_where_it_would_change_much():
    towns = "Abingdon Barnsley Crewe Dudley Exeter Frome Goole Hexham Ilkley Jarrow Kendal Luton".split()
    more = "Redditch Bolton Morecambe Wigan Walsall Reading Chesterfield Gateshead Halifax Rochdale".split()
    teams = [f"{town} {ending}" for town in towns + more for ending in ("Rovers FC", "Football Club", "Town")]
    pl.DataFrame({"payee": teams + more}).write_csv("teams.csv")
    pl.DataFrame({"payee": PEOPLE}).write_csv("people.csv")
    assert "--adapt would change" in classify(source="teams.csv").stderr
    assert (
        "--adapt" not in classify("--adapt", source="teams.csv").stderr + classify(source="people.csv").stderr
    )


@pytest.mark.parametrize("kept", [4, 100])
def test_names_are_listed_by_their_rows_times_their_doubt(kept, monkeypatch):
    monkeypatch.setattr(review, "_FEWEST_CANDIDATES", kept)
    rows = [("rare", "A", 0.5), *[("Common", "B", 0.9), ("COMMON", "B", 0.9)] * 4, ("lost", None, None)]
    rows += [("listed", "A", 1.0), (" ", None, None), *((f"sure {n}", "A", 0.99) for n in range(20))]
    listing = ReviewList(3)
    for line, row in enumerate(rows, 2):
        listing.add(*pl.DataFrame([row], {"n": str, "t": str, "c": float}, orient="row"), [line])
    expected = [("lost", None, None, 1, 11), ("Common", "B", 0.9, 8, 3), ("rare", "A", 0.5, 1, 2)]
    assert listing.table().rows() == expected


@pytest.mark.parametrize("path", ["check.csv", "check.xlsx"])
def test_an_edited_review_goes_into_names(path):
    assert classify("--review", path).exit_code == 0
    listed = read_columns(path, ["name", "type", "confidence", "rows"]).drop("line")
    assert ("'=Anna+Co" if path.endswith("csv") else "=Anna+Co") in listed["name"]
    assert listed.filter(name="Jordan")["rows"].to_list() == ["2"]
    edits = {"Jordan": "BRAND", "Sydney": None, "=Anna+Co": "SHOP", "'=Anna+Co": "SHOP"}
    write_frame(listed.with_columns(type=pl.col("name").replace_strict(edits, default=pl.col("type"))), path)
    typed = dict(zip(COLUMN, answers(classify("--names", path, "--review", "next.csv").stdout), strict=True))
    assert (typed["Jordan"], typed["=Anna+Co"], typed["Austin"][1]) == (("BRAND", 1), ("SHOP", 1), 1)
    assert pl.read_csv("next.csv")["name"].to_list() == ["Sydney"]


@pytest.mark.parametrize("options", [[], ["--adapt"], ["--types", "PER,ORG"], ["--top", "2"]])
@pytest.mark.parametrize("row", [0, COLUMN.index("Jordan", 1)])
def test_a_name_corrected_in_one_row_of_the_output_is_corrected_in_all(options, row):
    classify("-o", "typed.csv", *options)
    edit("typed.csv", {row: "org-sp", 1: None}, decimal_comma=True)
    assert onoma.NameList.read("typed.csv").types_of(["Jordan", "Virginia", "Anna Berg"]) == [
        "ORG-SP",
        None,
        "PER",
    ]
    assert read_corrections(["typed.csv"], only_edits=True)["name", "type"].rows() == [("Jordan", "ORG-SP")]


def test_an_edited_output_is_taught_and_an_unedited_one_refused():
    classify("-o", "typed.csv")
    teach = ["train", "names", "typed.csv", "--base", "default", "-o", "mine.model"]
    assert "only the model's own answers" in run(*teach).stderr
    edit("typed.csv", {0: "ORG-SP"})
    assert "taught 1 row;" in run(*teach).stderr
    assert onoma.NameClassifier.load("mine.model").predict(["Jordan"]).tolist() == ["ORG-SP"]


def test_two_corrections_of_one_name_are_refused():
    classify("-o", "typed.csv")
    edit("typed.csv", {0: "ORG-SP", COLUMN.index("Jordan", 1): "ORG-ER"})
    assert (
        "typed.csv, line 2: 'Jordan' is ORG-SP here and ORG-ER on line 74"
        in classify("--names", "typed.csv").stderr
    )


def test_an_output_is_found_under_a_title_and_among_sheets():
    with xlsxwriter.Workbook("book.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Read me", "first"])
        sheet = book.add_worksheet("Data")
        rows = [["Report 2024"], [], ["to", "to_type", "to_confidence"], ["Ross Dene", "SHOP", 0.5]]
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    with pytest.warns(onoma.InputWarning, match="title"):
        assert onoma.NameList.read("book.xlsx").types_of(["Ross Dene"]) == ["SHOP"]


def test_two_columns_of_types_are_refused_unless_one_is_the_tables_own():
    Path("own.csv").write_text("name,type,account,account_type\nAcme,ORG,12,savings\n")
    assert read_corrections(["own.csv"])["name", "type"].rows() == [("Acme", "ORG")]
    Path("both.csv").write_text("name,type,name_type,name_confidence\nAcme,debit,ORG,0.5\n")
    with pytest.raises(onoma.InputError, match="both 'type' and 'name_type'"):
        read_corrections(["both.csv"])


@pytest.mark.parametrize("path", ["payments.csv", "typed.csv", "mine.csv", "check.pdf"])
def test_a_review_never_replaces_an_input_or_the_output(path):
    Path("mine.csv").write_text("name,type\nAcme,ORG\n")
    assert classify("-o", "typed.csv", "--names", "mine.csv", "--review", path).exit_code == 2
    assert not Path("typed.csv").exists()


def teach(path):
    return run("train", "names", path, "--base", "default", "-o", "mine.model")


def test_part_of_an_adapted_output_is_not_taught_as_corrections():
    classify("--adapt", "-o", "typed.csv")
    plain = pl.Series([answer.type for answer in onoma.classify(COLUMN)])
    changed = pl.read_csv("typed.csv").filter(pl.col("payee_type") != plain)[:1]
    changed.write_csv("part.csv")
    assert "line 2: cannot tell whether you corrected" in teach("part.csv").stderr
    changed.drop("payee_confidence").write_csv("part.csv")
    assert len(read_corrections(["part.csv"], only_edits=True)) == 1


@pytest.mark.parametrize("options", [(), ("--min-confidence", "0.9")])
def test_edits_are_told_where_confidences_were_saved_as_percentages(options):
    classify("-o", "typed.csv", *options)
    edit("typed.csv", {len(COLUMN) - 1: "BANK"})
    percentages = (pl.col("payee_confidence") * 100).round().cast(pl.Int64).cast(pl.String) + "%"
    pl.read_csv("typed.csv").with_columns(percentages).write_csv("typed.csv")
    assert read_corrections(["typed.csv"], only_edits=True)["name", "type"].rows() == [("Siemens AG", "BANK")]
    assert "has labels of its own: BANK" in classify("--names", "typed.csv").stderr


def test_an_edited_review_is_not_lost_to_the_next():
    for _ in range(2):
        classify("--review", "check.csv")
    edit("check.csv", {0: "BANK"}, "type")
    edited = Path("check.csv").read_bytes()
    assert "as check-1.csv" in classify("--review", "check.csv").stderr
    assert Path("check-1.csv").read_bytes() == edited


def test_an_output_in_the_inputs_encoding_is_a_list_of_names():
    Path("old.csv").write_bytes("payee;payee_type\nMüller;BANK\nLind;PER\n".encode("cp1252"))
    Path("new.csv").write_bytes("payee;id\nMüller;1\n".encode("cp1252"))
    result = classify("--encoding", "cp1252", "--names", "old.csv", source="new.csv")
    assert b"BANK" in result.stdout_bytes


def test_a_piped_table_without_a_column_gets_a_hint():
    assert "give --column" in run("classify", "-i", "-", stdin="id,payee,sum\n1,Lind,2\n").stderr
