from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def number_given(sentences: list[Sequence[str]]) -> tuple[list[str], NDArray[np.intp], NDArray[np.int64]]: ...
