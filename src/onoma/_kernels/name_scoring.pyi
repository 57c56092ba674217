import numpy as np
from numpy.typing import NDArray

from onoma._kernels.text import Folding, Strings

def name_keys(folding: Folding, names: Strings) -> NDArray[np.uint64]: ...
def known_keys(folding: Folding, names: Strings) -> NDArray[np.uint64]: ...

class Scorer:
    portable: bool
    def __init__(
        self,
        folding: Folding,
        rows: NDArray[np.uint8],
        hidden_weights: NDArray[np.int16],
        hidden_bias: NDArray[np.int32],
        output_weights: NDArray[np.float32],
        output_bias: NDArray[np.float32],
        known: NDArray[np.uint32],
        letterless: int,
        feature_set: int,
    ) -> None: ...
    def score(self, names: Strings) -> NDArray[np.float32]: ...
