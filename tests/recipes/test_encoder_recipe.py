import numpy as np
import pytest
from made_up_corpus import write_corpus

from onoma import read_corpus
from onoma.running import no_report
from onoma.tagging.batch import Tokens
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.encoder import COLUMNS, Encoder, inputs_of
from onoma.tagging.tagger import shipped_gazetteer

torch = pytest.importorskip("torch", reason="it needs the recipes extra")

import encoder as recipe  # noqa: E402

pytestmark = pytest.mark.slow


def test_a_tiny_encoder_learns_and_the_kernel_gives_its_vectors(tmp_path):
    torch.manual_seed(0)
    pieces = [
        "▁Anna",
        "▁anna",
        "▁visited",
        "東京",
        *(f"{mark}{letter}" for mark in ("▁", "") for letter in "aeinrst"),
    ]
    table, *known = recipe.fold_pieces(pieces, np.full(len(pieces), -9.0), torch.randn(len(pieces), 16))
    assert (
        len(known[0]) == 1 + len(pieces) - 2
    )  # the two Annas are one, and no token holds two Han characters

    steps = recipe.examples(
        {"en": read_corpus(write_corpus(tmp_path / "train.conll"))},
        shipped_gazetteer(),
        table,
        batch_tokens=2500,
    )
    network = recipe.train(recipe.Network(*known), steps, no_report, epochs=80)

    maker = ColumnMaker(shipped_gazetteer())
    batch = maker.batch(Tokens.of([["Anna", "Lind", "visited", "Pune", "."], ["."]]))
    columns = maker.columns(batch, COLUMNS)
    with torch.no_grad():
        vectors = network(
            *(torch.from_numpy(own.astype(np.int64)) for own in inputs_of(batch, columns, table))
        )
        labels = network.head(vectors).argmax(1)
    assert " ".join(recipe.SCHEME.tags[labels][:5]) == "B-PER I-PER O B-LOC O"
    assert Encoder(network.contents(table)).vectors(batch, columns) == pytest.approx(
        vectors.numpy(), abs=0.2, rel=0.02
    )
