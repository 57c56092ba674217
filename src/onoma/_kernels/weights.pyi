import numpy as np
from numpy.typing import NDArray

class Weights:
    width: int
    def __init__(
        self, outcomes: NDArray[np.int32], values: NDArray[np.float32], width: int, rows: NDArray[np.uint32]
    ) -> None: ...
    def scores(self, rows: NDArray[np.uint32]) -> NDArray[np.float32]: ...

class Optimiser:
    squares: memoryview
    def __init__(self, weights: Weights) -> None: ...
    def add(self, rows: NDArray[np.uint32], errors: NDArray[np.float32], negligible: float) -> None: ...
    def step(self, rate: float, damping: float) -> None: ...

def draw_rows(
    rows: NDArray[np.uint32],
    tokens: NDArray[np.int64],
    groups: NDArray[np.uint8],
    group_chances: NDArray[np.float32],
    chance: float,
    seed: int,
) -> NDArray[np.uint32]: ...
