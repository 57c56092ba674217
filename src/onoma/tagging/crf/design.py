"""What a CRF is trained from: templates, labelled tokens and settings."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.tagging.crf.templates import Columns, Template


@dataclass(frozen=True)
class Settings:
    epochs: int = 20
    patience: int = 5
    rate: float = 0.15
    """For a hundred templates or more. With fewer, each weight has further to go, and the rate is raised."""
    damping: float = 0.1
    dropout: float = 0.4
    group_dropout: float = 0.35
    vector_rate: float = 0.05
    vector_dropout: float = 0.4
    error_cost: float = 2.0
    miss_cost: float = 1.0
    """The margins by which a right label must beat a wrong one, and further a name's label must beat O."""
    hard_miss_cost: float = 3.5
    """For hard tokens. Without it, a tagger of text with no capitals misses far more than it invents."""
    tempering: float = 0.25
    """The margins leave the weights too large for probabilities. Scaling them all changes no best path."""
    fewest: int = 1
    full_from: float = 0.25
    """Times the number of labels: a feature seen in so many names gets a weight for every label."""
    size_limit: tuple[int, int] | None = None
    """The most features and weights to keep. The rest go early, so that these learn to do without them."""


class Design(NamedTuple):
    states: Sequence[Template]
    edges: Sequence[Template] = ()
    learns_transitions: bool = True
    dropped_together: Sequence[Collection[tuple[str, int]]] = ()
    """Groups of parts. In training, a token sometimes loses every feature with a part of one group."""
    tied: Sequence[int] = (0,)
    """O, and any labels whose scores rise and fall with it, so that training never chooses among them."""
    only: Sequence[int] = ()
    """If there are any, no other label's scores change."""

    @property
    def columns(self) -> set[str]:
        return {column for template in (*self.states, *self.edges) for column, _ in template.parts}


class Targets(NamedTuple):
    """Holds the right labels of some sentences. The chains that the CRF sees may be stretches of them."""

    labels: NDArray[np.int32]
    label_sets: NDArray[np.uint8]
    """A label past the last stands for a row of these, whose labels over 0 may be the right one."""
    chain_starts: NDArray[np.int64]
    chain_lengths: NDArray[np.int64]
    is_hard: NDArray[np.bool_]
    hiding_costs: NDArray[np.float32]
    """For each chain: what a right path loses for each label of a set that has a 2 there."""


class Labelled(NamedTuple):
    """Holds whole sentences, from which features are drawn, with their targets."""

    columns: Columns
    lengths: NDArray[np.int64]
    targets: Targets
    vectors: Callable[[], NDArray[np.float32]] | None = None
    """Works out a vector for each token, which the CRF reads beside the features."""
    fixed_scores: Callable[[NDArray[np.float32] | None], NDArray[np.float32]] | None = None
    """Works out, given those vectors, the scores to which the CRF learns to add."""


Shards = Sequence[Callable[[], Labelled]]
"""Text in parts, each made only when it is needed, so that the whole need not fit in memory."""


class Lesson(NamedTuple):
    """Holds all that one run of training reads. `dev` decides when it stops, and may be empty."""

    design: Design
    settings: Settings
    text: Shards
    dev: Shards


def is_unmarked(
    found: NDArray[np.int32], labels: NDArray[np.int32], label_sets: NDArray[np.uint8]
) -> NDArray[np.bool_]:
    """For each token: whether the label found is one of a set, and so neither right nor wrong."""
    size = label_sets.shape[1]
    return np.asarray(np.vstack([np.zeros((size, size), np.uint8), label_sets])[labels, found] > 0)
