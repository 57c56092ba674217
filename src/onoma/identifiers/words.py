"""Load the word lists of words.toml and the patterns of patterns.toml, both at first use."""

import functools
import re
import tomllib
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

Found = tuple[int, int, str]
"""A start, an end and a fine type."""

BLOCK = "█"
_REACH = 70
# `\w` leaves out the vowel signs of Indian scripts. Those have no case, so any letter may open a name.
_INDIAN = "\u0900-\u0963\u0970-\u0dff"
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_CLASSES = {
    "latin": _LATIN,
    "letters": f"{_LATIN}\u0300-\u052f{_INDIAN}\u1e00-\u1eff\u200c\u200d",
    "capitals": "".join(filter(str.isupper, map(chr, range(0x430)))) + _INDIAN,
    "indian": _INDIAN,
}
# Accents, nuktas and joiners are typed or left out at will, and Malayalam's chillus have two encodings.
_SPELLINGS = {
    **dict.fromkeys([*range(0x300, 0x370), 0x93C, 0x9BC, 0xA3C, 0x200C, 0x200D], ""),
    **{ord(chillu): consonant + "\u0d4d" for chillu, consonant in zip("ൺൻർൽൾ", "ണനരലള", strict=True)},
}


def word_key(word: str) -> str:
    """Give the form that all spellings of a word share."""
    return unicodedata.normalize("NFD", word.casefold()).translate(_SPELLINGS)


@functools.cache
def word_lists() -> dict[str, list[str]]:
    """Read each list, with the words and phrases of all languages together."""
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for language in _read("words.toml").values():
        for name, words in language.items():
            lists[name] += [word.replace("_", " ") for word in words.split()]
    return dict(lists)


@functools.cache
def word_keys(name: str) -> frozenset[str]:
    """Give the keys of the words in one list."""
    return frozenset(map(word_key, word_lists()[name]))


@functools.cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a verbose pattern, with each `$name` in it filled in as patterns.toml explains."""
    return re.compile(_filled(template), re.VERBOSE)


def ending_at(template: str, text: str, end: int, earliest: int = 0) -> re.Match[str] | None:
    """Search the few words before `end` for a pattern that closes with `\\Z`."""
    return pattern(template).search(text, max(end - _REACH, earliest), end)


def _filled(template: str) -> str:
    return re.sub(r"\$([a-z_]+|[A-Z_]+)", lambda name: _expanded(name[1]), template)


@functools.cache
def _expanded(name: str) -> str:
    if name in _CLASSES:
        return _CLASSES[name]
    if name.isupper():
        return f"(?:{_filled(_read('patterns.toml')[name])}\n)"
    # `re` tries alternatives one by one, so they are grouped by their first letter.
    rests = defaultdict(list)
    for word in sorted(dict.fromkeys(word_lists()[name]), key=len, reverse=True):
        rests[word[0]].append(re.escape(word[1:]))
    return "(?i:" + "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in rests.items()) + ")"


@functools.cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))
