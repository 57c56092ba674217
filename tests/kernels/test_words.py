"""Word attributes against a plain reference. Two values must have the same hash just when they are equal."""

import numpy as np
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma._kernels.text import Strings
from onoma._kernels.words import ATTRIBUTES, CASES, combine, describe, hash_exactly, look_up
from onoma.hash_tables import code_table
from onoma.tagging.batch import NO_WORDS
from onoma.text.folding import fold, folding

quick = settings(derandomize=True, deadline=None, max_examples=100)
word_lists = st.lists(st.text(st.sampled_from("aAbBéÉжЖकਕি東17-'."), min_size=1, max_size=8), max_size=25)


def described(words, known=NO_WORDS):
    return dict(zip(ATTRIBUTES, describe(folding(), Strings(words), known).tolist(), strict=True))


def reference(word):
    text = regex.sub(r"[\u0900-\u0d7f]", lambda letter: chr(0x900 + ord(letter[0]) % 128), fold([word])[0])
    text = regex.sub(r"\d", "0", text)
    cuts = [at for at in range(1, len(text) - 1) if text[at] in "-'"]
    marks = "".join(
        "X" if c.isupper() else "x" if c.islower() else "9" if c.isdigit() else c if c in "-'." else "u"
        for c in word
    )
    return {
        "word": text,
        "length": min(len(text), 12),
        "shape": (regex.sub(r"(.)\1+", r"\1", marks)[:6], marks.count("X") > 1),
        "first_part": text[: cuts[0]] if cuts else None,
        "last_part": text[cuts[-1] + 1 :] if cuts else None,
        **{f"prefix{n}": text[:n] if len(text) >= n else None for n in range(1, 7)},
        **{f"suffix{n}": text[-n:] if len(text) >= n else None for n in range(1, 7)},
    }


@quick
@given(word_lists)
def test_attributes_equal_the_reference(words):
    hashes, plain = described(words), [reference(word) for word in words]
    for name in reference("a"):
        values = [attributes[name] for attributes in plain]
        assert [value is None for value in values] == [value == 0 for value in hashes[name]]
        assert len(set(values)) == len(set(hashes[name])) == len(set(zip(values, hashes[name], strict=True)))


def test_letter_cases():
    words = ["?!", "3,14", "मुंबई", "über", "Über", "ÜBER", "iPhone", "", "თბილისი"]
    expected = [*CASES, "SYMBOLS", "UNCASED"]
    assert [CASES[case] for case in described(words)["case"]] == expected


def test_stems_survive_case_endings():
    stems = ["Budapest", "மதுரை", "ஸ்டாலின்", "पुणे", "Buda"]
    keys = described(stems)["key"]
    known = code_table(np.array(keys, np.uint32), np.full(len(stems), 0x8001))
    found = described(
        ["Budapesten", "மதுரையில்", "ஸ்டாலினை", "पुणेकर", "Budán", "Budapest-something", "Bud"], known
    )
    assert found["stem_key"] == [*keys, 0, 0]


@quick
@given(st.dictionaries(st.integers(1, 2**32 - 1), st.integers(1, 65535), max_size=50))
def test_tables_give_back_their_codes(codes):
    codes = dict({key & 0xFFFF: (key, code) for key, code in codes.items()}.values())
    keys = np.array(list(codes), np.uint32)
    assert look_up(code_table(keys, np.array(list(codes.values())), 0.9), keys).tolist() == list(
        codes.values()
    )


def test_absent_keys_are_seldom_found():
    present, absent = (hash_exactly(Strings(f"{side}{n}" for n in range(20_000))) for side in "ab")
    table = code_table(present, np.ones(len(present)), 0.8)
    assert np.count_nonzero(look_up(table, absent)) < 20
    assert not np.array_equal(combine(present, absent), combine(absent, present))
