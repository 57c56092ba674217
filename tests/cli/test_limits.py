"""Past each limit, under a cap on memory and on processor time. tests/web has those of requests."""

import json
from contextlib import suppress

import polars as pl
import pytest
from processes import capped, finish, start

pytestmark = pytest.mark.slow

CAPS = capped(DATA=1_500_000_000, CPU=30)


@pytest.fixture
def run(tmp_path):
    # Each thread has a stack, which counts as data.
    few_threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    return lambda command: start(tmp_path, *command.split(), prelude=CAPS, env=few_threads, bufsize=0)


@pytest.mark.parametrize(
    ("command", "opening", "endless", "problem"),
    [
        ("classify -i -", b"Oslo\n", b"x", "line is over the limit of 100,000,000"),
        ("classify -i - --column name", b'name,x\n"', b"x" * 99 + b"\n", "cell is over 100,000,000"),
        ("tag -i -", b"Oslo\n", b"x", "line is over the limit of 100,000,000"),
        ("train names - -o out.model", b"name,type\n", b"x", "line is over the limit of 100,000,000"),
        ("train tagger - -o out.model", b"Oslo B-LOC\n", b"x", "line is over the limit of 100,000,000"),
    ],
)
def test_an_endless_line_or_cell_is_refused(run, command, opening, endless, problem):
    process = run(command)
    with suppress(BrokenPipeError):
        process.stdin.write(opening)
        for _ in range(3000):
            process.stdin.write(endless * (1_000_000 // len(endless)))
    status, _, errors = finish(process)
    assert status == 1
    assert errors[-1].startswith("Error: standard input, line 2: ") and problem in errors[-1]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_an_oversized_cell_gets_no_type_and_loses_nothing(run, tmp_path, ending):
    names = ["Siemens AG", "Oslo " * 2_000_000, "Siemens AG".ljust(10_000), "x" * 10_001]
    pl.DataFrame({"name": names}).write_csv(tmp_path / "in.csv")
    status, _, errors = finish(run(f"classify -i in.csv -o out.{ending}"))
    read = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[ending]
    typed = read(tmp_path / f"out.{ending}")
    assert (status, typed["name"].to_list() == names) == (0, True)
    assert typed["name_type"].to_list() == ["ORG-CO", None, "ORG-CO", None]
    assert errors[0] == (
        "in.csv, line 3: this name and 1 more are over the limit of 10,000 characters, and given no type"
    )


def test_an_oversized_name_is_left_out_of_training(run):
    table = f"name,type\nAnna Berg,PER\n{'x' * 1_000_000},LOC\nAcme Ltd,ORG\n"
    status, _, errors = finish(run("train names - --method cossim -o out.model"), table.encode())
    assert (status, errors[-1].endswith("2 types, from 2 rows")) == (0, True)
    assert "standard input, line 3: this name is over the limit of 10,000 characters, and left out" in errors


def test_an_oversized_token_is_cut_in_raw_text_and_refused_in_a_corpus(run):
    token = "x" + "\u0301" * 1_000_000
    status, output, _ = finish(run("tag -i - --format jsonl"), f"{token}\n\nWe met Angela Merkel.".encode())
    assert (status, json.loads(output)["spans"][-1]["text"]) == (0, "Angela Merkel")
    status, _, errors = finish(run("evaluate tagger -"), f"Oslo B-LOC\n{token} O\n".encode())
    assert (status, len(errors)) == (1, 1)
    assert "line 2: the token is over the limit of 100,000 characters" in errors[0]


@pytest.mark.parametrize(
    ("command", "opening", "row", "limit"),
    [
        ("train names", "name,type\n", "Name {0},T{0}\n", "1,000"),
        ("train names --base default", "name,type\n", "Name {0},T{0}\n", "1,000"),
        ("train names --method svm-char", "name,type\n", "Name {0},T{0}\n", "1,000"),
        ("train tagger", "", "Name{0} B-T{0}\n\n", "250"),
    ],
)
def test_too_many_types_are_refused(run, command, opening, row, limit):
    rows = opening + "".join(map(row.format, range(50_000)))
    status, _, errors = finish(run(f"{command} - -o out.model"), rows.encode())
    assert (status, f"types and the limit is {limit}" in errors[-1]) == (1, True)


def test_a_sheets_width_of_empty_headings_is_quick(run):
    table = "name" + "," * 16_383 + "\nOslo\n"
    status, output, _ = finish(run("classify -i - --column name --format jsonl"), table.encode())
    assert (status, len(json.loads(output))) == (0, 16_386)
