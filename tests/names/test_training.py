import numpy as np
import polars as pl
import pytest
from made_up_corpus import onoma
from made_up_names import made_up_names

from onoma import InputError, NameClassifier
from onoma.labels import TYPES
from onoma.names.augmentation import Synthesiser, lexicon
from onoma.names.calibration import calibrate
from onoma.names.fast import network
from onoma.names.fast.training import train
from onoma.names.labelled import labelled_names
from onoma.running import no_report

ROWS = made_up_names(100)


def fitted(rows=ROWS, **settings):
    return NameClassifier(**settings).fit(rows["name"], rows["type"])


def test_200_rows_are_enough_for_unseen_names():
    names = ["Anna Vrzxq", "qqpd limited", "झील bbcc", "मेला wxwx"]
    answers = fitted().classify(names)
    assert [answer.type for answer in answers] == ["PER", "ORG-CO", "LOC-OT", "EVT-OC"]
    assert min(answer.confidence for answer in answers) > 0.7


def test_the_seed_decides_the_file_and_threads_do_not(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "_LARGEST_HALF", 16)  # so that small data is shared between threads
    files = []
    for settings in ({"threads": 1}, {"threads": 2}, {"seed": 1}):
        model = NameClassifier(**settings).fit(ROWS["name"], ROWS["type"], dev=(["Lake Bb"], ["LOC-OT"]))
        model.save(tmp_path / "model")
        files.append((tmp_path / "model").read_bytes())
        loaded = NameClassifier.load(tmp_path / "model")
        assert np.array_equal(loaded.predict_proba(ROWS["name"]), model.predict_proba(ROWS["name"]))
    assert files[0] == files[1] != files[2]
    assert not any(name.split()[1].encode() in files[0] for name in ROWS["name"])


def test_any_labels_several_types_and_exceptions():
    names = [
        *(f"{stem} tea" for stem in "abcdefghij"),
        *(f"{stem} bread" for stem in "abcdefghij"),
        "high tea",
        "soup",
    ]
    types = [*["पेय"] * 10, *["food-baked"] * 10, "food-baked", ["पेय", "food-baked"]]
    model = NameClassifier().fit(names, types)
    assert model.predict(["green tea", "rye bread", "HIGH TEA"]).tolist() == [
        "पेय",
        "food-baked",
        "food-baked",
    ]
    assert model.predict_proba(["soup"]).min() > 0.3
    assert model.classify(["green tea"], types=["food"])[0] == ("food-baked", pytest.approx(1, abs=0.02))


SHOPS = [f"{stem} bakery" for stem in "abcdefghij"]
SCHOOLS = [f"{stem} school" for stem in "klmnopqrst"]
LAKES = [f"lake {stem}" for stem in "abcdefghijklmnopqrst"]
FINE = [*SHOPS, *SCHOOLS, *LAKES], ["BODY-FIRM"] * 10 + ["BODY-SCHOOL"] * 10 + ["WATER"] * 20


def test_a_coarse_label_teaches_its_fine_types_and_is_no_type():
    charities = [f"lake {stem} charity" for stem in "abcdefghij"]
    model = NameClassifier().fit([*FINE[0], *charities, "u school"], FINE[1] + ["BODY"] * 11)
    assert model.types_ == ["BODY-FIRM", "BODY-SCHOOL", "WATER"]
    charity, school = model.predict_proba(["lake z charity", "u school"])
    assert charity[:2].sum() > 0.8
    assert school[1] > 0.9


@pytest.mark.parametrize(("fine", "count"), [(slice(10, 40), 5), (slice(40), 21)])
def test_a_coarse_label_is_a_type_if_it_has_one_fine_type_or_outnumbers_them(fine, count):
    charities = [f"{'x' * number} charity" for number in range(count)]
    model = NameClassifier().fit(FINE[0][fine] + charities, FINE[1][fine] + ["BODY"] * count)
    assert model.predict(["z charity"]).tolist() == ["BODY"]


def test_known_names_are_remembered_and_teach_nothing_of_others():
    known = [f"lake {stem}{stem}" for stem in "abcdefghij"] + ["z school"], ["BODY-FIRM"] * 10 + ["BODY"]
    plain, model = (NameClassifier().fit(*FINE, known=own) for own in (None, known))
    assert model.predict(["LAKE AA", "z school"]).tolist() == ["BODY-FIRM", "BODY-SCHOOL"]
    assert np.array_equal(model.predict_proba(["lake zz"]), plain.predict_proba(["lake zz"]))
    with pytest.raises(InputError, match="known names' type 'FISH'"):
        NameClassifier().fit(*FINE, known=(["cod"], ["FISH"]))


def test_a_full_table_of_known_names_keeps_those_with_the_most_votes():
    often, seldom = (
        [f"lake {stem}{number}" for number in range(count)] for stem, count in (("x", 8), ("y", 200))
    )
    known = labelled_names(seldom + often * 3, ["BODY-FIRM"] * 224)
    model = train(
        labelled_names(*FINE), None, known=known, seed=0, threads=1, report=no_report, most_known=40
    )
    assert model.probabilities(often).argmax(axis=1).tolist() == [0] * 8
    assert 30 < (model.probabilities(seldom).argmax(axis=1) == 0).sum() <= 40


def test_values_without_letters_keep_a_type_that_the_user_gave_them():
    codes = [f"{number:05}" for number in range(0, 99999, 3001)]
    model = NameClassifier().fit([*codes, *"abcdefgh"], ["ZIP"] * len(codes) + ["OTHER"] * 8)
    assert model.predict(["90210"])[0] == "ZIP"


@pytest.mark.parametrize(
    ("names", "types", "message"),
    [
        (["a", "b"], ["X", "X"], "at least two types"),
        ([], [], "no names"),
        (["a", "b"], ["X"], "2 names but 1"),
        (["a", "b"], ["X", None], "'b' has no type"),
        ([f"n{n}" for n in range(1001)], [f"T{n}" for n in range(1001)], "limit is 1,000"),
    ],
)
def test_unusable_data_is_refused(names, types, message):
    with pytest.raises(InputError, match=message):
        NameClassifier().fit(names, types)


def test_calibration_undoes_overconfidence_and_a_wrong_prior():
    random = np.random.default_rng(0)
    truth = random.normal(0, 1.5, (20_000, 3))
    labels = (truth + random.gumbel(size=truth.shape)).argmax(axis=1)
    scale, bias = calibrate(2 * truth + [2, 0, 0], labels, np.ones(len(labels)))
    assert scale == pytest.approx(0.5, abs=0.04)
    assert bias[1] - bias[0] == pytest.approx(1, abs=0.12)


def test_every_template_of_the_lexicon_can_be_filled():
    rows = [(name, label, None) for name in ("Alpha Beta", "Gamma", "alpha beta ltd") for label in TYPES]
    synthesiser = Synthesiser(
        pl.DataFrame(rows, dict.fromkeys(["name", "type", "lang"], pl.String), orient="row"),
        lexicon(TYPES),
        0,
    )
    for group in lexicon(TYPES):
        for template in [*group.templates, *(entry for entries in group.lists.values() for entry in entries)]:
            assert "{" not in synthesiser._fill(template, group)
    assert lexicon(["PER", "DRUG"]) == []


def test_the_command_reads_relabels_and_names_a_bad_line(tmp_path):
    source, model = tmp_path / "names.csv", tmp_path / "names.model"
    source.write_text("Name;TYPE\nLake Aa;loc-ot\nLake Bb;LOC-OT\nAnna Cc;per\nX;junk\n", "utf-8")
    assert onoma("train", "names", source, "-o", model, "--map", "PER=HUMAN", "--map", "junk=").exit_code == 0
    assert NameClassifier.load(model).classes_.tolist() == ["HUMAN", "LOC-OT"]
    source.write_text("name,type\nLake Aa,LOC\nAnna,\n", "utf-8")
    result = onoma("train", "names", source, "-o", model)
    assert (result.exit_code, "names.csv, line 3" in result.stderr) == (1, True)
