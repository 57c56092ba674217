"""Feature templates: which columns, at which offsets from a token, make up each feature."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.templates import ByWord, Expander

Columns = dict[str, NDArray[np.uint32] | ByWord]
"""Each has a hash or a code for each token of a batch, or 0 where it has nothing to say."""


class Template(NamedTuple):
    parts: tuple[tuple[str, int], ...]
    """A column and an offset each."""
    name: str = ""
    """Templates of the same name share their features, as those of CRF++ do without an identifier."""

    @classmethod
    def parse(cls, text: str) -> "Template":
        """From a form such as "word@-1 shape", or with a name, "near: word@-3"."""
        name, _, text = text.rpartition(":")
        parts = (part.partition("@") for part in text.split())
        return cls(tuple((column, int(offset or 0)) for column, _, offset in parts), name.strip())


class TemplateSet:
    def __init__(self, templates: Sequence[Template]) -> None:
        self.templates = list(templates)
        self.columns = sorted({column for template in templates for column, _ in template.parts})
        widest = max((len(template.parts) for template in templates), default=0)
        self._parts = np.full((len(templates), widest + 1, 2), -1, np.int32)
        for row, template in zip(self._parts, templates, strict=True):
            for at, (column, offset) in enumerate(template.parts):
                row[at] = offset, self.columns.index(column)
        texts = (
            name or " ".join(f"{column}@{offset}" for column, offset in parts) for parts, name in templates
        )
        self._seeds = np.array([zlib.crc32(text.encode()) for text in texts], np.uint32)

    def __len__(self) -> int:
        return len(self.templates)

    def expander(
        self, columns: Mapping[str, NDArray[np.uint32] | ByWord], lengths: NDArray[np.int64]
    ) -> Expander:
        return Expander([columns[name] for name in self.columns], lengths, self._parts, self._seeds)
