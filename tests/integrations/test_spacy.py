import inspect
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from made_up_documents import SAME_EVERYWHERE
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

import onoma
from onoma.errors import MissingExtraError

pytestmark = pytest.mark.slow

VISIT, JOB = "Anna Berg visited Gent.", "Omar Lind joined Bank of Oslo."


@pytest.fixture
def pipeline(own_tagger):
    def make(**config):
        nlp = spacy.blank("xx")
        nlp.add_pipe("onoma", config={"model": str(own_tagger), **config})
        return nlp

    return make


def labelled(spans):
    return [(span.text, span.label_) for span in spans]


def test_the_shipped_tagger_gives_the_librarys_spans():
    nlp, types = spacy.blank("xx"), ["PER", "LOC", "EMAIL"]
    nlp.add_pipe("onoma", config={"types": types})
    assert [labelled(doc.ents) for doc in nlp.pipe(SAME_EVERYWHERE)] == [
        [(span.text, span.type) for span in onoma.tag(text, types=types)] for text in SAME_EVERYWHERE
    ]


def test_dates_and_amounts_have_values():
    nlp = spacy.blank("en")
    nlp.add_pipe("onoma", config={"types": ["PER", "DATE"]})
    entities = nlp("Lena Ortiz left on 2 March 2026.").ents
    assert [(own.label_, own._.onoma_value) for own in entities] == [("PER", None), ("DATE", "2026-03-02")]


def test_listed_names_are_found_and_saved_with_the_pipeline(pipeline, tmp_path):
    (names := tmp_path / "names.csv").write_text("name,type\ngent,TEAM\n")
    nlp = pipeline(name_list=str(names), min_confidence=1.0)
    nlp.to_disk(tmp_path / "saved")
    pickled = pickle.dumps(nlp)
    names.unlink()
    for own in (nlp, spacy.load(tmp_path / "saved"), pickle.loads(pickled)):
        assert labelled(own(VISIT).ents) == [("Gent", "TEAM")]
    assert "TEAM" in nlp.pipe_labels["onoma"]


def test_a_pipeline_saved_with_the_old_setting_names_still_loads(pipeline, tmp_path):
    (names := tmp_path / "names.csv").write_text("name,type\ngent,TEAM\n")
    (nlp := pipeline(name_list=str(names), min_confidence=1.0)).to_disk(tmp_path / "saved")
    config = nlp.config.copy()
    settings = config["components"]["onoma"]
    settings["names"] = settings.pop("name_list")
    config.to_disk(tmp_path / "saved" / "config.cfg")
    assert labelled(pipeline(names=str(names), min_confidence=1.0)(VISIT).ents) == [("Gent", "TEAM")]
    names.unlink()
    from_bytes = spacy.util.load_model_from_config(config).from_bytes(nlp.to_bytes())
    for own in (spacy.load(tmp_path / "saved"), from_bytes):
        assert labelled(own(VISIT).ents) == [("Gent", "TEAM")]


def test_a_saved_pipeline_keeps_the_defaults_that_it_was_made_with(pipeline):
    assert pipeline().config["components"]["onoma"]["alignment_mode"] == "auto"


FORKING = """
import sys, polars, spacy, onoma

polars.DataFrame({"name": ["gent"] * 5000, "type": "TEAM"}).unique().write_csv("names.csv")
nlp = spacy.blank("xx")
nlp.add_pipe("onoma", config={"model": sys.argv[1], "name_list": "names.csv", "min_confidence": 1.0})
print(*(doc.ents[0].label_ for doc in nlp.pipe([sys.argv[2]] * 4, batch_size=1, n_process=2)))
"""


def test_listed_names_are_read_in_the_workers_of_a_process_that_has_used_polars(own_tagger, tmp_path):
    command = [sys.executable, "-c", FORKING, own_tagger, VISIT]
    assert subprocess.check_output(command, text=True, cwd=tmp_path, timeout=120).split() == ["TEAM"] * 4


def as_names(spans):
    return [
        (
            span.start_char,
            span.end_char,
            span.text,
            span.label_,
            span._.onoma_fine_type,
            span._.onoma_confidence,
        )
        for span in spans
    ]


def all_names(doc, key="onoma"):
    return as_names(doc.spans[key])


def fine_types(entities, **config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": text, "label": label} for text, label in entities])
    nlp.add_pipe("onoma_fine_types", config=config)
    doc = nlp(" and ".join(text for text, _ in entities))
    assert labelled(doc.ents) == entities
    return [(entity._.onoma_fine_type, entity._.onoma_confidence) for entity in doc.ents]


def test_the_entry_point_needs_no_import_and_loads_little():
    code = """
import sys, spacy
nlp = spacy.blank("xx")
print({"onoma.tagging", "polars", "icu4py", "onoma.integrations.spacy.component"} & set(sys.modules))
print(spacy.tokens.Span.has_extension("onoma_fine_type"))
nlp.add_pipe("onoma")
print(nlp("Gestern besuchte Angela Merkel die Stadt.").ents)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.splitlines() == ["set()", "True", "(Angela Merkel,)"]


def test_entities_are_the_outer_names_and_the_group_has_all(pipeline, own_tagger):
    doc = pipeline()(JOB)
    assert labelled(doc.ents) == [("Omar Lind", "PER"), ("Bank of Oslo", "ORG")]
    assert all_names(doc) == onoma.Tagger.load(own_tagger).tag(JOB)
    assert as_names(doc.ents) == all_names(doc)[:2]
    assert labelled(doc.spans["onoma"])[2] == ("Oslo", "LOC")


@pytest.mark.parametrize("processes", [1, 2])
def test_pipe_gives_the_answers_of_single_calls(pipeline, processes):
    nlp, texts = pipeline(), [VISIT, "", JOB, " \n", VISIT]
    docs = nlp.pipe(texts, batch_size=2, n_process=processes)
    assert [all_names(doc) for doc in docs] == [all_names(nlp(t)) for t in texts]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("auto", ["Bank of Oslo.", "Oslo."]),
        ("expand", ["Bank of Oslo.", "Oslo."]),
        ("contract", ["Bank of"]),
        ("strict", []),
    ],
)
def test_names_that_miss_token_edges(pipeline, mode, expected):
    nlp = pipeline(alignment_mode=mode)
    doc = nlp(Doc(nlp.vocab, JOB.split()))
    spans = doc.spans["onoma"]
    assert [span.text for span in spans] == ["Omar Lind", *expected]
    assert [span._.onoma_text for span in spans] == ["Omar Lind", "Bank of Oslo", "Oslo"][: len(spans)]


def test_a_token_that_holds_several_names_is_split(pipeline, own_tagger):
    nlp = pipeline()
    doc = nlp(Doc(nlp.vocab, [VISIT, JOB], [True, False], sent_starts=[True, True]))
    assert all_names(doc) == onoma.Tagger.load(own_tagger).tag(f"{VISIT} {JOB}")
    assert [sentence.text for sentence in doc.sents] == [VISIT, JOB]
    assert not doc.has_annotation("DEP")


def test_a_clause_without_spaces_is_not_taken_for_the_name_in_it(pipeline, monkeypatch):
    name = onoma.Span(2, 4, "北京", "LOC", "LOC-GP", 0.9)
    monkeypatch.setattr(onoma.Tagger, "weigh_tokens", lambda *_: [([name], [])])
    doc = pipeline()("我在北京工作")
    assert (as_names(doc.ents), list(doc.sents)) == ([name], [doc[:]])


def test_splitting_keeps_the_parse_and_others_spans(pipeline):
    nlp = pipeline()
    words, heads, deps = ["Anna Berg visited Gent", "today", "."], [1, 1, 1], ["nsubj", "ROOT", "punct"]
    doc = Doc(nlp.vocab, words, [True, False, False], heads=heads, deps=deps, ents=["O", "B-DATE", "O"])
    doc.spans["times"] = [Span(doc, 1, 2, "DAY", kb_id="Q3")]
    nlp(doc)
    assert labelled(doc.ents) == [("Anna Berg", "PER"), ("Gent", "LOC"), ("today", "DATE")]
    assert [(span.text, span.label_, span.kb_id_) for span in doc.spans["times"]] == [("today", "DAY", "Q3")]
    assert [(token.dep_, token.head.i) for token in doc] == [
        ("nsubj", 3),
        *[("dep", 0)] * 2,
        ("ROOT", 3),
        ("punct", 3),
    ]
    assert len(list(doc.sents)) == 1


def test_without_splitting_the_surest_outer_name_gets_a_shared_token(pipeline, own_tagger):
    nlp = pipeline(alignment_mode="expand")
    doc = nlp(Doc(nlp.vocab, [JOB], [False]))
    surest = max(onoma.Tagger.load(own_tagger).tag(JOB)[:2], key=lambda name: name.confidence)
    assert as_names(doc.ents) == all_names(doc) == [(0, len(JOB), JOB, *surest[3:])]


@pytest.mark.parametrize(("overwrite", "first"), [(False, ("Berg", "HILL")), (True, ("Anna Berg", "PER"))])
def test_entities_that_are_already_there(pipeline, overwrite, first):
    nlp = pipeline(overwrite=overwrite)
    doc = nlp.make_doc(VISIT)
    doc.ents = [Span(doc, 1, 2, "HILL"), Span(doc, 2, 3, "ACT", kb_id="Q1")]
    assert labelled(nlp(doc).ents) == [first, ("visited", "ACT"), ("Gent", "LOC")]
    assert doc.ents[1].kb_id_ == "Q1"


def test_blocked_tokens_stay_blocked(pipeline):
    nlp = pipeline(overwrite=True)
    doc = nlp.make_doc(VISIT)
    doc.set_ents([], blocked=[doc[3:4]])
    assert labelled(nlp(nlp(doc)).ents) == [("Anna Berg", "PER")]


def test_a_doc_bin_keeps_the_extensions(pipeline):
    doc = pipeline()(JOB)
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [restored] = DocBin(store_user_data=True).from_bytes(saved).get_docs(spacy.blank("xx").vocab)
    assert as_names(restored.ents) == as_names(doc.ents)
    assert all_names(restored) == all_names(doc)


def test_evaluate_scores_the_entities(pipeline):
    nlp = pipeline()
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc(VISIT), {"entities": [(0, 9, "PER")]})])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


def test_fine_types_are_chosen_within_each_label():
    entities = [("Siemens AG", "ORG"), ("Paris", "PERSON"), ("Gent", "GPE"), ("Orly", "FAC"), ("May", "DATE")]
    found = fine_types([*entities, ("N/A", "ORG")])
    assert [label for label, _ in found] == ["ORG-CO", "PER", "LOC-GP", "LOC-FA", None, None]
    assert found[:1] == onoma.classify(["Siemens AG"], types=["ORG"])


def test_labels_can_be_mapped_and_left_out():
    labels = {"BAND": ["ORG-MU"], "GPE": []}
    assert fine_types([("Queen", "BAND"), ("Gent", "GPE")], labels=labels) == [
        ("ORG-MU", pytest.approx(1, abs=0.01)),
        (None, None),
    ]
    with pytest.raises(onoma.InputError, match="unknown type 'MUSIC'"):
        fine_types([("Queen", "BAND")], labels={"BAND": ["MUSIC"]})


def test_a_label_that_an_own_model_lacks_is_left_alone(own_classifier, tmp_path):
    own_classifier.save(tmp_path / "names.model")
    found = fine_types([("Anna", "persName"), ("Gent", "GPE")], model=str(tmp_path / "names.model"))
    assert found == [("PER-OWN", pytest.approx(1, abs=0.01)), (None, None)]


def test_fine_types_already_set_are_kept(pipeline):
    nlp = pipeline()
    before = as_names(nlp(JOB).ents)
    nlp.add_pipe("onoma_fine_types")
    assert as_names(nlp(JOB).ents) == before


def test_own_models_travel_with_the_pipeline(pipeline, own_tagger, own_classifier, tmp_path):
    originals = tmp_path / "originals"
    originals.mkdir()
    own_classifier.save(originals / "names.model")
    nlp = pipeline(model=shutil.copy(own_tagger, originals))
    nlp.add_pipe("onoma_fine_types", config={"model": str(originals / "names.model"), "overwrite": True})
    expected = all_names(nlp(JOB))
    assert expected[1][4] == "ORG-CO-OWN"
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(originals)
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    for restored in (
        spacy.load(tmp_path / "saved"),
        spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert all_names(restored(JOB)) == expected


def test_a_missing_model_does_not_stop_spacy_looking_at_a_component(pipeline):
    component = pipeline(model="absent.model").get_pipe("onoma")
    assert dict(inspect.getmembers(component))["labels"] == ()


def test_the_pipeline_lists_the_labels(pipeline, tmp_path):
    nlp = pipeline()
    nlp.add_pipe("onoma_fine_types", name="fine")
    expected = {"onoma": ["LOC", "ORG", "PER"], "fine": list(onoma.NameClassifier.load().classes_)}
    nlp.to_disk(tmp_path)
    assert nlp.pipe_labels == nlp.meta["labels"] == spacy.load(tmp_path).pipe_labels == expected


@pytest.mark.parametrize("is_handler_first", [False, True])
def test_the_error_handler_gets_a_bad_text_and_the_rest_of_its_batch_goes_on(is_handler_first):
    nlp, failures = spacy.blank("xx"), []
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": name, "label": name} for name in ("PER", "BAD")])
    steps = [
        lambda: nlp.add_pipe("onoma_fine_types", name="fine", config={"labels": {"BAD": ["BIRD"]}}),
        lambda: nlp.set_error_handler(lambda name, _, docs, error: failures.append((name, str(docs)))),
    ]
    for step in reversed(steps) if is_handler_first else steps:
        step()
    docs = nlp.pipe(["a PER", "a BAD", "no PER"])
    assert [(doc.text, len(doc.ents[0]._.onoma_text)) for doc in docs] == [("a PER", 3), ("no PER", 3)]
    assert failures == [("fine", "[a BAD]")]


def test_without_a_handler_pipe_raises(pipeline):
    with pytest.raises(FileNotFoundError, match="absent"):
        list(pipeline(model="absent.model").pipe([VISIT]))


def test_shipped_models_are_not_copied(pipeline, tmp_path):
    pipeline().to_disk(tmp_path)
    nlp = pipeline(model=None, spans_key="names")
    nlp.add_pipe("onoma_fine_types", config={"labels": {"LOC": ["LOC-FA"]}, "overwrite": True})
    nlp.to_disk(tmp_path)
    assert not list(tmp_path.rglob("*.model"))
    assert all_names(spacy.load(tmp_path)(VISIT), "names") == as_names(nlp(VISIT).ents) != []


def test_bad_settings_are_named(pipeline):
    with pytest.raises(onoma.InputError, match="alignment_mode is 'wide'"):
        pipeline(alignment_mode="wide")
    with pytest.raises(FileNotFoundError, match="absent"):
        pipeline(model="absent.model")(VISIT)


@pytest.mark.parametrize(("extra", "library"), [("spacy", "spacy.language"), ("spark", "pyspark.sql")])
def test_a_missing_extra_is_explained(monkeypatch, extra, library):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"onoma.integrations.{extra}", raising=False)
    with pytest.raises(MissingExtraError, match=f'"{extra}" extra'):
        __import__(f"onoma.integrations.{extra}")


def test_types_leaves_the_other_entities_out(pipeline):
    nlp = pipeline(types=["LOC"])
    assert labelled(nlp(VISIT).ents) == [("Gent", "LOC")]
    assert nlp.pipe_labels["onoma"] == ["LOC"]
