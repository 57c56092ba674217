"""Case endings: what a word may be an inflected form of. The tables are in endings.toml."""

import functools
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from onoma._kernels.word_splitting import WordMarks, Words
from onoma.text.folding import fold

_SHORTEST_STEM = 3
# A letter of Korean or of an Indian script is a syllable.
_SHORTEST_SYLLABIC_STEM, _FIRST_SYLLABIC = 2, "\u0900"
# Where the language is unknown, "Market" must not be Mark with a Hungarian ending, nor "patrol" Pat.
_CLEAR_ENDING, _CLEAR_STEM = 3, 4
_MOST_WORDS_FOR_A_COMMON_ONE = 150
_WORDS_KEPT = 1 << 15
_FOREIGN = 254


class Endings:
    """The endings of some languages, and of all scripts but the Latin. It takes and gives folded words.

    `forms` gives a name's last word and then those that it may stand for, the longest first. `inner_forms`
    does that for its other words.
    """

    def __init__(self, languages: frozenset[str], *, clear_only: bool = False) -> None:
        self._arguments = languages, clear_only
        chosen = [
            language
            for name, language in _languages().items()
            if name in languages or "common" not in language
        ]
        agreeing = [language for language in chosen if language.get("every_word")]
        self.uncached_forms = _Rules(chosen, clear_only).forms
        self.forms = functools.lru_cache(_WORDS_KEPT)(self.uncached_forms)
        self.inner_forms = functools.lru_cache(_WORDS_KEPT)(_Rules(agreeing, clear_only).forms)

    def __reduce__(self) -> tuple[Any, ...]:
        return _endings, self._arguments

    def of_name(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        return [*map(self.inner_forms, words[:-1]), *map(self.forms, words[-1:])]


class _Rules:
    def __init__(self, languages: Iterable[Mapping[str, Any]], clear_only: bool) -> None:
        replacements: defaultdict[str, set[str]] = defaultdict(set)
        self._prefixes: set[str] = set()
        for language in languages:
            self._prefixes.update(fold(language.get("prefixes", "").split()))
            for ending, replaced in _replacements(language):
                if not (clear_only and ending.isascii() and len(ending) < _CLEAR_ENDING):
                    replacements[ending].add(replaced)
        # With every tail of an ending, so that the search of a word stops where no ending goes on.
        self._replaced = {
            ending[cut:]: list[str]() for ending in replacements for cut in range(len(ending) + 1)
        }
        self._replaced.update((ending, sorted(replaced)) for ending, replaced in replacements.items())
        self._shortest_latin = _CLEAR_STEM if clear_only else _SHORTEST_STEM

    def forms(self, word: str) -> tuple[str, ...]:
        if word.isascii():
            shortest = self._shortest_latin
        else:
            shortest = _SHORTEST_SYLLABIC_STEM if word >= _FIRST_SYLLABIC else _SHORTEST_STEM
        forms = [word, word[1:]] if word[:1] in self._prefixes and len(word) > shortest else [word]
        for cut in range(len(word), 1, -1):
            if (replacements := self._replaced.get(word[cut:])) is None:
                break
            for replaced in replacements:
                if cut == len(word) and replaced and _block(replaced[0]) != _block(word[-1]):
                    continue  # a form without any ending says nothing of its script
                if cut + len(replaced) >= shortest and (base := word[:cut] + replaced) not in forms:
                    forms.append(base)
        return tuple(forms)


def _block(letter: str) -> int:
    """Give a letter's block of 128 code points, which is enough to tell the scripts of the tables apart."""
    return ord(letter) >> 7


def endings_for(words: Words) -> Endings:
    """Choose the endings to expect in a text that has these words."""
    marks, least = (
        _LANGUAGE_MARKS.of(words).translate(None, b"\0"),
        len(words) // _MOST_WORDS_FOR_A_COMMON_ONE,
    )
    if numbers := frozenset(mark for mark in set(marks) if mark != _FOREIGN and marks.count(mark) > least):
        return _endings(frozenset(list(_languages())[number - 1] for number in numbers), False)
    return any_endings(clear_only=_FOREIGN not in marks)


def _language_mark(word: str) -> int:
    """Give the number from 1 of the language in which a word is common, or mark it as foreign."""
    if (language := _common_words().get(word)) is not None:
        return 1 + list(_languages()).index(language)
    return _FOREIGN if word.islower() and not word.isascii() else 0


_LANGUAGE_MARKS = WordMarks(_language_mark)


@functools.cache
def any_endings(*, clear_only: bool = False) -> Endings:
    return _endings(frozenset(_languages()), clear_only)


@functools.cache
def _endings(languages: frozenset[str], clear_only: bool) -> Endings:
    return Endings(languages, clear_only=clear_only)


@functools.cache
def _languages() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@functools.cache
def _common_words() -> dict[str, str]:
    return {
        spelling: name
        for name, language in _languages().items()
        for word in language.get("common", "").split()
        for spelling in ((word, word.title(), word.upper()) if len(word) > 2 else (word,))
    }


def _replacements(language: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each ending, with what it replaces."""
    for replaced, parts in language.get("endings", {}).items():
        choices = [part.split() for part in ([parts] if isinstance(parts, str) else parts)]
        yield from product(_folded(list(map("".join, product(*choices)))), _folded(replaced.split()))
    consonants, endings = language.get("doubles", ("", ""))
    yield from ((last + last[0] + ending, last) for last in consonants.split() for ending in endings.split())


def _folded(endings: list[str]) -> list[str]:
    return fold(ending.replace("-", "") for ending in endings)
