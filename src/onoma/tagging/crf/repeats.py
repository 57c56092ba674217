"""Most features read one word only, so their weights are summed once for each distinct word of a batch."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.tagging.crf.features import Features
from onoma.tagging.crf.templates import Columns, Template, TemplateSet

_REACH = 2


class Repeats(NamedTuple):
    """Tokens that are the same as far as some columns can tell."""

    examples: NDArray[np.intp]
    """A token of each kind."""
    kinds: NDArray[np.intp]
    """For each token, its place in `examples`."""


class SplitTemplates:
    """The templates that read only `repeating` columns at one offset, by that offset, and the rest."""

    def __init__(self, features: Features, repeating: Collection[str]) -> None:
        self._features = features
        groups: dict[int | None, list[Template]] = {None: []}
        for template in features.templates.templates:
            offset, *others = {offset for _, offset in template.parts} or {0}
            repeats = (
                not others and abs(offset) <= _REACH and all(name in repeating for name, _ in template.parts)
            )
            groups.setdefault(offset if repeats else None, []).append(template)
        self._rest = TemplateSet(groups.pop(None))
        self._by_offset = {offset: TemplateSet(own) for offset, own in groups.items() if offset is not None}

    def rows(self, columns: Columns, lengths: NDArray[np.int64]) -> NDArray[np.uint32]:
        """Of the rest."""
        return self._rest.expander(columns, lengths).rows(self._features.slots)

    def sums(
        self, columns: Columns, lengths: NDArray[np.int64], repeats: Repeats
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Summed weights, and for each token and offset which of them it takes."""
        weights, count = self._features.weights, int(lengths.sum())
        # The examples are laid out as one sentence, whose edges give the sums for any sentence's edges.
        examples = np.pad(repeats.examples, _REACH)
        places = np.arange(count) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        remaining = np.repeat(lengths, lengths) - 1 - places
        sums = [np.zeros((1, weights.width), np.float32)]
        choices = np.zeros((count, len(self._by_offset)), np.int32)
        for at, (offset, templates) in enumerate(self._by_offset.items() if count else ()):
            own = {name: columns[name][examples] for name in templates.columns}
            rows = templates.expander(own, np.array([len(examples)])).rows(self._features.slots)
            choice = np.roll(repeats.kinds, -offset) + (_REACH - offset)
            choice = np.where(places < -offset, places, choice)
            choice = np.where(remaining < offset, len(examples) - 1 - remaining, choice)
            choices[:, at] = choice + sum(map(len, sums))
            sums.append(weights.scores(rows))
        return np.concatenate(sums), choices
