from typing import Any

import numpy as np
from numpy.typing import NDArray

class Tables:
    def __init__(self, **arrays: NDArray[Any]) -> None: ...

class Words:
    def __init__(self, *arrays: NDArray[Any]) -> None: ...

def align(
    tables: Tables, left: Words, right: Words, pairs: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
