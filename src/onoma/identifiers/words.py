"""Load the word lists of words.toml, and compile the patterns that use them, both at first use."""

import functools
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

Found = tuple[int, int, str]
"""A start, an end and a fine type."""

BLOCK = "█"
# `\w` leaves out the vowel signs of Indian scripts. Those scripts have no case, so any letter may open a name.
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
    import tomllib

    lists = defaultdict(list)
    for language in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).values():
        for name, words in language.items():
            lists[name] += [word.replace("_", " ") for word in words.split()]
    return dict(lists)


@functools.cache
def word_keys(name: str) -> frozenset[str]:
    """Give the keys of the words in one list."""
    return frozenset(map(word_key, word_lists()[name]))


@functools.cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a verbose pattern, in which `$name` is a class of letters or any word of that list."""
    return re.compile(re.sub(r"\$([a-z_]+)", lambda name: _expanded(name[1]), template), re.VERBOSE)


def _expanded(name: str) -> str:
    if name in _CLASSES:
        return _CLASSES[name]
    # `re` tries alternatives one by one, so they are grouped by their first letter.
    rests = defaultdict(list)
    for word in sorted(dict.fromkeys(word_lists()[name]), key=len, reverse=True):
        rests[word[0]].append(re.escape(word[1:]))
    return (
        f"(?i:{'|'.join(re.escape(first) + '(?:' + '|'.join(rest) + ')' for first, rest in rests.items())})"
    )
