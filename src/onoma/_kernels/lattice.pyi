import numpy as np
from numpy.typing import NDArray

from onoma._kernels.weights import Weights

def layout(types: int) -> tuple[NDArray[np.int32], ...]: ...

class Lattice:
    def __init__(
        self,
        transitions: NDArray[np.float32],
        states: NDArray[np.float32],
        edges: Weights,
        edge_rows: NDArray[np.uint32],
        lengths: NDArray[np.int64],
    ) -> None: ...
    def decode(self, with_confidence: bool) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
    def type_marginals(self) -> NDArray[np.float32]: ...
    def gradient(
        self,
        gold: NDArray[np.int32],
        label_sets: NDArray[np.uint8],
        miss_costs: NDArray[np.float32],
        error_cost: float,
        hiding_costs: NDArray[np.float32],
    ) -> tuple[float, NDArray[np.float32], NDArray[np.float32], NDArray[np.float64]]: ...
