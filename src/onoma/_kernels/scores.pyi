import numpy as np
from numpy.typing import NDArray

from onoma._kernels.templates import Expander
from onoma._kernels.weights import Weights

REACH: int

def summed_weights(
    expander: Expander,
    slots: NDArray[np.uint32],
    weights: Weights,
    likenesses: NDArray[np.uint8],
    groups: NDArray[np.int32],
    members: NDArray[np.int32],
) -> NDArray[np.float32]: ...
