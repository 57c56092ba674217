"""One row, one type or no name: a whole result with its report, or one line that says what is lacking."""

import json
from pathlib import Path

import pytest
from made_up_corpus import onoma

ONE_ROW = "name,type\nAngela Merkel,PER\n"
ONE_NAME, NO_NAME = "Anna\tB-PER\n\n", "left\tO\n\n"
TWO_NAMES = ONE_NAME + "Omar\tB-PER\n\n"
COMPARE_TAGGER = "compare tagger --folds 2 --features words --epochs 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def run(command, text):
    return onoma(*command.split(), "-", "--json", "--report", "report", stdin=text)


@pytest.mark.parametrize(
    ("command", "text", "figure", "expected"),
    [
        ("evaluate names", ONE_ROW, lambda result: result["overall"][0]["f1"], 1),
        ("evaluate tagger", ONE_NAME, lambda result: result["overall"]["support"], 1),
        (COMPARE_TAGGER, TWO_NAMES, lambda result: result["runs"][0]["by_type"]["PER"]["support"], 2),
        ("patterns --min-count 1", ONE_NAME, lambda result: result["names"], 1),
    ],
)
def test_the_least_data_that_gives_a_result(command, text, figure, expected):
    assert figure(json.loads(run(command, text).stdout)) == expected
    assert Path("report/index.html").is_file()


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("compare names", ONE_ROW + "Ada Byron,PER\n", "at least two types"),
        ("evaluate tagger", NO_NAME, "no names to score"),
        (COMPARE_TAGGER, ONE_NAME, "2 folds need as many documents"),
        (COMPARE_TAGGER, ONE_NAME + NO_NAME, "all the names are in one fold"),
        (COMPARE_TAGGER, ONE_NAME * 2, "there are 1 that are not copies"),
        (COMPARE_TAGGER, NO_NAME + "ran\tO\n", "no names"),
        ("patterns", NO_NAME, "no names"),
    ],
)
def test_too_little_data_is_explained(command, text, message):
    result = run(command, text)
    assert result.exit_code == 1 and message in result.stderr.splitlines()[-1]
