"""Grouping the names of one party. A name must fit every member of its group, so groups do not chain."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from onoma.columns import as_list, as_texts
from onoma.matching.matcher import least_confidence
from onoma.matching.model import shipped_model
from onoma.matching.pairs import Pool, as_scores
from onoma.matching.words import Names, personhood, read_words
from onoma.running import Report, collector_paused, no_report
from onoma.text.folding import fold

MIN_CONFIDENCE = 0.85
_LEAST_FOR_A_RIVAL = 0.65
_MOST_NEIGHBOURS = 24
# In log odds: two names under the first are different parties', and the second is a clear lead.
_APART, _LEAD = -1.0, 2.0
_WORD, _ARABIC, _WEAK_LETTERS = re.compile(r"[^\s,.-]+"), re.compile("[ء-ي]+"), re.compile("^ال|[ىيهة]$")
_AND = frozenset(["&", "and", "und", "és", "и"])
_FEMININE = ("a", "la", "le", "а")


class Group(NamedTuple):
    """Tells which group a name is in. Both fields are None for an empty name."""

    number: int | None
    """Groups count from 1, in the order of their first rows."""
    canonical: str | None
    """The group's best spelling, which is one of its own."""


def dedupe(
    names: Iterable[Any],
    *,
    min_confidence: float = MIN_CONFIDENCE,
    type: str | None = None,
    report: Report = no_report,
) -> list[Group]:
    """Group the names that stand for the same party, and give a `Group` for each name.

    Equal names are always one group. `type`, such as "PER" or "ORG", says what all are; by default the
    classifier tells for each.
    """
    least, model, texts = least_confidence(1, min_confidence), shipped_model(), as_texts(as_list(names))
    counts = Counter(text for text in texts if text and not text.isspace())
    spellings = sorted(counts)  # so that the order of the rows does not matter
    with collector_paused(), threadpool_limits(1, "blas"):
        person = personhood(spellings, type)
        split, firsts = read_words(model, spellings, person), dict[str, int]()
        alike = [firsts.setdefault(" ".join(words) or spellings[at], at) for at, words in enumerate(split)]
        kept, numbers = np.unique(np.array(alike, int), return_inverse=True)
        pool = Pool(model, [split[at] for at in kept], person[kept], crowd=True)
        fullness = _fullness(pool.forms)
        people = fold(spellings[at] if person[at] > 0.5 else "" for at in kept)
        leaders = _leaders(pool, people, fullness, least, report)

    def merit(text: str, number: int) -> tuple[float, ...]:
        words, is_latin, _, oddness = fullness[number]
        is_tidy = not (text.isupper() or text.islower()), text == " ".join(text.split()), "," not in text
        return is_latin, words, is_tidy[0], counts[text], -oddness, *is_tidy, len(text)

    members: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    for text, number in zip(spellings, numbers.tolist(), strict=True):
        members[leaders[number]].append((text, number))
    best = {leader: max(own, key=lambda member: merit(*member))[0] for leader, own in members.items()}
    canonical: dict[str | None, str] = {
        text: best[leader] for leader, own in members.items() for text, _ in own
    }
    groups: dict[str | None, Group] = {None: Group(None, None)}
    return [groups.setdefault(own, Group(len(groups), own)) for own in map(canonical.get, texts)]


def _are_relatives(key: str, other: str) -> bool:
    """Tell the names of a family apart, which are more alike than many spellings of one name."""
    words, others = _WORD.findall(key), _WORD.findall(other)
    if not (words and others):  # a body has no key
        return False
    if _AND.isdisjoint(words) != _AND.isdisjoint(others):  # a couple, and one of the two
        return abs(len(words) - len(others)) > 1
    if "bin" in words and words == others[::-1] != others:
        return True
    differing = [(a, b) for a, b in zip(words, others, strict=False) if a != b]
    if not differing or len(words) != len(others) or len(words) < 2:
        return False
    if len(differing) == 2 and differing[1] == (differing[0][1][0], differing[0][0][0]):
        return min(map(len, differing[0])) > 1  # Greta C and Carla G
    # Arabic leaves out the vowels in which spellings vary, so other letters are another name.
    if all(_ARABIC.fullmatch(word) for word in differing[0]):
        return len({_WEAK_LETTERS.sub("", word) for word in differing[0]}) > 1
    pairs = (sorted(pair, key=len) for pair in differing)
    return words[0] != others[0] and all(
        longer.removeprefix(shorter) in _FEMININE for shorter, longer in pairs
    )


def _fullness(names: Names) -> list[list[float]]:
    """Give each name's whole core words, whether it is Latin, its core letters, and its rare words."""
    lengths, is_latin = names.lengths, names.first_letters <= ord("z")
    rareness = 1 / (1 + names.model.counts[names.known])
    words, foreign, letters, oddness = (
        np.bincount(names.name_of, own[names.word_of], len(names))
        for own in (names.is_core & (lengths > 1), ~is_latin, names.is_core * lengths, rareness)
    )
    rows: list[list[float]] = np.column_stack([words, foreign == 0, letters, oddness.round(1)]).tolist()
    return rows


def _leaders(
    pool: Pool, keys: list[str], fullness: list[list[float]], least: float, report: Report
) -> list[int]:
    """Join the surest pairs first, and give for each name one member of its group."""
    pairs, logits = pool.likely(min(least, _LEAST_FOR_A_RIVAL), report)
    likely = dict(zip(map(tuple, pairs.tolist()), logits.tolist(), strict=True))
    neighbours: defaultdict[int, list[int]] = defaultdict(list)
    for a, b in likely:
        neighbours[a].append(b)
        neighbours[b].append(a)
    further = list(
        {
            pair
            for own in neighbours.values()
            for pair in combinations(sorted(own[:_MOST_NEIGHBOURS]), 2)
            if pair not in likely
        }
    )
    known = likely | dict(
        zip(further, pool.logits(np.array(further, int).reshape(-1, 2)).tolist(), strict=True)
    )

    def logit(a: int, b: int) -> float:
        return float(known.get((min(a, b), max(a, b)), -np.inf))

    def is_torn(name: int, other: int) -> bool:
        """Say whether a name that is short for `other` may as well be short for someone else."""
        fuller = [own for own in neighbours[name][:_MOST_NEIGHBOURS] if fullness[own][2] >= fullness[name][2]]
        rivals = (own for own in fuller if own != other and logit(name, own) > logit(name, other) - _LEAD)
        return fullness[other][2] > fullness[name][2] and any(logit(own, other) < _APART for own in rivals)

    groups = [[name] for name in range(pool.forms.count)]
    for a, b in pairs[as_scores(logits) >= least].tolist():
        if groups[a] is groups[b] or is_torn(a, b) or is_torn(b, a):
            continue
        members = list(product(groups[a], groups[b]))
        if all(logit(c, d) >= _APART and not _are_relatives(keys[c], keys[d]) for c, d in members):
            joined = groups[a] + groups[b]
            for member in joined:
                groups[member] = joined
    return [group[0] for group in groups]
