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
    r"(?i)kruti|dev ?lys|chanakya|shusha|shivaji0|shree-?(?:dev|tam|tel|mal|ban|pun)-?\d"
    r"|\b(?:dv|ml|tl|bn|pn)[bw]*-?tt|sutonny|bamini|vanavil|anmol ?lipi|gurbani ?akhar|\basees|\bpreeti\b"
)
_SYMBOL_FONT = regex.compile(r"(?i)cm(?:mi|sy|ex)|math|symbol|dings|dingbat|awesome|icons")
_CODE_FONT, _CODE = (
    regex.compile(r"(?i)courier|mono|nimbusmon|consol|menlo|(?:cm|sf)\w*tt"),
    regex.compile(r"[_*()=<>\\]|\w\.\w"),
)
_UNMAPPED = regex.compile(r"[\ufffd\p{Cc}\p{Co}\p{Cn}]")
_INDIC = regex.compile(r"[\u0900-\u0d7f]")
# A sign with no letter to carry it, two vowel signs, or a sign in place of which Word has put a consonant.
_MISSPELT_INDIC = regex.compile(
    r"(?:^|[^\p{L}\p{M}\u200c\u200d])\p{M}|\p{InSC=Vowel_Dependent}{2}|\p{InSC=Virama}\p{InSC=Vowel_Dependent}"
    r"|^([\u0915-\u0939\u0995-\u09b9\u0a15-\u0a39])\1|[\u0900-\u0d7f][\u0100-\u036f\ufffd\p{Cc}\p{Co}]"
)
_LATIN_WORD = regex.compile(r"(?=.*[a-z])[\x21-\u024f\u2010-\u2122]{4,}")
_WORD_PART = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+")
_SYLLABLES = regex.compile(r"(?=...)[^aeiouy]{0,3}(?:[aeiouy]++[^aeiouy]{0,4})+")
_WORD = regex.compile(r"[^\s\p{P}\p{N}]+")
# Malayalam's final consonants have two spellings.
_CHILLUS = {0x0D7A + at: f"{letter}\u0d4d" for at, letter in enumerate("ണനരലളക")}
_FEWEST_WORDS = 6
_MOST_MISSPELT, _LEAST_PRONOUNCEABLE, _LEAST_AGREEMENT = 0.04, 0.25, 0.75  # shares


def doubtful_fonts(lines: Sequence[Line]) -> tuple[dict[str, set[str]], bool]:
    """Give the words of each font that only OCR can vouch for, and say whether any is plainly garbled."""
    words: defaultdict[str, set[str]] = defaultdict(set)
    spelt_out = set()
    for word in (word for line in lines for word in line):
        words[font := word[len(word) // 2].font].add(spelling(word))
        if any(glyph.is_spelt_out for glyph in word):
            spelt_out.add(font)
    garbled = {font for font, own in words.items() if _is_garbled(font, own, font in spelt_out)}
    unsure = {font for font, own in words.items() if font not in spelt_out and has_indic(own)}
    return {font: words[font] for font in garbled | unsure}, bool(garbled)


def has_indic(words: Iterable[str]) -> bool:
    return bool(_INDIC.search("".join(words)))


def agrees(words: set[str], seen: Iterable[str]) -> bool:
    """Say whether OCR has seen the words of a font: its Indian ones, if it has any."""
    own = _spellings(list(filter(_INDIC.search, words)) or words)
    return len(own & _spellings(seen)) >= _LEAST_AGREEMENT * len(own)


def _spellings(words: Iterable[str]) -> set[str]:
    text = unicodedata.normalize("NFKC", " ".join(words)).translate(_CHILLUS)
    return set(_WORD.findall(regex.sub(r"\p{Cf}", "", text)))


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
    prose = [] if _CODE_FONT.search(font) else [word for word in latin if not _CODE.search(word)]
    return len(prose) >= _FEWEST_WORDS and sum(map(_is_pronounceable, prose)) < _LEAST_PRONOUNCEABLE * len(
        prose
    )


def _is_pronounceable(word: str) -> bool:
    """Say whether a word is all syllables, between any signs and inner capitals."""
    parts = _WORD_PART.findall(regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word)))
    return all(_SYLLABLES.fullmatch(part.lower()) for part in parts)
