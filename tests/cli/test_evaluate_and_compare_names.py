import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from made_up_names import made_up_names

from onoma.cli.main import main

pytestmark = pytest.mark.slow

CORPUS = """Anna B-PER
Berg I-PER
of O
Acme B-ORG
Limited I-ORG
left O
Lake B-LOC
Tana I-LOC

Lake B-ORG
Hotels I-ORG
and O
Anna B-PER
at O
Jazz B-MISC
Festival I-MISC
"""


def run(command, stdin=None):
    return CliRunner().invoke(main, command.split(), input=stdin, catch_exceptions=False)


def figures(command, stdin=None):
    return json.loads(run(f"{command} --json", stdin).stdout)


def recalls(summary):
    return {row["type"]: row["recall"] for row in summary["by_type"] if row["excluded"] == 0}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made_up_names().write_csv("names.csv")
    assert run("train names names.csv -o m --method cossim --multiword --deduplicate").exit_code == 0


def test_the_terminal_shows_percentiles_types_and_languages():
    lines = [line.split() for line in run("evaluate names names.csv --model m").stdout.splitlines()]
    assert ["0%", "100.0", "100.0", "100.0", "0.0", "100.0", "100.0"] in lines
    assert {("PER", "20"), ("hi", "40"), ("Mean", "over")} <= {tuple(line[:2]) for line in lines}


@pytest.mark.parametrize("source", ["corpus.conll", "corpus.tsv", "- --corpus"])
def test_a_corpus_is_scored_as_in_the_outside_evaluation(source):
    for name in ("corpus.conll", "corpus.tsv"):
        Path(name).write_text(CORPUS.replace(" ", "\t"))
    summary = figures(f"evaluate names {source} --model m", CORPUS)
    assert recalls(summary) == {"PER": 1, "ORG": 0.5, "MISC": 1}
    assert summary["left_out"] == {"labelled LOC": 1, "not multi-word": 1}
    assert [(m["name"], m["answer"]) for m in summary["mistakes"]] == [("Lake Hotels", "LOC")]


def test_coarse_labels():
    table = "name,type\nAnna,per\nAcme Limited,ORG\nLake Tana,LOC\n"
    assert recalls(figures("evaluate names - --model m", table)) == {"ORG": 1}
    assert recalls(figures("evaluate names - --model m --scheme coarse", table)) == {
        "PER": 1,
        "ORG": 1,
        "LOC": 1,
    }


def test_types_limit_both_the_cases_and_the_ranking():
    table = "name,type\nLake Lake Anna,PER\nLake Tana,LOC-OT\nZeppelin,airship\n"
    assert recalls(figures("evaluate names - --model m --map airship=", table)) == {"PER": 0, "LOC-OT": 1}
    assert recalls(figures("evaluate names - --model m --types per,ORG", table)) == {"PER": 1}


@pytest.mark.parametrize(
    ("command", "table", "status", "message"),
    [
        ("evaluate names t.csv --model m", "name,type\nZeppelin,airship\n", 1, "no type airship"),
        ("evaluate names t.csv --model m", "name,type\nA Ltd,ORG-CO\nB Ltd,ORG\n", 1, "no type ORG"),
        ("evaluate names t.csv --model m", "name,kind\nAnna,PER\n", 1, "no column 'type'"),
        ("evaluate names t.csv --model m", "name,type\nAcme,ORG\n", 1, "not multi-word"),
        ("evaluate names t.csv --model m --map PER=", "name,type\nAnna,PER\n", 1, "no names are left"),
        ("evaluate names names.csv --model m --types SHIP", "", 2, "unknown type"),
        ("compare names names.csv --methods svm", "", 2, "unknown method"),
        ("compare names names.csv --protocol random", "", 2, "entity, papers"),
        ("compare names names.csv --types PER", "", 1, "at least two types"),
        ("train names names.csv -o n --method cossim --dev names.csv", "", 1, "no use for dev"),
    ],
)
def test_mistakes_are_explained(command, table, status, message):
    Path("t.csv").write_text(table)
    result = run(command)
    assert result.exit_code == status and message in result.stderr


@pytest.mark.parametrize("name", ["Lake <script>alert(1)</script>", "<script> matches nothing"])
def test_the_report_stands_alone_and_escapes_the_users_text(name):
    table = f"name,type,lang\n{name},PER,<script>\nzzz,PER,en\n"
    assert run("evaluate names - --model m --report out/new", table).exit_code == 0
    page = Path("out/new/index.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "no guess" in page and page.count("<svg") == 3
    assert not any(text in page for text in ("<script", "http:", "https:", "src=", "href="))


def test_compare_runs_every_combination():
    options = "--methods cossim,svm-token --protocol papers,entity --types PER,ORG --folds 1 --report out"
    runs = figures(f"compare names names.csv {options}")["runs"]
    assert len({(run["protocol"], run["method"], run["training"]) for run in runs}) == 8
    assert all(recalls(run) == {"PER": 1, "ORG-CO": 1} for run in runs)
    assert "cossim, dependent, papers protocol → svm-token" in Path("out/index.html").read_text("utf-8")


def test_compare_needs_no_languages_and_takes_the_default_method():
    made_up_names().select("name", "type").write_csv("plain.csv")
    lines = run("compare names plain.csv --methods fast --folds 1").stdout.splitlines()
    assert len(lines) == 7 and lines[2].split()[:4] == ["entity", "fast", "independent", "0%"]


@pytest.mark.parametrize(
    ("options", "scored"),
    [
        ("--types PER,ORG,LOC", {"PER": 2, "ORG": 2, "LOC": 1}),
        ("--types loc --types misc", {"LOC": 1, "MISC": 1}),
        ("--scheme coarse", {"PER": 2, "ORG": 2, "LOC": 1, "MISC": 1}),
    ],
)
def test_a_corpus_is_scored_on_the_types_asked_for(options, scored):
    summary = figures(f"evaluate names - --corpus --model m {options}", CORPUS)
    assert {row["type"]: row["cases"] for row in summary["by_type"] if row["excluded"] == 0} == scored
    assert recalls(summary).get("MISC", 1) == 1


def test_the_advice_on_an_unknown_label_works():
    command, corpus = "evaluate names - --corpus --model m --scheme coarse", CORPUS.replace("MISC", "OTH-x")
    assert "give --map OTH-x= to drop" in run(command, corpus).stderr
    assert run(f"{command} --map OTH-x=", corpus).exit_code == 0


@pytest.mark.parametrize(
    "command", ["evaluate names t.csv --model m", "compare names t.csv --methods cossim --folds 1"]
)
def test_too_few_languages_for_a_mean_is_said(command):
    rows = made_up_names()
    rows.filter(rows["lang"] == "en").vstack(rows.filter(rows["lang"] == "hi")[:4]).write_csv("t.csv")
    assert "only en reaches 5 cases" in run(f"{command} --min-cases 5").stderr
    assert "No language reaches 100 cases" in run(command).stderr
    assert "--min-cases" not in run(f"{command} --min-cases 1").stderr
    assert "--min-cases" not in run(f"{command} --languages en").stderr


def test_repeated_lists_add_up():
    options = (
        "--methods cossim --methods svm-token,cossim --types PER --types ORG --languages en --languages hi"
    )
    experiment = figures(f"compare names names.csv {options} --folds 1")["experiment"]
    assert experiment["methods"] == ["cossim", "svm-token"]
    assert (experiment["types"], experiment["languages"]) == (["PER", "ORG"], ["en", "hi"])


def test_languages_match_in_any_case_or_are_listed():
    command = "evaluate names names.csv --model m --languages"
    assert figures(f"{command} EN")["languages_averaged"] == ["en"]
    assert "no names are in english: the languages are en, hi" in run(f"{command} hi,english").stderr
