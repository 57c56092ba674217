import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.text.tokens import MAX_TOKEN_LENGTH, tokenise


@pytest.mark.parametrize(
    "marked",
    [
        "हिन्दी में|। தமிழ்நாடு|, বাংলা|৷",
        "می\u200cخواهم അച്യുതാനന്ദന്\u200d Bundes\u00adtag Jose\u0301",
        "Dr. J. Smith of St. Louis|, U.S. B.Sc. S.p.A. J.K.|Rowling Dr.|Li dr. j. smith",
        "மு. மு.க.|ஸ்டாலின் எம்.ஜி.ஆர். क. डॉ. एस. ए.पी.जे. ఎన్\u200c. വി.എസ്. А.С.|Пушкин",
        "He left|. वह है|. છે|. 했다|. ended|.|Next",
        "Am 3. Oktober|, der 1. FC|, No. 5|, in 1990|. Then no|. He was 25|. So",
        "Obama|'s Obama|’s OBAMA|'S did|n't Jones|' U.S.|'s O'Brien|'s",
        "Ankara|'da İstanbul|'a Türkiye|'nin ANKARA|'DA 2008|'de",
        "l'|Italie L’|Italie dell'|Italia d'|Espagne qu'|il",
        "O'Brien o'brien N'Djamena D'Angelo Hawai'i Xi'an Eto'o Côte-d'Or 's-Hertogenbosch Лук'яненко",
        "Jean-Paul COVID-19 3.14 1,000.50 10:30 $|5 AT&T EU:n Paris|/|Rome Paris|–|Rome Paral·lel",
        "(|https://example.org/a_(b)?q=1|)|. www.example.org|, a.b+c@example.co.uk|. Amazon.com|.",
        "Paris|😀|👨\u200d👩\u200d👧|🇩🇪|🇫🇷|👍🏽|Rome #|Berlin",
        "我|在|𠮷|野|家|。|iPhone|タ|ワ|ー|2024|年 서울에서",
        "😀|ดร.|สมชาย|ไป|กรุงเทพมหานคร ພາສາ|ລາວ",
    ],
)
def test_tokens_end_at_spaces_and_bars(marked):
    assert [token.text for token in tokenise(marked.replace("|", ""))] == marked.replace("|", " ").split()


def test_invisible_characters_at_the_edges_are_left_out():
    text = "\ufeff\u200eParis\u200f, \u202bRome\u200d\u202c\u200bOslo\0Bern\u00a0Gent"
    assert [token.text for token in tokenise(text)] == ["Paris", ",", "Rome", "Oslo", "Bern", "Gent"]


_AWKWARD = [
    *"aAlsn3.'’-@:, \n\0\ud800\u200c\u200d\u200b\u0301\u0d4dकि।我กั😀",
    "www.",
    "U.S.",
    "No.",
    "'s",
    ".com",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text() | st.lists(st.sampled_from(_AWKWARD), max_size=30).map("".join))
def test_tokens_slice_back_and_leave_out_nothing_visible(text):
    left_out, position = "", 0
    for token in tokenise(text):
        assert position <= token.start < token.end
        assert text[token.start : token.end] == token.text
        left_out, position = left_out + text[position : token.start], token.end
    left_out += text[position:]
    assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in left_out)


@pytest.mark.parametrize("unit", ["a", "\u0301", ".", "a-", "a\u200d", "www.", "1,"])
def test_an_endless_token_is_cut(unit):
    text = unit * (300_000 // len(unit))
    lengths = [len(token.text) for token in tokenise(text)]
    assert max(lengths) <= MAX_TOKEN_LENGTH
    assert sum(lengths) > 0.99 * len(text)


def test_icu_is_imported_only_for_the_scripts_that_need_it():
    code = "import sys, onoma.text.tokens as t; list(t.tokenise('a \\u6211')); print('icu4py' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
