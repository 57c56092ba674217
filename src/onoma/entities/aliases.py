"""What may stand for a name elsewhere: the name again, its words, their stems, its initials and logins."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from onoma.entities.name_words import ORDINARY, is_address, is_dictionary_word, names_person, parts_of
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.text.endings import Endings
from onoma.text.folding import fold
from onoma.text.matching import name_keys, word_key

_LONGEST_NAME = 200
_SHORTEST_IDENTIFIER, _SHORTEST_NUMBER, _SHORTEST_SURNAME_IN_LOGIN = 5, 7, 6
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class Reliability(IntEnum):
    """Where an alias stands for its name."""

    NOWHERE = 0
    IF_LIKELY = 1
    """Only where the tagger leaves room for that, as with "Bank" of the World Bank."""
    IF_CAPITALISED = 2
    """Also where it has a capital, as with Will, and within a link or a path."""
    ALWAYS = 3


@lru_cache(1 << 15)
def aliases_of(name: str, kind: str, endings: Endings, trusts_words: bool) -> dict[str, Reliability]:
    """Give the key of each alias of a name.

    Unless it `trusts_words`, no word of the dictionary stands for the name merely by its spelling.
    """
    aliases: dict[str, Reliability] = {}
    if kind in IDENTIFIER_TYPES:
        shortest = _SHORTEST_NUMBER if name.isdigit() and not trusts_words else _SHORTEST_IDENTIFIER
        is_distinct = (
            kind not in ("EMAIL", "ADDRESS") and len(name) >= shortest and not is_dictionary_word(name)
        )
        return dict.fromkeys(name_keys([name]), Reliability.ALWAYS) if is_distinct else aliases
    if len(name) <= _LONGEST_NAME and not is_address(name):
        for key, reliability in _aliases(name, kind, endings, trusts_words):
            aliases[key] = max(reliability, aliases.get(key, reliability))
    return aliases


def _aliases(name: str, kind: str, endings: Endings, trusts_words: bool) -> Iterator[tuple[str, Reliability]]:
    words, is_personal = parts_of(name), names_person(name, kind)
    [whole], keys = name_keys([name]), name_keys(words)
    if whole not in keys and " " in whole:
        is_distinct = trusts_words or not ORDINARY.issuperset(keys)
        yield whole, Reliability.ALWAYS if is_distinct else Reliability.IF_CAPITALISED
    if trusts_words and is_personal and len(keys) > 1:
        yield "".join(key[0] for key in keys), Reliability.IF_LIKELY
    for word, key in zip(words, keys, strict=True):
        reliability = _reliability(word, key, name, is_personal, trusts_words)
        yield key, reliability
        for base in endings.forms(key)[1:]:  # the name may have been found with an ending
            is_distinct = len(base) > 3 and base not in ORDINARY and not is_dictionary_word(base)
            yield base, reliability if is_distinct else min(reliability, Reliability.IF_CAPITALISED)


def _reliability(word: str, key: str, name: str, is_personal: bool, trusts_words: bool) -> Reliability:
    if word.islower() and not (trusts_words and name.islower()):  # a particle, or a doubtful word
        return Reliability.IF_LIKELY
    stands_alone = trusts_words and (is_personal or word == name)
    if key in ORDINARY or len(key) < 3:
        return Reliability.IF_CAPITALISED if stands_alone else Reliability.IF_LIKELY
    if stands_alone or not is_dictionary_word(word):
        return Reliability.ALWAYS
    return Reliability.IF_CAPITALISED if is_personal else Reliability.IF_LIKELY


@lru_cache(1 << 15)
def logins_of(name: str) -> dict[str, Reliability]:
    """Give the keys under which a name is typed in the letters a to z, such as mueller and lortiz."""
    words = parts_of(name) if len(name) <= _LONGEST_NAME and not is_address(name) else []
    spellings = list(map(_in_ascii, words))
    logins = {
        spelling: Reliability.IF_CAPITALISED
        for word, own in zip(words, spellings, strict=True)
        for spelling in own
        if spelling != word_key(word) and len(spelling) > 3
    }
    for first, last in zip(spellings[0], spellings[-1], strict=True) if len(words) > 1 else ():
        if first and last:
            for login in (first + last[0], last + first[0], first[0] + last):
                logins[login] = Reliability.IF_CAPITALISED
            logins[first + last] = logins[last + first] = Reliability.ALWAYS
            if len(last) >= _SHORTEST_SURNAME_IN_LOGIN:
                logins[first[0] + last] = Reliability.ALWAYS
    return {login: own for login, own in logins.items() if len(login) > 3 and not is_dictionary_word(login)}


def _in_ascii(word: str) -> list[str]:
    """Spell a word in two ways: Müller is muller, or else mueller."""
    spellings = fold([word, word.lower().translate(_SPELT_OUT)], romanised=True)
    return [spelling.replace(" ", "").replace("'", "") for spelling in spellings]
