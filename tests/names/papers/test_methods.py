import subprocess
import sys

import numpy as np
import pytest
from made_up_names import made_up_names
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC

from onoma import DamagedModelError, InputError, NameClassifier
from onoma.errors import MissingExtraError
from onoma.formats.model_file import load_model, save_model
from onoma.names.papers import PAPER_METHODS, model, perceptron, svm
from onoma.text.folding import fold

ROWS = made_up_names()
NAMES, TYPES = fold(ROWS["name"]), ROWS["type"].to_list()
QUERIES = ["lake tana", "anna limited", "झील अ", "festival of lake anna", NAMES[0]]


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_a_method_learns_and_survives_saving(method, tmp_path):
    fitted = NameClassifier(method).fit_table(ROWS)
    fitted.save(tmp_path / "m")
    loaded = NameClassifier.load(tmp_path / "m")
    names = ["LAKE Tana", "टाटा कंपनी", None, " ", float("nan")]
    assert loaded.predict(names).tolist() == ["LOC-OT", "ORG-CO", None, None, None]
    assert np.array_equal(loaded.predict_proba(QUERIES), fitted.predict_proba(QUERIES))
    assert loaded.predict_proba(QUERIES).sum(axis=1) == pytest.approx(1)
    assert loaded.predict([None]).tolist() == [None]
    assert b"festival" not in (tmp_path / "m").read_bytes().lower()


@pytest.mark.parametrize(
    ("method", "vectoriser"),
    [
        ("svm-counts", CountVectorizer(analyzer=str.split)),
        ("svm-token", TfidfVectorizer(analyzer=str.split, sublinear_tf=True)),
        ("svm-char", TfidfVectorizer(analyzer="char", ngram_range=(3, 5), sublinear_tf=True)),
    ],
)
def test_svms_vote_as_scikit_learns_do(monkeypatch, method, vectoriser):
    monkeypatch.setattr(svm, "TOLERANCE", 1e-5)
    # Types of equal size would tie exactly, and rounding would then cast the vote.
    rows = [at for at in range(len(NAMES)) if at < 20 * (at // 2 % 4 + 1)]
    names, types = [NAMES[at] for at in rows], [TYPES[at] for at in rows]
    ours = NameClassifier(method).fit(names, types)
    theirs = OneVsOneClassifier(LinearSVC(tol=1e-5)).fit(vectoriser.fit_transform(names), types)
    queries = ["lake lake anna", "anna anna anna limited limited lake", NAMES[0] + " festival"]
    expected = theirs.decision_function(vectoriser.transform(queries))
    scores = ours.decision_function(queries)
    np.testing.assert_allclose(scores, expected, atol=1e-3)
    assert np.array_equal(ours.predict_proba(queries).argsort(), scores.argsort())


def test_cossim_compares_with_one_document_a_type_and_may_not_guess():
    ours = NameClassifier("cossim").fit(NAMES, TYPES)
    documents = [
        " ".join(n for n, t in zip(NAMES, TYPES, strict=True) if t == label) for label in ours.classes_
    ]
    vectoriser = TfidfVectorizer(analyzer=str.split, sublinear_tf=True).fit(documents)
    expected = vectoriser.transform(QUERIES) @ vectoriser.transform(documents).T
    np.testing.assert_allclose(ours.decision_function(QUERIES), expected.toarray(), atol=1e-6)
    assert ours.classify(["nothing known"]) == [(None, None)]


def test_the_networks_gradients_are_those_of_its_loss():
    random = np.random.default_rng(0)
    layers = [(random.normal(size=shape), random.normal(size=shape[1])) for shape in [(5, 4), (4, 4), (4, 3)]]
    vectors, labels = csr_array([[0, 0.6, 0, 0.8, 0], [0, 0, 0, 0.3, 0.9]]), np.array([2, 0])

    def loss():
        return -np.log(perceptron.activations(layers, vectors)[-1][[0, 1], labels]).mean()

    terms, slopes = perceptron.gradients(layers, vectors, labels)
    assert terms.tolist() == [1, 3, 4]
    for depth, (slope, _) in enumerate(slopes):
        for row, column in np.ndindex(slope.shape):
            before = loss()
            layers[depth][0][row if depth else terms[row], column] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[row, column], abs=1e-4)


def test_the_network_keeps_only_the_commonest_terms(monkeypatch):
    monkeypatch.setitem(model._METHODS, "nn-char", model._METHODS["nn-char"]._replace(most_terms=90))
    fitted = NameClassifier("nn-char").fit_table(made_up_names(120))
    assert fitted.model_.contents.arrays["weights_0"].shape == (90, 256)
    assert fitted.predict(["Lake Tana"]).tolist() == ["LOC-OT"]


@pytest.mark.parametrize("array", ["weight_columns", "weight_starts", "vocabulary"])
def test_arrays_that_point_astray_are_refused(array, tmp_path):
    NameClassifier("svm-token").fit_table(ROWS).save(tmp_path / "m")
    contents = load_model(tmp_path / "m", "names", lambda contents: contents)
    changed = contents.arrays[f"model.{array}"] = contents.arrays[f"model.{array}"].copy()
    changed[3] = np.iinfo(changed.dtype).max
    save_model(tmp_path / "bad", "names", contents)
    with pytest.raises(DamagedModelError):
        NameClassifier.load(tmp_path / "bad")


@pytest.mark.parametrize(
    ("names", "types", "message"),
    [
        (["Anna Berg"], ["PER"], "at least two types"),
        (["a", "b"], ["X", "Y"], "too short"),
        (["abc"] * 121, list(range(121)), "121 types"),
    ],
)
def test_unusable_training_names_are_explained(names, types, message):
    with pytest.raises(InputError, match=message):
        NameClassifier("svm-char").fit(names, types)


def test_only_training_needs_scikit_learn(monkeypatch, tmp_path):
    NameClassifier("svm-token").fit_table(ROWS).save(tmp_path / "m")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert NameClassifier.load(tmp_path / "m").predict(["Lake Tana"]).tolist() == ["LOC-OT"]
    with pytest.raises(MissingExtraError, match="papers"):
        NameClassifier("svm-token").fit_table(ROWS)
    monkeypatch.setitem(sys.modules, "scipy", None)
    with pytest.raises(MissingExtraError, match="papers"):
        NameClassifier.load(tmp_path / "m")


def test_importing_onoma_loads_none_of_their_libraries():
    code = "import sys, onoma; print({'scipy', 'sklearn', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
