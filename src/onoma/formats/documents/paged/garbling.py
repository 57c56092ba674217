"""Telling a text layer that does not say what its page shows.

Old fonts for Indian languages put their letters in the places of Latin ones, some files map no glyph to a
character, and Word maps the glyphs of conjuncts to the wrong ones. The names of fonts are model-written.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import regex

from onoma.formats.documents.paged.words import Line, spelling

_OLD_FONT = regex.compile(
    r"(?i)kruti|dev ?lys|chanakya|shusha|shivaji0|shree-?(?:dev|tam|tel|mal|ban|pun)-?\d|\b(?:dv|ml|tl|bn|pn)[bw]*-?tt"
    r"|sutonny|bamini|vanavil|anmol ?lipi|gurbani ?akhar|\basees|\bpreeti\b"
)
_SYMBOL_FONT = regex.compile(r"(?i)cm(?:mi|sy|ex)|math|symbol|dings|dingbat|awesome|icons")
_UNMAPPED = regex.compile(r"[\ufffd\p{Cc}\p{Co}\p{Cn}]")
_INDIC = regex.compile(r"[\u0900-\u0d7f]")
# A sign with no letter to carry it, two vowel signs, or a sign in place of which Word has put a consonant.
_MISSPELT_INDIC = regex.compile(
    r"(?:^|[^\p{L}\p{M}\u200c\u200d])\p{M}|\p{InSC=Vowel_Dependent}{2}|\p{InSC=Virama}\p{InSC=Vowel_Dependent}"
    r"|^([\u0915-\u0939\u0995-\u09b9\u0a15-\u0a39])\1|[\u0900-\u0d7f][\u0100-\u036f\ufffd\p{Cc}\p{Co}]"
)
_LATIN_WORD = regex.compile(r"(?=.*[a-z])[\x21-\u024f\u2010-\u2122]{4,}")
_SYLLABLES = regex.compile(r"\p{Lu}?\p{Ll}+")
_PRONOUNCEABLE = regex.compile(r"(?=...)[^aeiouy]{0,3}(?:[aeiouy]+[^aeiouy]{0,4})+(?<![^aeiouy]{4})")
_FEWEST_WORDS, _MOST_MISSPELT, _LEAST_PRONOUNCEABLE = 6, 0.04, 0.35


def doubtful_fonts(lines: Sequence[Line]) -> tuple[dict[str, set[str]], bool]:
    """Give the words of each font that only OCR can vouch for, and say whether any font is plainly garbled."""
    words: defaultdict[str, set[str]] = defaultdict(set)
    spelt_out = set()
    for word in (word for line in lines for word in line):
        words[font := word[len(word) // 2].font].add(spelling(word))
        if any([glyph.is_spelt_out for glyph in word]):
            spelt_out.add(font)
    garbled = {font for font, own in words.items() if _is_garbled(font, own, font in spelt_out)}
    unsure = {font for font, own in words.items() if font not in spelt_out and _INDIC.search("".join(own))}
    return {font: words[font] for font in garbled | unsure}, bool(garbled)


def _is_garbled(font: str, words: set[str], is_spelt_out: bool) -> bool:
    if _SYMBOL_FONT.search(font):
        return False
    if indic := [unicodedata.normalize("NFC", word) for word in words if _INDIC.search(word)]:
        misspelt = sum(bool(_MISSPELT_INDIC.search(word)) for word in indic)
        return not is_spelt_out and misspelt > max(_MOST_MISSPELT * len(indic), 1)
    unmapped = [word for word in words if len(word) > 2 and 2 * len(_UNMAPPED.findall(word)) > len(word)]
    latin = [word for word in words if _LATIN_WORD.fullmatch(word) and sum(map(str.isalpha, word)) > 2]
    if len(unmapped) > max(len(words) / 10, 1) or (latin and _OLD_FONT.search(font)):
        return True
    return len(latin) >= _FEWEST_WORDS and _pronounceable_share(latin) < _LEAST_PRONOUNCEABLE


def _pronounceable_share(words: Iterable[str]) -> float:
    """Measure how many of the letters lie in syllables. Code has these too, between its signs."""
    parts = _SYLLABLES.findall(regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", " ".join(words))))
    return sum(len(part) for part in parts if _PRONOUNCEABLE.fullmatch(part.lower())) / sum(map(len, parts))
