from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

class ByWord:
    def __getitem__(self, tokens: slice | NDArray[np.intp]) -> NDArray[np.uint32]: ...

def by_word(names: Sequence[str], matrix: NDArray[np.uint32], ids: NDArray[np.intp]) -> dict[str, ByWord]: ...

class Expander:
    def __init__(
        self,
        columns: Sequence[NDArray[np.uint32] | ByWord],
        lengths: NDArray[np.int64],
        parts: NDArray[np.int32],
        seeds: NDArray[np.uint32],
    ) -> None: ...
    def keys(self, template: int) -> NDArray[np.uint64]: ...
    def rows(self, slots: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
