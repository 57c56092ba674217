"""The names that a run has found, and their other mentions in any of its documents."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Self

import regex

from onoma._kernels.word_splitting import WordMarks, Words
from onoma.doc import Doc, Span, ValuedSpan
from onoma.entities.aliases import ALWAYS, IF_CAPITALISED, NOWHERE, Reliability, aliases_of, logins_of
from onoma.entities.name_words import (
    MAIL_WORDS,
    ORDINARY,
    TITLES,
    is_address,
    is_person,
    is_plain_word,
    names_person,
)
from onoma.entities.opinions import Opinions
from onoma.entities.things import is_followed_as_thing, places_of_things
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.identifiers.labels import label_of_field
from onoma.text.endings import Endings, endings_for
from onoma.text.matching import NameTable, split_words, word_forms, word_key
from onoma.text.overlaps import SpanIndex, in_reading_order

MOST_ALIASES = 2_000_000
# The probability from which a word is masked. It was chosen on the dev splits: benchmarks/masking.py.
LEAST_PROBABILITY = 0.19
_SURE_TO_MASK, _SURE_TO_COUNT, _CONFIRMED = 0.5, 0.8, 0.9
# How sure the classifier must be that a word is no name: to overrule a doubtful tagger, and to keep a word of
# a name from standing for it in lower case.
_SURELY_NO_NAME, _LIKELY_NO_NAME = 0.7, 0.5
# A word is outvoted if the tagger gives its mentions less than this on average.
_LEAST_SHARE, _LEAST_SHARE_IF_CONFIRMED = 0.25, 0.02
_FEWEST_SPARED, _SPARED_FOR_A_VOTE = 8, 4
_FEWEST_VOTES, _MOST_BALLOTS = 4, 1_000_000
_SHORTEST_PREFIX, _LONGEST_PREFIX, _WITHIN_ANY_WORD, _LONGEST_WORD = 6, 14, 5, 40  # letters

_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s|[\n\f\t])[^\w\n]{0,8}\Z")
_OPENS_LINE = re.compile(r"\n[ >~–—-]*\Z")
_ENDS_LINE = re.compile(r"[ ,:.–—-]{0,4}(?:\r?\n|\Z)")
# What shows a word to be within a link, a path, a handle or a file's name, where words run together.
_GLUE = re.compile(r"[@#_/\\=.\d](?<![^\w]\d)(?<!\d\d)(?!(?<=\.)\W)")
_GLUE_BEFORE = re.compile(r"(?<=[@#_/\\=])|(?<=\w\.)\w\w")
_GLUE_AFTER = re.compile(r"[@_/\\\d]|\.\w\w")
_MARKED = re.compile(b"\1")
_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_BESIDE = re.compile(r" ?[.-]? ?")
_WITHIN_NAME = re.compile(r"[ \xa0]?|[-‐'’._+]|\. ")


_Alias = tuple[Reliability, str]
"""With the type of its name."""
_NO_ALIAS = NOWHERE, ""


class KnownNames:
    """Learns the names in some documents, and finds them wherever else they or their aliases stand.

    For masking a miss costs more than a false alarm, so a word counts if it may well be a name. One false
    alarm must not spread, though: all the mentions of a word vote on whether it is one.
    """

    def __init__(self, *, for_masking: bool) -> None:
        self._for_masking = for_masking
        self._aliases: dict[str, _Alias] = {}  # with their reliability in the documents that lack the name
        self._phrases = NameTable[None]({})  # those of several words
        # Those of full names on which both models agree, or that the user gave. Silence outvotes none.
        self._confirmed: set[str] = set()
        self._non_names: set[str] = set()  # doubtful words that the classifier is sure are something else
        self._seen: Counter[str] = Counter()
        self._spared: Counter[str] = Counter()
        self._votes: defaultdict[str, float] = defaultdict(float)
        self._candidates = WordMarks(self._may_be_alias)

    def learn(self, docs: Iterable[Doc], opinions: Opinions | None = None) -> None:
        confidences: dict[tuple[str, str, Endings], float] = {}
        for doc in docs:
            words, starts = split_words(doc.text)
            doc.endings = endings = endings_for(words)
            doc.likely_names = self._names(doc)
            for _, _, text, kind, _, confidence in doc.likely_names:
                confidences[text, kind, endings] = max(confidence, confidences.get((text, kind, endings), 0))
            self._seen.update(words)
            if self._for_masking:
                self._count_votes(doc, words, starts)
        self._add_names(confidences, opinions or Opinions())
        self._candidates.clear()

    def _add_names(self, confidences: Mapping[tuple[str, str, Endings], float], opinions: Opinions) -> None:
        """Add the aliases of names, each as far as the classifier agrees with the tagger."""
        # One of the two models must be sure of a full name, and the other agree.
        full = {text: own for (text, _, _), own in confidences.items() if " " in text and own > _SURE_TO_MASK}
        people = opinions.sure_of(
            (text for text in full if full[text] >= _CONFIRMED), ("PER",), _SURE_TO_MASK
        )
        people |= opinions.sure_of(full.keys() - people, ("PER",), _CONFIRMED)
        if self._for_masking:
            doubtful = [text for (text, _, _), own in confidences.items() if own < _SURE_TO_MASK]
            self._non_names.update(
                text for text in doubtful if text.isupper() and label_of_field(text).kind.startswith("ID")
            )
            self._non_names |= opinions.sure_of(doubtful, ("OTHER",), _SURELY_NO_NAME)
        confirmed = {name for name, own in confidences.items() if name[0] in people or own == 1}
        shared = {name for name, own in confidences.items() if self._for_masking and own > _SURE_TO_MASK}
        shared |= confirmed
        words = {key for name in shared if name[1] not in IDENTIFIER_TYPES for key in aliases_of(*name)}
        ordinary = opinions.sure_of(
            (key for key in words if " " not in key), ("OTHER", "PRO"), _LIKELY_NO_NAME
        )
        for name in confidences:
            text, kind, _ = name
            is_confirmed = name in confirmed or kind in IDENTIFIER_TYPES
            most = ALWAYS if is_confirmed or name in shared else NOWHERE
            aliases = {
                key: (min(elsewhere, most, IF_CAPITALISED if key in ordinary else ALWAYS), kind)
                for key, (_, elsewhere) in aliases_of(*name).items()
            }
            if most and self._for_masking and names_person(text, kind):
                aliases = {key: (own, kind) for key, own in logins_of(text).items()} | aliases
            self._add(aliases, [key for key, (own, _) in aliases.items() if own] if is_confirmed else ())

    def update(self, other: Self) -> None:
        """Learn all that another has learnt."""
        self._add(other._aliases, other._confirmed)
        self._non_names |= other._non_names
        self._seen.update(other._seen)
        self._spared.update(other._spared)
        for word, votes in other._votes.items():
            self._votes[word] += votes
        self._candidates.clear()
        if len(self._seen) > _MOST_BALLOTS:  # a word that is not counted is never outvoted
            self._seen = Counter(dict(self._seen.most_common(_MOST_BALLOTS // 2)))
            self._spared = Counter(dict(self._spared.most_common(_MOST_BALLOTS // 2)))
            self._votes = defaultdict(
                float, {word: self._votes[word] for word in self._seen if word in self._votes}
            )

    def learn_names(self, names: Iterable[tuple[str, str]]) -> None:
        """Learn the names and types that an earlier run found. Only a full name is taken for sure."""
        spans = (Span(0, len(text), text, kind, kind, _CONFIRMED) for text, kind in names if " " in text)
        self.learn(Doc(span.text, spans=[span]) for span in spans)

    def times_seen(self, name: str) -> int:
        """Count how often the rarest word of a name stands in the documents."""
        return min((self._seen[word] for word in split_words(name)[0]), default=0)

    def sure_keys(self) -> Iterator[str]:
        """Give the keys that stand for a name wherever they are."""
        for key, (reliability, _) in self._aliases.items():
            if reliability == ALWAYS and key in self._confirmed and self._spared[key] < _FEWEST_SPARED:
                yield key

    def mentions_in(self, doc: Doc) -> list[Span]:
        """Give a learnt document's own names and the further mentions of the known ones, in order."""
        names, own, sure = doc.likely_names, dict[str, _Alias](), set[str]()
        for _, _, text, kind, _, confidence in names:
            is_trusted = self._for_masking and confidence > _SURE_TO_MASK
            aliases = aliases_of(text, kind, doc.endings)
            sure.update(aliases if confidence >= _CONFIRMED else ())
            for key, reach in aliases.items():
                if (reliability := reach[not is_trusted]) > own.get(key, _NO_ALIAS)[0]:
                    own[key] = reliability, kind
        kept = self._kept(names, sure, doc.text) if self._for_masking else doc.spans
        valued = [span for span in doc.spans if isinstance(span, ValuedSpan)] if self._for_masking else []
        further = list(self._further_mentions(doc, own, sure, [*kept, *valued]))
        if len(self._aliases) >= MOST_ALIASES:  # this document's own may have found no room
            (alone := KnownNames(for_masking=self._for_masking)).learn([doc])
            further += alone._further_mentions(doc, own, sure, [*kept, *valued, *further])
        if self._for_masking and len(kept) + len(further) > 1:
            whole = {span[:2] for span in doc.spans if span.confidence >= _SURE_TO_MASK}
            kept, further = _joined([*kept, *further], whole, doc.text), []
        return in_reading_order([*kept, *further, *valued]) if further or valued else kept

    def _add(self, aliases: Mapping[str, _Alias], confirmed: Iterable[str]) -> None:
        known, phrases = self._aliases, dict[str, None]()
        for key, alias in aliases.items():
            if (other := known.get(key)) is None:
                if len(known) < MOST_ALIASES:
                    known[key] = alias
                    if " " in key:
                        phrases[key] = None
            elif alias > other:
                known[key] = alias
        self._phrases.update(phrases)
        self._confirmed.update(filter(known.__contains__, confirmed))

    def _names(self, doc: Doc) -> list[Span]:
        """Give the names from which aliases are learnt."""
        if not self._for_masking:
            return [span for span in doc.spans if span.confidence >= _SURE_TO_COUNT and is_person(span.type)]
        if not doc.guesses:
            return _without_things(_without_values(doc.spans), doc.text)
        guesses, found = SpanIndex(doc.guesses), SpanIndex(in_reading_order([*doc.spans, *doc.given]))
        names = [
            guess
            for guess in doc.guesses
            if guess.confidence >= LEAST_PROBABILITY
            and not found.overlapping(guess.start, guess.end)
            and _may_be_name(guess.text)
        ]
        for span in _without_values(doc.spans):
            # A name's confidence is low if its edges are in doubt, so its likeliest word speaks for it.
            if span.confidence < _CONFIRMED and (words := guesses.overlapping(span.start, span.end)):
                span = span._replace(
                    confidence=min(max(own.confidence for own in (span, *words)), _CONFIRMED)
                )
            names.append(span)
        return _without_things(in_reading_order(names), doc.text)

    def _count_votes(self, doc: Doc, words: Words, starts: Sequence[int]) -> None:
        self._spared.update(map(word_key, doc.spared))
        chances: dict[int, float] = {}
        for start, end, _, _, _, confidence in (*doc.guesses, *_without_values(doc.spans)):
            for at in range(bisect_left(starts, start), bisect_left(starts, end)):
                chances[at] = max(confidence, chances.get(at, 0))
        for at, chance in chances.items():
            self._votes[words[at]] += chance

    def _is_outvoted(self, word: str, least_share: float = _LEAST_SHARE) -> bool:
        if word in MAIL_WORDS:
            return least_share > 0
        seen = self._seen.get(word, 0)
        return self._for_masking and seen >= _FEWEST_VOTES and self._votes.get(word, 0) < least_share * seen

    def _names_another_thing(self, word: str) -> bool:
        """Say whether the tagger is sure, again and again, that a word is such as Madrid or Enron."""
        return self._spared[word_key(word)] >= _FEWEST_SPARED + _SPARED_FOR_A_VOTE * self._votes.get(word, 0)

    def _kept(self, names: Sequence[Span], sure: set[str], text: str) -> list[Span]:
        """Leave out the doubtful words that are outvoted, unless they stand beside a name, as initials do."""
        stays = [not self._is_dropped(name) or word_key(name.text) in sure for name in names]
        for at in [*range(1, len(names)), *range(len(names) - 1, 0, -1)] if not all(stays) else ():
            if stays[at - 1] != stays[at] and _BESIDE.fullmatch(text, names[at - 1].end, names[at].start):
                stays[at - 1] = stays[at] = True
        return list(compress(names, stays))

    def _is_dropped(self, name: Span) -> bool:
        if name.confidence >= _SURE_TO_MASK:
            return False
        is_doubted = self._are_outvoted(name.text) or name.text in self._non_names
        return is_doubted and word_key(name.text) not in self._confirmed

    def _are_outvoted(self, text: str) -> bool:
        words = [text] if text.isalpha() else [word for word in split_words(text)[0] if word[0].isalpha()]
        return bool(words) and all(map(self._is_outvoted, words))

    def _further_mentions(
        self, doc: Doc, own: Mapping[str, _Alias], sure: set[str], names: Sequence[Span]
    ) -> Iterator[Span]:
        """Find the aliases outside the names. The tagger often misses one in capitals or inflected."""
        text, (words, starts) = doc.text, split_words(doc.text)
        found, given = _word_numbers(names, starts), _word_numbers(doc.given, starts)
        for first, after, key in self._phrases.matches(words, doc.endings):
            numbers, start, end = (
                range(first, after),
                starts[first],
                starts[after - 1] + len(words[after - 1]),
            )
            reliability, kind = max(own.get(key, _NO_ALIAS), self._aliases[key])
            if self._for_masking:
                is_open = not (found.issuperset(numbers) or given.issuperset(numbers)) and (
                    key in self._confirmed or not self._are_outvoted(text[start:end])
                )
            else:
                is_open = found.isdisjoint(numbers) and reliability == ALWAYS
            if is_open and reliability and _stands_for_name(reliability, text, start, end):
                found.update(numbers)
                yield Span(start, end, text[start:end], kind, kind, _SURE_TO_MASK)
        candidates = {mark.start() for mark in _MARKED.finditer(self._candidates.of(words))}
        glued = _glued_words(text, words, starts) if self._for_masking else set()
        open_words = candidates.union(glued).difference(found, given)
        likely = _word_numbers(doc.guesses if open_words else (), starts)
        for at in open_words:
            word, start, end = words[at], starts[at], starts[at] + len(words[at])
            keys = _keys_within(word, is_glued=at in glued) if self._for_masking else word_forms(word)
            for key in filter(self._aliases.__contains__, keys):
                reliability, kind = max(own.get(key, _NO_ALIAS), self._aliases[key])
                is_sure = reliability == ALWAYS
                least = _LEAST_SHARE_IF_CONFIRMED if key in sure else _LEAST_SHARE
                if key in self._confirmed and (
                    key in own or (is_sure and not self._names_another_thing(word))
                ):
                    least = 0 if is_sure else _LEAST_SHARE_IF_CONFIRMED
                if not reliability or self._is_outvoted(word, least):
                    continue
                is_form = key == keys[0] or key in doc.endings.forms(keys[0])
                if not self._for_masking:
                    applies = is_sure and is_form and not _is_glued(text, start, end)
                elif is_form:
                    applies = at in likely or _stands_for_name(reliability, text, start, end, key in own)
                else:  # a short or mixed text does not show which language it is in
                    is_distinct = key in self._confirmed and len(key) >= _SHORTEST_PREFIX
                    stands_out = is_distinct or not word.islower() or at in glued or at in likely
                    applies = (
                        is_sure
                        and len(key) > 3
                        and stands_out
                        and word[0].isalpha()
                        and not is_plain_word(word.lower())
                    )
                if applies:
                    yield Span(start, end, word, kind, kind, _SURE_TO_MASK)
                    break

    def _may_be_alias(self, word: str) -> bool:
        """Say whether a word is worth a look wherever it stands. Most are not."""
        keys = _keys_within(word) if self._for_masking else word_forms(word)
        if self._aliases.keys().isdisjoint(keys):
            return False
        if word.islower() and (len(word) < 3 or keys[0] in ORDINARY):
            return self._for_masking and not self._is_outvoted(word)
        return not (self._is_outvoted(word) and self._confirmed.isdisjoint(keys))


def opinions_on(docs: Iterable[Doc]) -> Opinions:
    """Ask at once about nearly all that `learn` would ask about each of these documents."""
    names = {(own.text, own.type, doc.endings) for doc in docs for own in (*doc.spans, *doc.guesses)}
    (opinions := Opinions()).ask(text for name in names for text in (name[0], *aliases_of(*name)))
    return opinions


@lru_cache(1 << 16)
def _keys_within(word: str, *, is_glued: bool = False) -> tuple[str, ...]:
    """List a word's forms and its beginnings, since the tables of endings lack those such as "Müllersche"."""
    forms = word_forms(word)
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
    numbers: set[int] = set()
    for span in spans:
        numbers.update(range(bisect_left(starts, span.start), bisect_left(starts, span.end)))
    return numbers


def _glued_words(text: str, words: Words, starts: Sequence[int]) -> set[int]:
    beside = {
        bisect_right(starts, glue.start()) - step for glue in _GLUE.finditer(text) for step in (0, 1, 2)
    }
    lettered = (at for at in beside if 0 <= at < len(words) and words[at][0].isalpha())
    return {at for at in lettered if _is_glued(text, starts[at], starts[at] + len(words[at]))}


def _without_values(spans: Iterable[Span]) -> list[Span]:
    """Leave out the dates and amounts, whose words stand for nothing elsewhere."""
    return [span for span in spans if not isinstance(span, ValuedSpan)]


def _without_things(names: list[Span], text: str) -> list[Span]:
    """Leave out the doubtful single words that stand where drugs, skills and eponyms do."""
    doubtful = {name for name in names if name.confidence < _SURE_TO_COUNT and name.text.isalpha()}
    places = {at for place in places_of_things(text, *split_words(text)) for at in place} if doubtful else ()
    things = {name for name in doubtful if name.start in places or is_followed_as_thing(text, name.end)}
    return [name for name in names if name not in things] if things else names


def _may_be_name(word: str) -> bool:
    return any(map(str.isalpha, word)) and not is_address(word) and word.lower().rstrip(".") not in TITLES


def _is_glued(text: str, start: int, end: int) -> bool:
    return bool(_GLUE_BEFORE.match(text, start) or _GLUE_AFTER.match(text, end))


def _stands_for_name(reliability: Reliability, text: str, start: int, end: int, is_own: bool = True) -> bool:
    """Say whether an alias stands for its name here, whatever the tagger thinks."""
    if reliability == ALWAYS:
        return True
    if reliability == IF_CAPITALISED:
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
