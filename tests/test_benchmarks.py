"""The benchmarks run on a user's own names or corpus, in place of SHARED."""

import sys

import polars as pl
import pytest
from made_up_corpus import write_corpus
from made_up_names import made_up_names
from manual.pages import ROOT
from manual.shell import succeed

from onoma import read_corpus

pytestmark = pytest.mark.slow

BENCHMARKS = ROOT / "benchmarks"


@pytest.fixture(autouse=True)
def own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(BENCHMARKS)
    write_corpus(tmp_path / "own.conll", columns=(0, 2))
    made_up_names(200).select("name", "type").write_csv("own.csv")


def run(command):
    """The rows of the tables that it prints."""
    script, *arguments = command.split()
    lines = succeed([sys.executable, BENCHMARKS / script, *arguments], ".").splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("|")]


@pytest.mark.parametrize(
    ("command", "row"),
    [
        ("tagger.py own.conll", ["own.conll", "100.0", "100.0"]),
        ("masking.py own.conll", ["own.conll", "64", "100.0%"]),
        ("tagger_speed.py own.conll speed", ["onoma trained on it, raw text"]),
        ("papers_tagger.py own.conll --folds 2 --epochs 1", ["own.conll", "32", "induced"]),
        ("growth.py own.conll --scale 0.001 --only tag-text", ["`tag`, one text", "500 tokens"]),
        ("pipeline_speed.py own.conll --words 200 --runs 1", ["`mask`, a folder"]),
        ("growth.py own.csv --scale 0.001 --only classify", ["`classify`, CSV", "1,000 rows"]),
        ("columns.py own.csv", ["From the lists: main type is right", "32"]),
        ("limited_types.py own.csv", ["People and organisations"]),
        ("teaching.py own.csv", ["Mistakes, 20"]),
        ("tagger_teaching.py own.conll", ["own.conll", "25"]),
        ("papers_names.py own.csv protocols", ["entity", "svm-char"]),
    ],
)
def test_a_benchmark_runs_on_your_own_file(command, row):
    assert row in [printed[: len(row)] for printed in run(command)]


def test_a_part_that_needs_shared_is_refused():
    with pytest.raises(AssertionError, match="choose from trained, shipped, five_types"):
        run("tagger.py own.conll everyday")


def test_held_out_names_are_unseen(tmp_path):
    from inputs import SPLITS, OwnFile

    rows = made_up_names(100)
    pl.concat(
        [rows, rows.with_columns(pl.col("name").str.to_uppercase(), entity="x" + pl.col("entity"))]
    ).write_csv("own.csv")
    data = OwnFile(tmp_path / "own.csv")
    train, dev, test = (pl.read_parquet(data.names(split)) for split in SPLITS)
    assert len(dev) == len(test) == 40 and len(train) > 200
    held_out = pl.concat([dev, test])
    assert not set(train["entity"]) & set(held_out["entity"])
    assert not set(train["name"].str.to_lowercase()) & set(held_out["name"].str.to_lowercase())


def test_the_splits_of_a_corpus_have_each_sentence_once(tmp_path):
    from inputs import SPLITS, OwnFile

    data = OwnFile(tmp_path / "own.conll")
    splits = read_corpus(*(data.corpus("own.conll", split) for split in SPLITS))
    split, whole = (
        sorted((own.tokens, own.tags) for own in corpus.sentences)
        for corpus in (splits, read_corpus("own.conll"))
    )
    assert split == whole
