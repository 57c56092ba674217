import numpy as np
from numpy.typing import NDArray

from onoma._kernels.text import Folding, Strings

class Batch:
    def __init__(
        self,
        folding: Folding,
        names: Strings,
        chosen: NDArray[np.int64],
        table: NDArray[np.float32],
        feature_dropout: float = 0,
        word_dropout: float = 0,
        seed: int = 0,
    ) -> None: ...
    def features(self) -> list[list[int]]: ...
    def pool(self) -> NDArray[np.float32]: ...
    def update(self, gradient: NDArray[np.float32], rate: float, damping: float, half: int) -> None: ...
