"""A linear-chain CRF over columns of hashes. It knows nothing of words or names."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.encoder import add_products
from onoma._kernels.lattice import Lattice
from onoma.formats.model_file import Contents
from onoma.tagging.crf.features import Features
from onoma.tagging.crf.scheme import MAX_TYPES, Scheme
from onoma.tagging.crf.templates import Columns

# Fixed by the kernel.
VECTOR_WIDTH = 64
_LABEL_BLOCK = 24


class Sequences(NamedTuple):
    """Sentences end to end, as the rows of their tokens' features."""

    state_rows: NDArray[np.uint32]
    edge_rows: NDArray[np.uint32]
    lengths: NDArray[np.int64]
    vectors: NDArray[np.float32] | None = None

    def chains(self, tokens: NDArray[np.int64], lengths: NDArray[np.int64]) -> "Sequences":
        """Some of the tokens, as chains of these lengths."""
        vectors = None if self.vectors is None else self.vectors[tokens]
        return Sequences(self.state_rows[tokens], self.edge_rows[tokens], lengths, vectors)


@dataclass
class Crf:
    scheme: Scheme
    states: Features
    edges: Features
    transitions: NDArray[np.float32]
    vector_weights: NDArray[np.float32] | None = None
    """From a token's vector to its labels' scores, in the shape that `vector_shape` gives."""

    @property
    def columns(self) -> set[str]:
        return {*self.states.templates.columns, *self.edges.templates.columns}

    def sequences(
        self, columns: Columns, lengths: NDArray[np.int64], vectors: NDArray[np.float32] | None = None
    ) -> Sequences:
        rows = self.states.rows(columns, lengths), self.edges.rows(columns, lengths)
        return Sequences(*rows, lengths, vectors)

    def lattice(self, sequences: Sequences) -> Lattice:
        scores = self.states.weights.scores(sequences.state_rows)
        if sequences.vectors is not None and self.vector_weights is not None:
            add_products(sequences.vectors, self.vector_weights, scores)
        return self.lattice_of(scores, sequences.edge_rows, sequences.lengths)

    def lattice_of(
        self, scores: NDArray[np.float32], edge_rows: NDArray[np.uint32], lengths: NDArray[np.int64]
    ) -> Lattice:
        return Lattice(self.scheme.numbers, self.transitions, scores, self.edges.weights, edge_rows, lengths)

    def contents(self) -> Contents:
        contents = Contents({"types": self.scheme.types}, {"transitions": self.transitions})
        if self.vector_weights is not None:
            contents.arrays["vector_weights"] = self.vector_weights
        contents.add("states", self.states.contents())
        contents.add("edges", self.edges.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("types", "states", "edges", "transitions", "vector_weights")
        types = contents.labels("types")
        if not 0 < len(types) <= MAX_TYPES:
            raise ValueError(f"it has {len(types)} types")
        scheme, has_vectors = Scheme(types), "vector_weights" in contents.arrays
        return cls(
            scheme,
            Features.restore(contents.part("states"), scheme.size),
            Features.restore(contents.part("edges"), scheme.pairs),
            contents.array("transitions", np.float32, scheme.pairs),
            contents.array("vector_weights", np.float32, *vector_shape(scheme)) if has_vectors else None,
        )


def vector_shape(scheme: Scheme) -> tuple[int, int]:
    """The labels are padded for the kernel."""
    return VECTOR_WIDTH, scheme.size + -scheme.size % _LABEL_BLOCK


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers of several ranges, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
