"""What to hide in a text. A miss costs more than a false alarm, so a word goes if it may well be a name."""

import re
from bisect import bisect_left, bisect_right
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

# Of a word's being within a wanted name. Both were chosen on the dev splits: benchmarks/masking.py.
LEAST_PROBABILITY = 0.19
LEAST_FOR_A_KNOWN_WORD = 0.04
_SURE = 0.5
_TELLING_START, _LONGEST_START = 6, 30  # characters
_WITHIN_NAME = re.compile(r"[ \xa0]?|[-‐'’._+]|%20|\. ")
_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s|[\n\f\t])[^\w\n]{0,8}\Z")
_OPENS_LINE = re.compile(r"\n[ >~–—-]*\Z")
_ENDS_LINE = re.compile(r"[ ,:.–—-]{0,4}(?:\r?\n|\Z)")
_LETTER = regex.compile(r"\p{L}")
_ADDRESS = re.compile(r"@|://|www\.")


class Hit(NamedTuple):
    start: int
    end: int
    type: str
    who: str
    """The same for each mention of one thing."""


class _Stretch(NamedTuple):
    start: int
    end: int
    name: Span
    """What it is taken for, when mentions are linked."""
    is_whole: bool = False
    """Whether the tagger or the user's list gave its edges."""


class Findings:
    """The names in one text, and the tokens that may be within one, each with that probability."""

    def __init__(
        self, words: Words, names: Sequence[Span], tokens: Sequence[Span], spared: Sequence[Span]
    ) -> None:
        self.words, self.text, self._names = words, words.text, names
        self._tokens, self._spared = _Places(tokens), _Places(spared)
        found = _Places(_outermost(names))
        self._doubtful = [
            token
            for token in tokens
            if not (found.at(*token[:2]) or self._spared.at(*token[:2])) and _may_be_name(token)
        ]

    def add_whole(self, name: Span, *, is_certain: bool = False) -> None:
        """Take all the text for one name. Of "Thanks Lena" and the like, the plain words stay."""
        is_listed = any(known.confidence == 1 and known.text == name.text for known in self._names)
        if is_listed or self._spared.at(name.start, name.end):
            return
        found = _Places(_outermost([*self._names, *self._doubtful]))
        places = zip(self.words.starts, self.words.ends, self.words.spellings, strict=True)
        others = [Span(*own, *name[3:]) for own in places if not found.at(*own[:2]) and _LETTER.match(own[2])]
        plain = [word for word in others if _is_plain_word(word.text) and word.text.lower() not in PARTICLES]
        if any(len(word.text) > 1 for word in plain) and (self._names or self._doubtful) and not is_certain:
            self._doubtful += (word for word in others if word not in plain)
        else:
            self._names = [name]

    def drop_doubtful(self) -> None:
        self._doubtful = []

    def named_keys(self) -> list[str]:
        """Of the words that are within a name, or may well be."""
        found = _Places(_outermost([*self._names, *self._doubtful]))
        places = zip(self.words.starts, self.words.ends, self.words.keys, strict=True)
        return (
            [key for start, end, key in places if found.at(start, end)]
            if self._names or self._doubtful
            else []
        )

    def add_to(self, parts: Parts) -> None:
        for name in (*self._names, *self._doubtful):
            parts.add(name, self.words.endings, is_sure=self._is_sure(name))

    def sure_names(self) -> Iterator[Span]:
        return filter(self._is_sure, self._names)

    def stretches(self, known: Iterable["KnownNames"]) -> list[_Stretch]:
        stretches = [_Stretch(name.start, name.end, name, is_whole=True) for name in self._names]
        stretches += (_Stretch(token.start, token.end, token) for token in self._doubtful)
        for names in known:
            stretches += (
                own for own in names.stretches(self.words, self._tokens) if not self._spared.at(*own[:2])
            )
        return _joined(stretches, self.text)

    def _is_sure(self, name: Span) -> bool:
        """A name's own confidence is low if its edges are in doubt, so its likeliest word speaks for it."""
        return max(own.confidence for own in (name, *self._tokens.at(name.start, name.end))) >= _SURE


class KnownNames:
    """Names that were found, to be hidden wherever else they or their telling parts stand."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self._in_addresses = parts, AddressParts(parts)

    def stretches(self, words: Words, tokens: "_Places | None" = None) -> Iterator[_Stretch]:
        text = words.text
        for first, after, part in self.parts.mentions(words):
            start, end = words.starts[first], words.ends[after - 1]
            is_likely = (tokens is not None and bool(tokens.at(start, end))) or _has_own_line(
                text, start, end
            )
            if part.telling == Telling.ALWAYS or is_likely or _has_telling_capital(text, start, end, part):
                yield _stretch(text, start, end, part)
        for start, end, part in chain(self._with_endings(words), self._in_addresses.find(text)):
            yield _stretch(text, start, end, part)

    def _with_endings(self, words: Words) -> Iterator[tuple[int, int, Part]]:
        """Those of any language, since a short or mixed text does not show its own."""
        by_key, forms, inflected = self.parts.by_key, any_endings().forms, {}
        for key in set(words.keys) if by_key else ():
            # The tables of endings are not complete, and "Müllersche" is as telling as Müllers.
            starts = (key[:end] for end in range(_TELLING_START, min(len(key), _LONGEST_START)))
            for base in (*starts, *forms(key)[1:]):
                part = by_key.get(base)
                if part and part.telling == Telling.ALWAYS and len(base) > 3 and not _is_plain_word(key):
                    inflected[key] = part
        for at, key in enumerate(words.keys if inflected else ()):
            if key in inflected and key not in by_key:
                yield words.starts[at], words.ends[at], inflected[key]

    def in_markup(self, source: str) -> list[_Stretch]:
        return _joined(list(self.stretches(Words(source))), source)

    def in_file_name(self, name: str) -> list[_Stretch]:
        found = self._in_addresses.find(name, is_address=True)
        return _joined([*self.stretches(Words(name)), *(_stretch(name, *own) for own in found)], name)

    def owner_of(self, key: str) -> str:
        """The key of the one full name that this one is part of, or else itself."""
        part = self.parts.by_key.get(key)
        return key if part is None or part.is_shared else name_keys([part.owner.text])[0]


def identified(groups: Sequence[Sequence[_Stretch]], endings: Endings) -> list[list[Hit]]:
    """The stretches of one document's texts, each with whom it names."""
    names = list(dict.fromkeys(own.name for stretches in groups for own in stretches))
    heads = {span: thing[0] for thing in link(names, endings) for name in thing for span in name.spans}
    return [
        [Hit(*own[:2], heads[own.name].type, heads[own.name].key) for own in stretches]
        for stretches in groups
    ]


class _Places:
    """Spans in order that do not overlap."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans, self._starts, self._ends = (
            spans,
            [own.start for own in spans],
            [own.end for own in spans],
        )

    def at(self, start: int, end: int) -> Sequence[Span]:
        return self._spans[bisect_right(self._ends, start) : bisect_left(self._starts, end)]


def _may_be_name(token: Span) -> bool:
    word = token.text
    if not _LETTER.search(word) or _ADDRESS.search(word) or word.lower().rstrip(".") in TITLES:
        return False
    return token.confidence >= LEAST_PROBABILITY


def _has_own_line(text: str, start: int, end: int) -> bool:
    """As in a greeting or a signature."""
    return bool(_OPENS_LINE.search(text, max(start - 8, 0), start) and _ENDS_LINE.match(text, end))


def _is_plain_word(word: str) -> bool:
    return word.lower() in ORDINARY or is_dictionary_word(word)


def _outermost(spans: Iterable[Span]) -> list[Span]:
    outer: list[Span] = []
    for span in sorted(spans):
        outer += [span] * (not outer or outer[-1].end <= span.start)
    return outer


def _stretch(text: str, start: int, end: int, part: Part) -> _Stretch:
    return _Stretch(start, end, part.owner._replace(text=text[start:end]) if part.is_shared else part.owner)


def _has_telling_capital(text: str, start: int, end: int, part: Part) -> bool:
    """At the start of a sentence, "Will" has one anyway."""
    if part.telling != Telling.WITH_CAPITAL or not text[start].isupper():
        return False
    return text[start:end].isupper() or not _OPENS_SENTENCE.search(text, max(start - 12, 0), start)


def _joined(stretches: list[_Stretch], text: str) -> list[_Stretch]:
    """Those that overlap or are words of one name become one. Two whole names in a row stay two."""
    joined: list[_Stretch] = []
    for own in sorted(stretches, key=lambda own: (own.start, -own.end, not own.is_whole)):
        last = joined[-1] if joined else None
        if last is None or (own.start >= last.end and not _continues(last, own, text)):
            joined.append(own)
            continue
        name = max(last, own, key=lambda one: (one.is_whole, len(one.name.text) * (not last.is_whole))).name
        joined[-1] = _Stretch(last.start, max(last.end, own.end), name, last.is_whole or own.is_whole)
    return joined


def _continues(last: _Stretch, own: _Stretch, text: str) -> bool:
    gap = _WITHIN_NAME.fullmatch(text, last.end, own.start)
    if gap is None or (last.is_whole and own.is_whole) or last.name.type != own.name.type:
        return False
    return gap[0] != ". " or not text[max(last.end - 2, 0) : last.end - 1].isalpha()  # after an initial
