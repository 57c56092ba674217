"""A trained tagger: one CRF for the outer names, and one for each level of names within names."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.lattice import Lattice
from onoma.formats.model_file import Contents, UnknownPartError
from onoma.tagging.agreement import add_agreement, has_documents
from onoma.tagging.batch import Batch
from onoma.tagging.calibration import Calibration
from onoma.tagging.columns import REPEATING, ColumnMaker
from onoma.tagging.crf.model import Crf, ranges
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.templates import Columns
from onoma.tagging.encoder import COLUMNS as ENCODER_COLUMNS
from onoma.tagging.encoder import Encoder
from onoma.tagging.tokens import Tokens

OUTER_COLUMN = "outer"
_LARGEST_SETTING = 30


class Level(NamedTuple):
    """For each token of a batch: its label and, at a name's last token, that name's probability."""

    scheme: Scheme
    labels: NDArray[np.int32]
    confidences: NDArray[np.float32]
    lattice: Lattice | None = None
    """That of the outer level, which also knows the paths that lost."""


@dataclass
class TaggerModel:
    maker: ColumnMaker
    crfs: list[Crf]
    encoder: Encoder | None = None
    splits_items: bool = False
    """Whether raw text is split at tabs, columns, all lists and some hyphens, which format 1 does not do."""
    agreement: float = 0.0
    """How strongly a name speaks for its other mentions in a document."""
    calibration: Calibration = field(default_factory=Calibration)
    hidden: list[str] = field(default_factory=list)
    """Types that are left out of the answers. They are still found, or their names would get other types."""
    people: list[str] = field(default_factory=list)
    """Taught types, such as JUDGE, that have taken over people's names. Masking must not miss them."""
    renamed: list[str] = field(default_factory=list)
    """Types that teaching gave a synonym, such as ORGANIZATION. They keep their fine types."""

    def __post_init__(self) -> None:
        read = {column for crf in self.crfs for column in crf.columns}
        self._wanted = frozenset(read.union(ENCODER_COLUMNS if self.encoder else ()))

    def levels(self, tokens: Tokens, *, inner: bool, with_confidence: bool) -> tuple[Batch, list[Level]]:
        batch = self.maker.batch(tokens)
        levels = list(self._decode(batch, self.crfs if inner else self.crfs[:1], with_confidence))
        for scheme, labels, *_ in levels if self.hidden else ():
            labels[scheme.labels_of(self.hidden)[labels]] = 0
        return batch, levels

    def _outer(self, batch: Batch, columns: Columns, with_confidence: bool) -> Level:
        crf = self.crfs[0]
        scores, edge_rows = (
            crf.scores(columns, batch.lengths, REPEATING),
            crf.edges.rows(columns, batch.lengths),
        )
        if self.encoder is not None and crf.vector_weights is not None:
            self.encoder.add_scores(batch, columns, crf.vector_weights, scores)
        lattice = crf.lattice_of(scores, edge_rows, batch.lengths)
        if self.agreement and has_documents(batch):
            add_agreement(scores, lattice.decode(False)[0], batch, crf.scheme, self.agreement)
        labels, confidences = lattice.decode(with_confidence)
        if with_confidence:
            (named,) = labels.nonzero()
            confidences[named] = self.calibration.apply(confidences[named])
        return Level(crf.scheme, labels, confidences, lattice)

    def _decode(self, batch: Batch, crfs: list[Crf], with_confidence: bool) -> Iterator[Level]:
        columns = self.maker.columns(batch, self._wanted)
        level = self._outer(batch, columns, with_confidence)
        yield level
        vectors = self.encoder.vectors(batch, columns) if self.encoder and crfs[1:] else None
        for outer, crf in pairwise(crfs):
            # Each name of the level outside is a chain of its own, so no inner name can cross its edge.
            starts, ends, _ = level.scheme.spans(level.labels)
            tokens = ranges(starts, ends - starts)
            columns[OUTER_COLUMN] = outer.outer_codes(level.labels)
            chains = crf.sequences(columns, batch.lengths, vectors).chains(tokens, ends - starts)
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
        contents = Contents(
            {
                "levels": len(self.crfs),
                "splits_items": self.splits_items,
                "agreement": self.agreement,
                "calibration": self.calibration,
                "hidden": self.hidden,
                "people": self.people,
                "renamed": self.renamed,
            }
        )
        contents.add("columns", self.maker.contents())
        if self.encoder is not None:
            contents.add("encoder", self.encoder.contents)
        for depth, crf in enumerate(self.crfs):
            contents.add(f"level{depth}", crf.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        count = min(contents.settings["levels"], len(contents.settings))  # a wild count must not fill memory
        levels = [f"level{depth}" for depth in range(count)]
        lists = ("hidden", "people", "renamed")
        options = ("splits_items", "agreement", "calibration", *lists)
        contents.refuse_unknown("levels", "columns", "encoder", *options, *levels)
        maker = ColumnMaker.restore(contents.part("columns"))
        crfs = [Crf.restore(contents.part(level)) for level in levels]
        columns = crfs[0].columns.union(*(crf.columns - {OUTER_COLUMN} for crf in crfs[1:]))
        for column in sorted(columns):
            if not maker.can_make(column):
                raise UnknownPartError(f"the column {column!r}")
        encoder = Encoder(contents.part("encoder")) if "encoder" in contents.settings else None
        if encoder is not None and maker.gazetteer is None:
            raise ValueError("its encoder has no gazetteer to read")
        settings = contents.settings  # format 1 has none of the rest
        agreement, calibration = float(settings.get("agreement", 0)), settings.get("calibration", ())
        if not all(abs(number) < _LARGEST_SETTING for number in (agreement, *calibration)):
            raise ValueError("a setting is out of range")
        types = (contents.labels(name) if name in settings else [] for name in lists)
        splits_items = bool(settings.get("splits_items"))
        return cls(maker, crfs, encoder, splits_items, agreement, Calibration(*calibration), *types)
