"""A set of templates with the features that they made in training, and those features' weights."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.scores import summed_weights
from onoma._kernels.weights import Weights
from onoma.formats.model_file import Contents
from onoma.tagging.crf.repeats import Plan, Repeating, plan
from onoma.tagging.crf.templates import Columns, Template, TemplateSet

STEP = 1 / 4096  # saved weights are 16-bit multiples of this


class Features:
    """`slots` is a hash table of fingerprints and rows; weights.pyx describes the next two arrays.

    A fingerprint cannot be put in another table, so features that may be added to keep each row's key too.
    """

    def __init__(
        self,
        templates: TemplateSet,
        slots: NDArray[np.uint32],
        outcomes: NDArray[np.int32],
        values: NDArray[np.float32],
        width: int,
        keys: NDArray[np.uint64] | None = None,
    ) -> None:
        self.keys = keys
        self.templates, self.slots, self.outcomes, self.values = templates, slots, outcomes, values
        self.weights = Weights(outcomes, values, width, slots[:, 1])
        self._plans: dict[Repeating, Plan] = {}

    def rows(self, columns: Columns, lengths: NDArray[np.int64]) -> NDArray[np.uint32]:
        return self.templates.expander(columns, lengths).rows(self.slots)

    def scores(
        self, columns: Columns, lengths: NDArray[np.int64], repeating: Repeating
    ) -> NDArray[np.float32]:
        """What `weights.scores` gives for the rows, but quicker."""
        if repeating not in self._plans:
            self._plans[repeating] = plan(self.templates, repeating)
        expander = self.templates.expander(columns, lengths)
        return summed_weights(expander, self.slots, self.weights, *self._plans[repeating])

    def is_weight(self) -> NDArray[np.bool_]:
        """Which places of `outcomes` and `values` hold a weight, and not a row's count."""
        is_weight = np.ones(len(self.outcomes), bool)
        is_weight[0] = is_weight[self.slots[:, 1]] = False
        return is_weight

    def contents(self) -> Contents:
        narrowest = np.uint8 if self.weights.width < 256 else np.int32
        arrays: dict[str, NDArray[Any]] = {
            "slots": self.slots,
            "outcomes": self.outcomes.astype(narrowest),
            "values": np.rint(self.values / STEP).astype(np.int16),
        }
        if self.keys is not None:
            arrays["keys"] = self.keys
        return Contents({"templates": self.templates.templates}, arrays)

    @classmethod
    def restore(cls, contents: Contents, width: int) -> Self:
        contents.refuse_unknown("templates", "slots", "outcomes", "values", "keys")
        templates = [
            Template(tuple((str(column), int(offset)) for column, offset in parts), str(name))
            for parts, name in contents.settings["templates"]
        ]
        outcomes = contents.array("outcomes", np.uint8 if width < 256 else np.int32, None)
        values = contents.array("values", np.int16, len(outcomes)) * np.float32(STEP)
        slots = contents.array("slots", np.uint32, None, 2)
        features = cls(TemplateSet(templates), slots, outcomes.astype(np.int32, copy=False), values, width)
        if "keys" in contents.arrays:
            rows = int(np.count_nonzero(~features.is_weight())) - 1
            features.keys = contents.array("keys", np.uint64, rows)
            if outcomes[~features.is_weight()].sum(dtype=np.int64) != len(outcomes) - rows - 1:
                raise ValueError("a feature is missing from its table")
        return features
