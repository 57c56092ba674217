import io
import shutil
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from made_up_corpus import onoma as run

import onoma

SAMPLE = Path(__file__).parents[2] / "sample"
MATCH = "match", "-i", "payments.csv", "--column", "payee", "--list"


@pytest.fixture(autouse=True)
def sample_files(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def table(result):
    assert result.exit_code == 0, result.output
    return pl.read_csv(io.StringIO(result.stdout), infer_schema=False)


def test_the_file_comes_back_with_the_lists_columns():
    given, matched = pl.read_csv("payments.csv", infer_schema=False), table(run(*MATCH, "parties.csv"))
    assert matched[:, :4].equals(given)
    added = ["match", "match_confidence", "match_id", "match_country", "namesakes"]
    assert matched.columns[4:] == [f"payee_{own}" for own in added]
    assert matched["payee_match_id"].drop_nulls().to_list() == ["P1", "P2", "P4", "P3", "P7", "P1"]
    (namesakes,) = matched["payee_namesakes"].drop_nulls()
    assert sorted(namesakes.split(" | ")) == ["Thomas Whitlock [P5]", "Tobias Whitlock [P6]"]


def test_further_ranks_have_numbered_columns():
    (row,) = table(
        run("match", "T. Whitlock", "--list", "parties.csv", "--top", 2, "--format", "csv")
    ).to_dicts()
    assert {row["name_match_id"], row["name_match_id_2"]} == {"P5", "P6"}


def test_rows_without_an_id_are_one_entry_only_if_all_their_cells_are_equal():
    Path("list.csv").write_text("name,confidence\nLena Ortiz,a\nLena Ortiz,a\nOmar Lind,b\nOmar Lind,c\n")
    matched = table(run("match", "Lena Ortiz", "Omar Lind", "--list", "list.csv", "--format", "csv"))
    assert matched.select("name_match", "name_namesakes").rows() == [
        ("Lena Ortiz", None),
        (None, "Omar Lind | Omar Lind"),
    ]
    assert matched["name_match_list_confidence"][0] == "a"


def test_no_column_of_the_list_takes_the_place_of_another():
    Path("list.csv").write_text("name,confidence,phone,phone_2\nLena Ortiz,high,1,2\n")
    (row,) = table(run("match", "Lena Ortiz", "--list", "list.csv", "--top", 2, "--format", "csv")).to_dicts()
    assert float(row["name_match_confidence"]) > 0.5 and row["name_match_confidence_2"] is None
    own = ["name_match_list_confidence", "name_match_phone", "name_match_phone_2"]
    assert list(map(row.get, own)) == ["high", "1", "2"]


def test_an_alias_finds_its_entry_and_is_no_namesake():
    aliases = "Samuel Clemens; Mark Twayne"
    entries = pl.DataFrame(
        {"name": ["Lena Ortiz", "Mark Twain"], "Aliases": [None, aliases], "id": [None, None]}
    )
    matched = onoma.match_frame(pl.DataFrame({"name": ["CLEMENS, Samuel", "Mark Twain"]}), entries)
    assert matched.select("name_match", "name_namesakes").rows() == [("Mark Twain", None)] * 2


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ([*MATCH, "donors.csv"], "--list-column"),
        ([*MATCH, "parties.csv", "--list-column", "who"], "no column 'who'"),
        ([*MATCH, "parties.csv", "-o", "parties.csv"], "parties.csv"),
        (["dedupe", "-i", "donors.csv"], "--column"),
        (["dedupe", "-i", "donors.csv", "--column", "donor", "-o", "donors.csv"], "donors.csv"),
    ],
)
def test_mistakes_are_explained_and_destroy_nothing(arguments, told):
    result = run(*arguments)
    assert result.exit_code and told in result.stderr
    assert all(Path(own).read_bytes() == (SAMPLE / own).read_bytes() for own in ("parties.csv", "donors.csv"))


def test_dedupe_reads_a_pipe():
    grouped = table(run("dedupe", "-i", "-", "--column", "donor", stdin=Path("donors.csv").read_bytes()))
    assert grouped["donor_group"].to_list() == list("1213242")
    assert grouped["donor_canonical"][:2].to_list() == ["Kaveri Mills Ltd", "Mukesh Rao"]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_of_each_library_get_columns_and_numbers_stay_numbers(make):
    frame = make({"name": ["Cipla Limited", None, "CIPLA LTD"]})
    both = onoma.dedupe_frame(
        onoma.match_frame(frame, make({"name": ["Omar Lind", "Cipla Ltd"], "id": [0, 5]}))
    )
    assert type(both) is type(frame)
    assert pa.table(both).select(["name_match_id", "name_group"]).to_pydict() == {
        "name_match_id": [5, None, 5],
        "name_group": [1, None, 1],
    }
    with pytest.raises(onoma.InputError, match="already has"):
        onoma.dedupe_frame(both)


def test_a_far_candidate_is_not_counted_as_a_match(tmp_path):
    (names := tmp_path / "a.csv").write_text("name\nCipla Ltd\nLena Olsen\n")
    entries = pl.DataFrame({"name": ["Cipla Limited", "Lena Ortiz"]})
    counts = onoma.match_file(names, entries, tmp_path / "b.csv", top=3)
    assert pl.read_csv(tmp_path / "b.csv")["name_match"].null_count() == 0
    assert counts == {"matched": 1, "namesakes": 0, "no match": 1}
