import textwrap
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.text.sentences import MAX_SENTENCE_TOKENS, split_sentences
from onoma.text.tokens import tokenise


def sentences(text):
    return [text[sentence[0].start : sentence[-1].end] for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. J. Smith left the U.S. in May. |Why? |Nobody knows!",
        "angela merkel left. |dr. smith came.",
        'He said "Go." |"Why?" she asked. |(It rained.) |Yahoo!, too.',
        "Il dit : « Non. » |Elle part.",
        "Sie kam am 3. Oktober. |„Gut.“ |Er ging.",
        "It is in Sect. four of the book.",
        "डॉ. क. राम आए। |वे गए।|ठीक है. |हाँ",
        "மு. கருணாநிதி வந்தார். |அவர் பேசினார்.",
        "我在北京。|“你呢？”|他问。",
        "Gisteren sprak Jan\r\nde Vries in Gent.",
        "Yesterday I met Angela\nMerkel in Berlin.",
        "I met Angela\nMerkel in Berlin",
        "कल सचिन\nतेंदुलकर मुंबई में थे।",
        "She met Jan\n\n|de Vries left\r\n \r\n|so did we\f|and they",
        "Angela Merkel\n|Barack Obama\n|Apple Inc.\n|de Vries",
        "angela merkel\r\n|barack obama",
        "सचिन तेंदुलकर\n|राहुल द्रविड़\n|मुंबई",
        "Barack Obama\n|Angela Merkel\n|They met.",
        "Angela Merkel\n|Barack Obama met her in Berlin yesterday.",
        "We invited these people\n|- Jan Smit from Gent\n|- Piet Bos from Breda.",
        "Talks with Angela Merkel\n|Barack Obama said " + "that it was so and " * 10 + "left.",
    ],
)
def test_sentences_start_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("width", [40, 60, 72, 80, 100])
def test_wrapping_ends_no_sentence(width, case):
    sentence = (
        "The talks that Angela Merkel and Barack Obama held with the European Central Bank in "
        "Frankfurt am Main went on until Jan de Vries of the Royal Dutch Shell Group "
        "arrived from New York City. "
    )
    assert len(sentences(textwrap.fill(case(sentence * 8), width))) == 8


@pytest.mark.parametrize("phrase", ["Angela Dorothea Merkel, ", "with Jan de Vries and "])
def test_an_endless_sentence_is_cut_outside_names(phrase):
    parts = list(split_sentences(phrase * 500))
    assert max(map(len, parts)) <= MAX_SENTENCE_TOKENS
    assert {part[0].text for part in parts} == {phrase.split()[0]}


def test_memory_does_not_grow_with_the_text():
    text = "word " * 40_000
    tracemalloc.start()
    count = sum(map(len, split_sentences(text)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 40_000
    assert peak < 500_000


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text() | st.text('aA1.!"),- \t\r\n\f\x1c\x85\u2028\u200b\0।。我'))
def test_every_token_is_in_one_sentence(text):
    parts = list(split_sentences(text))
    assert all(parts)
    assert [token for part in parts for token in part] == list(tokenise(text))


def test_a_name_is_parted_from_an_english_word_that_a_hyphen_joins_to_it():
    text = "(Boston-based) ex-Google anti-US-led Rolls-Royce Ki-moon evidence-based"
    (now,), (format_1,) = split_sentences(text), split_sentences(text, splits_items=False)
    assert " ".join(token.text for token in now) == (
        "( Boston - based ) ex - Google anti - US - led Rolls-Royce Ki-moon evidence-based"
    )
    assert [token.text for token in format_1] == ["(", "Boston-based", ")", *text.split()[1:]]
