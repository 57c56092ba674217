"""The names that a run has found, and their other mentions in any of its documents."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import compress, count
from typing import Any, NamedTuple, Self

import regex

from onoma.doc import Doc, Span
from onoma.entities.aliases import Reliability, aliases_of, logins_of
from onoma.entities.name_words import TITLES, is_address, is_person, is_plain_word, names_person
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.names.classifier import shipped_classifier
from onoma.text.endings import any_endings
from onoma.text.matching import WORDS_CACHED, NameTable, split_words, word_key
from onoma.text.overlaps import SpanIndex, in_reading_order

MOST_ALIASES = 2_000_000
# The probability from which a word is masked. It was chosen on the dev splits: benchmarks/masking.py.
LEAST_PROBABILITY = 0.19
_SURE_TO_MASK, _SURE_TO_COUNT, _CONFIRMED = 0.5, 0.8, 0.9
_FEWEST_VOTES, _LEAST_SHARE, _MOST_BALLOTS = 4, 0.25, 1_000_000
_SHORTEST_PREFIX, _WITHIN_ANY_WORD, _LONGEST_WORD = 6, 5, 40  # letters

_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s|[\n\f\t])[^\w\n]{0,8}\Z")
_OPENS_LINE = re.compile(r"\n[ >~–—-]*\Z")
_ENDS_LINE = re.compile(r"[ ,:.–—-]{0,4}(?:\r?\n|\Z)")
# What shows a word to be within a link, a path, a handle or a file's name, where words run together.
_GLUE = re.compile(r"[@#_/\\=.\d](?<![^\w]\d)(?<!\d\d)(?!(?<=\.)\W)")
_GLUE_BEFORE = re.compile(r"(?<=[@#_/\\=])|(?<=\w\.)\w\w")
_GLUE_AFTER = re.compile(r"[@_/\\\d]|\.\w\w")
_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_WITHIN_NAME = re.compile(r"[ \xa0]?|[-‐'’._+]|\. ")


class _Alias(NamedTuple):
    reliability: Reliability
    type: str


class KnownNames:
    """Learns the names in some documents, and finds them wherever else they or their aliases stand.

    For masking a miss costs more than a false alarm, so a word counts if it may well be a name. One false
    alarm must not spread, though: all the mentions of a word vote on whether it is one.
    """

    def __init__(self, *, for_masking: bool) -> None:
        self._for_masking = for_masking
        self._table = NameTable[_Alias]({})  # its reliabilities are for the documents that lack the name
        self.confirmed: set[str] = set()
        """The aliases of full names that both models are sure of, or that the user gave. No vote counts."""
        self._seen: Counter[str] = Counter()
        self._votes: dict[str, float] = {}
        self._bases = lru_cache(WORDS_CACHED)(self._bases_of)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_bases"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _bases=lru_cache(WORDS_CACHED)(self._bases_of))

    def learn(self, docs: Iterable[Doc]) -> None:
        aliases: dict[str, _Alias] = {}
        sure: dict[tuple[str, str], tuple[Mapping[str, Reliability], float]] = {}
        for doc in docs:
            names = self._names(doc)
            for name in names:
                own = self._own_aliases(name, doc)
                if not own.keys() <= aliases.keys():
                    aliases.update(
                        (key, _Alias(Reliability.NOWHERE, name.type)) for key in own if key not in aliases
                    )
                if name.confidence > sure.get((name.text, name.type), ({}, _SURE_TO_MASK))[1]:
                    sure[name.text, name.type] = (
                        aliases_of(name.text, name.type, doc.endings, False),
                        name.confidence,
                    )
            if self._for_masking:
                self._count_votes(doc)
        for (text, kind), (shared, _) in sure.items():
            for key, reliability in (*shared.items(), *self._logins(text, kind).items()):
                aliases[key] = max(_Alias(reliability, kind), aliases.get(key, _Alias(reliability, kind)))
        self._add(aliases)
        full = [name for name, (_, confidence) in sure.items() if " " in name[0] and confidence >= _CONFIRMED]
        answers = shipped_classifier().classify([text for text, _ in full], min_confidence=_CONFIRMED)
        confirmed = [name for name, answer in zip(full, answers, strict=True) if answer.type == "PER"]
        given = [
            name for name, (_, confidence) in sure.items() if confidence == 1 or name[1] in IDENTIFIER_TYPES
        ]
        for text, kind in (*confirmed, *given):
            self.confirmed.update(sure[text, kind][0], self._logins(text, kind))

    def update(self, other: Self) -> None:
        """Learn all that another has learnt."""
        self._add(other._table.values)
        if len(self.confirmed) < MOST_ALIASES:
            self.confirmed |= other.confirmed
        self._seen.update(other._seen)
        self._votes.update((word, votes + self._votes.get(word, 0)) for word, votes in other._votes.items())
        if len(self._seen) > _MOST_BALLOTS:  # a word without votes is never outvoted
            self._seen = Counter(dict(self._seen.most_common(_MOST_BALLOTS // 2)))
            self._votes = {word: votes for word, votes in self._votes.items() if word in self._seen}

    def learn_names(self, names: Iterable[tuple[str, str]]) -> None:
        """Learn the names and types that an earlier run found. Only a full name is taken for sure."""
        spans = (Span(0, len(text), text, kind, kind, _CONFIRMED) for text, kind in names if " " in text)
        self.learn(Doc(span.text, spans=[span]) for span in spans)

    def sure_keys(self) -> Iterator[str]:
        """Give the keys that stand for a name wherever they are."""
        for key, (reliability, _) in self._table.values.items():
            if reliability == Reliability.ALWAYS and (" " in key or key in self.confirmed):
                yield key

    def mentions_in(self, doc: Doc) -> list[Span]:
        """Give a document's own names and the further mentions of the known ones, in order."""
        names = self._names(doc)
        own: dict[str, _Alias] = {}
        for name in names:
            for key, reliability in self._own_aliases(name, doc).items():
                if key not in own or reliability > own[key].reliability:
                    own[key] = _Alias(reliability, name.type)
        further = list(self._further_mentions(doc, own, SpanIndex(names)))
        if not own.keys() <= self._table.values.keys():  # the run has more names than it keeps
            alone = KnownNames(for_masking=self._for_masking)
            alone.learn([doc])
            further += alone._further_mentions(doc, own, SpanIndex(names))
        if not self._for_masking:
            return in_reading_order([*doc.spans, *further]) if further else doc.spans
        whole = {span[:2] for span in doc.spans}
        return _joined([*(name for name in names if not self._is_dropped(name)), *further], whole, doc.text)

    def _add(self, aliases: Mapping[str, _Alias]) -> None:
        known = self._table.values
        has_room = len(known) < MOST_ALIASES
        better = {
            key: own for key, own in aliases.items() if (own > known[key] if key in known else has_room)
        }
        if better:
            self._table.update(better)
            self._bases.cache_clear()

    def _names(self, doc: Doc) -> list[Span]:
        """Give the names from which aliases are learnt."""
        if not self._for_masking:
            return [span for span in doc.spans if span.confidence >= _SURE_TO_COUNT and is_person(span.type)]
        if not doc.guesses:
            return doc.spans
        guesses, found = SpanIndex(doc.guesses), SpanIndex(in_reading_order([*doc.spans, *doc.given]))
        names = [
            guess
            for guess in doc.guesses
            if guess.confidence >= LEAST_PROBABILITY
            and not found.overlapping(guess.start, guess.end)
            and _may_be_name(guess.text)
        ]
        for span in doc.spans:
            # A name's confidence is low if its edges are in doubt, so its likeliest word speaks for it.
            if span.confidence < _CONFIRMED and (words := guesses.overlapping(span.start, span.end)):
                span = span._replace(
                    confidence=min(max(own.confidence for own in (span, *words)), _CONFIRMED)
                )
            names.append(span)
        return in_reading_order(names)

    def _own_aliases(self, name: Span, doc: Doc) -> Mapping[str, Reliability]:
        is_sure = self._for_masking and name.confidence > _SURE_TO_MASK
        return aliases_of(name.text, name.type, doc.endings, is_sure)

    def _logins(self, name: str, kind: str) -> Mapping[str, Reliability]:
        return logins_of(name) if self._for_masking and names_person(name, kind) else {}

    def _count_votes(self, doc: Doc) -> None:
        self._seen.update(filter(str.isalpha, split_words(doc.text)[0]))
        chances: dict[int, tuple[str, float]] = {}
        for span in (*doc.guesses, *doc.spans):
            for word, at in zip(*split_words(span.text), strict=True):
                chances[span.start + at] = max(
                    (word, span.confidence), chances.get(span.start + at, (word, 0))
                )
        for word, chance in chances.values():
            self._votes[word] = self._votes.get(word, 0) + chance

    def _is_outvoted(self, word: str) -> bool:
        seen = self._seen.get(word, 0)
        return seen >= _FEWEST_VOTES and self._votes.get(word, 0) < _LEAST_SHARE * seen

    def _is_dropped(self, name: Span) -> bool:
        is_doubted = name.confidence < _CONFIRMED and self._is_outvoted(name.text)
        return is_doubted and word_key(name.text) not in self.confirmed

    def _further_mentions(
        self, doc: Doc, own: Mapping[str, _Alias], found: SpanIndex[Span]
    ) -> Iterator[Span]:
        text, (words, starts) = doc.text, split_words(doc.text)
        guesses = SpanIndex(doc.guesses)
        taken = SpanIndex(doc.given) if self._for_masking else SpanIndex(doc.spans)

        def mention(first: int, after: int, key: str, least: Reliability) -> Span | None:
            start, end, shared = (
                starts[first],
                starts[after - 1] + len(words[after - 1]),
                self._table.values[key],
            )
            reliability, kind = max(own.get(key, shared), shared)
            if reliability < least or found.covers(start, end):
                return None
            is_confirmed = key in self.confirmed and (key in own or reliability == Reliability.ALWAYS)
            if not self._for_masking:
                is_known = is_confirmed or (key in own and own[key].reliability == Reliability.ALWAYS)
                applies = is_known and not (taken.overlapping(start, end) or _is_glued(text, start, end))
            elif taken.covers(start, end) or (
                after - first == 1 and self._is_outvoted(words[first]) > is_confirmed
            ):
                applies = False
            else:
                applies = _stands_for_name(reliability, text, start, end) or bool(
                    guesses.overlapping(start, end)
                )
            return Span(start, end, text[start:end], kind, kind, _SURE_TO_MASK) if applies else None

        least, after = Reliability.IF_LIKELY if self._for_masking else Reliability.ALWAYS, 0
        for first, longest_first in self._table.matches(words, doc.endings):
            for end, key in longest_first if first >= after else ():
                if span := mention(first, end, key, least):
                    yield span
                    after = end
                    break
        if not self._for_masking:
            return
        derived = {at: self._bases(words[at]) for at in compress(count(), map(self._bases, words))}
        for at in {
            bisect_right(starts, glue.start()) - step for glue in _GLUE.finditer(text) for step in (0, 1)
        }:
            if 0 <= at < len(words) and _is_glued(text, starts[at], starts[at] + len(words[at])):
                derived[at] = (*derived.get(at, ()), *self._keys_within(word_key(words[at])))
        for at, keys in derived.items():
            yield from filter(None, (mention(at, at + 1, key, Reliability.ALWAYS) for key in keys))

    def _bases_of(self, word: str) -> tuple[str, ...]:
        """Find the aliases that a word comes from in any language, since a short text does not show which."""
        known, key = self._table.values, word_key(word)
        # The tables of endings are not complete, and "Müllersche" gives as much away as Müllers.
        prefixes = [key[:end] for end in range(_SHORTEST_PREFIX, min(len(key), _LONGEST_WORD))]
        bases = [
            base for base in (*prefixes, *any_endings().forms(key)[1:]) if base in known and len(base) > 3
        ]
        if not (word.istitle() or word.islower()) and _CAMEL_CASE.search(word):
            bases += self._keys_within(key)
        return tuple(bases) if bases and key[0].isalpha() and not is_plain_word(key) else ()

    def _keys_within(self, key: str) -> list[str]:
        """Find the aliases in a word of several that are run together. A short one must open or end it."""
        if not (key.isalpha() and _WITHIN_ANY_WORD <= len(key) <= _LONGEST_WORD):
            return []
        lengths = range(_WITHIN_ANY_WORD, len(key))
        pieces = [key[start : start + length] for length in lengths for start in range(len(key) - length + 1)]
        return list(filter(self._table.values.__contains__, [key[:4], key[-4:], *pieces]))


def _may_be_name(word: str) -> bool:
    return any(map(str.isalpha, word)) and not is_address(word) and word.lower().rstrip(".") not in TITLES


def _is_glued(text: str, start: int, end: int) -> bool:
    return bool(_GLUE_BEFORE.match(text, start) or _GLUE_AFTER.match(text, end))


def _stands_for_name(reliability: Reliability, text: str, start: int, end: int) -> bool:
    """Say whether an alias stands for its name here, whatever the tagger thinks."""
    if reliability == Reliability.ALWAYS:
        return True
    if reliability == Reliability.IF_CAPITALISED:
        # At the start of a sentence, "Will" has a capital anyway.
        is_chosen = text[start:end].isupper() or not _OPENS_SENTENCE.search(text, max(start - 12, 0), start)
        if (text[start].isupper() and is_chosen) or _is_glued(text, start, end):
            return True
    # It is alone on its line, as in a greeting or a signature.
    return bool(_ENDS_LINE.match(text, end) and _OPENS_LINE.search(text, max(start - 8, 0), start))


def _joined(mentions: Iterable[Span], whole: set[tuple[int, int]], text: str) -> list[Span]:
    """Make one span of those that overlap or are words of one name. Two `whole` names in a row stay two."""
    joined: list[Span] = []
    has_whole = False
    for span in sorted(mentions, key=lambda span: (span.start, -span.end, -span.confidence)):
        is_whole, last = span[:2] in whole, joined[-1] if joined else None
        if last and (
            span.start < last.end or (not (has_whole and is_whole) and _continues(last, span, text))
        ):
            end = max(last.end, span.end)
            leading = span if is_whole and not has_whole else last
            joined[-1] = leading._replace(start=last.start, end=end, text=text[last.start : end])
            has_whole |= is_whole
        else:
            joined.append(span)
            has_whole = is_whole
    return joined


def _continues(first: Span, second: Span, text: str) -> bool:
    gap = first.type == second.type and _WITHIN_NAME.fullmatch(text, first.end, second.start)
    ends_in_initial = not text[max(first.end - 2, 0) : first.end - 1].isalpha()
    return bool(gap and (gap[0] != ". " or ends_in_initial))
