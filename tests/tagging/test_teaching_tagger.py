import json
import pickle
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from made_up_corpus import FEATURES, onoma, write_corpus

from onoma import InputError, Tagger, read_corpus
from onoma.masking.masker import Masker
from onoma.tagging.crf.teaching import extended
from onoma.tagging.inputs import as_corpus
from onoma.tagging.rehearsal import rehearsal

SAVED = Path(__file__).parents[1] / "saved"
SHIPPED = Tagger.load(threads=1)
NEWS = "Maria Gomez met the head of Siemens in Lisbon. Tom Baker left Toyota for Canada."
DRUGS = "aspirin ibuprofen metformin warfarin amoxicillin omeprazole sertraline Zoloft Lipitor".split()
FRAMES = [
    "Dr. Helen Marsh prescribed {} for the pain.",
    "Pfizer sells {} in Mexico.",
    "She was given {} twice a day.",
    "He stopped taking {} after a week in Boston.",
    "The dose of {} was too high.",
]
SHIPS = "Aurora,Sea Falcon,Nordic Star,Maria Elena,Endeavour,Blue Marlin,Kestrel,Pacific Dawn".split(",")
SHIP_FRAMES = [
    "The tanker {} docked in Rotterdam on Monday.",
    "Tom Baker boarded the {} at dawn.",
    "The {} sailed from Hull with nine crew.",
    "The owners of the {} owe money.",
]
ORDINARY = (
    "In January the Government lost a vote on the Housing Bill. The British press had a field day, and "
    "Question Time was rowdy. The Chancellor, who had been given little warning, blamed the Lords. "
    "Landlords stopped offering leases. The cost of scaffolding was too high."
)


def names(tagger, text):
    return [(span.text, span.type) for span in tagger.tag(text)]


def write(path, *texts, key="label"):
    """Each text comes with its names and their labels."""
    with path.open("w", encoding="utf-8") as file:
        for text, labels in texts:
            spans = [
                {"start": text.index(name), "end": text.index(name) + len(name), key: label}
                for name, label in labels.items()
            ]
            print(json.dumps({"text": text, "spans": spans}), file=file)
    return path


@pytest.fixture(scope="module")
def drugs(tmp_path_factory):
    pairs = zip(FRAMES * 9, cycle(DRUGS))
    texts = [(frame.format(drug), {drug: "DRUG"}) for frame, drug in pairs]
    return write(tmp_path_factory.mktemp("drugs") / "drugs.jsonl", *texts, key="type")


@pytest.fixture(scope="module")
def taught(drugs):
    return SHIPPED.teach(drugs)


@pytest.fixture
def corpus(tmp_path):
    return read_corpus(write_corpus(tmp_path / "train.conll"))


def test_a_new_label_is_learnt_and_unlabelled_types_are_kept(taught):
    assert taught.types_ == ["DRUG", "EVT", "LOC", "ORG", "PER", "PRO"]
    assert "DRUG" not in SHIPPED.types_
    assert names(taught, "Dr. Helen Marsh prescribed naproxen in Boston.") == [
        ("Helen Marsh", "PER"),
        ("naproxen", "DRUG"),
        ("Boston", "LOC"),
    ]
    assert names(taught, NEWS) == names(SHIPPED, NEWS) != []
    sureness = [[span.confidence for span in tagger.tag(NEWS)] for tagger in (taught, SHIPPED)]
    assert sureness[0] == pytest.approx(sureness[1], abs=0.03)


def filled(path, frames, fillers, label, others=()):
    texts = [(frame.format(name), name) for frame in frames for name in fillers]
    return write(
        path,
        *((text, {name: label} | {own: kind for own, kind in others if own in text}) for text, name in texts),
    )


def test_a_new_label_from_alike_examples_leaves_ordinary_text_alone(taught, tmp_path):
    ships = SHIPPED.teach(filled(tmp_path / "ships.jsonl", SHIP_FRAMES, SHIPS, "SHIP"))
    assert names(ships, ORDINARY) == names(taught, ORDINARY) == names(SHIPPED, ORDINARY)
    assert ("Arctic Rose", "SHIP") in names(ships, SHIP_FRAMES[0].format("Arctic Rose"))
    assert ("heparin", "DRUG") in names(taught, "Tom Baker was given heparin twice a day.")


def test_a_new_label_whose_names_look_like_people_takes_no_people(tmp_path):
    brands = "Lipitor Zoloft Prozac Xanax Tylenol Advil Humira Nexium Plavix Crestor".split()
    others = [("Helen Marsh", "PER"), ("Boston", "LOC"), ("Mexico", "LOC")]
    tagger = SHIPPED.teach(filled(tmp_path / "brands.jsonl", FRAMES, brands, "DRUG", others))
    assert names(tagger, NEWS) == names(SHIPPED, NEWS)
    assert names(tagger, FRAMES[2].format("Lyrica")) == [("Lyrica", "DRUG")]


def test_a_new_label_is_learnt_in_a_language_that_is_not_rehearsed(tmp_path):
    frames = ["Daktari alimpa mgonjwa {} kwa maumivu.", "Aliacha kutumia {} baada ya wiki moja."]
    tagger = SHIPPED.teach(filled(tmp_path / "dawa.jsonl", frames, DRUGS, "DRUG"))
    assert names(tagger, frames[0].format("heparin")) == [("heparin", "DRUG")]
    other = "Serikali imetangaza mpango mpya wa kujenga barabara. Wakulima wanasubiri mvua."
    assert names(tagger, other) == names(SHIPPED, other)


def test_many_new_labels_are_rehearsed_together():
    sentences = [(["We", "saw", f"Zor{chr(97 + at)}x", "."], ["O", "O", f"B-T{at}", "O"]) for at in range(24)]
    tagger = SHIPPED.teach(sentences)
    assert tagger.tag_tokens([tokens for tokens, _ in sentences]) == [tags for _, tags in sentences]
    assert names(tagger, NEWS) == names(SHIPPED, NEWS)


def test_rehearsal_denies_no_word_that_the_user_marks():
    corpus = as_corpus([(["By", "7", "OCTOBER"], ["O", "B-DATE", "I-DATE"])])
    doubtful = {
        sentence.tokens[own.start]
        for sentence in rehearsal(corpus, frozenset(["DATE"]), ["PER", "DATE"])
        for own in sentence.unmarked
        if "DATE" in own.types
    }
    assert {word for word in doubtful if not word[0].isdigit()} == {"October"} < doubtful


def test_a_taught_tagger_is_saved_copied_and_taught_again(taught, tmp_path):
    text = f"{NEWS} She was given naproxen twice a day. The Zorblat arrived."
    taught.save(tmp_path / "model")
    loaded = Tagger.load(tmp_path / "model")
    assert loaded.tag(text) == taught.tag(text) == pickle.loads(pickle.dumps(taught)).tag(text)
    again = loaded.teach(write(tmp_path / "more.jsonl", ("The Zorblat arrived.", {"Zorblat": "SHIP"})))
    assert names(again, text) == [*names(SHIPPED, NEWS), ("naproxen", "DRUG"), ("Zorblat", "SHIP")]


def test_types_that_the_text_is_said_to_mark_are_unlearnt(drugs):
    text = "Dr. Helen Marsh prescribed aspirin in Boston."
    assert names(SHIPPED.teach(drugs, marks=["per"]), text) == [("aspirin", "DRUG"), ("Boston", "LOC")]
    assert names(SHIPPED.teach(drugs, marks="all"), text) == [("aspirin", "DRUG")]


@pytest.mark.parametrize("kept", [{"Anna Berg": "PER"}, {}])
def test_a_name_that_is_removed_from_the_answers_is_unlearnt(tmp_path, kept):
    text, other = f"{'Anna Berg' if kept else 'She'} uses Jenkins for builds.", "Jenkins failed last night."
    assert ["Jenkins" in dict(names(SHIPPED, own)) for own in (text, other)] == [True, True]
    corrected = SHIPPED.teach(write(tmp_path / "corrections.jsonl", (text, kept), key="type"))
    assert dict(names(corrected, text)) == kept
    assert names(corrected, other) == []
    assert names(corrected, NEWS) == names(SHIPPED, NEWS)


@pytest.mark.parametrize("kept", [0, 16])
def test_a_removed_name_stays_removed_beside_a_full_name_with_that_word(tmp_path, kept):
    verbs = "said agreed left resigned laughed replied refused spoke".split() * 2
    text = " ".join(["Leroy Jenkins joined us.", *(f"Jenkins {verb}." for verb in verbs[:kept])])
    text += " Jenkins said that the build failed."
    *spans, removed = SHIPPED.tag(text)
    assert (removed.text, len(spans)) == ("Jenkins", 1 + kept)
    path = tmp_path / "answers.jsonl"
    path.write_text(json.dumps({"text": text, "spans": [span._asdict() for span in spans]}))
    assert [span[:4] for span in SHIPPED.teach(path).tag(text)] == [span[:4] for span in spans]


def test_a_renamed_type_keeps_its_fine_types(tmp_path):
    labels = {"Anna Berg": "PERSON", "Nokia": "ORGANIZATION"}
    tagger = SHIPPED.teach(write(tmp_path / "own.jsonl", ("Anna Berg joined Nokia.", labels)))
    tagger.teach(write(tmp_path / "more.jsonl", ("See Oslo.", {"Oslo": "LOC"}))).save(tmp_path / "model")
    tagger = Tagger.load(tmp_path / "model")
    assert [span[3:5] for span in tagger.tag(NEWS)][:2] == [("PERSON", "PERSON"), ("ORGANIZATION", "ORG-CO")]
    for wanted in ("ORG-CO", "ORG", "organization"):
        assert [span.text for span in tagger.tag(NEWS, types=[wanted])] == ["Siemens", "Toyota"]
    # A tagger that had this label from the start answers as it always has.
    tagger.model_.renamed = []
    assert [span.fine_type for span in tagger.tag(NEWS, types=["ORG"])] == ["ORGANIZATION"] * 2


def test_a_corpus_that_marks_only_people_takes_no_firm_away(tmp_path):
    text = "Anna Berg joined Siemens in Oslo."
    people = SHIPPED.teach(write(tmp_path / "people.jsonl", (text, {"Anna Berg": "PER"})))
    assert names(people, text) == [("Anna Berg", "PER"), ("Siemens", "ORG"), ("Oslo", "LOC")]
    # Nor do answers that were filtered before they were corrected.
    towns = "Oslo Lima Paris Rome Berlin Madrid Cairo Tokyo Delhi Vienna Prague Dublin".split()
    texts = [(f"Anna Berg lives in {town}.", {"Anna Berg": "PER"}) for town in towns]
    filtered = SHIPPED.teach(write(tmp_path / "filtered.jsonl", *texts, key="type"))
    assert names(filtered, texts[0][0]) == [("Anna Berg", "PER"), ("Oslo", "LOC")]


def test_each_file_leaves_out_its_own_types(drugs, tmp_path):
    people = write(tmp_path / "people.jsonl", ("Anna Berg left.", {"Anna Berg": "PER"}))
    assert ("Helen Marsh", "PER") in names(SHIPPED.teach(drugs, people), FRAMES[0].format("aspirin"))


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        (["per", "org", "loc"], ["PER", "ORG", "LOC"]),
        (["PERSON", "Organization", "GPE"], ["PERSON", "Organization", "GPE"]),
        (["Persoon", "Bedrijf", "Plaats"], ["Persoon", "Bedrijf", "Plaats"]),
    ],
)
def test_labels_that_are_spelt_otherwise_inherit_what_the_tagger_knows(tmp_path, labels, answers):
    rows = [("Anna Berg", "Nokia", "Oslo"), ("Omar Lind", "Google", "Peru"), ("Mei Holm", "IBM", "Rome")]
    frames = ["{} joined {} in {}.", "{} says that {} will leave {}.", "Ask {} about {} and {}."]
    texts = [(frame.format(*row), dict(zip(row, labels, strict=True))) for row in rows for frame in frames]
    tagger = SHIPPED.teach(write(tmp_path / "own.jsonl", *texts))
    assert [span.type for span in tagger.tag(NEWS)] == answers * 2
    tagger.save(tmp_path / "model")
    assert Masker(Tagger.load(tmp_path / "model")).mask(NEWS).count(f"[{answers[0]}]") == 2
    if "PERSON" in answers:
        assert names(tagger.only(["PER"]), NEWS) == [("Maria Gomez", "PERSON"), ("Tom Baker", "PERSON")]


def test_fitting_a_loaded_tagger_teaches_it(drugs, taught):
    text = f"{NEWS} She was given naproxen twice a day."
    assert Tagger.load(threads=2).fit(drugs).tag(text) == taught.tag(text)


@pytest.mark.parametrize("base", ["tagger-1.model", "tagger-2.model", "own"])
def test_any_tagger_keeps_its_inner_names_when_it_is_taught(base, corpus, drugs):
    tagger = Tagger(FEATURES, epochs=5).fit(corpus) if base == "own" else Tagger.load(SAVED / base)
    text = "Anna Berg joined Bank of Lima."
    assert ("Lima", "LOC") in names(tagger, text)
    tagger.epochs = 3
    taught = tagger.teach(drugs)
    assert names(taught, text) == names(tagger, text)
    assert ("aspirin", "DRUG") in names(taught, FRAMES[2].format("aspirin"))


def test_inner_names_are_taught_and_taught_again(corpus, tmp_path):
    nested = SHIPPED.teach(corpus)
    assert names(nested, "Nils Vik joined Bank of Bergen.")[1:] == [
        ("Bank of Bergen", "ORG"),
        ("Bergen", "LOC"),
    ]
    text, labels = "Mei Holm joined Bank of Dahl.", {"Mei Holm": "PER", "Bank of Dahl": "ORG", "Dahl": "PER"}
    assert dict(names(nested.teach(write(tmp_path / "more.jsonl", (text, labels))), text)) == labels


def test_new_types_change_no_score_of_the_old_ones(corpus, tmp_path):
    (tmp_path / "template").write_text("U0:%x[0,0]\nB1:%x[-1,0]\nB\n")
    tagger = Tagger(template=tmp_path / "template", epochs=3).fit(corpus)
    before, crf = tagger.tag(text := "Mei Holm joined Bank of Lima ."), tagger.model_.crfs[0]
    wider = extended(crf, [*crf.scheme.types, "DRUG"], [None], handicap=8)
    tagger.model_.crfs[0] = wider
    assert tagger.tag(text) == [(*span[:-1], pytest.approx(span[-1], abs=1e-3)) for span in before]
    assert np.count_nonzero(wider.edges.values) and len(before) == 3


def test_hidden_types_stay_hidden_unless_they_are_taught(tmp_path):
    text = write(tmp_path / "own.jsonl", ("We flew to Oslo.", {"Oslo": "LOC"}))
    assert SHIPPED.only(["PER"]).teach(text).types_ == ["LOC", "PER"]


def test_unlabelled_text_is_refused():
    sentences = [(["We", "flew", "to", town], ["O"] * 4) for town in "Oslo Lima Paris Rome".split()]
    sentences += [([*tokens[:3], "South", tokens[3]], ["O"] * 5) for tokens, _ in sentences]
    sentences += [([*tokens[:3], "North", tokens[3]], ["O"] * 5) for tokens, _ in sentences[:4]]
    for refused in (sentences, []):
        with pytest.raises(InputError, match="no names to learn from"):
            SHIPPED.teach(refused)


def test_the_command_teaches_says_what_it_leaves_alone_and_scores(drugs, taught, tmp_path):
    output = tmp_path / "model"
    *lines, last = onoma("train", "tagger", drugs, "--base", "default", "-o", output).stderr.splitlines()
    assert "drugs.jsonl labels no EVT, LOC, ORG, PER, PRO, so" in lines[0]
    assert last.startswith("Dev F1 100.0 (precision 100.0, recall 100.0) on 8 names held out")
    assert last.endswith("on 37 sentences; before teaching, 0.0")
    assert Tagger.load(output).tag(text := f"{NEWS} Take naproxen.") == taught.tag(text)
    assert "[aspirin|DRUG]" in onoma("tag", "--model", output, FRAMES[2].format("aspirin")).stdout


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ([], "names held out from a trial run on 26 sentences"),
        (["--dev", "train.conll"], "Dev F1 100.0 (precision 100.0, recall 100.0) on 64 names of train.conll"),
        (["--no-score"], "3 types, from 32 sentences"),
    ],
)
def test_training_afresh_ends_with_its_score(corpus, tmp_path, monkeypatch, arguments, ending):
    monkeypatch.chdir(tmp_path)
    done = onoma("train", "tagger", "train.conll", "--features", FEATURES, "-o", "model", *arguments)
    assert done.stderr.rstrip().endswith(ending)


@pytest.mark.parametrize(
    "arguments", [["--marks", "all"], ["--base=default", "--no-pos"], ["--base=default", "--marks=PRE"]]
)
def test_options_that_do_not_fit_are_refused(drugs, tmp_path, arguments):
    assert onoma("train", "tagger", drugs, "-o", tmp_path / "model", *arguments).exit_code == 2
