import numpy as np
from numpy.typing import NDArray

class Expander:
    def __init__(
        self,
        columns: NDArray[np.uint32],
        lengths: NDArray[np.int64],
        parts: NDArray[np.int32],
        seeds: NDArray[np.uint32],
    ) -> None: ...
    def keys(self, template: int) -> NDArray[np.uint64]: ...
    def rows(self, slots: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
