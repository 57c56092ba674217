from pathlib import Path

import numpy as np
import pytest
from made_up_corpus import onoma
from made_up_names import made_up_names

from onoma import InputError, NameClassifier

DRUGS = [
    f"{stem}{ending}"
    for stem in "ator rosu simva lova fluva pita losa vala cande telmi".split()
    for ending in ("statin", "sartan")
]
SHIPPED = NameClassifier.load()
ADJECTIVES = "Little Happy Sunny Old Tiny Bright Golden Magic Red Wise".split()
NOUNS = "Acorns Owls Meadow Bridge Stars".split()
SURNAMES = """Dennis Miller Okafor Schmidt Garcia Novak Lindqvist Patel Murphy Kowalski Rossi Tanaka Dubois
    Hansen Fischer Campbell Edwards Nguyen Costa Bennett""".split()
FAMILIAR = ["Siemens AG", "மதுரை", "Angela Merkel", "Lake Geneva", "Pink Floyd", "Toyota Yaris", "invoice"]


@pytest.fixture(scope="module")
def taught_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    rows = ["name,type", "Jaguar,pro-we", *(f"{name},DRUG" for name in DRUGS)]
    (folder / "corrections.csv").write_text("\n".join(rows), "utf-8")
    result = onoma(
        "train", "names", folder / "corrections.csv", "--base", "default", "-o", folder / "mine.model"
    )
    assert "new types: DRUG" in result.stderr
    return folder / "mine.model"


def test_corrections_hold_a_new_type_spreads_and_the_rest_stays(taught_path):
    model = NameClassifier.load(taught_path)
    assert model.predict(["JAGUAR", *DRUGS, None]).tolist() == ["PRO-WE", *["DRUG"] * len(DRUGS), None]
    assert model.predict(["pravastatin", "irbesartan"]).tolist() == ["DRUG", "DRUG"]
    assert model.predict([*FAMILIAR, "42"]).tolist() == SHIPPED.predict([*FAMILIAR, "42"]).tolist()
    probabilities = model.predict_proba(FAMILIAR)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert np.array_equal(probabilities, [model.predict_proba([name])[0] for name in FAMILIAR])


def test_a_second_lesson_keeps_the_first_and_may_overrule_it(taught_path):
    first = NameClassifier.load(taught_path)
    second = first.teach(["Jaguar"], ["ORG-CO"])
    assert second.predict(["Jaguar", DRUGS[0]]).tolist() == ["ORG-CO", "DRUG"]
    assert first.predict(["Jaguar"])[0] == "PRO-WE"


def test_a_coarse_label_is_the_answer_unless_the_base_is_sure_of_a_fine_type(tmp_path):
    names = ["ROSS DENE", "Siemens AG", "Angela Merkel"]
    SHIPPED.teach(names, ["org", "ORG", "ORG"]).teach(["Gent"], ["PER"]).save(tmp_path / "mine.model")
    model, sure = NameClassifier.load(tmp_path / "mine.model"), pytest.approx(1, abs=0.03)
    assert len(model.classes_) == 17
    for options in ({}, {"types": ["PER", "ORG"]}, {"min_confidence": 0.9}):
        assert model.classify(names, **options) == [("ORG", sure), ("ORG-CO", sure), ("ORG", sure)]
    assert model.predict(["Ross dene.", "Gent", None, 7]).tolist() == ["ORG", "PER", None, "OTHER"]
    assert onoma("classify", "--model", tmp_path / "mine.model", names[0]).stdout.split()[-2] == "ORG"
    assert model.teach(names[:1], ["ORG-ER"]).predict(names[:1])[0] == "ORG-ER"


def test_a_coarse_label_is_no_answer_where_its_types_are_ruled_out():
    model = SHIPPED.teach(["BLOSSOM NURSERY"], ["ORG"])
    assert model.classify(["BLOSSOM NURSERY"], types=["PER", "ORG-CO"])[0].type == "ORG-CO"
    assert model.classify(["BLOSSOM NURSERY"], types=["LOC"])[0].type != "LOC"


def test_a_lone_correction_changes_no_other_answer():
    model = SHIPPED.teach(["ROSS DENE", "1860", "!!!"], ["ORG", "ORG-SP", "ORG-MU"])
    answers = model.classify(["Ross Dene.", "1860", "!!!"], min_confidence=0.95)
    assert [answer.type for answer in answers] == ["ORG", "ORG-SP", "ORG-MU"]
    others = ["ROSS DENNIS", "ROSS", "DENE", "12345", "12.50", "1861", "-1860", "-", "?", *FAMILIAR]
    np.testing.assert_allclose(model.predict_proba(others), SHIPPED.predict_proba(others), atol=1e-5)


def test_corrections_that_differ_in_punctuation_each_hold():
    names, types = ["C", "C++", "C#"], ["OTHER", "PRO-EL", "PRO-AR"]
    assert [
        answer.type for answer in SHIPPED.teach(names, types).classify(names, min_confidence=0.98)
    ] == types


def test_a_correction_holds_without_a_spreadsheets_apostrophe():
    assert SHIPPED.teach(["'+44"], ["ORG-MU"]).predict(["+44", "44"]).tolist() == ["ORG-MU", "OTHER"]


def test_a_lesson_spreads_as_far_as_its_evidence():
    nurseries = [f"{first} {second} Nursery" for first in ADJECTIVES for second in NOUNS]
    firms = ["ROSS DENE", "MARIA COURT", "PETER HOUSE", "JOHN LEWIS", "JOHN DEERE", "JOHN WILEY"]
    clubs = ["1860", "1899", "1909"]
    earlier = SHIPPED.teach(["Green Fern Nursery"], ["ORG-CO"])
    model = earlier.teach(nurseries + firms + clubs, ["LOC-FA"] * 50 + ["ORG"] * 6 + ["ORG-SP"] * 3)
    unseen = ["Blossom Nursery", "Rainbow Day Nursery", "Hillside Nursery", "Busy Bees Nursery"]
    assert model.predict(unseen).tolist() == ["LOC-FA"] * 4
    assert model.predict(["Green Fern Nursery"])[0] == "ORG-CO"
    assert set(model.predict(["1861", "12345", "12.50"])) == {"OTHER"}
    people = [f"{first} {last}" for first in ("Ross", "Maria", "Peter", "John") for last in SURNAMES]
    sure = [
        name
        for name, own in zip(people, SHIPPED.classify(people), strict=True)
        if own.type == "PER" and own[1] >= 0.9
    ]
    assert len(sure) > 50
    assert np.mean(model.predict(sure) == "PER") >= 0.97


@pytest.mark.parametrize("label", ["ZIP", "LOC-GP"])
def test_many_values_with_no_letters_teach_their_form(label):
    model = SHIPPED.teach([f"{10_007 + 1_709 * at}-{1_000 + 173 * at}" for at in range(50)], [label] * 50)
    assert model.predict(["90210-4417", "12.50", "7"]).tolist() == [label, "OTHER", "OTHER"]
    assert model.teach(["Gent"], ["PER"]).predict(["90210-4417"])[0] == label


def test_a_taught_model_of_format_1_can_be_taught_again():
    old = NameClassifier.load(Path(__file__).parents[1] / "saved/taught-1.model")
    assert old.teach(["GENT"], ["PER"]).predict(["Gent.", "Aspirin"]).tolist() == ["PER", "DRUG"]


def test_only_fast_models_can_be_taught():
    rows = made_up_names()
    with pytest.raises(InputError, match="only a fast model"):
        NameClassifier("cossim").fit(rows["name"], rows["type"]).teach(["a"], ["PER"])
