from itertools import chain, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernels import splitting_reference
from onoma._kernels.numbering import number_given, number_places, spell_out
from onoma._kernels.text import Strings
from onoma.text.abbreviations import LISTED_WORDS
from onoma.text.sentences import split_sentences
from onoma.text.tokens import MAX_TOKEN_LENGTH

quick = settings(derandomize=True, max_examples=300, deadline=None)

PARTS = [
    *"aAslé3٣².,:/'’\"«»“”()-‐&_@!?…|·\0\ud800\u200c\u200d\u200b\u0301\u0d4dकि।我。タא״กั😀©🇩",
    *("word", "Word", "www", "http", "com", "Dr", "No", "Gen", "XIV", "12", "Mai", "एस", "എസ്", "डब्लियू"),
    *("ex-", "-based"),
]
GAPS = [" ", " ", ". ", "  ", "\t", "\n", "\r\n", "\n\n", "\xa0"]


def assert_as_reference(text, splits_items=True):
    expected = list(splitting_reference.split_sentences(text, splits_items))
    assert list(split_sentences(text, splits_items=splits_items)) == expected


@quick
@given(st.text() | st.lists(st.sampled_from(PARTS + 3 * GAPS), max_size=40).map("".join), st.booleans())
def test_any_text_is_split_as_by_the_reference(text, splits_items):
    assert_as_reference(text, splits_items)


@pytest.mark.parametrize(
    "frame", ["{}{}", "Word{}{}word", "12{}{}3", "Word{}{}. 5", "l'{}{}'s.", "{}'{}. so", "He left. {}{} so"]
)
def test_every_pair_of_parts_is_split_as_by_the_reference(frame):
    assert_as_reference(" ".join(frame.format(*pair) for pair in product(PARTS, repeat=2)))


def test_no_listed_word_loses_its_full_stop():
    words = sorted(LISTED_WORDS)
    assert_as_reference(
        " ".join(f"{case(word)}. 5" for word in words for case in (str, str.title, str.upper))
    )


@pytest.mark.parametrize("unit", ["a", "ab,", "我在北京。", "Ab cd, Ef ", "Ab cd Ef(", "a b "])
def test_overlong_pieces_and_sentences_are_cut_as_by_the_reference(unit):
    for length in (MAX_TOKEN_LENGTH, MAX_TOKEN_LENGTH + 1, 3 * MAX_TOKEN_LENGTH):
        assert_as_reference((unit * length)[:length])


@quick
@given(st.lists(st.lists(st.text("aé我😀", max_size=2), max_size=6), max_size=4))
def test_words_are_numbered_alike_from_lists_and_from_places(sentences):
    tokens = list(chain.from_iterable(sentences))
    distinct = list(dict.fromkeys(tokens))
    words, ids, lengths = number_given(sentences)
    assert (words, ids.tolist()) == (distinct, list(map(distinct.index, tokens)))
    assert spell_out(words, ids.astype(np.int32), lengths) == sentences

    ends = np.array([len("".join(own[: at + 1])) for own in sentences for at in range(len(own))], np.int64)
    bounds = np.column_stack([ends - np.array(list(map(len, tokens)), np.int64), ends])
    owners = np.arange(len(sentences)).repeat(lengths)
    same_words, same_ids = number_places(Strings(map("".join, sentences)), owners, bounds)
    assert (same_words, same_ids.tolist()) == (words, ids.tolist())


@pytest.mark.parametrize(("owner", "start", "end"), [(1, 0, 1), (0, -1, 1), (0, 2, 1), (0, 0, 4)])
def test_a_place_outside_its_text_is_refused(owner, start, end):
    with pytest.raises(ValueError, match="outside"):
        number_places(Strings(["abc"]), np.array([owner]), np.array([[start, end]]))
