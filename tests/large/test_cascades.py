import json
import pickle

import numpy as np
import pytest
from made_up_corpus import FEATURES
from made_up_corpus import onoma as command
from tiny_large import SCHEME

import onoma
from onoma import InputError, NameClassifier, Tagger
from onoma.tagging import cascade
from onoma.tagging.batch import Batch, Tokens
from onoma.tagging.crf.scheme import Scheme

SURE = "Angela Merkel visited Berlin."
# The shipped tagger cannot know what this name is.
DOUBTED = "We talked about Zorblax yesterday."


@pytest.fixture
def insisting(ship_adapter):
    ship_adapter(insists_on=("PER", "PRO-WE"))


def names(spans):
    return [(span.text, span.type) for span in spans]


def test_the_large_model_decides_what_is_doubted_and_reads_nothing_else(insisting):
    assert onoma.tag(SURE, large=True) == onoma.tag(SURE)
    assert ("Zorblax", "PER") in names(onoma.tag(DOUBTED, large=True))
    assert names(onoma.tag(f"{DOUBTED} {SURE}", large=True))[-2:] == [
        ("Angela Merkel", "PER"),
        ("Berlin", "LOC"),
    ]


def test_every_way_in_asks_the_large_model(insisting, tmp_path):
    spans, masked = onoma.tag(DOUBTED, large=True), onoma.mask(DOUBTED, large=True)
    assert masked != onoma.mask(DOUBTED) and "Zorblax" not in masked
    assert "Zorblax" in [entity.name for entity in onoma.mentions(DOUBTED, types=["PER"], large=True)]
    assert pickle.loads(pickle.dumps(Tagger.load(large=True))).tag(DOUBTED) == spans

    (tmp_path / "letter.txt").write_text(DOUBTED, "utf-8")
    written = json.loads(command("tag", "--large", "--format", "jsonl", DOUBTED).stdout)["spans"]
    assert [(span["text"], span["type"]) for span in written] == names(spans)
    assert command("mask", "--large", "-i", tmp_path / "letter.txt").stdout == masked
    assert "Zorblax" in command("mentions", "--large", "--types", "PER", tmp_path / "letter.txt").stdout

    (tmp_path / "names.csv").write_text("name,type\nZorblax,PRO-WE\n", "utf-8")
    (tmp_path / "text.conll").write_text(
        "".join(f"{word}\tB-PER\n" for word in DOUBTED[:-1].split()), "utf-8"
    )
    for job in (("names", tmp_path / "names.csv"), ("tagger", tmp_path / "text.conll")):
        assert (
            command("evaluate", *job, "--json", "--large").stdout
            != command("evaluate", *job, "--json").stdout
        )


def test_sparks_workers_load_a_model_as_the_driver_did(insisting):
    from onoma.integrations.spark import workers

    tagger, classifier = (
        workers.load.__wrapped__(workers.Sent(is_tagger, None, large=True)) for is_tagger in (True, False)
    )
    assert tagger.tag(DOUBTED) == onoma.tag(DOUBTED, large=True)
    assert classifier.predict(["Zorblax"]).tolist() == ["PRO-WE"]


def test_the_large_model_does_not_uncover_a_likely_person(ship_adapter):
    ship_adapter(insists_on=("LOC", "PER"))
    heading = "PRECIOUS DLAMINI | Senior Analyst"
    assert "PER" not in [span.type for span in onoma.tag(heading, large=True)]
    assert onoma.mask(heading, large=True) == onoma.mask(heading) == "[PER] | Senior Analyst"


def test_only_runs_of_capitals_are_recased_for_the_large_model():
    tokens = "ADA KING of NATO , A UN man".split()
    assert cascade._without_shouting(tokens) == "Ada King of NATO , A UN man".split()


def test_large_is_not_lost_on_a_tagger_that_was_loaded_without_it(insisting):
    with pytest.raises(InputError, match=r"Tagger\.load"):
        onoma.mask(DOUBTED, model=Tagger.load(), large=True)


def test_answers_do_not_depend_on_the_other_texts_or_the_threads(ship_adapter):
    ship_adapter()
    texts = [DOUBTED.replace("Zorblax", f"Zor{letter}lax") for letter in "bcdfgkp"] + ["", SURE]
    alone = list(map(Tagger.load(large=True, threads=1).tag, texts))
    assert (
        list(Tagger.load(large=True, threads=2).tag_many(texts))
        == alone
        != list(Tagger.load().tag_many(texts))
    )


def test_a_window_holds_the_doubted_name_and_its_neighbours_within_the_sentence():
    # N is in a name, and ? is doubted.
    marks = ["..N?N.......?", "", "?..N....N.", ".?...?."]
    batch, flat = Batch(Tokens.of(map(list, marks))), np.array(list("".join(marks)))
    assert list(cascade._windows(batch, flat == "?", flat == "N", 2)) == [
        (0, 7),
        (10, 13),
        (13, 16),
        (23, 30),
    ]


def test_the_large_models_scores_fit_a_tagger_of_other_types():
    chances = np.full((1, SCHEME.size), 1e-9, np.float32)
    chances[0, [0, 1 + SCHEME.types.index("PER"), 1 + SCHEME.types.index("ORG")]] = 0.1, 0.3, 0.5
    outside, drug, person = np.exp(
        cascade.in_scheme(np.log(chances), SCHEME.types, Scheme(["DRUG", "Person"]))[0, :3]
    )
    assert (outside, drug, person) == pytest.approx((1, 1, 0.5))


def test_models_with_none_of_its_types_are_refused(insisting, tmp_path):
    Tagger(FEATURES, epochs=1).fit([(["Take", "aspirin"], ["O", "B-DRUG"])]).save(tmp_path / "drugs.model")
    with pytest.raises(InputError, match="train the tagger with it"):
        Tagger.load(tmp_path / "drugs.model", large=True)
    NameClassifier().fit(["aspirin", "spleen"], ["DRUG", "ORGAN"]).save(tmp_path / "names.model")
    with pytest.raises(InputError, match="only onoma's own types"):
        NameClassifier.load(tmp_path / "names.model", large=True)


def test_only_doubtful_names_change(insisting):
    cells = ["Siemens AG", "Zorblax", None, "", "123", "Zorblax " * 2000, 7]
    fast, large = onoma.classify(cells), onoma.classify(cells, large=True)
    assert large.pop(1).type == "PRO-WE" != fast.pop(1).type
    assert large == fast
    model = pickle.loads(pickle.dumps(NameClassifier.load(large=True)))
    assert model.predict(["Zorblax"]).tolist() == ["PRO-WE"]
    assert model.predict_proba(cells).sum(axis=1) == pytest.approx([1, 1, 0, 0, 1, 0, 1])


def test_a_users_own_types_and_corrections_keep_their_probability(insisting):
    NameClassifier.load(large=True)
    taught = NameClassifier.load().teach(["Zorblaxin", "Quux"], ["DRUG", "PER"])
    fast, large = (taught.using_large(large).predict_proba(["Zorblax", "Quux"]) for large in (False, True))
    own = taught.types_.index("DRUG")
    assert large[0, own] == fast[0, own] and not np.allclose(large[0], fast[0])
    assert np.array_equal(large[1], fast[1])


def test_an_edited_output_of_the_large_model_teaches_only_its_edits(ship_adapter, tmp_path):
    ship_adapter()
    (tmp_path / "names.txt").write_text("Zorblax\nQuuxle\nSiemens AG\n", "utf-8")
    command("classify", "--large", "-i", tmp_path / "names.txt", "-o", typed := tmp_path / "typed.csv")
    typed.write_text(typed.read_text("utf-8").replace("Siemens AG,ORG-CO", "Siemens AG,ORG-ER"), "utf-8")
    assert (
        "taught 1 row" in command("train", "names", typed, "--base", "default", "-o", tmp_path / "m").output
    )
