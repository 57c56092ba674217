import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernels.encoder_reference import encode, pieces_of, random_encoder
from onoma._kernels.encoder import add_products, split_words
from onoma._kernels.text import Strings
from onoma.tagging.batch import Tokens
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.encoder import COLUMNS
from onoma.tagging.tagger import shipped_gazetteer
from onoma.text.folding import folding

ENCODER = random_encoder()
quick = settings(derandomize=True, deadline=None, max_examples=60)
words = st.sampled_from(["Anna", "Gent", "मुंबई", "1984"]) | st.text("aAnÉgt7x", max_size=20)


@quick
@given(words)
def test_a_word_is_cut_into_its_longest_pieces(word):
    (pieces,) = split_words(folding(), Strings([word]), ENCODER.contents.arrays["piece_table"])
    assert pieces[pieces >= 0].tolist() == pieces_of(word)


@quick
@given(st.lists(st.lists(words, max_size=9), max_size=4), st.sampled_from([5, 24, 53]))
def test_vectors_and_scores_equal_the_plain_network(sentences, labels):
    maker = ColumnMaker(shipped_gazetteer())
    batch = maker.batch(Tokens.of(sentences))
    columns = maker.columns(batch, COLUMNS)
    codes, vectors = np.array([columns[name][:] for name in COLUMNS]).T, ENCODER.vectors(batch, columns)
    for start, sentence in zip(batch.starts, sentences, strict=True):
        if own := slice(start, start + len(sentence)) if sentence else None:
            assert vectors[own] == pytest.approx(
                encode(ENCODER.contents.arrays, sentence, codes[own]), abs=1e-3
            )

    weights = np.random.default_rng(0).normal(size=(64, labels + -labels % 24)).astype(np.float32)
    apart, together = np.ones((2, len(batch), labels), np.float32)
    add_products(vectors, weights, apart)
    ENCODER.add_scores(batch, columns, weights, together)
    assert np.array_equal(apart, together)
    assert apart == pytest.approx(1 + vectors @ weights[:, :labels], abs=1e-3)


def test_weights_that_are_not_padded_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        add_products(*(np.zeros(shape, np.float32) for shape in ((1, 64), (64, 21), (1, 21))))
