import numpy as np
from numpy.typing import NDArray

def add_votes(
    scores: NDArray[np.float32],
    labels: NDArray[np.int32],
    keys: NDArray[np.uint32],
    documents: NDArray[np.int64],
    is_last: NDArray[np.uint8],
    votes: NDArray[np.float32],
    doubt: float,
    strength: float,
) -> None: ...
