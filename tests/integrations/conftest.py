from functools import partial

import pytest
from made_up_corpus import FEATURES, write_corpus
from made_up_names import made_up_names
from manual.pages import example

from onoma import NameClassifier, Tagger


@pytest.fixture(scope="session")
def own_tagger(tmp_path_factory):
    """The path of a tagger of `made_up_corpus`, which has inner names."""
    folder = tmp_path_factory.mktemp("tagger")
    tagger = Tagger(FEATURES, epochs=4, threads=1).fit(write_corpus(folder / "train.conll"))
    tagger.save(folder / "tagger.model")
    return folder / "tagger.model"


@pytest.fixture(scope="session")
def own_classifier():
    """Its types are not the shipped model's, so its answers show that it was used."""
    rows = made_up_names()
    labelled = rows["name"], rows["type"] + "-OWN"
    return NameClassifier(threads=1).fit(*labelled, dev=labelled)


@pytest.fixture(scope="session")
def recipe():
    """The example in the manual's page on data frames that has the given words."""
    return partial(example, "docs/how-to/use-data-frames.md")
