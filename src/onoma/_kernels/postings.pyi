import numpy as np
from numpy.typing import NDArray

def best_entries(
    postings: NDArray[np.uint64],
    bounds: NDArray[np.int64],
    handicaps: NDArray[np.float32],
    most: int,
    least_share: float,
) -> NDArray[np.int32]: ...
