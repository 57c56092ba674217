"""Every command gives the clean file's result for files as people save them."""

import csv
import io
import json
from pathlib import Path

import pytest
from made_up_corpus import FEATURES, onoma, sentences, write_corpus
from made_up_names import made_up_names
from openpyxl import Workbook
from processes import ASCII_LOCALE, finish, start

pytestmark = pytest.mark.slow

NAMES = [["name", "type", "lang"], *(list(row[:3]) for row in made_up_names(24).rows())]
TOKENS = [["token", "tag"], *(row for own in sentences() for row in [*([t[0], t[2]] for t in own), []])]
ON_NAMES = [
    "train names {} --method cossim -o out",
    "evaluate names {} --min-cases 1 --json",
    "compare names {} --methods cossim --folds 1 --min-cases 1 --work work",
    "audit stats {} --json",
]
ON_TOKENS = [
    f"train tagger {{}} --features {FEATURES} --epochs 2 -o out",
    "evaluate tagger {} --json",
    "compare tagger {} --features words --folds 2 --epochs 1 --work work",
    "patterns {} --json",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, rows, opening="", encoding="utf-8", **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    Path(name).write_bytes((opening + text.getvalue()).encode(encoding))
    return name


def workbook(rows):
    book = Workbook()
    for sheet, own in ((book.active, rows[:3]), (book.create_sheet("Июнь"), [["Title"], [], *rows])):
        for row in own:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx --sheet июнь"


def untidy(rows):
    """With another heading, a blank row, and the labels after the first rows in lower case."""
    body = [[*row[:1], *map(str.lower, row[1:])] for row in rows[20:]]
    return [[f" {heading.upper()} " for heading in rows[0]], [], *rows[1:20], *body]


def forms(rows):
    yield saved("имена.csv", rows, "\ufeff", lineterminator="\r", quoting=csv.QUOTE_ALL)
    yield saved("excel.csv", rows, "sep=;\r\nJune 2024\r\n\r\n", delimiter=";")
    yield saved("unicode.txt", rows, encoding="utf-16", delimiter="\t") + " --encoding utf-16"


def result_of(command, file):
    result = onoma(*command.format(file).split())
    assert result.exit_code == 0, result.stderr
    return Path("out").read_bytes() if "-o out" in command else result.stdout


@pytest.mark.parametrize(
    "command", ["classify -i {} --format jsonl", "tag -i {} --column name --format jsonl"]
)
def test_tables_of_text(command):
    rows = [["id", "name"], ["1", "Angela\nMerkel"], ["2", 'Müller; "Söhne", Köln'], ["3", "मुंबई"]]
    clean = result_of(command, saved("clean.csv", rows))
    assert "Merkel" in clean
    for file in [*forms(rows), workbook(rows)]:
        assert result_of(command, file) == clean, file


@pytest.mark.parametrize("command", ON_NAMES)
def test_labelled_names(command):
    clean = result_of(command, saved("clean.csv", NAMES))
    shouted = [*NAMES[:-4], *([name, label, lang.upper()] for name, label, lang in NAMES[-4:])]
    for file in [
        *forms(NAMES),
        workbook(NAMES),
        saved("untidy.csv", untidy(NAMES)),
        saved("en.csv", shouted),
        saved("under.csv", [*NAMES[5:9], *NAMES], delimiter="^") + " --separator ^ --header-row 5",
    ]:
        assert result_of(command, file) == clean, file


@pytest.mark.parametrize("command", ON_NAMES)
def test_labelled_names_without_a_header_are_a_name_and_a_type(command):
    rows = [row[:2] for row in NAMES]
    bare = saved("bare.csv", rows[1:])
    assert "--no-header" in onoma(*command.format(bare).split()).stderr
    assert result_of(command, f"{bare} --no-header") == result_of(command, saved("clean.csv", rows))


@pytest.mark.parametrize("command", ON_TOKENS)
def test_corpora(command):
    clean = result_of(command, write_corpus(Path("clean.conll"), (0, 2)))
    for file in [*forms(TOKENS), saved("untidy.csv", untidy(TOKENS))]:
        assert result_of(command, file) == clean, file


@pytest.mark.parametrize("command", ["classify -i {}", "tag -i {}", *ON_NAMES, *ON_TOKENS])
def test_another_encoding_is_named_with_its_line(command):
    rows = [*(TOKENS if command in ON_TOKENS else NAMES)[:2], ["Köln", "B-LOC"]]
    result = onoma(*command.format(saved("old.txt", rows, encoding="cp1252")).split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert (
        "old.txt, line 3: this is not utf-8 text; save it as UTF-8 text; or give --encoding" in result.stderr
    )


def test_a_file_marked_as_utf8_is_not_garbled():
    result = onoma("classify", "-i", saved("t.csv", [["name"], ["Köln"]], "\ufeff"), "--encoding", "cp1252")
    assert (result.exit_code, "marked as UTF-8" in result.stderr) == (1, True)


def test_dev_labels_may_be_in_another_case():
    own = [NAMES[0], *([name, f"My{label}", lang] for name, label, lang in NAMES[1:])]
    command = f"train names {saved('own.csv', own)} --dev {{}} -o out"
    assert result_of(command, saved("dev.csv", untidy(own))) == result_of(command, "own.csv")
    lower = [[row[0], row[1][:2] + row[1][2:].lower()] if row else [] for row in TOKENS]
    command = f"train tagger {saved('own.csv', TOKENS)} --features words --dev {{}} -o out"
    assert result_of(command, saved("dev.csv", lower)) == result_of(command, "own.csv")


def test_a_rule_merges_into_a_label_in_any_case():
    Path("t.conll").write_text("Oslo loc\nand O\nNokia org\n")
    scores = json.loads(result_of("evaluate tagger {} --map loc=ORG --json", "t.conll"))
    assert scores["by_type"]["org"]["support"] == 2


def test_a_table_as_one_json_object_is_refused():
    Path("t.json").write_text('{"name": {"0": "Siemens AG", "1": "Oslo"}}')
    assert 'orient="records", lines=True' in onoma("classify", "-i", "t.json").stderr


@pytest.mark.parametrize(
    "command",
    [
        "classify -i имена.csv -o типы.xlsx",
        "tag -i имена.csv --column name -o имена.html",
        "train names имена.csv --method cossim -o модель",
        "evaluate names имена.csv --report отчёт",
        "patterns корпус --report отчёт",
    ],
)
def test_an_ascii_locale_and_paths_in_another_script(tmp_path, command):
    saved("имена.csv", NAMES, "Title\n\n")
    write_corpus(Path("корпус"))
    status, _, notes = finish(start(tmp_path, *command.split(), env=ASCII_LOCALE))
    assert (status, Path(command.split()[-1]).exists()) == (0, True)
    assert any("имена.csv" in line or "корпус" in line for line in notes)
