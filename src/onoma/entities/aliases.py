"""What may stand for a name elsewhere: the name again, its words, their stems, its initials and logins."""

import re
from collections.abc import Iterator
from functools import lru_cache

from onoma.entities.name_words import ORDINARY, is_address, is_dictionary_word, names_person, parts_of
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.text.endings import Endings
from onoma.text.folding import fold
from onoma.text.matching import name_key, word_key

_LONGEST_NAME, _LONGEST_CHANCE_WORD = 200, 8
_SHORTEST_IDENTIFIER, _SHORTEST_NUMBER, _SHORTEST_SURNAME_IN_LOGIN = 5, 7, 6
_LOGIN_WITH_DIGITS = re.compile(r"[A-Za-z]{2,}\d{2,}")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


Reliability = int
"""Where an alias stands for its name. These are plain numbers, since an enum's are far slower to read."""
NOWHERE = 0
IF_LIKELY = 1  # only where the tagger leaves room for that, as with "Bank" of the World Bank
IF_CAPITALISED = 2  # also where it has a capital, as with Will, and within a link or a path
ALWAYS = 3

Reach = tuple[Reliability, Reliability]
"""That of an alias in a document that surely has its name, and anywhere else."""


@lru_cache(1 << 16)
def aliases_of(name: str, kind: str, endings: Endings) -> dict[str, Reach]:
    """Give the key of each alias of a name.

    Only in the name's own document does a word of the dictionary stand for it merely by its spelling.
    """
    aliases: dict[str, Reach] = {}
    if kind == "EMAIL":
        if _LOGIN_WITH_DIGITS.fullmatch(login := name.partition("@")[0]):
            aliases[name_key(login)] = ALWAYS, ALWAYS
    elif kind in IDENTIFIER_TYPES:
        if kind != "ADDRESS" and len(name) >= _SHORTEST_IDENTIFIER and not is_dictionary_word(name):
            is_common = name.isdigit() and len(name) < _SHORTEST_NUMBER
            aliases[name_key(name)] = ALWAYS, NOWHERE if is_common else ALWAYS
    elif len(name) <= _LONGEST_NAME and not is_address(name):
        for key, reach in _aliases(name, kind, endings):
            aliases[key] = max(reach, aliases.get(key, reach))
    return aliases


def _aliases(name: str, kind: str, endings: Endings) -> Iterator[tuple[str, Reach]]:
    words, is_personal = parts_of(name), names_person(name, kind)
    whole, *keys = map(name_key, [name, *words])
    if whole not in keys and " " in whole:
        yield whole, (ALWAYS, IF_CAPITALISED if ORDINARY.issuperset(keys) else ALWAYS)
    if is_personal and len(keys) > 1:
        initials = "".join(key[0] for key in keys)
        yield initials, (IF_LIKELY if initials in ORDINARY else IF_CAPITALISED, NOWHERE)
    for word, key in zip(words, keys, strict=True):
        yield key, (reach := _reach(word, key, name, is_personal))
        for base in endings.forms(key)[1:]:  # the name may have been found with an ending
            is_distinct = len(base) > 3 and base not in ORDINARY and not is_dictionary_word(base)
            yield (
                base,
                reach if is_distinct else (min(reach[0], IF_CAPITALISED), min(reach[1], IF_CAPITALISED)),
            )


def _reach(word: str, key: str, name: str, is_personal: bool) -> Reach:
    if word.islower() and not name.islower():  # a particle
        return IF_LIKELY, IF_LIKELY
    stands_alone = is_personal or word == name
    if key in ORDINARY or len(key) < 3:
        return IF_CAPITALISED if stands_alone else IF_LIKELY, IF_LIKELY
    if not is_dictionary_word(word):
        return ALWAYS, IF_LIKELY if word.islower() else ALWAYS
    return (
        ALWAYS if stands_alone else IF_LIKELY,
        IF_CAPITALISED if is_personal and not word.islower() else IF_LIKELY,
    )


@lru_cache(1 << 15)
def logins_of(name: str) -> dict[str, Reliability]:
    """Give the keys under which a name is typed in the letters a to z, such as mueller and lortiz."""
    words = parts_of(name) if len(name) <= _LONGEST_NAME and not is_address(name) else []
    spellings = list(map(_in_ascii, words))
    logins = {
        spelling: IF_CAPITALISED
        for word, own in zip(words, spellings, strict=True)
        for spelling in own
        if spelling != word_key(word) and len(spelling) > 3
    }
    for first, last in zip(spellings[0], spellings[-1], strict=True) if len(words) > 1 else ():
        if first and last:
            for login in (first + last[0], last + first[0], first[0] + last):
                logins[login] = IF_CAPITALISED
            logins[first + last] = logins[last + first] = ALWAYS
            if len(last) >= _SHORTEST_SURNAME_IN_LOGIN:
                logins[first[0] + last] = ALWAYS
    return {
        login: reliability
        for login, reliability in logins.items()
        if len(login) > _LONGEST_CHANCE_WORD or (len(login) > 3 and not is_dictionary_word(login))
    }


def _in_ascii(word: str) -> list[str]:
    """Spell a word in two ways: Müller is muller, or else mueller."""
    if word.isascii():
        return [word.lower()] * 2
    spellings = fold([word, word.lower().translate(_SPELT_OUT)], romanised=True)
    return [spelling.replace(" ", "").replace("'", "") for spelling in spellings]
