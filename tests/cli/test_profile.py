import csv
import gzip
import io
import json
from itertools import cycle, islice
from pathlib import Path

import polars as pl
import pytest
from made_up_corpus import onoma as run
from made_up_names import GIVEN, PEOPLE, SURNAMES

import onoma
from onoma.formats.tables import sampling

FIRMS = [f"{name} Holdings Ltd" for name in PEOPLE]
COLUMNS = {
    "owner": (PEOPLE, "PER", "personal names"),
    "firstName": (GIVEN, "PER", "given names"),
    "LAST_NAME": (SURNAMES, "PER", "surnames"),
    "employer": (FIRMS, "ORG-CO", "organisations"),
    "country": (["France", "Germany", "Kenya", "Japan", "Peru"], "LOC-GP", "places"),
    "any": (["Anna Berg", "Siemens AG", "Lake Baikal", "Siemens AG"], "ORG-CO", "mixed names"),
    "amount": (["-1,204.50", "7", "€ 3,20", "1e5", "EUR 12.00"], "OTHER", "numbers"),
    "last": (["2024-03-01", "12 March 2024", "Mar 3, 2021", "1/2/24 9:30 PM"], "OTHER", "dates or times"),
    "id": (["INV-2041", "a3f9c2e1", "SW1A 1AA", "NL91 ABNA 0417 1643 00"], "OTHER", "codes"),
    "mail": (["anna.berg@example.com", "john@example.org"], "OTHER", "e-mail addresses"),
    "site": (["https://example.com/anna", "www.example.org"], "OTHER", "web addresses or paths"),
    "phone": (["+44 20 7946 0958", "(555) 010-4477", "555-010-4477"], "OTHER", "phone numbers"),
    "paid": (["Yes", "No"], "OTHER", "yes or no"),
    "status": (["Active", "Closed", "Pending"], "OTHER", "categories"),
    "title": (["Mr", "Mrs", "Dr."], "OTHER", "categories"),
    "note": ([f"We wrote to {name} about the invoice." for name in PEOPLE], "OTHER", "free text"),
    "blank": ([" "], None, "nothing"),
}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {heading: list(islice(cycle(cells), 64)) for heading, (cells, *_) in COLUMNS.items()}
    pl.DataFrame(columns).write_csv("table.csv")


def test_each_column_is_told_for_what_it_is():
    rows = list(map(json.loads, run("profile", "table.csv", "--format", "jsonl").stdout.splitlines()))
    assert {row["column"]: (row["type"], row["holds"]) for row in rows} == {
        heading: tuple(rest) for heading, (_, *rest) in COLUMNS.items()
    }
    assert len(rows[0]["examples"]) == 3 and set(rows[0]["examples"]) <= set(PEOPLE)


def test_people_are_told_where_personal_names_are():
    printed = run("profile", "-", stdin=Path("table.csv").read_text("utf-8")).stdout.splitlines()
    assert printed[0].split() == ["column", "holds", "type", "share", "mix", "examples"]
    assert printed[-2:] == [
        "Personal names are in: owner, firstName, LAST_NAME, any (among other values)",
        "Names may also stand within: mail, note",
    ]


def test_shares_are_of_filled_rows_and_a_minority_of_people_is_told():
    pl.DataFrame({"payee": FIRMS[:30] * 2 + PEOPLE[:30] + ["-"] * 10 + [""] * 100}).write_csv("payees.csv")
    (payee,) = onoma.profile("payees.csv")
    assert payee[1:-1] == ("ORG-CO", 0.6, "organisations", True, 0.5, {"PER": 0.3, "OTHER": 0.1})


@pytest.mark.parametrize("count", [0, 2, 7])
def test_people_that_are_shown_are_also_told(count):
    others = [f"{kind} {name}" for kind in ("University of", "Ministry of", "Lake") for name in SURNAMES]
    pl.DataFrame({"donor": FIRMS + others + PEOPLE[:count], "sum": 5}).write_csv("donors.csv")
    _, row, *_, verdict = run("profile", "donors.csv").stdout.splitlines()
    assert (" PER " in row, verdict.startswith("Personal names are in: donor")) == (count > 0, count > 0)


def test_a_heading_that_only_ends_like_a_surnames_says_nothing():
    frame = pl.DataFrame({"model_name": ["Corolla", "Golf", "Fiesta", "Civic", "Passat", "Megane"]})
    assert onoma.profile(frame)[0][1:] == onoma.profile(frame.rename({"model_name": "car"}))[0][1:]


def test_surnames_need_no_heading_and_towns_are_none():
    surnames = "Scheuren Wintrow Garratt Hardin Gormley Kowalski Nakamura Petrov Fischer Moreau Costa".split()
    towns = "Harinagar Jhabua Rampur Leeds Hamburg Utrecht Lyon Porto Bergen Malmö Graz".split()
    pl.DataFrame({"a": surnames, "b": towns}).write_csv("bare.csv")
    assert [own.holds for own in onoma.profile("bare.csv")] == ["given names or surnames", "places"]


def test_no_cell_of_the_csv_starts_a_formula():
    Path("sums.csv").write_text("name,=total\nAnna Berg,=1+2\n")
    rows = list(csv.DictReader(io.StringIO(run("profile", "sums.csv", "--format", "csv").stdout)))
    assert (rows[1]["column"], rows[1]["examples"]) == ("'=total", "'=1+2")


@pytest.fixture
def long_sorted(monkeypatch):
    """A quarter are people, and they come first. The limits are lowered so that it counts as large."""
    for limit, value in {"_LARGE_BYTES": 1 << 20, "_MOST_CELLS": 20_000, "_PIECE_BYTES": 500}.items():
        monkeypatch.setattr(sampling, limit, value)
    return pl.DataFrame({"name": PEOPLE * 400 + FIRMS * 1200, "note": 'two, "quoted"\nlines'})


@pytest.mark.parametrize("path", ["sorted.csv", "sorted.jsonl", "sorted.parquet", "sorted.txt"])
def test_a_large_sorted_file_is_sampled_all_over(long_sorted, path):
    long_sorted.write_csv("sorted.csv")
    long_sorted.write_ndjson("sorted.jsonl")
    long_sorted.write_parquet("sorted.parquet", row_group_size=2000)
    Path("sorted.txt").write_text("\n".join(long_sorted["name"]))
    first = onoma.profile(path)[0]
    assert first.type == "ORG-CO"
    assert first.mix == {"PER": pytest.approx(0.25, abs=0.05)}


def test_of_a_large_packed_file_only_the_start_is_read_and_that_is_said(long_sorted):
    Path("sorted.csv.gz").write_bytes(gzip.compress(long_sorted.write_csv().encode(), 1))
    with pytest.warns(onoma.InputWarning, match="only the first"):
        assert onoma.profile("sorted.csv.gz")[0].type == "PER"


def test_a_table_without_rows_has_empty_columns():
    Path("empty.csv").write_text("name,amount\n")
    assert [own.holds for own in onoma.profile("empty.csv")] == ["nothing", "nothing"]
    assert (
        run("profile", "empty.csv", "--format", "csv").stdout.splitlines()[1] == "name,,,nothing,false,0.0,,"
    )
