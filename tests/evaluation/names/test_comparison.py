import polars as pl
import pytest
from made_up_names import made_up_names

from onoma import InputError
from onoma.evaluation.names import Experiment, compare_names
from onoma.evaluation.names.display import notes
from onoma.evaluation.names.splits import sample_entities, split, with_groups
from onoma.names.labelled import labelled_names

ROWS = made_up_names()
QUICK = {"methods": ["cossim"], "folds": 2}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "onoma"


def shared(part, column):
    return set(part.train[column]) & set(part.test[column])


def test_the_papers_protocol_tests_a_quarter_of_each_language_and_leaks_translations():
    parts = [split(with_groups(ROWS), "papers", 0, fold) for fold in (0, 0, 1)]
    assert [(len(own.train), len(own.test)) for own in parts[0].by_language().values()] == [(30, 10)] * 2
    assert shared(parts[0].pooled(), "entity")
    assert parts[0].test.equals(parts[1].test) and not parts[0].test.equals(parts[2].test)


def test_the_entity_protocol_keeps_translations_together():
    part = split(with_groups(ROWS), "entity", 0, 0)
    assert len(part.test) == 20 and not shared(part, "entity")


def test_pooled_training_has_no_test_name_in_any_language_or_case():
    english = ROWS.filter(lang="en")
    copies = english.with_columns(pl.col("name").str.to_uppercase(), lang=pl.lit("de"))
    part = split(with_groups(pl.concat([english, copies])), "papers", 0, 0)
    assert shared(part, "key") and not shared(part.pooled(), "key")


@pytest.mark.parametrize("protocol", ["papers", "entity"])
def test_a_name_is_tested_with_all_its_types(protocol):
    second_types = ROWS.with_columns(type=pl.lit("PRO-AR"), entity=pl.col("entity") + "b")
    part = split(with_groups(pl.concat([ROWS, second_types])), protocol, 0, 0)
    assert set(part.test["name"].value_counts()["count"]) == {2}


def test_a_sample_has_whole_entities():
    sample = sample_entities(with_groups(ROWS), 21, 0)
    assert sample["entity"].value_counts()["count"].to_list() == [2] * 11


def test_a_tiny_language_gains_from_the_others():
    tiny = labelled_names(["Lake Eiði", "Anna Joensen"], ["LOC-OT", "PER"], ["fo", "fo"])
    dependent, independent = (
        next(row["recall"] for row in run["by_language"] if row["lang"] == "fo")
        for run in compare_names(pl.concat([ROWS, tiny]), Experiment(protocols=["papers"], **QUICK))["runs"]
    )
    assert (dependent, independent) == (0, 1)


def test_an_interrupted_run_resumes_with_the_same_result(cache):
    def interrupt(stage, done, total):
        if "independent" in stage:
            raise KeyboardInterrupt

    experiment = Experiment(**QUICK)
    with pytest.raises(KeyboardInterrupt):
        compare_names(ROWS, experiment, report=interrupt)
    next(cache.glob("*/*")).write_bytes(b"cut off")
    resumed, fresh = compare_names(ROWS, experiment), compare_names(ROWS, experiment)
    assert (resumed["steps_resumed"], fresh["steps_resumed"]) == (3, 0)
    assert resumed["runs"] == fresh["runs"]
    assert not list(cache.iterdir())


def test_kept_steps_serve_only_the_same_data_and_settings(tmp_path):
    def resumed(rows, **changes):
        experiment = Experiment(**QUICK | {"trainings": ["independent"]} | changes)
        return compare_names(rows, experiment, work=tmp_path / "work")["steps_resumed"]

    assert [resumed(ROWS), resumed(ROWS, folds=3), resumed(ROWS, seed=1), resumed(ROWS[1:])] == [0, 2, 0, 0]


def test_by_default_no_name_of_a_tested_entity_is_learnt():
    def recall(**settings):
        (run,) = compare_names(aliases, Experiment(**QUICK, **settings))["runs"]
        return run["overall"][0]["recall"]

    # Only an entity's own stem tells its type.
    english = ROWS.filter(lang="en")
    stem = pl.col("name").str.split(" ").list.last()
    aliases = pl.concat(english.with_columns(name=stem + f" {letter}" + stem) for letter in "abcd")
    assert recall() == 0 and recall(protocols=["papers"]) > 0.9


def test_without_entities_equal_names_stay_together_and_the_notes_warn_of_translations():
    english = ROWS.filter(lang="en").with_columns(entity=pl.lit(None, pl.String))
    rows = pl.concat([english, english.with_columns(pl.col("name").str.to_uppercase(), lang=pl.lit("de"))])
    part = split(with_groups(rows), "entity", 0, 0)
    assert len(part.test) == 20 and not shared(part, "key")
    for own, is_noted in ((rows, True), (english, False), (ROWS, False)):
        assert ("translations" in "".join(notes(compare_names(own, Experiment(**QUICK))))) == is_noted


def test_one_entity_cannot_be_split():
    with pytest.raises(InputError, match="all the names have one entity"):
        compare_names(ROWS.with_columns(entity=pl.lit("x")), Experiment(**QUICK))
