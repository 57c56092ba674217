"""The matcher's kernels in plain Python."""

import math
from itertools import product
from typing import NamedTuple

SAME, SPELT, SHORT, JOINED, ACRONYM, ALONE = range(6)
GAIN, TYPO, VOWEL_TYPO, HOPELESS, UNLIKE = 10, 0.0006, 0.003, 0.0002, -12


class Word(NamedTuple):
    text: str
    rows: list
    """For each letter, the chunks that it may write, with their chances."""
    spelling: str
    is_foreign: bool
    is_number: bool
    is_minor: bool = False
    number: int = 0
    partners: tuple = ()


def written(source, target):
    text, size = target.spelling, len(target.spelling)
    if not 0 < size <= 64:
        return UNLIKE
    before = [1.0] + [0.0] * size
    for row in source.rows:
        after = [0.0] * (size + 1)
        for at in range(size + 1):
            if (here := before[at]) < HOPELESS:
                continue
            after[at] += here * TYPO * GAIN
            if at < size:
                slip = here * GAIN * (VOWEL_TYPO if text[at] in "aeiouyh" else TYPO)
                before[at + 1] += slip
                after[at + 1] += slip
            for chunk, chance in row:
                if text.startswith(chunk, at):
                    after[at + len(chunk)] += here * chance * GAIN ** len(chunk)
        before = after
    total = before[-1] + before[-2] * VOWEL_TYPO * GAIN
    return math.log(total) if total >= HOPELESS else UNLIKE


def odds(a, b):
    if a.is_number or b.is_number:
        return UNLIKE
    if a.is_foreign != b.is_foreign:
        return written(a, b) if a.is_foreign else written(b, a)
    return UNLIKE if written(a, b) == UNLIKE else max(written(a, b), written(b, a))


def kinship(a, b):
    return max(dict(a.partners).get(b.number, 0), dict(b.partners).get(a.number, 0))


def shared_start(a, b):
    return max(size for size in range(min(len(a), len(b)) + 1) if a[:size] == b[:size])


def shortens(short, long):
    a, b, rest = short.spelling, long.spelling, iter(long.spelling)
    if (
        len(a) == 1
        and long.is_foreign
        and sum(chance for chunk, chance in long.rows[0] if chunk[:1] == a) > 0.05
    ):
        return True
    if not shared_start(a, b) or short.is_number or long.is_number:
        return False
    return b.startswith(a) or (len(a) <= 4 and 3 * len(a) <= 2 * len(b) and all(own in rest for own in a))


def edits(a, b):
    costs = {}
    for i, j in product(range(len(a) + 1), range(len(b) + 1)):
        ways = [i + j]
        if i and j:
            ways += [costs[i - 1, j] + 1, costs[i, j - 1] + 1, costs[i - 1, j - 1] + (a[i - 1] != b[j - 1])]
        if i > 1 and j > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
            ways.append(costs[i - 2, j - 2] + 1)
        costs[i, j] = min(ways)
    return costs[len(a), len(b)]


def word_link(a, b):
    """Give a link's kind, gain and odds."""
    if a.text == b.text:
        return SAME, 1 + 2.3 * len(a.spelling), 0
    own, as_short = odds(a, b), 0.25 + 0.5 * shared_start(a.spelling, b.spelling)
    gain = max(own, 2 + 6 * kinship(a, b)) if kinship(a, b) else own
    return (
        (SHORT, as_short, own)
        if as_short > gain and (shortens(a, b) or shortens(b, a))
        else (SPELT, gain, own)
    )


def run_links(word, others, taken):
    """Give the kind, gain, odds and places of each run of `others` that a word may stand for."""
    size = len(word.spelling)
    for first in range(len(others)):
        for count in range(2, min(len(others), 4) + 1):
            places = [(first + step) % len(others) for step in range(count)]
            parts = [others[at] for at in places]
            rows, spelling = (
                [row for own in parts for row in own.rows],
                "".join(own.spelling for own in parts),
            )
            run = Word(
                "", rows, spelling, any(own.is_foreign for own in parts), any(own.is_number for own in parts)
            )
            fits = 3 * len(spelling) <= 4 * size + 6 and 3 * size <= 4 * len(spelling) + 6
            if (
                fits
                and not taken & set(places)
                and max(len(rows), len(spelling)) <= 64
                and odds(word, run) > 1
            ):
                yield JOINED, odds(word, run), odds(word, run), places
        rest, places = word.spelling, []
        for at in range(first, len(others)):
            is_next = rest and others[at].spelling[:1] == rest[0]
            if not rest or at in taken or not (is_next or (places and others[at].is_minor)):
                break
            rest, places = rest[is_next:], [*places, at]
        if not rest and size > 1:
            yield ACRONYM, 1.2 * size, 0, places


def align(left, right):
    """List the links of two names: the kind, the first word on each side, and the six measures."""
    names = left, right
    options = [(*word_link(a, b), [i], [j]) for (i, a), (j, b) in product(enumerate(left), enumerate(right))]
    options = [own for own in options if own[1] > -6]
    same = [{own[3 + side][0] for own in options if own[0] == SAME} for side in (0, 1)]
    for side in (0, 1):
        for at in sorted(set(range(len(names[side]))) - same[side]):
            for *link, places in run_links(names[side][at], names[1 - side], same[1 - side]):
                options.append((*link, places, [at]) if side else (*link, [at], places))
    links, free = [], [set(range(len(own))) for own in names]
    for kind, _, own, first, second in sorted(
        options, key=lambda own: 0.01 * abs(own[3][0] - own[4][0]) - own[1]
    ):
        if set(first) <= free[0] and set(second) <= free[1]:
            free = [free[0] - set(first), free[1] - set(second)]
            a, b, alike = left[first[0]], right[second[0]], [0, 0, 0]
            if kind in (SPELT, SHORT):
                alike = [
                    kinship(a, b),
                    edits(a.spelling[:64], b.spelling[:64]),
                    shared_start(a.spelling, b.spelling),
                ]
            links.append([kind, first[0], second[0], own, *alike, len(first), len(second)])
    links += [[ALONE, at, -1, 0, 0, 0, 0, 1, 0] for at in sorted(free[0])]
    return links + [[ALONE, -1, at, 0, 0, 0, 0, 0, 1] for at in sorted(free[1])]


def best_entries(postings, bounds, handicaps, most, least_share):
    pairs = []
    for query in sorted({row[0] for row in bounds}):
        counted = {}
        for _, group, start, end, weight in (row for row in bounds if row[0] == query):
            for posting in postings[start:end]:
                counted.setdefault(posting % 2**32, {}).setdefault(group, weight)
        scores = {entry: sum(own.values()) - handicaps[entry] for entry, own in counted.items()}
        best = sorted(scores, key=lambda entry: -scores[entry])[:most]
        pairs += [
            [query, own] for own in best if own == best[0] or scores[own] >= least_share * scores[best[0]]
        ]
    return pairs
