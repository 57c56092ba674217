"""What each of the papers' methods learns from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from onoma.running import Report


@dataclass(frozen=True)
class TrainingSet:
    counts: csr_array
    """A row for each name and a column for each term. Learning may overwrite it."""
    labels: NDArray[np.int64]
    class_count: int
    weighted: bool
    """Whether the method takes TF.IDF, and not the counts."""
    seed: int
    report: Report
