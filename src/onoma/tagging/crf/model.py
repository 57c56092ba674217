"""A linear-chain CRF over columns of hashes. It knows nothing of words or names."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.encoder import add_products
from onoma._kernels.lattice import Lattice
from onoma.formats.model_file import Contents, padded_width
from onoma.tagging.crf.features import Features
from onoma.tagging.crf.repeats import Repeating
from onoma.tagging.crf.scheme import MAX_TYPES, Scheme
from onoma.tagging.crf.templates import Columns

VECTOR_WIDTH = 64  # fixed by the kernel


class Sequences(NamedTuple):
    """Sentences end to end, as the rows of their tokens' features."""

    state_rows: NDArray[np.uint32]
    edge_rows: NDArray[np.uint32]
    lengths: NDArray[np.int64]
    vectors: NDArray[np.float32] | NDArray[np.float16] | None = None
    fixed_scores: NDArray[np.float32] | None = None
    """Added to what the features and vectors give."""

    def chains(self, tokens: NDArray[np.int64], lengths: NDArray[np.int64]) -> "Sequences":
        """Some of the tokens, as chains of these lengths."""
        vectors = None if self.vectors is None else self.vectors[tokens]
        fixed = None if self.fixed_scores is None else self.fixed_scores[tokens]
        return Sequences(self.state_rows[tokens], self.edge_rows[tokens], lengths, vectors, fixed)


class Inherited(NamedTuple):
    """In a taught CRF, the features of the one that was first trained. Teaching never changes them."""

    features: Features
    labels: NDArray[np.int32]
    """For each label of the taught CRF, the old label whose score it starts from."""

    def contents(self) -> Contents:
        contents = Contents({"width": self.features.weights.width}, {"labels": self.labels})
        contents.add("features", self.features.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents, scheme: Scheme) -> Self:
        contents.refuse_unknown("width", "labels", "features")
        width, labels = contents.settings["width"], contents.array("labels", np.int32, scheme.size)
        if not 0 <= labels.min() <= labels.max() < width <= scheme.size:
            raise ValueError("its labels do not fit those that it inherits")
        return cls(Features.restore(contents.part("features"), width), labels)


@dataclass
class Crf:
    scheme: Scheme
    states: Features
    edges: Features
    transitions: NDArray[np.float32]
    vector_weights: NDArray[np.float32] | None = None
    """From a token's vector to its labels' scores, with `padded_width` columns."""
    inherited: Inherited | None = None

    @property
    def columns(self) -> set[str]:
        inherited = self.inherited.features.templates.columns if self.inherited else ()
        return {*self.states.templates.columns, *self.edges.templates.columns, *inherited}

    def scores(
        self, columns: Columns, lengths: NDArray[np.int64], repeating: Repeating
    ) -> NDArray[np.float32]:
        """A new matrix with the summed weights of each token's features."""
        scores = self.states.scores(columns, lengths, repeating)
        if self.inherited:
            features, labels = self.inherited
            scores += features.scores(columns, lengths, repeating).take(labels, axis=1)
        return scores

    def outer_codes(self, labels: NDArray[np.int32]) -> NDArray[np.uint32]:
        """These labels as a column for the CRF within. Teaching renumbers the labels, but not their codes."""
        return ((self.inherited.labels[labels] if self.inherited else labels) + 1).astype(np.uint32)

    def sequences(
        self, columns: Columns, lengths: NDArray[np.int64], vectors: NDArray[np.float32] | None = None
    ) -> Sequences:
        rows = self.states.rows(columns, lengths), self.edges.rows(columns, lengths)
        if not self.inherited:
            return Sequences(*rows, lengths, vectors)
        features, labels = self.inherited
        fixed = features.weights.scores(features.rows(columns, lengths)).take(labels, axis=1)
        return Sequences(*rows, lengths, vectors, fixed)

    def scores_of(self, sequences: Sequences) -> NDArray[np.float32]:
        scores = self.states.weights.scores(sequences.state_rows)
        if sequences.fixed_scores is not None:
            scores += sequences.fixed_scores
        if sequences.vectors is not None and self.vector_weights is not None:
            add_products(sequences.vectors.astype(np.float32, copy=False), self.vector_weights, scores)
        return scores

    def lattice(self, sequences: Sequences) -> Lattice:
        return self.lattice_of(self.scores_of(sequences), sequences.edge_rows, sequences.lengths)

    def lattice_of(
        self, scores: NDArray[np.float32], edge_rows: NDArray[np.uint32], lengths: NDArray[np.int64]
    ) -> Lattice:
        return Lattice(self.transitions, scores, self.edges.weights, edge_rows, lengths)

    def contents(self) -> Contents:
        contents = Contents({"types": self.scheme.types}, {"transitions": self.transitions})
        if self.vector_weights is not None:
            contents.arrays["vector_weights"] = self.vector_weights
        contents.add("states", self.states.contents())
        contents.add("edges", self.edges.contents())
        if self.inherited:
            contents.add("inherited", self.inherited.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("types", "states", "edges", "transitions", "vector_weights", "inherited")
        types = contents.labels("types")
        if not 0 < len(types) <= MAX_TYPES:
            raise ValueError(f"it has {len(types)} types")
        scheme = Scheme(types)
        states = Features.restore(contents.part("states"), scheme.size)
        edges = Features.restore(contents.part("edges"), scheme.pairs)
        crf = cls(scheme, states, edges, contents.array("transitions", np.float32, scheme.pairs))
        if "vector_weights" in contents.arrays:
            crf.vector_weights = contents.array("vector_weights", np.float32, None, padded_width(scheme.size))
        if "inherited" in contents.settings:
            if states.keys is None:
                raise ValueError("its taught features have no keys")
            crf.inherited = Inherited.restore(contents.part("inherited"), scheme)
        return crf


def no_vector_weights(width: int, scheme: Scheme) -> NDArray[np.float32]:
    return np.zeros((width, padded_width(scheme.size)), np.float32)


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers of several ranges, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
