import random

import numpy as np
import pytest
from made_up_names import AMBIGUOUS, GIVEN, PEOPLE, SURNAMES, made_up_names

import onoma
from onoma import InputError, NameClassifier, NameList
from onoma.names import adapting
from onoma.names.adapting import NameSample, estimate_mix, families, reweighted
from onoma.names.classifier import shipped_classifier

TYPES = ["PER", "ORG-CO", "ORG-ER", "LOC-GP", "PRO-AR", "EVT-OC"]
EVEN = np.full((10, 6), 1 / 6, np.float32)


def types_of(names, **options):
    return [answer.type for answer in onoma.classify(names, **options)]


def test_people_make_people_of_the_ambiguous_names_among_them():
    endings = [
        "Street",
        "Park",
        "Hill",
        "Lake",
        "Church",
        "Love",
        "Summer",
        "Day",
        "Banks",
        "Castle",
        "Rivers",
    ]
    names, model = [f"{given} {ending}" for given in GIVEN for ending in endings], shipped_classifier()
    of_person = model.predict_proba(names)[:, model.types_.index("PER")]
    doubtful = np.array(names)[(of_person > 0.15) & (model.predict(names) != "PER")].tolist()[:4]
    assert doubtful
    assert set(types_of(doubtful + PEOPLE, adapt=True)) == {"PER"}


def test_sure_names_and_junk_keep_their_types_among_people():
    strays = ["Deutsche Bank AG", "University of Oslo", "misc. expenses", "-", "12.50", "", None]
    expected = ["ORG-CO", "ORG-ER", "OTHER", "OTHER", "OTHER", None, None]
    assert types_of(strays + PEOPLE, adapt=True)[: len(strays)] == expected


@pytest.mark.parametrize("share", [0.02, 0.1, 0.4])
def test_a_minority_of_people_stays_among_companies(share):
    trades = ["Steel", "Textiles", "Infra", "Agro", "Pharma", "Power", "Foods", "Realty"]
    firms = [f"{name} {trade} Private Limited".upper() for name in PEOPLE for trade in trades]
    model, names = (
        shipped_classifier(),
        [f"{given} {trade}" for given in GIVEN for trade in trades] + AMBIGUOUS,
    )
    unsure = [name for name, own in zip(names, model.classify(names), strict=True) if own.confidence < 0.85]
    unsure = [name for name in unsure if types_of([name]) == ["PER"]][:2]
    people = unsure + PEOPLE[: min(round(share * 400), 50)]
    column = people + firms[: round(len(people) / share) - len(people)]
    assert len(unsure) == 2
    assert types_of(column, adapt=True) == ["PER"] * len(people) + ["ORG-CO"] * (len(column) - len(people))
    assert "PER" not in types_of(unsure[:1] + firms, adapt=True)


def test_neither_order_nor_repeats_change_an_answer():
    names = AMBIGUOUS + PEOPLE
    expected = dict(zip(names, onoma.classify(names, adapt=True), strict=True))
    column = names + ["Sydney"] * 5000
    random.Random(0).shuffle(column)
    assert dict(zip(column, onoma.classify(column, adapt=True), strict=True)) == expected


@pytest.mark.parametrize("column", [[], [None, ""], ["Jordan"], ["Jordan", "JORDAN", "12", "-"]])
def test_a_column_of_one_name_or_none_is_left_alone(column):
    assert onoma.classify(column, adapt=True) == onoma.classify(column)


def test_a_column_in_parts_gets_the_answers_of_the_whole():
    model, names = shipped_classifier(), AMBIGUOUS + PEOPLE
    mix = model.estimate_mix(names)
    assert mix.shares["PER"] > 0.8
    assert [model.classify([name], adapt=mix)[0] for name in names] == model.classify(names, adapt=True)
    with pytest.raises(InputError, match="other types"):
        model.rank(names, types=["PER"], adapt=mix)


def test_limited_types_still_leave_junk_without_a_type():
    answers = types_of(["-", "Siemens AG", *PEOPLE], types=["PER", "ORG"], adapt=True)
    assert answers == [None, "ORG-CO", *["PER"] * len(PEOPLE)]


def test_a_listed_name_has_its_type_whatever_the_options():
    listed = NameList({"anna berg": "STAFF"})
    ranking = shipped_classifier().rank(PEOPLE, 2, ["PER", "ORG"], 0.5, adapt=True, name_list=listed)
    assert [column[0] for column in ranking.columns()] == ["STAFF", 1, None, None]
    assert ranking.types[1, 0] == "PER"
    with pytest.raises(TypeError, match="NameList"):
        onoma.classify(PEOPLE, name_list={"Anna Berg": "STAFF"})


def test_a_model_with_labels_of_its_own_adapts():
    rows = made_up_names()
    model = NameClassifier().fit(rows["name"], rows["type"].str.replace("^", "my "))
    column = ["zzqk", *(f"Lake {name}" for name in SURNAMES + GIVEN)]
    at = model.types_.index("my LOC-OT")
    ranking = model.rank(column, top=4, adapt=True)
    assert ranking.types[0, 0] == "my LOC-OT"
    assert ranking.confidences[0, 0] > model.predict_proba(column)[0, at]


def test_a_sample_is_bounded_and_the_same_from_any_parts(monkeypatch):
    monkeypatch.setattr(adapting, "SAMPLE_SIZE", 10)
    names = [*PEOPLE, *map(str.upper, PEOPLE), "123", None]
    whole, in_parts = NameSample(names), NameSample()
    for start in reversed(range(0, len(names), 7)):
        in_parts.add(names[start : start + 7])
    merged = NameSample(NameSample(names[:50]).names + NameSample(names[50:]).names)
    assert len(whole.names) == 10
    assert whole.names == in_parts.names == merged.names


def test_a_column_of_many_types_is_left_alone():
    probabilities = np.tile(np.eye(6, dtype=np.float32)[[0, 1, 3, 4, 5]] * 0.7 + 0.05, (20, 1))
    assert set(estimate_mix(probabilities, EVEN, TYPES).weights.values()) == {1}


def test_only_a_name_that_is_unsure_follows_its_column():
    rows = [[0.2, 0.1, 0, 0.7, 0, 0], [0.04, 0.96, 0, 0, 0, 0], [0.04, 0.5, 0.46, 0, 0, 0], [0] * 6]
    probabilities, weights = np.array(rows, np.float32), np.array([1, *[0.002] * 5], np.float32)
    adapted = reweighted(probabilities, weights, families(TYPES), np.zeros(6, bool))
    assert adapted[0] == pytest.approx(np.array([0.2, 0.0002, 0, 0.0014, 0, 0]) / 0.2016)
    assert adapted[1:] == pytest.approx(probabilities[1:], abs=1e-6)
