"""Finding given names in a text, whatever their letter case, accents, spacing and case endings.

These words are plainer than the tagger's tokens, so that a name is also found within "Ortiz-Berg" or a path.
Hyphens, quotes and the stops of abbreviations are no words, so a name matches with or without them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import not_
from typing import Generic, TypeVar

import regex

from onoma._kernels.word_splitting import WordSplitter
from onoma.text.abbreviations import LISTED_WORDS
from onoma.text.endings import Endings, any_endings
from onoma.text.folding import fold

Value = TypeVar("Value")

_WORDS_CACHED = 1 << 17
# Where a script has no spaces, each letter is a word.
_KIND = regex.compile(
    r"""(?V1xs)
      (?P<unspaced> [\p{L}&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]] )
    | (?P<letter> [\p{L}--ʼ] ) | (?P<mark> \p{M} ) | (?P<digit> \d ) | (?P<joiner> [\xad\u200c\u200d\u2060] )
    | (?P<sign> [,;:!?()\[\]|/&+\#@।。，、…\t\f] ) | (?P<space> \s ) | (?P<other> . )
    """
)
_INITIALS = regex.compile(r"(?:\p{L}\p{M}*){1,2}")
_BREAK = "¶"  # the key of a tab or a blank line, which no name has


def _kind_of(character: str) -> str:
    return str(next(_KIND.finditer(character)).lastgroup)


@lru_cache(1 << 14)
def _keeps_stop(word: str) -> bool:
    return word.lower() in LISTED_WORDS or _INITIALS.fullmatch(word) is not None


split_words = WordSplitter(_kind_of, _keeps_stop).split


def word_key(word: str) -> str:
    """Give the folded form by which a word is looked up."""
    return word.lower() if word.isalpha() and word.isascii() else fold([word])[0] or _BREAK


def name_keys(names: Iterable[str]) -> list[str]:
    """Give the keys of each name's words, with a space between them."""
    return fold(" ".join(split_words(name)[0]).removesuffix(" .") for name in names)


@lru_cache(_WORDS_CACHED)
def word_forms(word: str) -> tuple[str, ...]:
    """Give a word's key, and those of which it may be an inflected form in any language."""
    return any_endings().uncached_forms(word_key(word))


class NameTable(Generic[Value]):
    """Holds a value for each of some `name_keys`, and finds those names among the words of a text."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values: dict[str, Value] = {}
        self._openers: set[str] = set()  # the first word of each name
        self._seconds: dict[str, set[str]] = {}  # the words that may follow each of those
        self._prefixes: set[str] = set()  # the first words of each name, short of all of them
        self.update(values)

    def update(self, values: Mapping[str, Value]) -> None:
        self.values.update(values)
        for key in values:
            first, *rest = key.split(" ", 2)
            self._openers.add(first)
            if rest:
                self._seconds.setdefault(first, set()).add(rest[0])
                while (key := key.rpartition(" ")[0]) and key not in self._prefixes:
                    self._prefixes.add(key)

    def openings(self, forms: Sequence[tuple[str, ...]]) -> Iterator[int]:
        """Find the words at which a name may start, given the `word_forms` of each. Most are passed over."""
        return compress(count(), map(not_, map(self._openers.isdisjoint, forms)))

    def phrase_at(
        self, first: int, forms: Sequence[tuple[str, ...]], endings: Endings
    ) -> tuple[int, str] | None:
        """Find the end and the key of the longest name of several words that starts at a word."""
        if first + 1 == len(forms):
            return None
        for form in forms[first]:
            if form in self._seconds and not self._seconds[form].isdisjoint(forms[first + 1]):
                break
        else:
            return None
        found, at, prefixes = None, first + 1, list(endings.inner_forms(forms[first][0]))
        while at < len(forms) and not self._prefixes.isdisjoint(prefixes):
            # After a name's other words, an ending of any language is no accident.
            if key := next(filter(self.values.__contains__, self._continued(prefixes, forms[at])), None):
                found = at + 1, key
            prefixes, at = self._continued(prefixes, endings.inner_forms(forms[at][0])), at + 1
        return found

    def matches(self, forms: Sequence[tuple[str, ...]], endings: Endings) -> Iterator[tuple[int, int, str]]:
        """Find the first word, the end and the key of each name; of those that overlap, the leftmost longest."""
        end = 0
        for first in self.openings(forms):
            if first >= end:
                word = next(filter(self.values.__contains__, endings.forms(forms[first][0])), None)
                if found := self.phrase_at(first, forms, endings) or (word and (first + 1, word)):
                    end = found[0]
                    yield first, *found

    def whole_match(self, key: str) -> str | None:
        """Give the key of the name that a text with this key is, all of it."""
        if key in self.values:
            return key
        words = key.split(" ")
        first, *rest = any_endings(clear_only=len(words) == 1).of_name(words)
        keys = list(first)
        for forms in rest:
            keys = self._continued(keys, forms)
        # Where the last word has no ending, "Daniela Novak" is not Daniel Novak.
        return next((base for base in keys if base in self.values and not _ends_alike(base, key)), None)

    def _continued(self, keys: Iterable[str], forms: tuple[str, ...]) -> list[str]:
        return [f"{key} {form}" for key in keys if key in self._prefixes for form in forms]


def _ends_alike(key: str, other: str) -> bool:
    return key.rpartition(" ")[2] == other.rpartition(" ")[2]
