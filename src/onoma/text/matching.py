"""Finding given names in a text, whatever their letter case, accents, spacing and case endings.

These words are plainer than the tagger's tokens, so that a name is also found within "Ortiz-Berg" or a path.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Generic, TypeVar

import regex

from onoma.text.abbreviations import LISTED_WORDS
from onoma.text.endings import Endings, any_endings, endings_for
from onoma.text.folding import fold

Value = TypeVar("Value")

# Where a script has no spaces, each letter is a word.
_UNSPACED = r"[\p{L}&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_LETTER = rf"[[\p{{L}}\p{{M}}]--{_UNSPACED}--ʼ]"
# Hyphens, quotes and the stops of abbreviations are no words, so a name matches with or without them.
_WORD = regex.compile(
    rf"""(?V1x)
      [A-Za-z]++ (?! [^\0-\x7f] ) | {_LETTER}++ (?: [\xad\u200c\u200d\u2060]++ {_LETTER}++ )*+ | \d++
    | {_UNSPACED} \p{{M}}*+
    | [,;:!?()\[\]|/&+\#@।。，、…\t\f]
    | \. (?= \s ) (?<! (?<! {_LETTER} ) (?: (?: \p{{L}} \p{{M}}* ){{1,2}} | (?i: \L<abbreviations> ) ) \. )
    | \n [ >]*+ \r? \n
    """,
    abbreviations=sorted(LISTED_WORDS),
)
_BREAK = "¶"  # the key of a tab or a blank line, which no name has


def name_keys(names: Iterable[str]) -> list[str]:
    """The keys of each name's words, with a space between them."""
    return fold(" ".join(_WORD.findall(name)).removesuffix(" .") for name in names)


class Words:
    """The words of a text: where each lies, and its folded form, which is its key."""

    def __init__(self, text: str) -> None:
        self.text, self.starts, self.ends = text, array("q"), array("q")
        distinct: dict[str, str] = {}
        spellings = []
        for match in _WORD.finditer(text):
            start, end = match.span()
            self.starts.append(start)
            self.ends.append(end)
            spellings.append(distinct.setdefault(word := text[start:end], word))
        keys = {word: key or _BREAK for word, key in zip(distinct, fold(distinct), strict=True)}
        self.spellings, self.keys = spellings, list(map(keys.__getitem__, spellings))

    @cached_property
    def endings(self) -> Endings:
        return endings_for(Counter(self.spellings))


class NameTable(Generic[Value]):
    """Values by `name_keys`."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values = values

    @cached_property
    def _prefixes(self) -> set[str]:
        """The first words of each name, short of all of them."""
        prefixes = set()
        for key in self.values:
            while (key := key.rpartition(" ")[0]) and key not in prefixes:
                prefixes.add(key)
        return prefixes

    def matches(self, words: Words) -> Iterator[tuple[int, int, str]]:
        """The first word, the end and the key of each name; of those that overlap, the leftmost longest."""
        forms, end = words.endings.forms, 0
        may_start = {
            key
            for key in set(words.keys)
            if any(form in self.values or form in self._prefixes for form in forms(key))
        }
        for first, key in enumerate(words.keys):
            if key in may_start and first >= end and (found := self._longest(words, first)):
                end = found[0]
                yield first, *found

    def whole_match(self, key: str) -> str | None:
        """The key of the name that a text with this key is, all of it."""
        if key in self.values:
            return key
        words = key.split(" ")
        first, *rest = any_endings(clear_only=len(words) == 1).of_name(words)
        keys = list(first)
        for forms in rest:
            keys = self._continued(keys, forms)
        # Where the last word has no ending, "Daniela Novak" is not Daniel Novak.
        return next((base for base in keys if base in self.values and not _ends_alike(base, key)), None)

    def _longest(self, words: Words, first: int) -> tuple[int, str] | None:
        inner_forms, at = words.endings.inner_forms, first
        wholes, prefixes = list(words.endings.forms(words.keys[first])), list(inner_forms(words.keys[first]))
        found = None
        while True:
            at += 1
            if key := next(filter(self.values.__contains__, wholes), None):
                found = at, key
            if at == len(words.keys) or self._prefixes.isdisjoint(prefixes):
                return found
            # After a name's other words, an ending of any language is no accident.
            wholes = self._continued(prefixes, any_endings().forms(words.keys[at]))
            prefixes = self._continued(prefixes, inner_forms(words.keys[at]))

    def _continued(self, keys: Iterable[str], forms: tuple[str, ...]) -> list[str]:
        return [f"{key} {form}" for key in keys if key in self._prefixes for form in forms]


def _ends_alike(key: str, other: str) -> bool:
    return key.rpartition(" ")[2] == other.rpartition(" ")[2]
