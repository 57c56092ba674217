import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up_names import made_up_names
from sklearn import exceptions
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.metrics import make_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from onoma import InputError, NameClassifier

ROWS = made_up_names().to_pandas()
NUMBERS = ROWS["type"].map({"PER": 10, "ORG-CO": 2, "LOC-OT": -1, "EVT-OC": 0})


def test_a_clone_has_the_settings_and_no_model(own_classifier):
    copy = clone(own_classifier)
    assert is_classifier(copy)
    assert copy.get_params() == own_classifier.get_params()
    assert repr(copy.set_params(seed=3)) == "NameClassifier(seed=3, threads=1)"
    check_is_fitted(own_classifier)
    with pytest.raises(exceptions.NotFittedError):
        check_is_fitted(copy)
    with pytest.raises(InputError, match="unknown setting 'sead'"):
        copy.set_params(sead=1)


def test_a_fitted_model_is_pickled(own_classifier):
    restored = pickle.loads(pickle.dumps(own_classifier))
    assert np.array_equal(restored.predict_proba(ROWS["name"]), own_classifier.predict_proba(ROWS["name"]))


def test_a_pipeline_picks_a_column_and_is_pickled():
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["name"])), NameClassifier("cossim"))
    restored = pickle.loads(pickle.dumps(pipeline.fit(ROWS, ROWS["type"])))
    assert restored.score(ROWS, ROWS["type"]) == 1
    assert np.array_equal(restored.predict_proba(ROWS), pipeline.predict_proba(ROWS))


def test_cross_validation_runs_in_two_processes_and_allows_nulls():
    names = ROWS["name"].mask(ROWS.index % 9 == 0)
    dev = {"dev": (ROWS["name"], NUMBERS)}  # which spares the trial runs
    assert cross_val_score(NameClassifier(threads=1), names, NUMBERS, cv=2, n_jobs=2, params=dev).min() > 0.9


@pytest.mark.parametrize("scoring", ["f1_macro", "neg_log_loss"])
@pytest.mark.parametrize("labels", [ROWS["type"], NUMBERS], ids=["text", "numbers"])
def test_grid_search(scoring, labels):
    grid = {"method": ["cossim", "svm-token"]}
    search = GridSearchCV(NameClassifier(), grid, cv=2, scoring=scoring, error_score="raise")
    search.fit(ROWS["name"], labels)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert pickle.loads(pickle.dumps(search)).predict(ROWS["name"]).tolist() == labels.tolist()


@pytest.mark.parametrize("labels", [NUMBERS, NUMBERS.astype(float), NUMBERS.astype("Int64"), NUMBERS > 0])
def test_labels_come_back_as_they_were_given(labels):
    model = NameClassifier("cossim").fit(ROWS["name"], labels)
    assert model.classes_.tolist() == sorted(set(labels))
    assert model.predict(ROWS["name"]).dtype.kind == labels.dtype.kind
    assert model.classes_[model.predict_proba(ROWS["name"]).argmax(axis=1)].tolist() == labels.tolist()
    assert model.predict([None, ROWS["name"][0]]).tolist() == [None, labels[0]]
    assert model.score(ROWS["name"], labels) == 1


def test_a_model_file_holds_labels_as_text(tmp_path):
    NameClassifier("cossim").fit(ROWS["name"], NUMBERS).save(tmp_path / "own.model")
    loaded = NameClassifier.load(tmp_path / "own.model")
    assert loaded.predict(["Anna"]).tolist() == ["10"]
    assert loaded.score(ROWS["name"], NUMBERS) == 1


def test_probabilities_keep_their_columns_when_scikit_learn_numbers_many_types():
    types = np.repeat(list("abcdefghijkl"), 4)
    names = pd.Series([f"{label * 4} {row}" for row, label in enumerate(types)])
    probabilities = cross_val_predict(NameClassifier("cossim"), names, types, cv=2, method="predict_proba")
    assert np.unique(types)[probabilities.argmax(axis=1)].tolist() == types.tolist()


@pytest.mark.parametrize("method", ["cossim", "svm-token"])
def test_two_types_can_be_scored_by_their_ranking(method):
    area = make_scorer(roc_auc_score, response_method="predict_proba")
    scores = cross_val_score(NameClassifier(method), ROWS["name"], NUMBERS > 0, cv=2, scoring=area)
    assert scores.min() > 0.9


def test_score_takes_weights_and_several_types(own_classifier):
    names, types = ["Anna bcd", "Lake bcd", None], [["PER-OWN", "OTHER"], "PER-OWN", "PER-OWN"]
    assert own_classifier.score(names, types) == 0.5
    assert own_classifier.score(names, types, sample_weight=[3, 1, 9]) == 0.75


def test_the_conventions_need_none_of_the_libraries():
    code = (
        "import sys, onoma; onoma.NameClassifier.load().set_params(seed=1).score(['Gent'], ['PER']);"
        "print({'sklearn', 'pandas', 'pyarrow', 'spacy', 'pyspark'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("labels", [ROWS["type"], NUMBERS], ids=["text", "numbers"])
def test_no_guess_is_wrong(recipe, labels):
    model = NameClassifier("cossim").fit(ROWS["name"], labels)
    names, types = [ROWS["name"][0], "ʘʘʘ", None, " ", np.nan], [labels[0]] * 5
    assert model.predict(names).tolist() == [labels[0], None, None, None, None]
    assert model.score(iter(names), types) == 0.5
    assert model.score(names, types, sample_weight=[1, 3, 9, 9, 9]) == 0.25
    assert model.score(names[1:], types[1:]) == 0
    scope = {}
    exec(recipe("from sklearn.metrics"), scope)
    assert scope["scoring"](model, names[:2], types[:2]) == pytest.approx(2 / 3)
    unknown = ROWS["name"].mask(ROWS.index == 0, "ʘʘʘ")
    scores = cross_val_score(model, unknown, labels, cv=2, scoring=scope["scoring"], error_score="raise")
    assert 0.9 < scores.min() < 1
