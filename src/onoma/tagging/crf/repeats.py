"""Most features come again and again, so templates are put in groups whose sums of weights are remembered."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.scores import REACH
from onoma.tagging.crf.templates import Template, TemplateSet

_WORD, _FEW = range(2)
_BY_VALUE, _BY_WORD = 1, 2


class Repeating(NamedTuple):
    """Hints, on which only speed depends."""

    with_word: frozenset[str]
    """Columns that are mostly the same for tokens of the same word."""
    few_valued: frozenset[str]
    """Columns with so few values that even pairs of neighbours are often the same in all of them."""


class Plan(NamedTuple):
    likenesses: NDArray[np.uint8]
    """Ways for tokens to be alike. For each column: 0 if it does not count, 1 if they must have the same
    value, and 2 if, where the column is held by word, they must be the same word."""
    groups: NDArray[np.int32]
    """A likeness and two offsets each. Tokens that are alike at both offsets share the group's sum."""
    members: NDArray[np.int32]
    """Each template's number and its group, or -1 for none, in the order in which they are worked through."""


def plan(templates: TemplateSet, repeating: Repeating) -> Plan:
    by_group: defaultdict[tuple[int, int, int] | None, list[int]] = defaultdict(list)
    for number, template in sorted(enumerate(templates.templates), key=lambda own: own[1].parts[:1]):
        by_group[_group(template, repeating)].append(number)
    groups = sorted(group for group in by_group if group is not None)
    likenesses = np.zeros((2, len(templates.columns)), np.uint8)
    for likeness, first, last in groups:
        read = {name for own in by_group[likeness, first, last] for name, _ in templates.templates[own].parts}
        places = [templates.columns.index(name) for name in read]
        likenesses[likeness, places] = _BY_WORD if likeness == _WORD else _BY_VALUE
    members = [(number, at) for at, group in enumerate([None, *groups], -1) for number in by_group[group]]
    return Plan(
        likenesses, np.array(groups, np.int32).reshape(-1, 3), np.array(members, np.int32).reshape(-1, 2)
    )


def _group(template: Template, repeating: Repeating) -> tuple[int, int, int] | None:
    columns, offsets = {name for name, _ in template.parts}, [offset for _, offset in template.parts] or [0]
    first, last = min(offsets), max(offsets)
    if -REACH <= first == last <= REACH and columns <= repeating.with_word:
        return _WORD, first, last
    if -REACH <= first == last - 1 < REACH and columns <= repeating.few_valued:
        return _FEW, first, last
    return None
