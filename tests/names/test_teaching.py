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
    assert (
        model.predict([*FAMILIAR, "42"]).tolist() == NameClassifier.load().predict([*FAMILIAR, "42"]).tolist()
    )
    probabilities = model.predict_proba(FAMILIAR)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert np.array_equal(probabilities, [model.predict_proba([name])[0] for name in FAMILIAR])


def test_a_second_lesson_keeps_the_first_and_may_overrule_it(taught_path):
    first = NameClassifier.load(taught_path)
    second = first.teach(["Jaguar"], ["ORG-CO"])
    assert second.predict(["Jaguar", DRUGS[0]]).tolist() == ["ORG-CO", "DRUG"]
    assert first.predict(["Jaguar"])[0] == "PRO-WE"


def test_a_coarse_label_means_one_of_its_fine_types():
    model = NameClassifier.load().teach(["Rotterdam Trading"], ["loc"])
    assert len(model.classes_) == 17
    assert model.predict(["Rotterdam Trading"])[0].startswith("LOC-")


def test_only_fast_models_can_be_taught():
    rows = made_up_names()
    with pytest.raises(InputError, match="only a fast model"):
        NameClassifier("cossim").fit(rows["name"], rows["type"]).teach(["a"], ["PER"])
