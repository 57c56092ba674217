"""A trained tagger: one CRF for the outer names, and one for each level of names within names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma.formats.model_file import Contents, UnknownPartError
from onoma.tagging.batch import Batch
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.crf.model import Crf, ranges
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.tokens import Tokens

OUTER_COLUMN = "outer"


class Level(NamedTuple):
    """For each token of a batch: its label and, at a name's last token, that name's probability."""

    scheme: Scheme
    labels: NDArray[np.int32]
    confidences: NDArray[np.float32]


@dataclass
class TaggerModel:
    maker: ColumnMaker
    crfs: list[Crf]
    splits_items: bool = False
    """Whether raw text is split at tabs, columns and all lists, which format 1 does not do."""

    def levels(self, tokens: Tokens, *, inner: bool, with_confidence: bool) -> tuple[Batch, list[Level]]:
        batch = self.maker.batch(tokens)
        return batch, list(self._decode(batch, self.crfs if inner else self.crfs[:1], with_confidence))

    def _decode(self, batch: Batch, crfs: list[Crf], with_confidence: bool) -> Iterator[Level]:
        columns = self.maker.columns(batch, {column for crf in crfs for column in crf.columns})
        scores = self.maker.scores(crfs[0].states, batch, columns)
        lattice = crfs[0].lattice_of(scores, crfs[0].edges.rows(columns, batch.lengths), batch.lengths)
        level = Level(crfs[0].scheme, *lattice.decode(with_confidence))
        yield level
        for crf in crfs[1:]:
            # Each name of the level outside is a chain of its own, so no inner name can cross its edge.
            starts, ends, _ = level.scheme.spans(level.labels)
            tokens = ranges(starts, ends - starts)
            columns[OUTER_COLUMN] = (level.labels + 1).astype(np.uint32)
            chains = crf.sequences(columns, batch.lengths).chains(tokens, ends - starts)
            labels, confidences = np.zeros_like(level.labels), np.zeros_like(level.confidences)
            labels[tokens], given_outer = crf.lattice(chains).decode(with_confidence)
            if with_confidence:
                confidences[tokens] = given_outer * np.repeat(level.confidences[ends - 1], ends - starts)
            level = Level(crf.scheme, labels, confidences)
            yield level

    def __reduce__(self) -> tuple[Any, tuple[Contents]]:
        """For `copy` and for process pools, which the kernels' objects cannot cross."""
        return TaggerModel.restore, (self.contents(),)

    def contents(self) -> Contents:
        contents = Contents({"levels": len(self.crfs)})
        contents.add("columns", self.maker.contents())
        for depth, crf in enumerate(self.crfs):
            contents.add(f"level{depth}", crf.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        count = min(contents.settings["levels"], len(contents.settings))  # a wild count must not fill memory
        levels = [f"level{depth}" for depth in range(count)]
        contents.refuse_unknown("levels", "columns", *levels)
        maker = ColumnMaker.restore(contents.part("columns"))
        crfs = [Crf.restore(contents.part(level)) for level in levels]
        columns = crfs[0].columns.union(*(crf.columns - {OUTER_COLUMN} for crf in crfs[1:]))
        for column in sorted(columns):
            if not maker.can_make(column):
                raise UnknownPartError(f"the column {column!r}")
        return cls(maker, crfs)
