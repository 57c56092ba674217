"""The other mentions of names that were found: each name again, and its telling parts."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from onoma.entities.name_words import ORDINARY, is_dictionary_word, names_person, parts_of
from onoma.tagging.spans import Span
from onoma.text.endings import Endings
from onoma.text.matching import NameTable, Words, name_keys

_LONGEST_NAME = 200


class Telling(IntEnum):
    """When a word stands for the name that it is part of."""

    IF_LIKELY = 0
    """Only where the tagger leaves room for that, as with "Bank" of the World Bank."""
    WITH_CAPITAL = 1
    """Also where it has a capital, as with Will."""
    ALWAYS = 2


class Part(NamedTuple):
    telling: Telling
    owner: Span
    is_shared: bool = False
    """Whether it is also part of another name."""


class Parts:
    """What may stand for some names, by its key: each name, its words, their stems and its initials."""

    def __init__(self) -> None:
        self.by_key: dict[str, Part] = {}
        self._seen: set[tuple[str, str, bool]] = set()
        self._table: NameTable[Part] | None = None

    def add(self, name: Span, endings: Endings, *, is_sure: bool = True) -> None:
        """Unless the name `is_sure`, no word of the dictionary is taken for it merely by its spelling."""
        if (name.text, name.type, is_sure) in self._seen or len(name.text) > _LONGEST_NAME:
            return
        self._seen.add((name.text, name.type, is_sure))
        self._table = None
        words = parts_of(name.text)
        whole, *keys = name_keys([name.text, *words])
        if whole not in keys and " " in whole:
            is_telling = is_sure or any(key not in ORDINARY for key in keys)
            self._put(whole, Part(Telling.ALWAYS if is_telling else Telling.IF_LIKELY, name))
        if is_sure and names_person(name.text, name.type) and len(keys) > 1:
            self.by_key.setdefault("".join(key[0] for key in keys), Part(Telling.IF_LIKELY, name))  # initials
        for word, key in zip(words, keys, strict=True):
            telling = _telling(word, key, name, is_sure)
            self._put(key, Part(telling, name))
            for base in endings.forms(key)[1:]:  # the name may have been found with an ending
                is_plain = len(base) > 3 and base not in ORDINARY and not is_dictionary_word(base)
                self._put(base, Part(telling if is_plain else min(telling, Telling.WITH_CAPITAL), name))

    def remove(self, keys: Iterable[str]) -> None:
        self._table = None
        for key in keys:
            self.by_key.pop(key, None)

    def mentions(self, words: Words) -> Iterator[tuple[int, int, Part]]:
        """The first word and the end of each."""
        if not self.by_key:
            return
        self._table = self._table or NameTable(self.by_key)
        for first, end, key in self._table.matches(words):
            yield first, end, self.by_key[key]

    def _put(self, key: str, part: Part) -> None:
        if known := self.by_key.get(key):
            shorter, owner = sorted((part.owner, known.owner), key=lambda name: len(name.text))
            is_shared = known.is_shared or shorter.text.casefold() not in owner.text.casefold()
            part = Part(max(part.telling, known.telling), owner, is_shared)
        self.by_key[key] = part


def _telling(word: str, key: str, name: Span, is_sure: bool) -> Telling:
    is_particle = word.islower() and not name.text.islower()
    if is_particle or (word.islower() and not is_sure):
        return Telling.IF_LIKELY
    stands_alone = is_sure and (names_person(name.text, name.type) or word == name.text)
    if key in ORDINARY or len(key) < 3:
        return Telling.WITH_CAPITAL if stands_alone else Telling.IF_LIKELY
    if stands_alone or not is_dictionary_word(word):
        return Telling.ALWAYS
    return Telling.WITH_CAPITAL if names_person(name.text, name.type) else Telling.IF_LIKELY
