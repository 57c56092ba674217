"""What to hide in a text. A miss costs more than a false alarm, so a word goes if it may well be a name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from onoma.entities.linking import link
from onoma.entities.name_words import ORDINARY, TITLES, is_dictionary_word
from onoma.entities.parts import Part, Parts, Telling
from onoma.masking.addresses import AddressParts
from onoma.tagging.spans import Span
from onoma.text.endings import Endings, any_endings
from onoma.text.line_breaks import PARTICLES
from onoma.text.matching import Words, name_keys
from onoma.text.overlaps import SpanIndex, outermost

# Probabilities that a word is within a name. Both were chosen on the dev splits: benchmarks/masking.py.
LEAST_PROBABILITY = 0.19
LEAST_FOR_A_KNOWN_WORD = 0.04
_SURE = 0.5
_SHORTEST_PREFIX, _LONGEST_PREFIX = 6, 30  # characters
_WITHIN_NAME = re.compile(r"[ \xa0]?|[-‐'’._+]|%20|\. ")
_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s|[\n\f\t])[^\w\n]{0,8}\Z")
_OPENS_LINE = re.compile(r"\n[ >~–—-]*\Z")
_ENDS_LINE = re.compile(r"[ ,:.–—-]{0,4}(?:\r?\n|\Z)")
_LETTER = regex.compile(r"\p{L}")
_ADDRESS = re.compile(r"@|://|www\.")


class Hit(NamedTuple):
    """A place to hide."""

    start: int
    end: int
    type: str
    entity: str
    """A key that all the mentions of one thing share."""


class _Match(NamedTuple):
    """A place to hide, before it is known whom it names."""

    start: int
    end: int
    name: Span
    """What it is taken for, when mentions are linked."""
    is_whole: bool = False
    """Whether the tagger or the user's list gave its edges."""


class Findings:
    """The names in one text, and the tokens that may be within one, each with that probability.

    `spared` are listed names that the user wants to keep in sight.
    """

    def __init__(
        self, words: Words, names: Sequence[Span], tokens: Sequence[Span], spared: Sequence[Span]
    ) -> None:
        self.words, self.text, self._names = words, words.text, names
        self._tokens, self._spared = SpanIndex(tokens), SpanIndex(spared)
        found = SpanIndex(outermost(names))
        self._doubtful = [
            token
            for token in tokens
            if not found.overlapping(token.start, token.end)
            and not self._spared.overlapping(token.start, token.end)
            and _may_be_name(token)
        ]

    def add_whole(self, name: Span, *, is_certain: bool = False) -> None:
        """Take all the text for one name. Of "Thanks Lena" and the like, the plain words stay."""
        is_listed = any(known.confidence == 1 and known.text == name.text for known in self._names)
        if is_listed or self._spared.overlapping(name.start, name.end):
            return
        found = self._found()
        others = [
            name._replace(start=start, end=end, text=word)
            for start, end, word in zip(self.words.starts, self.words.ends, self.words.spellings, strict=True)
            if _LETTER.match(word) and not found.overlapping(start, end)
        ]
        plain = {word for word in others if _is_plain_word(word.text) and word.text.lower() not in PARTICLES}
        if any(len(word.text) > 1 for word in plain) and (self._names or self._doubtful) and not is_certain:
            self._doubtful += [word for word in others if word not in plain]
        else:
            self._names = [name]

    def drop_doubtful(self) -> None:
        self._doubtful = []

    def named_keys(self) -> list[str]:
        """The keys of the words that are within a name, or may well be."""
        if not (self._names or self._doubtful):
            return []
        found = self._found()
        words = zip(self.words.starts, self.words.ends, self.words.keys, strict=True)
        return [key for start, end, key in words if found.overlapping(start, end)]

    def add_to(self, parts: Parts) -> None:
        for name in (*self._names, *self._doubtful):
            parts.add(name, self.words.endings, is_sure=self._is_sure(name))

    def sure_names(self) -> Iterator[Span]:
        return filter(self._is_sure, self._names)

    def matches(self, known: Iterable["KnownNames"]) -> list[_Match]:
        """What was found here, and the other mentions of the `known` names."""
        matches = [_Match(name.start, name.end, name, is_whole=True) for name in self._names]
        matches += [_Match(token.start, token.end, token) for token in self._doubtful]
        for names in known:
            for match in names.matches(self.words, self._tokens):
                if not self._spared.covers(match.start, match.end):
                    matches.append(match)
        return _joined(matches, self.text)

    def _found(self) -> SpanIndex[Span]:
        return SpanIndex(outermost([*self._names, *self._doubtful]))

    def _is_sure(self, name: Span) -> bool:
        """A name's confidence is low if its edges are in doubt, so its likeliest word speaks for it."""
        tokens = self._tokens.overlapping(name.start, name.end)
        return max(span.confidence for span in (name, *tokens)) >= _SURE


class KnownNames:
    """Names that were found, to be hidden wherever else they or their telling parts stand."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._address_parts = parts, AddressParts(parts)

    def matches(self, words: Words, likely_tokens: SpanIndex[Span] | None = None) -> Iterator[_Match]:
        text = words.text
        for first, after, part in self._parts.mentions(words):
            start, end = words.starts[first], words.ends[after - 1]
            if (
                part.telling == Telling.ALWAYS
                or (likely_tokens and likely_tokens.overlapping(start, end))
                or _is_alone_on_line(text, start, end)
                or _has_telling_capital(text, start, end, part)
            ):
                yield _match(text, start, end, part)
        for start, end, part in chain(self._inflected(words), self._address_parts.find(text)):
            yield _match(text, start, end, part)

    def in_markup(self, source: str) -> list[_Match]:
        return _joined(self.matches(Words(source)), source)

    def in_file_name(self, name: str) -> list[_Match]:
        parts = self._address_parts.find(name, is_address=True)
        run_together = [_match(name, start, end, part) for start, end, part in parts]
        return _joined([*self.matches(Words(name)), *run_together], name)

    def owner_of(self, key: str) -> str:
        """The key of the one full name that this one is part of, or else itself."""
        part = self._parts.by_key.get(key)
        return key if part is None or part.is_shared else name_keys([part.owner.text])[0]

    def _inflected(self, words: Words) -> Iterator[tuple[int, int, Part]]:
        """With an ending of any language, since a short or mixed text does not show which it is in."""
        by_key = self._parts.by_key
        if not by_key:
            return
        forms, inflected = any_endings().forms, {}
        for key in set(words.keys).difference(by_key):
            # The tables of endings are not complete, and "Müllersche" is as telling as Müllers.
            prefixes = [key[:end] for end in range(_SHORTEST_PREFIX, min(len(key), _LONGEST_PREFIX))]
            for base in (*prefixes, *forms(key)[1:]):
                part = by_key.get(base)
                if part and part.telling == Telling.ALWAYS and len(base) > 3 and not _is_plain_word(key):
                    inflected[key] = part
        for start, end, key in zip(words.starts, words.ends, words.keys, strict=True):
            if key in inflected:
                yield start, end, inflected[key]


def link_matches(by_text: Sequence[Sequence[_Match]], endings: Endings) -> list[list[Hit]]:
    """The matches in each of a document's texts, with the entity that each one names."""
    names = list(dict.fromkeys(match.name for matches in by_text for match in matches))
    fullest = {span: entity[0] for entity in link(names, endings) for name in entity for span in name.spans}

    def hit(match: _Match) -> Hit:
        name = fullest[match.name]
        return Hit(match.start, match.end, name.type, name.key)

    return [list(map(hit, matches)) for matches in by_text]


def _may_be_name(token: Span) -> bool:
    word = token.text
    if not _LETTER.search(word) or _ADDRESS.search(word) or word.lower().rstrip(".") in TITLES:
        return False
    return token.confidence >= LEAST_PROBABILITY


def _is_alone_on_line(text: str, start: int, end: int) -> bool:
    """As in a greeting or a signature."""
    return bool(_OPENS_LINE.search(text, max(start - 8, 0), start) and _ENDS_LINE.match(text, end))


def _is_plain_word(word: str) -> bool:
    return word.lower() in ORDINARY or is_dictionary_word(word)


def _match(text: str, start: int, end: int, part: Part) -> _Match:
    return _Match(start, end, part.owner._replace(text=text[start:end]) if part.is_shared else part.owner)


def _has_telling_capital(text: str, start: int, end: int, part: Part) -> bool:
    """At the start of a sentence, "Will" has one anyway."""
    if part.telling != Telling.WITH_CAPITAL or not text[start].isupper():
        return False
    return text[start:end].isupper() or not _OPENS_SENTENCE.search(text, max(start - 12, 0), start)


def _joined(matches: Iterable[_Match], text: str) -> list[_Match]:
    """Those that overlap or are words of one name become one. Two whole names in a row stay two."""
    joined: list[_Match] = []
    for match in sorted(matches, key=lambda match: (match.start, -match.end, not match.is_whole)):
        if joined and (match.start < joined[-1].end or _continues(joined[-1], match, text)):
            joined[-1] = _union(joined[-1], match)
        else:
            joined.append(match)
    return joined


def _union(first: _Match, second: _Match) -> _Match:
    """It is taken for the first whole name, or else for the longer one."""
    is_fuller = second.is_whole or len(second.name.text) > len(first.name.text)
    leading = second if is_fuller and not first.is_whole else first
    return leading._replace(start=first.start, end=max(first.end, second.end))


def _continues(first: _Match, second: _Match, text: str) -> bool:
    gap = _WITHIN_NAME.fullmatch(text, first.end, second.start)
    if gap is None or (first.is_whole and second.is_whole) or first.name.type != second.name.type:
        return False
    ends_in_initial = not text[max(first.end - 2, 0) : first.end - 1].isalpha()
    return gap[0] != ". " or ends_in_initial
