import csv
import io
import json
import os
import pty
from functools import partial

import polars as pl
import processes
import pytest
from click.testing import CliRunner

from onoma import NameClassifier
from onoma.cli.main import main
from onoma.formats.model_file import SHIPPED
from onoma.formats.tables import read_columns

EXAMPLES = {
    "PER": ["Anna Berg", "Anna Lind", "Anna Holm", "Anna Dahl"],
    "ORG-CO": ["Acme GmbH", "Nova GmbH", "Orbit GmbH", "Delta GmbH"],
    "LOC-OT": ["Lake Kivu", "Lake Tana", "Lake Chad", "Lake Eyre"],
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.model"
    names, types = zip(*((name, label) for label, names in EXAMPLES.items() for name in names), strict=True)
    NameClassifier().fit(list(names), list(types)).save(path)
    return str(path)


@pytest.fixture
def classify(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, stdin=None: CliRunner().invoke(
        main,
        ["classify", *([] if "--model" in arguments else ["--model", model]), *arguments],
        input=stdin,
        catch_exceptions=False,
    )


@pytest.fixture
def start(model, tmp_path):
    return partial(processes.start, tmp_path, "classify", "--model", model)


def rows_of(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def test_names_are_shown_as_text(classify):
    header, first, second = classify("Anna Berg", "[red]x\x1b[2J\n").stdout.splitlines()
    assert header.split() == ["name", "type", "confidence"]
    assert first.split()[:3] == ["Anna", "Berg", "PER"]
    assert second.startswith(r"[red]x\x1b[2J\n")


@pytest.mark.parametrize("output_format", ["csv", "tsv", "jsonl"])
def test_arguments_give_the_same_bytes_as_a_table(classify, output_format):
    names = ["Anna Berg", "", 'a,"b"\tமதுரை', "a\rb"]
    table = "".join(json.dumps({"name": name}, ensure_ascii=False, separators=",:") + "\n" for name in names)
    options = ["--format", output_format, "--top", "2"]
    from_table = classify("-i", "-", "--input-format", "jsonl", *options, stdin=table)
    assert classify(*names, *options).stdout_bytes == from_table.stdout_bytes != b""


def test_a_table_gains_columns_and_a_count(classify):
    result = classify("-i", "-", "--column", "payee", "--top", "2", stdin="id,Payee\n007,Acme GmbH\nNA,\n")
    header, first, second = rows_of(result)
    assert header == ["id", "Payee", "payee_type", "payee_confidence", "payee_type_2", "payee_confidence_2"]
    assert first[:3] == ["007", "Acme GmbH", "ORG-CO"]
    assert float(first[3]) == round(float(first[3]), 4) >= float(first[5])
    assert second == ["NA", "", "", "", "", ""]
    assert result.stderr.split() == ["ORG-CO", "1", "no", "type", "1", "total", "2"]


def test_each_column_that_is_named_is_typed(classify):
    table = "payer,place\nAnna Berg,Lake Tana\n"
    result = classify("-i", "-", "--column", "place", "--column", "payer", stdin=table)
    header, row = rows_of(result)
    assert (header[2::2], row[2::2]) == (["place_type", "payer_type"], ["LOC-OT", "PER"])
    assert result.stderr.split() == [
        "place:",
        "LOC-OT",
        "1",
        "total",
        "1",
        "payer:",
        "PER",
        "1",
        "total",
        "1",
    ]


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl.gz", "parquet", "xlsx"])
def test_the_output_follows_its_extension(classify, ending):
    assert classify("-i", "-", "-o", f"out.{ending}", stdin="Lake Tana\n007\n").stdout == ""
    typed = read_columns(f"out.{ending}", ["name", "name_type", "name_confidence"])
    assert typed["name"].to_list() == ["Lake Tana", "007"]
    assert typed["name_type"][0] == "LOC-OT"


def test_types_limit_the_answer(classify):
    header, row = rows_of(classify("Anna Berg", "--types", "ORG-CO", "--top", "3", "--format", "csv"))
    assert (len(header), row[1]) == (3, "ORG-CO")


def test_types_make_no_name_of_junk(classify):
    options = ["--model", str(SHIPPED / "names.model"), "--types", "PER,ORG", "--format", "csv"]
    assert rows_of(classify("unknown", *options))[1] == ["unknown", "", ""]


def test_an_unsure_answer_is_withheld(classify):
    assert rows_of(classify("Zzyzx", "--min-confidence", "1", "--format", "csv"))[1] == ["Zzyzx", "", ""]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "either names"),
        ("Anna -i in.csv", 2, "either names"),
        ("Anna --column a", 2, "with -i"),
        ("Anna --no-header", 2, "with -i"),
        ("-i in.csv --no-header --header-row 2", 2, "leave out --header-row or leave out --no-header"),
        ("-i in.csv --separator semicolon", 2, "give one sign"),
        ("Anna --types FISH", 2, "FISH"),
        ("Anna --min-confidence nan", 2, "0 to 1"),
        ("Anna -o out.doc", 2, ".parquet"),
        ("Anna -o out.csv --format tsv", 2, "--format"),
        ("-i in.csv --column b -o ./in.csv", 2, "also an input"),
        ("-i in.csv", 1, "--column; its columns are 'a', 'b', 'a_type'"),
        ("-i in.csv --column a", 1, "already has a column 'a_type'"),
        ("-i in.csv --column b --encoding ascii", 1, "line 2"),
        ("-i absent.csv", 1, "absent.csv: No such file"),
        ("-i .", 1, "directory"),
        ("Anna -o absent/out.csv", 1, "absent/out.csv: No such file"),
        ("Anna --model in.csv", 1, "in.csv"),
    ],
)
def test_refusals(classify, tmp_path, arguments, status, message):
    content = "a,b,a_type\nKöln,2,3\n".encode()
    (tmp_path / "in.csv").write_bytes(content)
    result = classify(*arguments.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr.splitlines()[-1]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


def test_names_as_arguments_do_not_wait_for_polars(start):
    process = start("Anna Berg", "--format", "csv", prelude="import sys; sys.modules['polars'] = None")
    assert b"Anna Berg,PER" in process.communicate()[0]


def test_an_ascii_locale_changes_nothing(start):
    assert "மதுரை".encode() in start("மதுரை", env=processes.ASCII_LOCALE).communicate()[0]


def test_parquet_can_come_through_a_pipe(start):
    buffer = io.BytesIO()
    pl.DataFrame({"name": ["Anna Berg"]}).write_parquet(buffer)
    assert b"Anna Berg,PER" in start("-i", "-", "--input-format", "parquet").communicate(buffer.getvalue())[0]


def test_a_terminal_gets_a_progress_bar(start):
    screen, terminal = pty.openpty()
    start("-i", "-", stderr=terminal, env={"TERM": "xterm"}).communicate(b"Anna Berg\n" * 2)
    assert b"2 rows" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
