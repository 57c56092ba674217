"""Case endings: what a word may be an inflected form of. The tables are in endings.toml."""

import functools
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from onoma._kernels.inflection import Stemmer
from onoma._kernels.word_splitting import WordMarks, Words
from onoma.text.folding import fold

_SHORTEST_STEM = 3
# Where the language is unknown, "Market" must not be Mark with a Hungarian ending, nor "patrol" Pat.
_CLEAR_ENDING, _CLEAR_STEM = 3, 4
_MOST_WORDS_FOR_A_COMMON_ONE = 150
_FOREIGN = 254


class Endings:
    """Holds the endings of some languages, and of all scripts but the Latin. Its words are folded.

    `forms` gives a name's last word and then those that it may stand for, the longest first. `inner_forms`
    does that for its other words.
    """

    def __init__(self, languages: frozenset[str], *, clear_only: bool = False) -> None:
        self._arguments = languages, clear_only
        chosen = [name for name, own in _languages().items() if name in languages or "common" not in own]
        agreeing = [name for name in chosen if _languages()[name].get("every_word")]
        self.forms, self.inner_forms = (_stemmer(own, clear_only).forms for own in (chosen, agreeing))

    def __reduce__(self) -> tuple[Any, ...]:
        return _endings, self._arguments

    def of_name(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        return [*map(self.inner_forms, words[:-1]), *map(self.forms, words[-1:])]


def _stemmer(languages: Sequence[str], clear_only: bool) -> Stemmer:
    replaced: defaultdict[str, set[str]] = defaultdict(set)
    prefixes = fold(prefix for name in languages for prefix in _languages()[name].get("prefixes", "").split())
    for name in languages:
        for ending, stem in _replacements(name):
            if not (clear_only and ending.isascii() and len(ending) < _CLEAR_ENDING):
                replaced[ending].add(stem)
    return Stemmer(replaced, prefixes, _CLEAR_STEM if clear_only else _SHORTEST_STEM)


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


@functools.cache
def _replacements(name: str) -> list[tuple[str, str]]:
    """List each ending of a language, with what it replaces."""
    language, pairs = _languages()[name], list[tuple[str, str]]()
    for replaced, parts in language.get("endings", {}).items():
        choices = [part.split() for part in ([parts] if isinstance(parts, str) else parts)]
        pairs += product(_folded(list(map("".join, product(*choices)))), _folded(replaced.split()))
    consonants, endings = language.get("doubles", ("", ""))
    return pairs + [(last + last[0] + own, last) for last in consonants.split() for own in endings.split()]


def _folded(endings: list[str]) -> list[str]:
    return fold(ending.replace("-", "") for ending in endings)
