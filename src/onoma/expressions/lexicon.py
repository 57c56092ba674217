"""What each word may mean in a date or an amount, and which languages a text is in."""

import functools
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from onoma._kernels.word_splitting import WordMarks, Words, WordSplitter
from onoma.text.matching import word_forms, word_key

_WORDS_CACHED, _LONGEST_WORD, _MOST_DIGITS = 1 << 18, 60, 18
# Only the languages that share a script need telling apart.
_RIVALS = ("en", "de", "nl", "es", "hu", "hi", "mr")
_VOTERS = (*_RIVALS, "indian")
_LEAST_SHARE_OF_VOTES = 1 / 3
_SHORTEST_TELLING_WORD, _SHORTEST_OPEN_STEM, _SHORTEST_STEM = 4, 6, 3
_SPELLINGS = str.maketrans(
    dict.fromkeys("\u093c\u09bc\u0a3c\u200b\u200c\u200d\u2060\xad", "")  # nuktas and joiners
    | {chillu: f"{consonant}\u0d4d" for chillu, consonant in zip("ൺൻർൽൾ", "ണനരലള", strict=True)}
    | dict(zip("ँੰ‐‑‒–—−’\xa0\u2009\u202f", "ंਂ------'   ", strict=True))
)
_RESPELT = re.compile(f"[{re.escape(''.join(map(chr, _SPELLINGS)))}]")
_LOST_BEFORE_ENDING = re.compile("(?:ம்|[்ு്ംుం్])$")
_VIRAMAS = "்്్"  # before one, a word is another: வார்டு is no form of வாரம்
_YEAR, _MONTH, _DAY = r"(19|20)\d\d", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_COMPACT_DATE = re.compile(f"{_YEAR}{_MONTH}{_DAY}|({_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR}")
_ROMAN = re.compile("[IVX]{1,5}")


class Meaning(NamedTuple):
    """What a word stands for. `kind` is one of those in grammar.toml."""

    kind: str
    value: str = ""
    language: str = "all"
    """Empty for digits."""


_WORD, _INDIAN_WORD, _ROMAN_NUMERAL = ((Meaning(kind),) for kind in ("word", "indian", "roman"))


@functools.cache
def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def _kind_of(character: str) -> str:
    if character.isdecimal():
        return "digit"
    is_letter = unicodedata.category(character)[0] in "LM" or character in "\u200b\u200c\u200d\u2060\xad"
    return "letter" if is_letter else "sign"


split_tokens = WordSplitter(_kind_of, bool, _WORDS_CACHED).split
"""Cuts a text into runs of letters, runs of digits, and each other character, spaces too."""


def spelling_of(token: str) -> str:
    """Give the form that a word's spellings share. Capitals and accents still count."""
    if token.isascii():
        return token
    token = unicodedata.normalize("NFC", token)
    return token.translate(_SPELLINGS) if _RESPELT.search(token) else token


class Lexicon:
    """Holds all the words of some `languages`, and those of the others that cannot mislead."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        settings, self._groups = read_table("words"), read_table("grammar")["groups"]
        self._words: dict[str, Meaning] = {}
        for language in settings:
            if language not in languages:
                self._words |= _words_of(language) if language not in _RIVALS else _abroad(language)
        if {"hi", "mr", "indian"}.issuperset(languages):  # Indian text has much English in it
            languages += ("en",) if languages else _RIVALS
        for language in reversed(languages):
            self._words |= _words_of(language)
        self._stems = {_LOST_BEFORE_ENDING.sub("", word): word for word in self._words if not word.isascii()}
        self._stems |= {word: word for word in self._words}
        self._lengths: dict[str, list[int]] = {}  # of the stems that open alike, the longest first
        for stem in self._stems:
            self._lengths[stem[:3]] = sorted({2, len(stem), *self._lengths.get(stem[:3], ())}, reverse=True)
        phrases = {word: split_tokens(word) for word in map(str.lower, self._words) if not word.isalpha()}
        self.phrase_openings = {word[: at + 1] for word, (_, starts) in phrases.items() for at in starts[1:]}
        self._in_phrases = {_cut(own) for tokens, _ in phrases.values() if len(tokens) > 1 for own in tokens}
        self.meanings = functools.lru_cache(_WORDS_CACHED)(lambda token: self.read(spelling_of(token)))

    def is_in_phrase(self, spelling: str) -> bool:
        return spelling != " " and _cut(spelling.lower()) in self._in_phrases

    def phrase(self, words: str, last: int) -> tuple[Meaning, ...]:
        """Give the meaning of several tokens, if they have one. The last, at `last`, may have an ending."""
        if meaning := self._words.get(words) or self._words.get(words.lower()):
            return (meaning,)
        return () if words.isascii() else self._parts(words.lower(), last + 1)

    def read(self, spelling: str) -> tuple[Meaning, ...]:
        """Give what a token means. A compound, as "zweihundert" is, means several things."""
        if spelling.isdecimal():
            digits = f"{int(spelling):0{len(spelling)}}" if len(spelling) <= _MOST_DIGITS else ""
            return (Meaning(_kind_of_digits(digits), digits, ""),)
        if meaning := self._words.get(spelling):
            return (meaning,)
        # A single letter keeps its case: 5G weighs nothing.
        if (1 < len(spelling) <= _LONGEST_WORD or spelling == "A") and (
            parts := self._parts(spelling.lower())
        ):
            return parts
        if not spelling[:1].isalpha():
            return (Meaning("sign", spelling),)
        return (
            _INDIAN_WORD
            if "\u0900" <= spelling < "\u0d80"
            else _ROMAN_NUMERAL
            if _ROMAN.fullmatch(spelling)
            else _WORD
        )

    def _parts(self, word: str, shortest_stem: int = 2) -> tuple[Meaning, ...]:
        if meaning := self._words.get(word):
            return (meaning,)
        for cut in self._lengths.get(word[:3]) or self._lengths.get(word[:2]) or ():
            if shortest_stem <= cut < len(word) and (base := self._stems.get(word[:cut])):
                meaning = self._words[base]
                if rest := self._rest_of_compound(meaning, word[cut:]):
                    return meaning, *rest
                if self._is_inflected(word, cut, base):
                    return (meaning,)
        return ()

    def _rest_of_compound(self, first: Meaning, rest: str) -> tuple[Meaning, ...]:
        joins = first.kind in self._groups["numerals"] and read_table("words")[first.language].get(
            "compounds"
        )
        parts = self._parts(rest) if joins and len(rest) > 1 else ()
        is_compound = parts and parts[-1].language != "all" and parts[-1].kind in self._groups["compounded"]
        return parts if is_compound else ()

    def _is_inflected(self, word: str, cut: int, base: str) -> bool:
        """Say whether a word is a known one with an ending. What follows a number is hard to mistake."""
        kind, _, language = self._words[base]
        settings = read_table("words")[language]
        if kind not in self._groups["inflected"] or (word[cut] in _VIRAMAS and base[cut:] not in _VIRAMAS):
            return False
        shortest = _SHORTEST_STEM if kind in self._groups["counted"] else _SHORTEST_OPEN_STEM
        if settings.get("agglutinates") and kind not in self._groups["exact"] and cut >= shortest:
            return True
        if re.fullmatch(settings.get("endings", ""), word[cut:]):
            return True
        return "agglutinates" in settings and cut >= _SHORTEST_STEM and word_key(base) in word_forms(word)


def _cut(word: str) -> str:
    """Leave out what may be an ending."""
    return word if word < "\u0900" else word[:_SHORTEST_STEM]


def _kind_of_digits(digits: str) -> str:
    if len(digits) in (1, 2, 3):
        return ("one_digit", "day_digits" if digits <= "31" else "two_digits", "three_digits")[
            len(digits) - 1
        ]
    if _COMPACT_DATE.fullmatch(digits):
        return "date_digits"
    if digits[:1] in ("", "0"):
        return "code_digits"
    if int(digits) > 2100:
        return "many_digits"
    return "year_digits" if 1800 < int(digits) < 2060 and int(digits) % 100 else "maybe_year"


def _entries(table: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Read the word, the kind and the value of each entry in one language's table."""
    grammar = read_table("grammar")
    for kind in filter(grammar["kinds"].__contains__, table):
        value = ""
        for entry in table[kind].split():
            words, is_stated, stated = entry.partition("=")
            value = stated if is_stated or kind not in grammar["groups"]["series"] else str(int(value) + 1)
            for word in spelling_of(words).split("|"):
                yield word.replace("._", ".").replace("_", " "), kind, value


@functools.cache
def _words_of(language: str) -> dict[str, Meaning]:
    tables = read_table("cldr").get(language, {}), read_table("words")[language]
    return {word: Meaning(kind, value, language) for own in tables for word, kind, value in _entries(own)}


@functools.cache
def _abroad(language: str) -> dict[str, Meaning]:
    """Give the words that count in a text of another language: mostly those that need a number."""
    kinds = read_table("grammar")["abroad"]
    return {
        word: meaning._replace(kind=kinds[meaning.kind])
        for word, meaning in _words_of(language).items()
        if meaning.kind in kinds and (len(word) >= _SHORTEST_TELLING_WORD or "month" in meaning.kind)
    }


@functools.cache
def _votes() -> dict[str, int]:
    """Give a bit for each language that a word speaks for. Where it is common, it speaks for no other."""
    common, others = Counter[str](), Counter[str]()
    for bit, language in enumerate(_RIVALS):
        telling = (word for word in _words_of(language) if len(word) >= _SHORTEST_TELLING_WORD or word > "~")
        others.update(dict.fromkeys(telling, 1 << bit))
        common.update(dict.fromkeys(read_table("words")[language]["common"].split(), 1 << bit))
    return {**others, **common}


def _vote_of(token: str) -> int:
    if "\u0980" <= token < "\u0d80":  # long words are as frequent as another language's common ones
        return (len(token) >= _SHORTEST_OPEN_STEM) << _VOTERS.index("indian")
    return _votes().get(spelling_of(token).lower(), 0)


_VOTES = WordMarks(_vote_of)


@functools.cache
def _voters(bits: int) -> list[str]:
    return [language for bit, language in enumerate(_VOTERS) if bits >> bit & 1]


def languages_of(tokens: Words) -> tuple[str, ...]:
    """Tell which of the languages that share a script a text may be in, the likeliest first."""
    votes: dict[str, float] = {}
    counts = Counter(_VOTES.of(tokens).translate(None, b"\0"))
    sure = sum(bits for bits in counts if bits.bit_count() == 1)
    for bits, count in counts.items():
        # A word of several languages speaks for those of them that the text has other words of.
        for language in _voters(bits & sure or bits):
            votes[language] = votes.get(language, 0) + count / bits.bit_count() ** 2
    least = max(votes.values(), default=0) * _LEAST_SHARE_OF_VOTES
    likely = [language for language in _VOTERS if votes.get(language, 0) > least]
    return tuple(sorted(likely, key=votes.__getitem__, reverse=True))
