"""The shipped tagger on raw text and tokens."""

import itertools
import pickle
import threading
import tracemalloc
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onoma
from onoma import InputError, Tagger
from onoma.labels import coarse
from onoma.tagging import inputs
from onoma.tagging import spans as span_finding
from onoma.tagging.batch import Tokens
from onoma.tagging.calibration import Calibration
from onoma.tagging.encoder import COLUMNS as ENCODER_COLUMNS
from onoma.text.tags import spans_to_tags, tags_to_spans

TAGGER = Tagger.load()
quick = settings(derandomize=True, deadline=None, max_examples=60)
WORDS = "Angela Merkel visited de Gent , . मुंबई में சென்னை 東 京 the Bank of UNICEF \u200d 🙂 2024 berlin".split()
sentences = st.lists(st.lists(st.sampled_from([*WORDS, ""]), max_size=8), max_size=5)
texts = st.lists(
    st.sampled_from([*WORDS, " ", " ", "\r\n"]) | st.text(st.characters(codec=None), max_size=2)
).map("".join)


def found(text):
    return [(span.text, span.type) for span in onoma.tag(text)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Angela Merkel besuchte Gent.", [("Angela Merkel", "PER"), ("Gent", "LOC")]),
        (
            "Satya Nadella's plan for Microsoft took him to Oslo.",
            [("Satya Nadella", "PER"), ("Microsoft", "ORG"), ("Oslo", "LOC")],
        ),
        ("Ayer habló Carmen\r\nCalvo en Sevilla.", [("Carmen\r\nCalvo", "PER"), ("Sevilla", "LOC")]),
        ("नरेंद्र मोदी कल जयपुर में थे।", [("नरेंद्र मोदी", "PER"), ("जयपुर", "LOC")]),
        ("রবীন্দ্রনাথ ঠাকুর চট্টগ্রামে থাকতেন।", [("রবীন্দ্রনাথ ঠাকুর", "PER"), ("চট্টগ্রামে", "LOC")]),
        ("அவர் சென்னையில் பிறந்தார்.", [("சென்னையில்", "LOC")]),
        ("Kovács Péter tegnap Debrecenben járt.", [("Kovács Péter", "PER"), ("Debrecenben", "LOC")]),
        ("The meeting was moved to next week.", []),
    ],
)
def test_names_in_several_languages(text, names):
    assert found(text) == names
    assert found(unicodedata.normalize("NFD", text)) == [
        (unicodedata.normalize("NFD", name), kind) for name, kind in names
    ]


@pytest.mark.parametrize("recase", [str.lower, str.upper])
def test_text_without_case_keeps_its_names(recase):
    text = "El presidente Emmanuel Macron llegó ayer a Lisboa."
    assert found(recase(text)) == [(recase("Emmanuel Macron"), "PER"), (recase("Lisboa"), "LOC")]


def test_fine_types():
    spans = onoma.tag("She studied at the University of Leeds and then worked for Siemens in Munich.")
    assert [span.fine_type for span in spans] == ["ORG-ER", "ORG-CO", "LOC-GP"]


def test_fine_types_are_those_that_classify_gives():
    bodies = "Endesa Batasuna Osasuna Sogecable Cáritas Repsol Unicaja Aena Cepsa Ifema Fecsa Renfe Cofidis"
    spans = onoma.tag(" ".join(f"El presidente de {body} dimitió ayer." for body in bodies.split()))
    typed = [(span.fine_type, onoma.classify([span.text], types=[span.type])[0].type) for span in spans]
    assert len(typed) > 10
    assert all(ours == theirs for ours, theirs in typed if theirs)


@quick
@given(st.lists(texts, max_size=3))
def test_spans_slice_back_and_do_not_depend_on_the_batch(documents):
    together = list(TAGGER.tag_many(documents))
    assert together == [TAGGER.tag(text) for text in documents]
    for text, spans in zip(documents, together, strict=True):
        assert all(text[span.start : span.end] == span.text != "" for span in spans)
        assert all(0 < span.confidence <= 1 and coarse(span.fine_type) == span.type for span in spans)


@quick
@given(sentences)
def test_tags_are_valid_and_do_not_depend_on_the_batch(batch):
    tags = TAGGER.tag_tokens(batch)
    assert tags == [TAGGER.tag_tokens([tokens])[0] for tokens in batch]
    assert tags == [
        spans_to_tags(tags_to_spans(own), len(tokens)) for own, tokens in zip(tags, batch, strict=True)
    ]


@quick
@given(sentences)
def test_summing_once_for_each_word_equals_summing_for_each_token(batch):
    model = replace(TAGGER.model_, calibration=Calibration())
    tokens, (level,) = model.levels(Tokens.of(batch), inner=False, with_confidence=True)
    (crf,) = model.crfs
    columns = model.maker.columns(tokens, {*crf.columns, *ENCODER_COLUMNS})
    sequences = crf.sequences(columns, tokens.lengths, model.encoder.vectors(tokens, columns))
    labels, confidences = crf.lattice(sequences).decode(True)
    assert level.labels.tolist() == labels.tolist()
    assert level.confidences == pytest.approx(confidences, abs=1e-4)


def test_a_full_name_in_the_document_settles_a_later_part_of_it():
    def chance(text):
        ((_, tokens),) = Tagger.load().weigh_tokens([text], ["PER"], 0)
        assert tokens[-2].text == "Brindle"
        return tokens[-2].confidence

    later = "Nobody expected Brindle."
    assert chance("We met Jennifer Brindle there. " + later) > 2 * chance(later)


def test_a_long_text_is_tagged_whole_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(span_finding, "SECTION_TOKENS", 1000)
    monkeypatch.setattr(span_finding, "_BATCH_TOKENS", 1000)
    monkeypatch.setattr(TAGGER, "threads", 1)
    peaks = []
    for repeats in (600, 6000):
        text = "it rained and it rained " * repeats + ". Then Angela Merkel arrived."
        tracemalloc.start()
        (span,) = TAGGER.tag(text)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert span.start == text.index("Angela")
    assert peaks[1] < 2 * peaks[0]


STORY = "We met Jennifer Brindle in Oslo. Nobody expected Brindle. Siemens paid. "


def test_answers_depend_on_neither_batches_nor_threads(monkeypatch):
    monkeypatch.setattr(span_finding, "SECTION_TOKENS", 50)
    monkeypatch.setattr(inputs, "SECTION_TOKENS", 50)
    texts = [STORY * repeats for repeats in (0, 1, 30, 2, 0, 7)]
    sentences = [sentence.split() for sentence in (STORY * 30).split(".")]
    documents = [number // 40 for number in range(len(sentences))]

    def answers(threads):
        tagger = Tagger.load(threads=threads)
        return list(tagger.tag_many(texts)), tagger.tag_tokens(sentences, documents=documents)

    in_one_batch = answers(1)
    monkeypatch.setattr(span_finding, "_BATCH_TOKENS", 20)
    assert answers(1) == answers(3) == in_one_batch
    assert in_one_batch[0] == list(map(TAGGER.tag, texts))


def test_a_given_document_is_cut_into_sections_and_batches_between_them(monkeypatch):
    monkeypatch.setattr(inputs, "SECTION_TOKENS", 4)
    batches = inputs.given_batches([["a", "b"]] * 8, "1 1 1 1 1 2 2 3".split(), None, None, enough=5)
    assert [batch.starts_document.tolist() for batch in batches] == [[1, 0, 1, 0], [1, 1, 0], [1]]


def test_an_endless_input_is_tagged_lazily_and_no_thread_outlives_a_step(monkeypatch):
    monkeypatch.setattr(span_finding, "_BATCH_TOKENS", 100)
    tagger, alive, started = Tagger.load(threads=2), threading.active_count(), set()
    threading.setprofile(lambda *_: started.add(threading.get_ident()))
    try:
        expected = tagger.tag(STORY)
        assert not started
        found = tagger.tag_many(itertools.repeat(STORY))
        assert next(found) == expected
    finally:
        threading.setprofile(None)
    assert started
    assert threading.active_count() == alive


@pytest.mark.parametrize("text", ["Angela\tMerkel", "Jan van der Berg\nMaria de la Cruz"])
def test_no_name_crosses_a_tab_or_an_item(text):
    names = [span.text for span in TAGGER.tag(text)]
    assert names
    assert not {"\t", "\n"} & set("".join(names))


def test_other_types_are_left_out_and_not_given_to_the_rest(tmp_path):
    text = "Maria Lindqvist bought an iPhone in Paris during the French Open."
    spans = onoma.tag(text)
    assert [span.type for span in spans] == ["PER", "PRO", "LOC", "EVT"]
    assert onoma.tag(text, types=["per", "ORG", "LOC"]) == [spans[0], spans[2]]
    TAGGER.only(["PER", "LOC"]).only(["LOC"]).save(tmp_path / "model")
    places = Tagger.load(tmp_path / "model")
    assert (places.types_, places.tag(text)) == (["LOC"], [spans[2]])
    assert places.tag_tokens([["Maria", "Lindqvist", "left", "Paris"]]) == [["O", "O", "O", "B-LOC"]]
    assert TAGGER.tag(text) == spans
    with pytest.raises(InputError, match="unknown type 'MISC'"):
        TAGGER.only(["MISC"])


def test_a_copy_answers_alike():
    text = "Angela Merkel besuchte Gent."
    assert pickle.loads(pickle.dumps(TAGGER)).tag(text) == TAGGER.tag(text)


def test_empty_and_mistaken_input():
    assert onoma.tag("") == onoma.tag(None) == TAGGER.tag_tokens([]) == []
    assert TAGGER.tag_tokens([[]]) == [[]]
    with pytest.raises(TypeError, match="list of tokens"):
        TAGGER.tag_tokens(["Angela", "Merkel"])
    with pytest.raises(TypeError, match="not list"):
        onoma.tag(["Angela Merkel"])
    with pytest.raises(InputError, match="1 sentences but 2 items in documents"):
        TAGGER.tag_tokens([["a"]], documents=[1, 2])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Shares of Tesla fell 4% after Elon Musk said so", [("Tesla", "ORG"), ("Elon Musk", "PER")]),
        ("The German and French ministers met Italian farmers.", []),
        (
            "Dear John,\n\nThe parcel left today.\n\nKind regards,\nOluwaseun",
            [("John", "PER"), ("Oluwaseun", "PER")],
        ),
        ("Ines Carvalho\tPorto\tNokia", [("Ines Carvalho", "PER"), ("Porto", "LOC"), ("Nokia", "ORG")]),
        ("A Denver-based lender hired her.", [("Denver", "LOC")]),
        ("Путин прибыл в Минск.", [("Путин", "PER"), ("Минск", "LOC")]),
        ("তিনি কলকাতায় থাকেন।", [("কলকাতায়", "LOC")]),
    ],
)
def test_names_in_ordinary_text(text, names):
    assert found(text) == names


def test_a_surname_is_found_wherever_its_document_has_it():
    text = "Keir Starmer spoke on Monday. Starmer denied it. Critics of Starmer disagree. Why Starmer?"
    assert found(text) == [("Keir Starmer", "PER"), *[("Starmer", "PER")] * 3]


@pytest.mark.parametrize(
    "text",
    [
        "ذهبت إلى السوق في الصباح",
        "فاز الفريق في بطولة محلية وكتبت صحيفة عن الإدارة",
        "나는 아침에 시장에 가서 과일을 샀다.",
        "เมื่อเช้านี้ฉันไปตลาดและซื้อผลไม้",
    ],
    ids=["Arabic", "Arabic nouns", "Korean", "Thai"],
)
def test_the_shipped_tagger_invents_no_names_in_an_ordinary_sentence(text):
    assert Tagger.load().tag(text) == []
