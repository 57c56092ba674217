"""Texts, files, tables, data frames and the command line give the same answers.

The tests of the server, spaCy and Spark compare those with the library on the same texts.
"""

import csv
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from made_up_corpus import onoma as run
from made_up_documents import SAME_EVERYWHERE as TEXTS
from made_up_documents import write_files

import onoma


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(Path("in"), {f"{number}.txt": text for number, text in enumerate(TEXTS)})
    pl.DataFrame({"text": TEXTS}).write_csv("texts.csv")
    pl.DataFrame({"text": TEXTS}).write_ndjson("texts.jsonl")
    pl.DataFrame({"text": TEXTS}).write_parquet("texts.parquet")


def in_folder(folder):
    return [path.read_text() for path in sorted(Path(folder).iterdir())]


def mask_folder_by_command():
    run("mask", "-i", "in", "-o", "out", "--style", "numbered")
    return in_folder("out")


def mask_folder():
    onoma.mask_file("in", "out", style="numbered")
    return in_folder("out")


def mask_table(read, name):
    run("mask", "-i", f"texts.{name}", "-o", f"out.{name}", "--style", "numbered")
    return read(f"out.{name}")["text"].to_list()


MASKERS = {
    "arguments": lambda: run("mask", *TEXTS, "--style", "numbered").stdout.splitlines(),
    "folder by command": mask_folder_by_command,
    "folder": mask_folder,
    "csv": lambda: mask_table(pl.read_csv, "csv"),
    "jsonl": lambda: mask_table(pl.read_ndjson, "jsonl"),
    "parquet": lambda: mask_table(pl.read_parquet, "parquet"),
    "polars": lambda: onoma.mask(pl.DataFrame({"text": TEXTS}), style="numbered")["text"].to_list(),
    "pandas": lambda: onoma.mask(pd.DataFrame({"text": TEXTS}), style="numbered")["text"].tolist(),
    "iterator": lambda: list(onoma.Masker(style="numbered").mask_many(iter(TEXTS))),
}


@pytest.mark.parametrize("way", MASKERS)
def test_masking_gives_one_answer(way):
    assert MASKERS[way]() == [
        "[PER_1] met [PER_2] in Madrid on Monday.",
        "Then [PER_1] left. Call [PHONE_1] or write to [EMAIL_1].",
        "[PER_3] szerint ez nem igaz.",
        "Ezt tegnap mondták el [PER_3] is.",
        "Nobody came to the meeting.",
    ]


@pytest.mark.parametrize("source", ["in", "texts.csv", "texts.jsonl", "texts.parquet"])
def test_mentions_gives_one_answer_and_the_maskers_people(source):
    expected = [entity[:5] for entity in onoma.mentions(TEXTS)]
    people = {name: count for name, kind, _, count, _ in expected if kind == "PER"}
    assert people == {"Lena Ortiz": 2, "Orbán Viktor": 2, "Devlin Brightwater": 1}
    assert [entity[:5] for entity in onoma.mentions(source)] == expected
    assert [entity[:5] for entity in onoma.mentions(pl.DataFrame({"id": 1, "text": TEXTS}))] == expected
    printed = run("mentions", source, "--format", "jsonl").stdout.splitlines()
    assert [tuple(json.loads(line).values())[:5] for line in printed] == expected


@pytest.mark.parametrize("source", ["in", "texts.csv", "texts.parquet"])
def test_tag_gives_one_answer(source):
    types = ["PER", "LOC", "PHONE"]
    expected = [(span.start, span.text, span.type) for text in TEXTS for span in onoma.tag(text, types=types)]
    assert {kind for *_, kind in expected} == set(types)
    run("tag", "-i", source, "-o", "command.csv", "--types", ",".join(types))
    onoma.tag_file(source, "library.csv", pipeline=onoma.Pipeline(types=types))
    assert Path("command.csv").read_text() == Path("library.csv").read_text()
    rows = csv.DictReader(Path("command.csv").read_text().splitlines())
    names = [next(value for key, value in row.items() if key.endswith("type")) for row in rows]
    assert names == [kind for *_, kind in expected]


def test_a_string_has_its_escapes_undone_as_a_file_has():
    Path("a.log").write_text(text := "GET /u?email=kees%40example.nl&iban=NL91ABNA0417164300")
    expected = [span.text for span in onoma.tag(text, types=["EMAIL", "ID-IBAN"])]
    assert expected == ["kees%40example.nl", "NL91ABNA0417164300"]
    for source in ([text], ["-i", "a.log"]):
        printed = run("tag", *source, "--types", "EMAIL,ID-IBAN", "--format", "jsonl").stdout
        assert [span["text"] for span in json.loads(printed)["spans"]] == expected


def test_a_bad_file_is_named_and_the_rest_are_read():
    Path("in/bad.pdf").write_text("no")
    with pytest.warns(onoma.SkippedFileWarning, match=r"bad\.pdf"):
        assert onoma.mentions(Path("in"))[0][:4] == onoma.mentions(TEXTS)[0][:4]


def test_a_finder_of_the_users_own_overrules_the_tagger():
    class Cities:
        def find(self, docs):
            return [[onoma.Span(4, 14, doc.text[4:14], "LOC", "LOC-GP", 1.0)] for doc in docs]

    doc = onoma.Pipeline(finders=[Cities()])("Ask Lena Ortiz or Omar Lind.")
    assert [(own.name, own.type) for own in doc.entities] == [("Lena Ortiz", "LOC"), ("Omar Lind", "PER")]
