"""A trained tagger: one CRF for the outer names, and one for each level of names within names."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.encoder import add_products
from onoma._kernels.lattice import Lattice
from onoma.formats.model_file import Contents, UnknownPartError
from onoma.large.adapter import Adapter
from onoma.large.loading import large_model
from onoma.tagging.agreement import add_agreement, has_documents
from onoma.tagging.batch import Batch, Tokens
from onoma.tagging.calibration import Calibration
from onoma.tagging.cascade import Cascade, Reading, check_types, label_sources
from onoma.tagging.columns import REPEATING, ColumnMaker
from onoma.tagging.crf.model import Crf, no_vector_weights, ranges
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.templates import Columns
from onoma.tagging.encoder import Encoder
from onoma.tagging.large_encoder import SCORE_SCALE, LargeEncoder, Remembered

OUTER_COLUMN = "outer"
_TYPE_LISTS = ("hidden", "people", "renamed")
_OPTIONS = ("splits_items", "agreement", "calibration", *_TYPE_LISTS)
_LARGEST_SETTING = 30
_LARGE_START = 1.0  # the weight of the large model's own scores, before a tagger is taught with it

AnyEncoder = Encoder | LargeEncoder


class Level(NamedTuple):
    """For each token of a batch: its label and, at a name's last token, that name's probability."""

    scheme: Scheme
    labels: NDArray[np.int32]
    confidences: NDArray[np.float32]
    lattice: Lattice | None = None
    """That of the outer level, which also knows the paths that lost."""
    reading: Reading | None = None


@dataclass
class TaggerModel:
    maker: ColumnMaker
    crfs: list[Crf]
    encoder: AnyEncoder | None = None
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
    cascade: Cascade | None = None
    """Asks the large model about the outer level's doubts. It is not saved."""

    def __post_init__(self) -> None:
        read = {column for crf in self.crfs for column in crf.columns}
        self._wanted = frozenset(read.union(self.encoder.columns if self.encoder else ()))

    @property
    def uses_large(self) -> bool:
        return self.cascade is not None or isinstance(self.encoder, LargeEncoder)

    @property
    def vector_width(self) -> int:
        return self.encoder.width if self.encoder else 0

    def with_cascade(self, threads: int | None) -> Self:
        """Give a copy that asks the large model, which must be in the cache, about what it doubts."""
        cascade = Cascade(large_model(may_download=False), threads)
        check_types(cascade.model.adapter.types, self.crfs[0].scheme)
        return replace(self, cascade=cascade)

    def for_teaching(self, remembered: Remembered) -> Self:
        """Give a copy that reads the large model's vectors in place of a cascade, and starts from them."""
        if self.cascade is None or isinstance(self.encoder, LargeEncoder):
            return self
        adapter, first = self.cascade.model.adapter, self.vector_width
        encoder = LargeEncoder(adapter, self.encoder, self.cascade.threads, remembered)
        crfs: list[Crf] = []
        for crf in self.crfs:
            weights = no_vector_weights(encoder.width, crf.scheme)
            weights[:first] = 0 if crf.vector_weights is None else crf.vector_weights
            if not crfs:  # the outer level; a type that the large model lacks goes with O
                sources = label_sources(adapter.types, crf.scheme).clip(0)
                weights[first + sources, np.arange(len(sources))] = _LARGE_START / SCORE_SCALE
            crfs.append(replace(crf, vector_weights=weights))
        return replace(self, crfs=crfs, encoder=encoder, cascade=None)

    def levels(self, tokens: Tokens, *, inner: bool, with_confidence: bool) -> tuple[Batch, list[Level]]:
        batch = self.maker.batch(tokens)
        levels = list(self._decode(batch, self.crfs if inner else self.crfs[:1], with_confidence))
        for scheme, labels, *_ in levels if self.hidden else ():
            labels[scheme.labels_of(self.hidden)[labels]] = 0
        return batch, levels

    def _outer(
        self, batch: Batch, columns: Columns, vectors: NDArray[np.float32] | None, with_confidence: bool
    ) -> Level:
        crf = self.crfs[0]
        scores = crf.scores(columns, batch.lengths, REPEATING)
        if vectors is not None and crf.vector_weights is not None:
            add_products(vectors, crf.vector_weights, scores)
        elif isinstance(self.encoder, Encoder) and crf.vector_weights is not None:
            self.encoder.add_scores(batch, columns, crf.vector_weights, scores)
        lattice = crf.lattice_of(scores, crf.edges.rows(columns, batch.lengths), batch.lengths)
        reading = None
        if self.cascade:
            reading = self.cascade.add_scores(batch, crf.scheme, lattice.type_marginals(), scores)
        if self.agreement and has_documents(batch):
            add_agreement(scores, lattice.decode(False)[0], batch, crf.scheme, self.agreement)
        labels, confidences = lattice.decode(with_confidence)
        if with_confidence:
            (named,) = labels.nonzero()
            raw = confidences[named]
            confidences[named] = self.calibration.apply(raw)
            if reading:
                confidences[named] = reading.calibrated(named, raw, confidences[named])
        return Level(crf.scheme, labels, confidences, lattice, reading)

    def _decode(self, batch: Batch, crfs: list[Crf], with_confidence: bool) -> Iterator[Level]:
        columns = self.maker.columns(batch, self._wanted)
        # For one level, the small encoder is faster if it never holds the vectors.
        needs_vectors = len(crfs) > 1 or isinstance(self.encoder, LargeEncoder)
        vectors = self.encoder.vectors(batch, columns) if self.encoder and needs_vectors else None
        level = self._outer(batch, columns, vectors, with_confidence)
        yield level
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

    def __reduce__(self) -> tuple[Any, ...]:
        """For `copy` and for process pools, which the kernels' objects cannot cross."""
        return _unpickled, (self.contents(), self.cascade is not None)

    def contents(self) -> Contents:
        contents = Contents({"levels": len(self.crfs)} | {name: getattr(self, name) for name in _OPTIONS})
        contents.add("columns", self.maker.contents())
        small = self.encoder
        if isinstance(small, LargeEncoder):
            contents.add("adapter", small.adapter.contents)
            small = small.small
        if small is not None:
            contents.add("encoder", small.contents)
        for depth, crf in enumerate(self.crfs):
            contents.add(f"level{depth}", crf.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        count = min(contents.settings["levels"], len(contents.settings))  # a wild count must not fill memory
        levels = [f"level{depth}" for depth in range(count)]
        contents.refuse_unknown("levels", "columns", "encoder", "adapter", *_OPTIONS, *levels)
        maker = ColumnMaker.restore(contents.part("columns"))
        crfs = [Crf.restore(contents.part(level)) for level in levels]
        columns = crfs[0].columns.union(*(crf.columns - {OUTER_COLUMN} for crf in crfs[1:]))
        for column in sorted(columns):
            if not maker.can_make(column):
                raise UnknownPartError(f"the column {column!r}")
        small = Encoder(contents.part("encoder")) if "encoder" in contents.settings else None
        if small is not None and maker.gazetteer is None:
            raise ValueError("its encoder has no gazetteer to read")
        encoder: AnyEncoder | None = small
        if "adapter" in contents.settings:
            encoder = LargeEncoder(Adapter(contents.part("adapter")), small)
        widths = {len(crf.vector_weights) for crf in crfs if crf.vector_weights is not None}
        if encoder is not None and widths - {encoder.width}:
            raise ValueError("its weights do not fit its vectors")
        settings = contents.settings  # format 1 has none of the rest
        agreement, calibration = float(settings.get("agreement", 0)), settings.get("calibration", ())
        if not all(abs(number) < _LARGEST_SETTING for number in (agreement, *calibration)):
            raise ValueError("a setting is out of range")
        hidden, people, renamed = (contents.labels(name) if name in settings else [] for name in _TYPE_LISTS)
        splits_items = bool(settings.get("splits_items"))
        return cls(
            maker, crfs, encoder, splits_items, agreement, Calibration(*calibration), hidden, people, renamed
        )


def _unpickled(contents: Contents, has_cascade: bool) -> TaggerModel:
    model = TaggerModel.restore(contents)
    return model.with_cascade(None) if has_cascade else model
