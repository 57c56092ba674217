"""Finding given names in a text, whatever their letter case, accents, spacing and case endings.

These words are plainer than the tagger's tokens, so that a name is also found within "Ortiz-Berg" or a path.
Hyphens, quotes and the stops of abbreviations are no words, so a name matches with or without them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

import regex

from onoma._kernels.word_splitting import WordMarks, Words, WordSplitter
from onoma.text.abbreviations import LISTED_WORDS
from onoma.text.endings import Endings, any_endings
from onoma.text.folding import fold

Value = TypeVar("Value")

_WORDS_CACHED = 1 << 18
# Where a script has no spaces, each letter is a word.
_KIND = regex.compile(
    r"""(?V1xs)
      (?P<unspaced>
        [\p{L}&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]] )
    | (?P<letter> [\p{L}--ʼ] ) | (?P<mark> \p{M} ) | (?P<digit> \d ) | (?P<joiner> [\xad\u200c\u200d\u2060] )
    | (?P<sign> [,;:!?()\[\]|/&+\#@।。，、…\t\f] ) | (?P<space> \s ) | (?P<other> . )
    """
)
_PLAIN_NAME = re.compile(r"[A-Za-z]{1,30}(?: [A-Za-z]{1,30}){0,7}")
_INITIALS = regex.compile(r"(?:\p{L}\p{M}*){1,2}")
# Bits say whether a word is a name, opens one, or comes second in one. Most words start none.
_IS_NAME, _OPENS, _SECOND = 1, 2, 4
_OPENING = re.compile(rb"[\1\3\5\7]|[\2\6](?=[\4-\7])")
_BREAK = "¶"  # the key of a tab or a blank line, which no name has


def _kind_of(character: str) -> str:
    return str(next(_KIND.finditer(character)).lastgroup)


@lru_cache(1 << 14)
def _keeps_stop(word: str) -> bool:
    return word.lower() in LISTED_WORDS or _INITIALS.fullmatch(word) is not None


split_words = WordSplitter(_kind_of, _keeps_stop, _WORDS_CACHED).split


def word_key(word: str) -> str:
    """Give the folded form by which a word is looked up."""
    return word.lower() if word.isalpha() and word.isascii() else fold([word])[0] or _BREAK


def name_keys(names: Iterable[str]) -> list[str]:
    """Give the keys of each name's words, with a space between them."""
    return fold(" ".join(split_words(name)[0]).removesuffix(" .") for name in names)


def name_key(name: str) -> str:
    """Do as `name_keys` does for one name, and quickly if that is in plain letters."""
    return name.lower() if _PLAIN_NAME.fullmatch(name) else name_keys([name])[0]


@lru_cache(_WORDS_CACHED)
def word_forms(word: str) -> tuple[str, ...]:
    """Give a word's key, and those of which it may be an inflected form in any language."""
    return any_endings().forms(word_key(word))


class NameTable(Generic[Value]):
    """Holds a value for each of some `name_keys`, and finds those names among the words of a text.

    With `is_exact`, it knows no endings.
    """

    def __init__(self, values: Mapping[str, Value], *, is_exact: bool = False) -> None:
        self.values: dict[str, Value] = {}
        self._is_exact = is_exact
        self._word_roles: dict[str, int] = {}
        self._prefixes: set[str] = set()  # the first words of each name, short of all of them
        self._roles = WordMarks(self._roles_of)
        self.update(values)

    def update(self, values: Mapping[str, Value]) -> None:
        self.values.update(values)
        self._roles.clear()
        for key in values:
            first, *rest = key.split(" ", 2)
            for word, role in zip((first, *rest), (_OPENS if rest else _IS_NAME, _SECOND), strict=False):
                self._word_roles[word] = self._word_roles.get(word, 0) | role
            while (key := key.rpartition(" ")[0]) and key not in self._prefixes:
                self._prefixes.add(key)

    def matches(self, words: Words, endings: Endings) -> Iterator[tuple[int, int, str]]:
        """Find the first word, the end and the key of each name. Where two overlap, the leftmost wins."""
        end, roles = 0, self._roles.of(words) if self.values else b""
        for opening in _OPENING.finditer(roles):
            if (first := opening.start()) < end:
                continue
            found = self._phrase_at(first, words, endings) if roles[first] & _OPENS else None
            if not found and roles[first] & _IS_NAME:
                keys = self._forms(words[first], endings.forms)
                found = next(((first + 1, key) for key in keys if key in self.values), None)
            if found:
                end = found[0]
                yield first, *found

    def _phrase_at(self, first: int, words: Words, endings: Endings) -> tuple[int, str] | None:
        """Find the end and the key of the longest name of several words that starts at a word."""
        found, at, prefixes = None, first + 1, self._forms(words[first], endings.inner_forms)
        while at < len(words) and not self._prefixes.isdisjoint(prefixes):
            # After a name's other words, an ending of any language is no accident.
            for key in self._continued(prefixes, self._forms(words[at])):
                if key in self.values:
                    found = at + 1, key
                    break
            prefixes, at = self._continued(prefixes, self._forms(words[at], endings.inner_forms)), at + 1
        return found

    def _forms(self, word: str, forms_of: Callable[[str], tuple[str, ...]] | None = None) -> Sequence[str]:
        if self._is_exact:
            return (word_key(word),)
        return forms_of(word_forms(word)[0]) if forms_of else word_forms(word)

    def _roles_of(self, word: str) -> int:
        roles = 0
        for form in (word_key(word),) if self._is_exact else word_forms(word):
            roles |= self._word_roles.get(form, 0)
        return roles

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

    def _continued(self, keys: Iterable[str], forms: Sequence[str]) -> list[str]:
        return [f"{key} {form}" for key in keys if key in self._prefixes for form in forms]


def _ends_alike(key: str, other: str) -> bool:
    return key.rpartition(" ")[2] == other.rpartition(" ")[2]
