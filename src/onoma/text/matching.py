"""Finding given names in a text, whatever their letter case, accents, spacing and case endings.

These words are plainer than the tagger's tokens, so that a name is also found within "Ortiz-Berg" or a path.
Hyphens, quotes and the stops of abbreviations are no words, so a name matches with or without them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import Any, Generic, TypeVar

import regex

from onoma._kernels.word_splitting import WordSplitter
from onoma.text.abbreviations import LISTED_WORDS
from onoma.text.endings import Endings, any_endings
from onoma.text.folding import fold

Value = TypeVar("Value")

WORDS_CACHED = 1 << 18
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


@lru_cache(WORDS_CACHED)
def word_key(word: str) -> str:
    """Give the folded form by which a word is looked up."""
    return fold([word])[0] or _BREAK


def name_keys(names: Iterable[str]) -> list[str]:
    """Give the keys of each name's words, with a space between them."""
    return fold(" ".join(split_words(name)[0]).removesuffix(" .") for name in names)


class NameTable(Generic[Value]):
    """Holds a value for each of some `name_keys`, and finds those names among the words of a text."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values: dict[str, Value] = {}
        self._prefixes: set[str] = set()  # the first words of each name, short of all of them
        self._may_start = lru_cache(WORDS_CACHED)(self._starts_name)
        self.update(values)

    def __reduce__(self) -> tuple[Any, ...]:
        return NameTable, (self.values,)

    def update(self, values: Mapping[str, Value]) -> None:
        self.values.update(values)
        self._may_start.cache_clear()
        for key in values:
            while (key := key.rpartition(" ")[0]) and key not in self._prefixes:
                self._prefixes.add(key)

    def matches(self, words: Sequence[str], endings: Endings) -> Iterator[tuple[int, list[tuple[int, str]]]]:
        """Find each word at which names start, with the end and the key of each of them, the longest first."""
        for first in compress(count(), map(self._may_start, words)):
            if found := self._starting_at(first, words, endings):
                yield first, found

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

    def _starts_name(self, word: str) -> bool:
        forms = any_endings().forms(word_key(word))
        return not (self.values.keys().isdisjoint(forms) and self._prefixes.isdisjoint(forms))

    def _starting_at(self, at: int, words: Sequence[str], endings: Endings) -> list[tuple[int, str]]:
        key, found = word_key(words[at]), list[tuple[int, str]]()
        wholes: Sequence[str] = endings.forms(key)
        prefixes: Sequence[str] = endings.inner_forms(key)
        while True:
            at += 1
            found[:0] = [(at, whole) for whole in wholes if whole in self.values]
            if at == len(words) or self._prefixes.isdisjoint(prefixes):
                return found
            # After a name's other words, an ending of any language is no accident.
            wholes = self._continued(prefixes, any_endings().forms(key := word_key(words[at])))
            prefixes = self._continued(prefixes, endings.inner_forms(key))

    def _continued(self, keys: Iterable[str], forms: tuple[str, ...]) -> list[str]:
        return [f"{key} {form}" for key in keys if key in self._prefixes for form in forms]


def _ends_alike(key: str, other: str) -> bool:
    return key.rpartition(" ")[2] == other.rpartition(" ")[2]
