import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from onoma import read_corpus
from onoma.cli.main import main
from onoma.errors import InputError
from onoma.text.tags import tags_to_spans

ROWS = [
    {"name": "a", "type": "b", "text": "Angela Merkel spoke.", "body": "No names here.", "answer": "ignore"},
    {"name": "c", "text": None, "body": "Lena Ortiz lives in Oslo.", "entities": [[0, 1, "tag"]]},
    {"text": "Nothing new.", "body": None},
    {"text": "It rained."},
    {"text": "", "Body": "We met John Smith."},
    {"text": 7, "body": 42},
]
BODIES = [
    ("No names here .", []),
    ("Lena Ortiz lives in Oslo .", ["Lena Ortiz", "Oslo"]),
    ("We met John Smith .", ["John Smith"]),
    ("42", []),
]
TEXTS = [("Angela Merkel spoke .", ["Angela Merkel"]), ("Nothing new .", []), ("It rained .", []), ("7", [])]
ANNA = [{"start": 0, "end": 4, "text": "Anna", "type": "PER"}]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def written(rows):
    Path("t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "t.jsonl"


def sentences(path):
    return [
        (" ".join(own.tokens), [" ".join(own.tokens[a:b]) for a, b, _ in tags_to_spans(own.tags[0])])
        for own in read_corpus(path).sentences
    ]


@pytest.mark.parametrize("output", ["out.jsonl", "out.conll"])
@pytest.mark.parametrize(
    ("columns", "expected"), [("--column body", BODIES), ("--column body --column text", BODIES + TEXTS)]
)
def test_a_tagged_table_is_a_corpus_of_the_tagged_cells(output, columns, expected):
    assert run(f"tag -i {written(ROWS)} {columns} -o {output}").exit_code == 0
    assert sorted(sentences(output)) == sorted(expected)


def test_a_column_called_text_may_have_null_cells():
    rows = [{key: row[key] for key in ("text", "body") if key in row} for row in ROWS]
    assert run(f"tag -i {written(rows)} -o out.jsonl").exit_code == 0
    assert sentences("out.jsonl") == TEXTS


def test_a_tagger_trains_on_a_tagged_table():
    run(f"tag -i {written(ROWS)} --column body -o out.jsonl")
    assert all(sentence.is_corrected for sentence in read_corpus("out.jsonl").sentences)
    assert "2 types, from 4 sentences" in run("train tagger out.jsonl --features words -o m").stderr


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet"])
def test_a_table_of_spans_is_refused_with_the_output_to_use(extension):
    rows = [{"body": "Lena Ortiz lives in Oslo.", "name": "a"}]
    assert run(f"tag -i {written(rows)} --column body -o out.{extension}").exit_code == 0
    assert "have it write a .jsonl or .conll file" in run(f"train tagger out.{extension} -o m").stderr


@pytest.mark.parametrize("spans", [ANNA, []])
def test_two_columns_that_fit_are_refused_until_the_spans_are_renamed(spans):
    row = {"text": "Anna left.", "body": "Anna came."}
    with pytest.raises(InputError, match=r"those of 'text' or 'body'.*body_spans"):
        read_corpus(written([row | {"spans": spans}]))
    assert sentences(written([row | {"body_spans": spans}]))[0][0] == "Anna came ."


@pytest.mark.parametrize(
    "row",
    [
        {"copy": "Anna came.", "body": "Anna came."},
        {"file": "Anna Berg.txt", "text": "Anna came."},
        {"text": "Then Anna left.", "body": "Anna came."},
    ],
)
def test_a_copy_or_a_file_name_is_no_rival(row):
    assert sentences(written([row | {"spans": ANNA}])) == [("Anna came .", ["Anna"])]


def test_a_wrong_offset_is_blamed_on_its_line():
    rows = [
        {"name": "a", "type": "b", "body": text, "spans": ANNA} for text in ("Anna came.", "So Anna left.")
    ]
    with pytest.raises(InputError, match=r"line 2: the span 0-4 is 'So A', but its text is 'Anna'"):
        read_corpus(written([{"name": "a", "type": "b", "body": "Hm.", "spans": []}, rows[1], rows[0]]))


def test_spans_that_quote_no_column_are_refused():
    with pytest.raises(InputError, match="no column has the words that the spans quote"):
        read_corpus(written([{"body": "So Anna left.", "spans": ANNA}]))
