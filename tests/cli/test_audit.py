import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from harvest.made_up_dumps import onoma
from harvest.stopping import STOPS, error_on_full_disk, run_until
from sklearn.metrics import cohen_kappa_score

from onoma import NameClassifier
from onoma.harvest import grouping

pytestmark = pytest.mark.slow

PEOPLE, LAKES = [f"Anna Berg{at}" for at in range(5)], [f"Lake Tana{at}" for at in range(5)]
TYPE_OF = dict.fromkeys(PEOPLE, "PER") | dict.fromkeys(LAKES, "LOC-OT")
ROWS = [
    *((name, label, "en") for name, label in TYPE_OF.items()),
    (LAKES[0], "PRO-AR", "en"),
    (LAKES[0], "loc-ot", "en"),
    ("=1+1", "PRO-AR", "de"),
]


@pytest.fixture(autouse=True)
def resource(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(ROWS, ["name", "type", "lang"], orient="row").write_csv("names.csv")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.model"
    NameClassifier().fit(list(TYPE_OF), list(TYPE_OF.values())).save(path)
    return path


def draw(folder, *options, resource="names.csv"):
    return onoma("audit", "draw", resource, "-o", folder, *options)


def fill(path, unaided, looked_up):
    """Answer as the resource does, but for the names given."""
    workbook = openpyxl.load_workbook("audit/sheets/en.xlsx")
    for _, name, first, second, _ in workbook.worksheets[0].iter_rows(min_row=2):
        first.value, second.value = (TYPE_OF | unaided)[name.value], looked_up.get(name.value)
    workbook.save(path)


@pytest.mark.parametrize("rows_in_memory", [1, 100])
def test_statistics(monkeypatch, rows_in_memory):
    monkeypatch.setattr(grouping, "_ROWS_IN_MEMORY", rows_in_memory)
    figures = json.loads(onoma("audit", "stats", "names.csv", "--json").stdout)
    assert (figures["rows"], figures["entries"], figures["most_types"]) == (13, 11, 2)
    assert figures["by_type"] == {"PER": 5, "LOC-OT": 5, "PRO-AR": 2}
    assert figures["by_language"] == {"en": 10, "de": 1}
    assert figures["ambiguities"] == {"LOC-OT/PRO-AR": 1}
    assert "LOC-OT/PRO-AR  Lake Tana0" in onoma("audit", "stats", "names.csv").stdout


def test_a_sample_is_blind_and_depends_on_the_seed_alone():
    pl.read_csv("names.csv").reverse().write_parquet("reversed.parquet")
    draw("a", "--size", 4, "--format", "csv")
    draw("b", "--size", 4, "--format", "csv", "--languages", "en", resource="reversed.parquet")
    draw("c", "--size", 4, "--format", "csv", "--seed", 1)
    first, same, other = (pl.read_csv(f"{folder}/sheets/en.csv") for folder in "abc")
    assert first.equals(same) and set(first["name"]) != set(other["name"])
    assert first.null_count().row(0) == (0, 0, 4, 4, 4)


def test_no_name_becomes_a_formula():
    draw("a")
    draw("b", "--format", "csv")
    cell = openpyxl.load_workbook("a/sheets/de.xlsx").worksheets[0]["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert ",'=1+1," in Path("b/sheets/de.csv").read_text()


def test_drawing_never_overwrites_sheets_nor_skips_a_language():
    assert "no names to sample in fr" in draw("audit", "--languages", "en,fr").stderr
    assert draw("audit").exit_code == 0
    assert "not empty" in draw("audit").stderr


def files_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.parametrize("stop", STOPS)
def test_a_stopped_draw_hands_out_nothing_and_the_next_is_whole(stop):
    run_until("onoma.harvest.audit.sheets.write_frame", stop, "audit", "draw", "names.csv", "-o", "audit")
    assert not Path("audit").exists()
    draw("audit", "--format", "csv")
    assert files_in(".") == ["audit", "names.csv"]
    assert files_in("audit/sheets") == ["de.csv", "en.csv", "instructions.txt"]


def test_drawing_on_a_full_disk_names_the_folder_and_leaves_nothing():
    line = error_on_full_disk(1000, "audit", "draw", "names.csv", "-o", "audit")
    assert line.startswith("Error: cannot write audit:")
    assert files_in(".") == ["names.csv"]


@pytest.mark.parametrize("spelling", [".", "../link"])
def test_an_empty_folder_is_filled_where_it_stands(monkeypatch, spelling):
    Path("empty").mkdir()
    Path("link").symlink_to("empty")
    monkeypatch.chdir("empty")
    assert draw(spelling, resource="../names.csv").exit_code == 0
    assert files_in(".") == ["key.json", "sheets"]


def test_one_name_beside_an_oversized_one_is_an_audit(model):
    Path("names.csv").write_text(f"name,type,lang\n{'x' * 40000},PER,en\n{PEOPLE[0]},PER,en\n")
    assert draw("audit").exit_code == 0
    fill("a.xlsx", {}, {})
    fill("b.xlsx", {}, {})
    result = onoma("audit", "score", "audit", "a.xlsx", "b.xlsx", "--model", model, "--json")
    english = json.loads(result.stdout)["languages"]["en"]
    assert (english["names"], english["labellers"]["a.xlsx"]["unaided"]["f1"]) == (1, 1)
    assert english["kappa"]["unaided"] is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"types": ["PER"], "cas',
        "[]",
        '{"types": 3, "cases": {}}',
        '{"types": ["PER"], "cases": {"n0": {"name": 1, "lang": "en", "types": "PER"}}}',
    ],
)
def test_a_damaged_or_missing_key_is_named(text):
    assert "has no key.json" in onoma("audit", "score", ".", "names.csv").stderr
    Path("key.json").write_text(text)
    assert "key.json is damaged" in onoma("audit", "score", ".", "names.csv").stderr


def test_scores_kappa_and_disagreements(model):
    draw("audit")
    unsure = {PEOPLE[0]: "ng", PEOPLE[1]: None, PEOPLE[2]: "LOC-OT", LAKES[0]: " pro-ar "}
    fill("a.xlsx", unsure, {PEOPLE[0]: "PER"})
    fill("b.xlsx", {}, {PEOPLE[2]: "LOC-OT"})
    command = ("audit", "score", "audit", "a.xlsx", "b.xlsx", "--model", model)
    result = json.loads(onoma(*command, "--json").stdout)
    english = result["languages"]["en"]
    unaided, looked_up = english["labellers"]["a.xlsx"].values()
    assert (unaided["precision"], unaided["recall"], unaided["f1"]) == (7 / 8, 7 / 10, 14 / 18)
    assert (looked_up["precision"], looked_up["recall"]) == (8 / 9, 8 / 10)
    first = ["NG", "NG", "LOC-OT", "PER", "PER", "PRO-AR", *["LOC-OT"] * 4]
    assert english["kappa"]["unaided"] == pytest.approx(cohen_kappa_score(first, list(TYPE_OF.values())))
    assert english["model"]["f1"] == 1
    assert {row["name"]: row["kind"] for row in result["disagreements"]} == {
        PEOPLE[1]: "labellers differ",
        PEOPLE[2]: "resource differs",
        LAKES[0]: "labellers differ",
    }
    assert "en a.xlsx 10 87.5 70.0 77.8 88.9 80.0 84.2 100.0" in " ".join(onoma(*command).stdout.split())


def test_a_fine_answer_is_right_in_a_resource_of_coarse_types(model):
    pl.DataFrame({"name": PEOPLE + LAKES, "type": ["PER"] * 5 + ["LOC"] * 5}).write_csv("names.csv")
    draw("audit", "--format", "csv")
    pl.read_csv("audit/sheets/und.csv").with_columns(unaided=pl.lit("PER")).write_csv("a.csv")
    result = json.loads(onoma("audit", "score", "audit", "a.csv", "--model", model, "--json").stdout)
    assert result["languages"]["und"]["model"]["f1"] == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sheet: sheet.with_columns(unaided=pl.lit("person")), "line 2: 'person' is not one of"),
        (lambda sheet: sheet.with_columns(unaided=None), "has no answers"),
        (lambda sheet: sheet.with_columns(id=pl.lit("n0")), "not of this audit"),
        (lambda sheet: sheet.head(9), "lacks the row"),
        (lambda sheet: pl.concat([sheet, sheet]), "is repeated"),
    ],
)
def test_a_spoilt_sheet_is_refused(model, spoil, message):
    draw("audit", "--format", "csv")
    spoil(pl.read_csv("audit/sheets/en.csv").with_columns(unaided=pl.lit("PER"))).write_csv("a.csv")
    result = onoma("audit", "score", "audit", "a.csv", "--model", model)
    assert result.exit_code == 1
    assert message in result.stderr


def test_answers_may_be_on_a_copy_of_the_sheet(model):
    draw("audit")
    fill("a.xlsx", {}, {})
    workbook = openpyxl.load_workbook("a.xlsx")
    workbook.copy_worksheet(workbook.worksheets[0]).title = "Final"
    workbook["Final"]["C2"] = "NG"
    workbook.save("a.xlsx")
    command = ("audit", "score", "audit", "a.xlsx", "--model", model, "--json")
    assert "--sheet" in onoma(*command).stderr
    english = json.loads(onoma(*command, "--sheet", "Final").stdout)["languages"]["en"]
    assert english["labellers"]["a.xlsx"]["unaided"]["recall"] == 0.9


@pytest.mark.parametrize("again", ["a.xlsx", "./a.xlsx", "link.xlsx"])
def test_one_sheet_is_not_two_labellers(again):
    draw("audit")
    fill("a.xlsx", {}, {})
    Path("link.xlsx").hardlink_to("a.xlsx")
    result = onoma("audit", "score", "audit", "a.xlsx", again)
    assert result.exit_code == 2 and "the same file" in result.stderr
