"""Most features come again and again, so templates are put in groups whose sums of weights are remembered.

`word@-1` and `suffix3@-1` both depend on the previous word alone, so their sum is worked out once for each
distinct word. `look@-1 look` and `verdict@-1 verdict` depend on two neighbours, which have few combinations.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.scores import REACH
from onoma.tagging.crf.templates import Template, TemplateSet

_WORD, _FEW = range(2)  # the rows of `likenesses`
_BY_VALUE, _BY_WORD = 1, 2  # their cells
_NO_GROUP = -1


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


class _Group(NamedTuple):
    likeness: int
    first: int
    last: int


def plan(templates: TemplateSet, repeating: Repeating) -> Plan:
    numbers: defaultdict[_Group | None, list[int]] = defaultdict(list)
    # Templates that open with the same part stay together: the kernel then finds its tokens only once.
    for number, template in sorted(
        enumerate(templates.templates), key=lambda numbered: numbered[1].parts[:1]
    ):
        numbers[_group(template, repeating)].append(number)
    members = [(number, _NO_GROUP) for number in numbers[None]]
    groups = sorted(group for group in numbers if group is not None)
    likenesses = np.zeros((2, len(templates.columns)), np.uint8)
    for at, group in enumerate(groups):
        for number in numbers[group]:
            members.append((number, at))
            read = [templates.columns.index(name) for name, _ in templates.templates[number].parts]
            likenesses[group.likeness, read] = _BY_WORD if group.likeness == _WORD else _BY_VALUE
    # Reshaped, so that an empty list still has its columns.
    return Plan(
        likenesses, np.array(groups, np.int32).reshape(-1, 3), np.array(members, np.int32).reshape(-1, 2)
    )


def _group(template: Template, repeating: Repeating) -> _Group | None:
    columns, offsets = {name for name, _ in template.parts}, [offset for _, offset in template.parts] or [0]
    first, last = min(offsets), max(offsets)
    if first < -REACH or last > REACH:
        return None
    if first == last and columns <= repeating.with_word:
        return _Group(_WORD, first, last)
    if first + 1 == last and columns <= repeating.few_valued:
        return _Group(_FEW, first, last)
    return None
