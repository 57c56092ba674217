import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from onoma.names.papers import vectors
from onoma.names.papers.terms import character_ngrams, tokens
from onoma.running import no_report

NAMES = ["bank of the west", "", "ab", "west west bank", "भारतीय स्टेट बैंक", "la la land", "\U0001d7ce\ud800 x"]


@pytest.mark.parametrize(
    ("split", "settings"),
    [(tokens, {"analyzer": str.split}), (character_ngrams, {"analyzer": "char", "ngram_range": (3, 5)})],
)
def test_tfidf_is_scikit_learns(monkeypatch, split, settings):
    monkeypatch.setattr(vectors, "_BLOCK", 3)
    vocabulary, counts = vectors.count_terms(NAMES, split, no_report)
    idf = vectors.inverse_frequencies(counts)
    queries = ["the west bank inc", "unseen", "स्टेट बैंक", ""]
    ours = vectors.Vectoriser(split, vocabulary, idf)(queries) @ vectors.weigh(counts, idf).T
    theirs = TfidfVectorizer(sublinear_tf=True, **settings).fit(NAMES)
    assert len(vocabulary) == len(theirs.vocabulary_)
    expected = theirs.transform(queries) @ theirs.transform(NAMES).T
    np.testing.assert_allclose(ours.toarray(), expected.toarray(), atol=1e-6)


def test_chinese_and_japanese_have_shorter_ngrams():
    owners, _ = character_ngrams(["北京大学", "abcd", "ソニー"])
    assert np.bincount(owners).tolist() == [4 + 3 + 2, 2 + 1, 3 + 2 + 1]


def test_hashes_are_those_of_saved_models():
    assert tokens(["झील a"])[1].tolist() == [1939928604890070988, 5718913436695043505]
    assert character_ngrams(["abc", "京"])[1].tolist() == [7373454347296340204, 982626431244801859]
