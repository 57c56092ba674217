import numpy as np
from numpy.typing import NDArray

ENTRY: np.dtype[np.void]

def count_pairs(
    table: NDArray[np.void],
    room: int,
    keys: NDArray[np.uint64],
    outcomes: NDArray[np.int32],
    counts: NDArray[np.uint32],
) -> int: ...
