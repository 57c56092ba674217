import shutil

import pytest
from made_up_corpus import FEATURES, write_corpus
from made_up_corpus import onoma as command

from onoma import Tagger
from onoma.errors import LargeModelMissingError
from onoma.large import loading
from onoma.large.model import LargeModel

TEXT = "Omar Lind joined Bank of Oslo."
NAMES = [("Omar Lind", "PER"), ("Bank of Oslo", "ORG"), ("Oslo", "LOC")]


@pytest.fixture
def corpus(ship_adapter, tmp_path):
    ship_adapter()
    return write_corpus(tmp_path / "train.conll")


def names(tagger, text=TEXT):
    return [(span.text, span.type) for span in tagger.tag(text)]


def test_the_vectors_alone_are_enough_to_learn_from(corpus, tmp_path):
    (template := tmp_path / "template").write_text("U00:\n", "utf-8")
    assert names(Tagger(template=template, large=True).fit(corpus)) == NAMES
    assert names(Tagger(template=template).fit(corpus)) != NAMES


def test_a_saved_tagger_keeps_its_answers_when_another_adapter_ships(corpus, ship_adapter, tmp_path):
    tagger = Tagger(large=True, epochs=4).fit(corpus)
    tagger.save(path := tmp_path / "tagger.model")
    ship_adapter(seed=1)
    assert Tagger.load(path).tag(TEXT) == tagger.tag(TEXT)

    shutil.rmtree(tmp_path / "cache")
    loading._loaded.clear()
    with pytest.raises(LargeModelMissingError, match="give large=True"):
        Tagger.load(path)
    assert not (tmp_path / "cache").exists()
    assert Tagger.load(path, large=True).tag(TEXT) == tagger.tag(TEXT)


def test_the_command_reads_each_sentence_once_for_training_the_trial_and_the_score(
    corpus, tmp_path, monkeypatch
):
    read, vectors = [], LargeModel.vectors
    monkeypatch.setattr(
        LargeModel, "vectors", lambda self, some, *rest: read.extend(some) or vectors(self, some, *rest)
    )
    corpus.write_text("\n".join([corpus.read_text("utf-8")] * 8), "utf-8")
    done = command("train", "tagger", corpus, "--large", "--features", FEATURES, "-o", tmp_path / "m")
    assert "Dev F1 100.0" in done.stderr
    assert "The large model is now in" in done.stderr
    assert len(read) == len(set(read)) == 32


def test_teaching_starts_from_the_large_models_scores_and_keeps_the_base(corpus, ship_adapter, tmp_path):
    ship_adapter(insists_on=("PER", "PER"))
    base = Tagger.load(large=True)
    taught = base.teach([(["Jenkins", "is", "slow"], ["B-PRO", "O", "O"])], marks="all")
    taught.save(tmp_path / "taught.model")
    loaded = Tagger.load(tmp_path / "taught.model")
    assert loaded.large and names(loaded, "Jenkins is slow") == [("Jenkins", "PRO")]
    assert names(loaded, "Zorblax") == [("Zorblax", "PER")] != names(Tagger.load(), "Zorblax")
    assert base.model_.cascade is not None and loaded.model_.cascade is None


def test_a_tagger_that_was_trained_with_it_can_be_taught(corpus, tmp_path):
    command("train", "tagger", corpus, "--large", "--no-score", "--epochs", 4, "-o", tmp_path / "first")
    (tmp_path / "drugs.conll").write_text("Anna\tB-PER\ntakes\tO\naspirin\tB-DRUG\n", "utf-8")
    command(
        "train", "tagger", tmp_path / "drugs.conll", "--base", tmp_path / "first", "-o", tmp_path / "second"
    )
    taught = Tagger.load(tmp_path / "second")
    assert names(taught, "Anna takes aspirin") == [("Anna", "PER"), ("aspirin", "DRUG")]
    assert names(taught) == NAMES
