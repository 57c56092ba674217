"""The shipped model, and the interface that every model has."""

import copy
import pickle
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onoma
from onoma import InputError, NameClassifier, Prediction
from onoma.labels import TYPES, coarse

MODEL = NameClassifier.load()
quick = settings(derandomize=True, deadline=None, max_examples=100)
any_names = st.lists(st.none() | st.text(st.characters(codec=None), max_size=20), max_size=12)
EXAMPLES = {
    "Siemens AG": "ORG-CO",
    "மதுரை": "LOC-GP",
    "Lindqvist, Karin M.": "PER",
    "Mrs. Adaeze Nwosu": "PER",
    "Bäckerei Hofreiter GmbH": "ORG-CO",
    "Universidade de São Paulo": "ORG-ER",
    "Министерство юстиции": "ORG-PP",
    "Pink Floyd": "ORG-MU",
    "Goldman Sachs": "ORG-CO",
    "Samsung Galaxy A54": "PRO-EL",
    "Airbus A321neo": "PRO-VE",
    "Tallinn Jazz Festival 2024": "EVT-OC",
    "senior software engineer": "OTHER",
    "not specified": "OTHER",
}
EVERYDAY = {
    "PER": ["Priya", "Okafor", "Mr & Mrs Patel", "Ilse Varga, Trustee", "UPI/P2A/700112/NEHA BHATIA"],
    "ORG-CO": ["Apple", "The Ormsby Family Trust", "Polmex spółka akcyjna", "Golden Lantern Takeaway"],
    "ORG-ER": ["MIT", "Little Owls Day Nursery"],
    "ORG-PP": ["UNICEF", "Friends of Ashby Library"],
    "LOC-FA": ["48 Birch Road, Leeds LS8 1AB", "Gartenweg 7"],
    "OTHER": ["john@x.com", "https://example.org/a", "INV-2031-00412", "Tomato Soup", "NaN", "none"],
}


def test_it_has_the_17_types():
    assert MODEL.classes_.tolist() == sorted(TYPES)


@pytest.mark.parametrize(("name", "label"), EXAMPLES.items())
def test_a_name_has_one_answer_however_it_is_written(name, label):
    decomposed = unicodedata.normalize("NFD", name)
    forms = [
        *(name, name.upper(), name.lower(), decomposed, f"\u00a0 {name.replace(' ', '  ')}\t"),
        "".join(letter for letter in decomposed if not "\u0300" <= letter <= "\u036f"),
        "".join(chr(ord(letter) + 0xFEE0) if "!" <= letter <= "~" else letter for letter in name),
    ]
    (answer,) = set(onoma.classify(forms))
    assert answer.type == label


@pytest.mark.parametrize(("label", "names"), EVERYDAY.items())
def test_everyday_names(label, names):
    assert MODEL.predict(names).tolist() == [label] * len(names)


def test_a_state_comes_before_the_river_of_its_name():
    assert MODEL.predict(["Missouri", "Congo", "Victoria"]).tolist() == ["LOC-GP"] * 3


def test_a_firm_comes_before_the_band_of_its_name():
    assert onoma.classify(["Tesla"], types=["ORG"])[0].type == "ORG-CO"


def test_empty_and_letterless_values():
    empty = ["", "  ", "\u200b", None, float("nan")]
    assert onoma.classify(empty) == [Prediction(None, None)] * len(empty)
    assert not MODEL.predict_proba(empty).any()
    assert set(MODEL.predict(["007", "-", "1984", "€ 12,50", "🙂", 42])) == {"OTHER"}
    assert onoma.classify([]) == []


@quick
@given(any_names)
def test_any_batch_equals_its_names_one_by_one(names):
    probabilities = MODEL.predict_proba(names)
    assert np.array_equal(
        probabilities.ravel(), [p for name in names for p in MODEL.predict_proba([name])[0]]
    )
    assert all(total == 0 or abs(total - 1) < 1e-4 for total in probabilities.sum(axis=1))


def test_a_name_past_the_limit_has_no_answer():
    names = ["Siemens AG".rjust(length, "\u0301") for length in (10_000, 10_001)]
    assert MODEL.predict(names).tolist() == ["ORG-CO", None]
    assert MODEL.classify([*names, 7])[1] == Prediction(None, None)


def test_threads_and_the_amount_of_work_change_nothing():
    names = [f"{name} {number}" for number in range(9000) for name in EXAMPLES]
    alone = NameClassifier.load(threads=1).predict_proba(names)
    assert np.array_equal(NameClassifier.load(threads=4).predict_proba(names), alone)
    with ThreadPoolExecutor(4) as pool:
        for shared in pool.map(MODEL.predict_proba, [names[:5000]] * 8):
            assert np.array_equal(shared, alone[:5000])


def test_top_ranks_by_probability():
    names = list(EXAMPLES)
    ranking, probabilities = MODEL.rank(names, top=99), MODEL.predict_proba(names)
    assert np.array_equal(ranking.confidences, -np.sort(-probabilities))
    assert ranking.types[:, 0].tolist() == list(EXAMPLES.values())
    assert all(sorted(row) == sorted(TYPES) for row in ranking.types)


def test_types_limit_the_answer():
    ranking = MODEL.rank(["Anna Berg", "Siemens AG", "Lake Tana"], top=17, types=["per", "ORG", "LOC-OT"])
    assert set(ranking.types.ravel()) == {label for label in TYPES if label[:3] in ("PER", "ORG")} | {
        "LOC-OT"
    }
    np.testing.assert_allclose(ranking.confidences.sum(axis=1), 1, atol=0.02)
    with pytest.raises(InputError, match=r"unknown type 'PLANET'.*ORG-CO"):
        MODEL.rank([], types=["PLANET"])


@pytest.mark.parametrize("types", [["PER", "ORG"], ["PER"], ["ORG-CO"], ["EVT"]])
def test_limited_types_make_no_name_of_junk(types):
    junk = ["unknown", "-", "N/A", "12345", "12.50", "none", "do not use", "TBD", "keine Angabe", "該当なし"]
    ranking = MODEL.rank(junk, top=2, types=types)
    assert set(ranking.types.ravel()) == {None}
    assert np.isnan(ranking.confidences).all()
    assert MODEL.classify(junk, types=types, min_confidence=0.8) == [(None, None)] * len(junk)
    assert {answer.type for answer in MODEL.classify(["-", "N/A"], types=[*types, "OTHER"])} == {"OTHER"}


def test_limited_types_do_not_make_a_remainder_sure():
    for value in ("please call back", "Lake Geneva", "Forklift operator"):
        assert MODEL.classify([value], types=["PER", "ORG"], min_confidence=0.8) == [(None, None)]


def test_limited_types_make_an_ambiguous_name_sure():
    names = ["Jordan", "Austin", "Madison"]
    assert max(answer.confidence for answer in MODEL.classify(names)) < 0.7
    answers = MODEL.classify(names, types=["PER", "ORG"], min_confidence=0.8)
    assert [answer.type for answer in answers] == ["PER"] * 3


def test_an_unsure_answer_falls_back_to_its_coarse_type_or_to_none():
    names = [
        f"{first}{second} {last}"
        for first in "bkt"
        for second in ("ali", "oro")
        for last in ("Union", "Club", "X")
    ]
    kinds = set()
    for limit in (0.3, 0.5, 0.7, 0.9):
        answers = MODEL.classify(names, min_confidence=limit)
        for answer, row in zip(answers, MODEL.predict_proba(names), strict=True):
            best = MODEL.classes_[row.argmax()]
            family = sum(
                p for label, p in zip(MODEL.classes_, row, strict=True) if coarse(label) == coarse(best)
            )
            kind = 0 if row.max() >= limit else 1 if family >= limit else 2
            assert answer == [(best, row.max()), (coarse(best), pytest.approx(family)), (None, None)][kind]
            kinds.add(kind)
    assert kinds == {0, 1, 2}


@pytest.mark.parametrize("names", ["Siemens AG", [b"Siemens"], [["Siemens"]]])
def test_what_is_not_a_list_of_strings_is_refused(names):
    with pytest.raises(TypeError, match="string"):
        MODEL.predict(names)


def test_copies_answer_alike():
    for twin in (copy.deepcopy(MODEL), pickle.loads(pickle.dumps(MODEL))):
        assert twin.classify(EXAMPLES) == MODEL.classify(EXAMPLES)


def test_typing_a_name_imports_no_heavy_library():
    program = "import sys, onoma; onoma.classify(['Gent']); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert {"polars", "sklearn", "scipy", "regex", "rich"}.isdisjoint(modules.split())
