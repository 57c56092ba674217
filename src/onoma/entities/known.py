"""The names that a run has found, and their other mentions in any of its documents."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count
from operator import not_
from typing import Self

import regex

from onoma.doc import Doc, Span
from onoma.entities.aliases import Reliability, aliases_of, logins_of
from onoma.entities.name_words import TITLES, is_address, is_person, is_plain_word, names_person
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.names.classifier import shipped_classifier
from onoma.text.endings import Endings, endings_for
from onoma.text.matching import NameTable, WordCache, split_words, word_forms, word_key
from onoma.text.overlaps import SpanIndex, in_reading_order

MOST_ALIASES = 2_000_000
# The probability from which a word is masked. It was chosen on the dev splits: benchmarks/masking.py.
LEAST_PROBABILITY = 0.19
_SURE_TO_MASK, _SURE_TO_COUNT, _CONFIRMED = 0.5, 0.8, 0.9
_FEWEST_VOTES, _LEAST_SHARE, _MOST_BALLOTS = 4, 0.25, 1_000_000
_SHORTEST_PREFIX, _LONGEST_PREFIX, _WITHIN_ANY_WORD, _LONGEST_WORD = 6, 14, 5, 40  # letters

_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s|[\n\f\t])[^\w\n]{0,8}\Z")
_OPENS_LINE = re.compile(r"\n[ >~–—-]*\Z")
_ENDS_LINE = re.compile(r"[ ,:.–—-]{0,4}(?:\r?\n|\Z)")
# What shows a word to be within a link, a path, a handle or a file's name, where words run together.
_GLUE = re.compile(r"[@#_/\\=.\d](?<![^\w]\d)(?<!\d\d)(?!(?<=\.)\W)")
_GLUE_BEFORE = re.compile(r"(?<=[@#_/\\=])|(?<=\w\.)\w\w")
_GLUE_AFTER = re.compile(r"[@_/\\\d]|\.\w\w")
_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_WITHIN_NAME = re.compile(r"[ \xa0]?|[-‐'’._+]|\. ")


_Alias = tuple[Reliability, str]
"""With the type of its name."""
_NO_ALIAS = Reliability.NOWHERE, ""


class KnownNames:
    """Learns the names in some documents, and finds them wherever else they or their aliases stand.

    For masking a miss costs more than a false alarm, so a word counts if it may well be a name. One false
    alarm must not spread, though: all the mentions of a word vote on whether it is one.
    """

    def __init__(self, *, for_masking: bool) -> None:
        self._for_masking = for_masking
        self._aliases: dict[str, _Alias] = {}  # with their reliability in the documents that lack the name
        self._confirmed: set[str] = (
            set()
        )  # those of full names that both models are sure of, or the user gave
        self._phrases = NameTable[_Alias]({})  # those of several words
        self._is_candidate = WordCache(self._may_be_alias)
        self._seen: Counter[str] = Counter()
        self._votes: dict[str, float] = {}

    def learn(self, docs: Iterable[Doc]) -> None:
        sure: dict[tuple[str, str], tuple[Endings, float]] = {}
        for doc in docs:
            words = split_words(doc.text)[0]
            doc.endings = endings_for(words)
            for _, _, text, kind, _, confidence in self._names(doc):
                if confidence > sure.get((text, kind), (None, _SURE_TO_MASK))[1]:
                    sure[text, kind] = doc.endings, confidence
            if self._for_masking:
                self._count_votes(doc, words)
        full = [
            text for (text, _), (_, confidence) in sure.items() if " " in text and confidence >= _CONFIRMED
        ]
        answers = shipped_classifier().classify(full, min_confidence=_CONFIRMED) if full else []
        people = {text for text, answer in zip(full, answers, strict=True) if answer.type == "PER"}
        aliases, confirmed = dict[str, _Alias](), set[str]()
        for (text, kind), (endings, confidence) in sure.items():
            is_confirmed = text in people or confidence == 1 or kind in IDENTIFIER_TYPES
            if not (is_confirmed or self._for_masking):
                continue
            logins = logins_of(text) if self._for_masking and names_person(text, kind) else {}
            for key, reliability in (*aliases_of(text, kind, endings, False).items(), *logins.items()):
                if key not in aliases or reliability > aliases[key][0]:
                    aliases[key] = reliability, kind
                if is_confirmed:
                    confirmed.add(key)
        self._add(aliases, confirmed)

    def update(self, other: Self) -> None:
        """Learn all that another has learnt."""
        self._add(other._aliases, other._confirmed)
        self._seen.update(other._seen)
        self._votes.update([(word, votes + self._votes.get(word, 0)) for word, votes in other._votes.items()])
        if len(self._seen) > _MOST_BALLOTS:  # a word that is not counted is never outvoted
            self._seen = Counter(dict(self._seen.most_common(_MOST_BALLOTS // 2)))
            self._votes = {word: votes for word, votes in self._votes.items() if word in self._seen}

    def learn_names(self, names: Iterable[tuple[str, str]]) -> None:
        """Learn the names and types that an earlier run found. Only a full name is taken for sure."""
        spans = (Span(0, len(text), text, kind, kind, _CONFIRMED) for text, kind in names if " " in text)
        self.learn(Doc(span.text, spans=[span]) for span in spans)

    def sure_keys(self) -> Iterator[str]:
        """Give the keys that stand for a name wherever they are."""
        for key, (reliability, _) in self._aliases.items():
            if reliability == Reliability.ALWAYS and (" " in key or key in self._confirmed):
                yield key

    def mentions_in(self, doc: Doc) -> list[Span]:
        """Give a document's own names and the further mentions of the known ones, in order."""
        names, own = self._names(doc), dict[str, _Alias]()
        least = Reliability.IF_LIKELY if self._for_masking else Reliability.ALWAYS
        for name in names:
            trusts_words = self._for_masking and name.confidence > _SURE_TO_MASK
            for key, reliability in aliases_of(name.text, name.type, doc.endings, trusts_words).items():
                if reliability >= least and (key not in own or reliability > own[key][0]):
                    own[key] = reliability, name.type
        if not self._for_masking:
            further = list(self._missed_mentions(doc, own))
            return in_reading_order([*doc.spans, *further]) if further else doc.spans
        kept = [name for name in names if not self._is_dropped(name)]
        mentions = [*kept, *self._possible_mentions(doc, own, kept)]
        return (
            _joined(mentions, {span[:2] for span in doc.spans}, doc.text) if len(mentions) > 1 else mentions
        )

    def _add(self, aliases: Mapping[str, _Alias], confirmed: set[str]) -> None:
        known, has_room = self._aliases, len(self._aliases) < MOST_ALIASES
        better = {
            key: own for key, own in aliases.items() if (own > known[key] if key in known else has_room)
        }
        known.update(better)
        self._phrases.update({key: alias for key, alias in better.items() if " " in key})
        self._confirmed.update(filter(known.__contains__, confirmed))
        self._is_candidate.clear()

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

    def _count_votes(self, doc: Doc, words: Sequence[str]) -> None:
        self._seen.update(words)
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
        return is_doubted and word_key(name.text) not in self._confirmed

    def _missed_mentions(self, doc: Doc, own: Mapping[str, _Alias]) -> Iterator[Span]:
        """Find what the tagger often misses: a known surname in capitals, or with a case ending."""
        text, (words, starts), taken_to = doc.text, split_words(doc.text), 0
        found, matches = _word_numbers(doc.spans, starts), self._phrases.matches(words, doc.endings)
        places = [(first, after, self._phrases.values[key]) for first, after, key in matches]
        for at in self._candidates(words, own) - found:
            for key in doc.endings.forms(word_forms[words[at]][0]):
                if (alias := own.get(key) or self._aliases.get(key, _NO_ALIAS))[0] == Reliability.ALWAYS:
                    places.append((at, at + 1, alias))
        for first, after, (_, kind) in sorted(places, key=lambda place: (place[0], -place[1])):
            start, end = starts[first], starts[after - 1] + len(words[after - 1])
            if (
                start >= taken_to
                and found.isdisjoint(range(first, after))
                and not _is_glued(text, start, end)
            ):
                yield Span(start, taken_to := end, text[start:end], kind, kind, _SURE_TO_MASK)

    def _possible_mentions(
        self, doc: Doc, own: Mapping[str, _Alias], names: Sequence[Span]
    ) -> Iterator[Span]:
        """Find each alias where it may well stand for its name."""
        text, (words, starts) = doc.text, split_words(doc.text)
        found, given, likely = (_word_numbers(spans, starts) for spans in (names, doc.given, doc.guesses))
        for first, after, key in self._phrases.matches(words, doc.endings):
            start, end = starts[first], starts[after - 1] + len(words[after - 1])
            reliability, kind = max(own.get(key, _NO_ALIAS), self._phrases.values[key])
            is_open = not any(taken.issuperset(range(first, after)) for taken in (found, given))
            if is_open and _stands_for_name(reliability, text, start, end):
                yield Span(start, end, text[start:end], kind, kind, _SURE_TO_MASK)
        glued = _glued_words(text, words, starts)
        for at in self._candidates(words, own).union(likely, glued).difference(found, given):
            word, start, end = words[at], starts[at], starts[at] + len(words[at])
            keys, is_outvoted = _keys_within(word, is_glued=at in glued), self._is_outvoted(word)
            for key in keys:
                shared = self._aliases.get(key, _NO_ALIAS)
                reliability, kind = max(own.get(key, shared), shared)
                is_sure = reliability == Reliability.ALWAYS
                if not reliability or (
                    is_outvoted and not (key in self._confirmed and (is_sure or key in own))
                ):
                    continue
                if key in doc.endings.forms(keys[0]):
                    applies = at in likely or _stands_for_name(reliability, text, start, end, key in own)
                else:  # a short or mixed text does not show which language it is in
                    applies = (
                        is_sure and len(key) > 3 and word[0].isalpha() and not is_plain_word(word.lower())
                    )
                if applies:
                    yield Span(start, end, word, kind, kind, _SURE_TO_MASK)
                    break

    def _candidates(self, words: Sequence[str], own: Mapping[str, _Alias]) -> set[int]:
        """Find the few words that may be an alias by themselves."""
        candidates = set(compress(count(), map(self._is_candidate.__getitem__, words)))
        # An alias that the run looks for anyway needs no pass of its own.
        keys = {
            key for key in own if not (key in self._confirmed and self._aliases[key][0] == Reliability.ALWAYS)
        }
        if keys := {key for key in keys if " " not in key}:
            candidates.update(
                compress(count(), map(not_, map(keys.isdisjoint, map(word_forms.__getitem__, words))))
            )
        return candidates

    def _may_be_alias(self, word: str) -> bool:
        least = Reliability.IF_CAPITALISED if self._for_masking and word[0].isupper() else Reliability.ALWAYS
        for key in _keys_within(word) if self._for_masking else word_forms[word]:
            if key in self._aliases and self._aliases[key][0] >= least:
                if key in self._confirmed or not self._is_outvoted(word):
                    return True
        return False


def _keys_within(word: str, *, is_glued: bool = False) -> tuple[str, ...]:
    """List a word's forms and its beginnings, since the tables of endings lack those such as "Müllersche"."""
    forms = word_forms[word]
    if len(word) < _WITHIN_ANY_WORD or not word[0].isalpha():
        return forms
    if is_glued or (not (word.istitle() or word.islower()) and _CAMEL_CASE.search(word)):
        return (*forms, *_pieces(forms[0]))
    return (*forms, *[forms[0][:end] for end in range(_SHORTEST_PREFIX, min(len(forms[0]), _LONGEST_PREFIX))])


def _pieces(key: str) -> tuple[str, ...]:
    """List where a name may lie in a word of several that are run together. A short one opens or ends it."""
    lengths = range(_WITHIN_ANY_WORD, len(key) if len(key) <= _LONGEST_WORD else 0)
    return (
        key[:4],
        key[-4:],
        *(key[at : at + length] for length in lengths for at in range(len(key) - length + 1)),
    )


def _word_numbers(spans: Iterable[Span], starts: Sequence[int]) -> set[int]:
    return {
        at for span in spans for at in range(bisect_left(starts, span.start), bisect_left(starts, span.end))
    }


def _glued_words(text: str, words: Sequence[str], starts: Sequence[int]) -> set[int]:
    beside = {
        bisect_right(starts, glue.start()) - step for glue in _GLUE.finditer(text) for step in (0, 1, 2)
    }
    lettered = (at for at in beside if 0 <= at < len(words) and words[at][0].isalpha())
    return {at for at in lettered if _is_glued(text, starts[at], starts[at] + len(words[at]))}


def _may_be_name(word: str) -> bool:
    return any(map(str.isalpha, word)) and not is_address(word) and word.lower().rstrip(".") not in TITLES


def _is_glued(text: str, start: int, end: int) -> bool:
    return bool(_GLUE_BEFORE.match(text, start) or _GLUE_AFTER.match(text, end))


def _stands_for_name(reliability: Reliability, text: str, start: int, end: int, is_own: bool = True) -> bool:
    """Say whether an alias stands for its name here, whatever the tagger thinks."""
    if reliability == Reliability.ALWAYS:
        return True
    if reliability == Reliability.IF_CAPITALISED:
        # At the start of a sentence, "Will" has a capital anyway.
        is_first = text[start].isupper() and _OPENS_SENTENCE.search(text, max(start - 12, 0), start)
        if (
            (text[start].isupper() and not is_first)
            or text[start:end].isupper()
            or _is_glued(text, start, end)
        ):
            return True
    # It is alone on its line, as in a greeting or a signature.
    return bool(is_own and _ENDS_LINE.match(text, end) and _OPENS_LINE.search(text, max(start - 8, 0), start))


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
