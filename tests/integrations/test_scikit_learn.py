import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up_names import made_up_names
from sklearn import config_context, exceptions
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from onoma import InputError, NameClassifier, OnomaError

pytestmark = pytest.mark.slow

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


@pytest.mark.parametrize("labels", [NUMBERS, NUMBERS.astype("float32") / 3, NUMBERS > 0])
def test_a_model_file_keeps_numbers_as_labels(tmp_path, labels):
    model = NameClassifier("cossim").fit(ROWS["name"], labels)
    model.save(tmp_path / "own.model")
    loaded = NameClassifier.load(tmp_path / "own.model")
    assert loaded.predict(ROWS["name"]).tolist() == labels.tolist()
    assert loaded.classes_.dtype.kind == labels.dtype.kind
    assert np.array_equal(loaded.predict_proba(ROWS["name"]), model.predict_proba(ROWS["name"]))
    assert loaded.types_ == [str(label) for label in sorted(set(labels))]


def test_a_taught_model_keeps_numbers_as_labels():
    model = NameClassifier().fit(ROWS["name"], NUMBERS, dev=(ROWS["name"], NUMBERS)).teach(["Gent"], [7])
    assert model.classes_.tolist() == [-1, 0, 2, 7, 10]
    assert model.predict(["Gent", ROWS["name"][0]]).tolist() == [7, NUMBERS[0]]


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function", "classify"])
def test_an_unfitted_classifier_raises_scikit_learns_error(method):
    with pytest.raises(exceptions.NotFittedError, match="call fit") as caught:
        getattr(NameClassifier(), method)(["Gent"])
    sent_between_processes = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(sent_between_processes, OnomaError)
    assert isinstance(sent_between_processes, exceptions.NotFittedError)


@pytest.mark.parametrize("method", ["cossim", "svm-token"])
@pytest.mark.parametrize(
    "labels", [NUMBERS > 0, NUMBERS.clip(2), ROWS["type"]], ids=["two", "2 and 10", "four"]
)
def test_probabilities_can_be_calibrated(method, labels):
    calibrated = CalibratedClassifierCV(NameClassifier(method), cv=2).fit(ROWS["name"], labels)
    assert calibrated.score(ROWS["name"], labels) > 0.95


def test_a_frozen_model_is_calibrated_without_being_trained_again():
    model = NameClassifier("cossim").fit(ROWS["name"], NUMBERS > 0)
    calibrated = CalibratedClassifierCV(FrozenEstimator(model)).fit(ROWS["name"], NUMBERS > 0)
    assert calibrated.score(ROWS["name"], NUMBERS > 0) > 0.95


def test_metadata_is_routed():
    names, types = ROWS["name"][:2], [ROWS["type"][0], "wrong"]
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(NameClassifier("cossim")).fit(ROWS["name"], ROWS["type"])
        assert pipeline.score(names, types) == 0.5
        with pytest.raises(exceptions.UnsetMetadataPassedError):
            pipeline.score(names, types, sample_weight=[3, 1])
        pipeline[0].set_score_request(sample_weight=True).set_fit_request(langs="language")
        pipeline = pickle.loads(pickle.dumps(clone(pipeline))).fit(ROWS["name"], ROWS["type"])
        assert pipeline.score(names, types, sample_weight=[3, 1]) == 0.75
        with pytest.raises(InputError, match="1 values for their lang"):
            pipeline.fit(ROWS["name"], ROWS["type"], language=["en"])
        with pytest.raises(TypeError, match="fit takes no 'sample_weight'"):
            pipeline[0].set_fit_request(sample_weight=True)


def test_probabilities_keep_their_columns_when_scikit_learn_numbers_many_types():
    types = np.repeat(list("abcdefghijkl"), 4)
    names = pd.Series([f"{label * 4} {row}" for row, label in enumerate(types)])
    probabilities = cross_val_predict(NameClassifier("cossim"), names, types, cv=2, method="predict_proba")
    assert np.unique(types)[probabilities.argmax(axis=1)].tolist() == types.tolist()


@pytest.mark.parametrize("method", ["cossim", "svm-token"])
def test_two_types_can_be_scored_by_their_ranking(method):
    scores = cross_val_score(NameClassifier(method), ROWS["name"], NUMBERS > 0, cv=2, scoring="roc_auc")
    assert scores.min() > 0.9


def test_score_takes_weights_and_several_types(own_classifier):
    names, types = ["Anna bcd", "Lake bcd", None], [["PER-OWN", "OTHER"], "PER-OWN", "PER-OWN"]
    assert own_classifier.score(names, types) == 0.5
    assert own_classifier.score(names, types, sample_weight=[3, 1, 9]) == 0.75


def test_the_conventions_need_none_of_the_libraries():
    code = (
        "import sys, onoma; onoma.NameClassifier.load().set_params(seed=1).score(['Gent'], ['PER']);"
        "hasattr(onoma.NameClassifier(), 'classes_');"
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
