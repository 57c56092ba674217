import hashlib
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onoma.text
from onoma.text.folding import fold

quick = settings(derandomize=True, deadline=None, max_examples=300)
# Blocks whose letters and case pairs are the same in every Unicode version that Python 3.11 or later has.
letters = st.one_of(
    st.characters(min_codepoint=first, max_codepoint=last, categories=["L", "Zs", "Po"])
    for first, last in [(0x20, 0x17F), (0x386, 0x3CE), (0x400, 0x45F), (0x3041, 0x30FF), (0xAC00, 0xD7A3)]
)


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("  Müller\u00a0&\tSÖHNE\r\n", "muller & sohne"),
        ("İSTANBUL ılık Straße Łódź Ærø", "istanbul ilik strasse lodz aero"),
        ("ＳＯＮＹ　ｿﾆｰ™ ｶﾞｽ", "sony ソニー ガス"),
        ("O’Brien – “Jr”", 'o\'brien - "jr"'),
        ("soft\u00adhyphen\u200bgap \ufeff\u202eend", "softhyphen gap end"),
        ("हिन्दी தமிழ்நாடு ४२", "हिन्दी தமிழ்நாடு 42"),
        ("مُحَمَّد علی", "محمد علي"),
        ("ΟΔΥΣΣΕΎΣ", "οδυσσευσ"),
        ("a\0b\ud800", "a b\ud800"),
        ("\u0301" * 1000, ""),
        (None, ""),
    ],
)
def test_folding(text, folded):
    assert fold([text]) == [folded]


@pytest.mark.parametrize(
    ("first", "second"),
    [("\u0d7b", "\u0d28\u0d4d\u200d"), ("\u0958", "\u0915\u093c"), ("\u0b95\u0bca", "\u0b95\u0bc6\u0bbe")],
)
def test_both_spellings_of_an_indic_letter_agree(first, second):
    assert fold([first]) == fold([second]) != [""]


def test_romanising():
    assert fold(["Москва-2", "ソニー", "मुंबई", "서울"], romanised=True) == [
        "moskva-2",
        "soni",
        "mumbi",
        "seoul",
    ]


@quick
@given(st.text(letters, max_size=20))
def test_case_and_normal_form_make_no_difference(text):
    forms = [text.upper(), text.lower(), *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))]
    assert fold(forms) == fold([text]) * 4


@quick
@given(st.text(st.characters(codec=None), max_size=12))
def test_folding_twice_changes_nothing(text):
    assert fold(fold([text])) == fold([text])


def test_long_text_is_cut_after_its_spaces_are_dropped():
    assert fold([" " * 10_000 + "ab" * 10_000]) == ["ab" * 128]


def test_the_tables_of_format_1_never_change():
    tables = Path(onoma.text.__file__).with_name("folding-1.safetensors").read_bytes()
    assert hashlib.sha256(tables).hexdigest()[:16] == "6ee9cd08f24b3f67"
