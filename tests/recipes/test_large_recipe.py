import numpy as np
import polars as pl
import pytest
from made_up_corpus import sentences
from tiny_large import BASE

from onoma.formats.corpora import Sentence, Unmarked
from onoma.large.adapter import Adapter
from onoma.large.loading import large_model

torch = pytest.importorskip("torch", reason="it needs the recipes extra")

import joint_labels  # noqa: E402
import large_labels  # noqa: E402
import large_training  # noqa: E402
from large import adapter_contents  # noqa: E402
from large_batches import Steps, drawing_order, packed, passages_of, read_subwords  # noqa: E402
from large_data import allowed_bits  # noqa: E402
from large_layout import NAME_TYPES, PULL  # noqa: E402
from large_network import Network  # noqa: E402
from tagger_text import ModelLabels  # noqa: E402

pytestmark = pytest.mark.slow

NAMES = {"Anna Berg": "PER", "Gent": "LOC-GP", "Bank of Oslo": "ORG-CO"}


@pytest.fixture
def work(tmp_path):
    gold = [Sentence([row[0] for row in rows], [[row[2] for row in rows]]) for rows in sentences()]
    text = pl.DataFrame({"text": ["\t".join(sentence.tokens) for sentence in gold]})
    text.with_columns(
        allowed=pl.Series(list(map(allowed_bits, gold))),
        published=pl.Series([[1 + (tag != "O") for tag in sentence.tags[0]] for sentence in gold]),
        **{"source": pl.lit("made-up"), "times": 1.0, "style": 0},
    ).write_parquet(tmp_path / "gold.parquet")
    text.with_columns(lang=pl.lit("en"), source=pl.lit("raw")).write_parquet(tmp_path / "raw.parquet")
    bits = [1 << NAME_TYPES.index(label) for label in NAMES.values()]
    pl.DataFrame({"name": list(NAMES), "allowed": bits, "times": 1}).write_parquet(tmp_path / "names.parquet")
    return tmp_path


def test_a_tiny_adapter_learns_labels_text_and_runs_in_the_library(work, ship_adapter, monkeypatch):
    monkeypatch.setattr(large_training, "RATE", 0.02)
    monkeypatch.setattr("large.SAMPLED_BLOCKS", 8)
    large_training.train(BASE, work, steps=150, rows=6, exits=(1, 2), rank=4)

    large_labels.main(BASE, work)
    joint_labels.main(work)
    assert ModelLabels(work, "raw").guesses(0, 3) == ([(0, 2, "PER")], [])

    model = large_model(Adapter(adapter_contents(BASE, work, vector_width=30)), may_download=True)
    tokens = "Mei Holm visited Pune .".split()
    (scores,) = model.label_scores(model.passages(tokens), lambda *_: False, 1)
    cuts = list(map(read_subwords(BASE).of_token, tokens))
    rows = {name: torch.tensor(values) for name, values in packed(passages_of([cuts], 0)).items()}
    with torch.no_grad():
        network = Network.load(BASE, work / "adapter.safetensors", torch.device("cpu"))
        expected = network(rows)[0][-1][rows["tokens"].ravel() >= 0]
    assert np.exp(scores) == pytest.approx(expected.exp().numpy(), abs=0.05)
    assert [NAME_TYPES[best] for best in model.name_scores(list(NAMES), 1).argmax(axis=1)] == list(
        NAMES.values()
    )


def test_a_run_carries_on_from_its_checkpoint(work):
    steps = Steps(work, BASE, 10, 6)
    first, second = (large_training.Training(BASE, steps, (1, 2), 4) for _ in range(2))
    first.learn(steps[0])
    first.save(work / "checkpoint.pt")
    second.resume(work / "checkpoint.pt")
    for training in (first, second):
        torch.manual_seed(1)
        training.learn(steps[training.step])
    expected = first.teacher.weights()
    assert all(torch.equal(values, expected[name]) for name, values in second.teacher.weights().items())


def test_only_a_token_that_its_whole_corpus_leaves_open_is_pulled_to_o():
    unmarked = Unmarked(0, 3, frozenset({"EVT"})), Unmarked(2, 3, frozenset({"PRO"}))
    name, word, singled_out = allowed_bits(
        Sentence(["Oslo", "saw", "Hamlet"], [["B-LOC", "O", "O"]], unmarked=unmarked)
    )
    assert [bits.bit_count() for bits in (name, word & ~PULL, singled_out)] == [1, 5, 9]
    assert word & PULL


def test_items_are_drawn_as_often_as_asked():
    assert np.bincount(drawing_order(np.array([1, 3, 6]), 100, 0)).tolist() == [10, 30, 60]
