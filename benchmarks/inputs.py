"""What a benchmark runs on: the folder SHARED, or in its place one file of your own.

See docs/evidence/data.md.
"""

import argparse
import gzip
import json
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from onoma import read_corpus
from onoma.errors import OnomaError
from onoma.evaluation.names.splits import with_groups
from onoma.evaluation.tagger.folds import make_folds
from onoma.formats.corpora import Corpus
from onoma.formats.tables import open_table, read_columns
from onoma.names.labelled import COLUMNS, read_labelled_names

SPLITS = ("train", "dev", "test")
TENTHS = {"train": range(2, 10), "dev": [1], "test": [0]}


class Shared:
    is_own = False

    def __init__(self, folder):
        self.folder = folder

    def has_names(self):
        return True

    def names(self, split):
        """A Parquet file."""
        return self.folder / f"data/names/{split}.parquet"

    def test_names(self, split):
        """For a model that is already trained."""
        return self.names(split)

    def lists(self):
        """Each `source` is a column as a user would have it."""
        return pl.read_parquet(self.folder / "data/lists/dev.parquet", columns=["name", "type", "source"])

    def corpora(self, *usual):
        return usual

    def corpus(self, name, split):
        """A file, or None if the corpus lacks that split."""
        return next((self.folder / "data/corpora" / name).glob(f"{split}.*"), None)

    def test_corpus(self, name, split="test"):
        """For a tagger that is already trained."""
        return self.corpus(name, split)

    def whole_corpus(self, name):
        return [path for split in SPLITS if (path := self.corpus(name, split))]


class OwnFile:
    """Answers as `Shared` does. The file is read as names or as a corpus, whichever is asked for."""

    is_own = True

    def __init__(self, path):
        self.path, self._scratch = path, tempfile.TemporaryDirectory()

    def has_names(self):
        try:
            with open_table(self.path, ["name", "type"]) as table:
                return None not in map(table.find_column, ("name", "type"))
        except (OnomaError, OSError):
            return False

    def names(self, split):
        if not (path := Path(self._scratch.name, f"{split}.parquet")).exists():
            rows = self._names.filter(
                pl.col("tenth").is_in([*(range(10) if split == "all" else TENTHS[split])])
            )
            if split == "train":  # two entities may have one name
                rows = rows.join(self._names.filter(pl.col("tenth") < 2), on="key", how="anti")
            rows.select(*COLUMNS, source=pl.lit(self.path.name)).write_parquet(path)
        return path

    def test_names(self, split):
        return self.names("all")

    def lists(self):
        """Without a column `source`, each type is one."""
        rows = _read(read_columns, self.path, ["name", "type"], ["source"]).drop("line")
        sources = rows.get_column("source", default=rows["type"]).fill_null(rows["type"])
        return rows.with_columns(source=sources).drop_nulls()

    def corpora(self, *usual):
        return (self.path.name,)

    def corpus(self, name, split):
        if not (path := Path(self._scratch.name, f"{split}.conll")).exists():
            write_corpus([sentence for tenth in TENTHS[split] for sentence in self._folds[tenth]], path)
        return path

    def test_corpus(self, name, split="test"):
        return self.path

    def whole_corpus(self, name):
        return [self.path]

    @cached_property
    def _names(self):
        rows = with_groups(_read(read_labelled_names, [self.path]))
        groups = np.random.default_rng(0).permutation(np.unique(rows["group"]))
        if len(groups) < 10:
            sys.exit(f"Error: {self.path} has fewer than ten entities")
        tenth = pl.col("group").replace_strict(groups, np.arange(len(groups)) % 10)
        return rows.with_columns(tenth=tenth, entity=pl.col("group").cast(pl.String))

    @cached_property
    def _folds(self):
        return _read(make_folds, _read(read_corpus, self.path), 10, None, 0)


def _read(reader, *arguments):
    try:
        return reader(*arguments)
    except (OnomaError, OSError) as error:
        sys.exit(f"Error: {error}")


def read_rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write_corpus(sentences, path):
    """The outer level."""
    with path.open("w", encoding="utf-8") as file:
        for document in Corpus(sentences).documents():
            file.write("-DOCSTART-\tO\n\n" * document[0].starts_document)
            for sentence in document:
                file.write("".join(map("{}\t{}\n".format, sentence.tokens, sentence.tags[0])) + "\n")
    return path


def open_data(argument):
    return Shared(path) if (path := Path(argument)).is_dir() else OwnFile(path)


def parser_with_data(description, own):
    """`own` says what the user's file holds."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=open_data, metavar="SHARED", help=f"or a file of your own {own}")
    return parser


def parser_with_parts(description):
    """For a benchmark of several parts that runs on SHARED alone."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=lambda folder: Shared(Path(folder)), metavar="SHARED")
    parser.add_argument("parts", nargs="*", metavar="PART")
    return parser


def chosen_parts(parser, arguments, parts, shared_only=()):
    """Those that `arguments.parts` names, or all that the data allows."""
    allowed = {part.__name__: part for part in parts if not (arguments.data.is_own and part in shared_only)}
    if unknown := [name for name in arguments.parts if name not in allowed]:
        parser.error(f"there is no part {unknown[0]} for this data: choose from {', '.join(allowed)}")
    return [allowed[name] for name in arguments.parts or allowed]


def run_parts(description, *parts, shared_only=()):
    """Each gets the data, and a folder for its own files."""
    parser = parser_with_data(description, "labelled text")
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in chosen_parts(parser, arguments, parts, shared_only):
            part(arguments.data, Path(scratch))


def model_arguments(description):
    """The data, MODEL and --split, for a benchmark of a name model that is already trained."""
    parser = parser_with_data(description, "labelled names")
    parser.add_argument("model", type=Path, nargs="?", help="for your own names, by default the shipped one")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    if not (arguments.model or arguments.data.is_own):
        parser.error("give a MODEL: the shipped one has learnt the test names of SHARED")
    return arguments.data, arguments.model, arguments.split
