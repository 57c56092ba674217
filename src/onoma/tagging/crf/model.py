"""A linear-chain CRF over columns of hashes. It knows nothing of words or names."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.lattice import Lattice
from onoma.formats.model_file import Contents
from onoma.tagging.crf.features import Features
from onoma.tagging.crf.scheme import MAX_TYPES, Scheme
from onoma.tagging.crf.templates import Columns


class Sequences(NamedTuple):
    """Sentences end to end, as the rows of their tokens' features."""

    state_rows: NDArray[np.uint32]
    edge_rows: NDArray[np.uint32]
    lengths: NDArray[np.int64]

    def chains(self, tokens: NDArray[np.int64], lengths: NDArray[np.int64]) -> "Sequences":
        """Some of the tokens, as chains of these lengths."""
        return Sequences(self.state_rows[tokens], self.edge_rows[tokens], lengths)


@dataclass
class Crf:
    scheme: Scheme
    states: Features
    edges: Features
    transitions: NDArray[np.float32]

    @property
    def columns(self) -> set[str]:
        return {*self.states.templates.columns, *self.edges.templates.columns}

    def sequences(self, columns: Columns, lengths: NDArray[np.int64]) -> Sequences:
        return Sequences(self.states.rows(columns, lengths), self.edges.rows(columns, lengths), lengths)

    def lattice(self, sequences: Sequences) -> Lattice:
        scores = self.states.weights.scores(sequences.state_rows)
        return self.lattice_of(scores, sequences.edge_rows, sequences.lengths)

    def lattice_of(
        self, scores: NDArray[np.float32], edge_rows: NDArray[np.uint32], lengths: NDArray[np.int64]
    ) -> Lattice:
        return Lattice(self.scheme.numbers, self.transitions, scores, self.edges.weights, edge_rows, lengths)

    def contents(self) -> Contents:
        contents = Contents({"types": self.scheme.types}, {"transitions": self.transitions})
        contents.add("states", self.states.contents())
        contents.add("edges", self.edges.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("types", "states", "edges", "transitions")
        types = contents.labels("types")
        if not 0 < len(types) <= MAX_TYPES:
            raise ValueError(f"it has {len(types)} types")
        scheme = Scheme(types)
        return cls(
            scheme,
            Features.restore(contents.part("states"), scheme.size),
            Features.restore(contents.part("edges"), scheme.pairs),
            contents.array("transitions", np.float32, scheme.pairs),
        )


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers of several ranges, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
