from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.text import Strings

def number_given(sentences: list[Sequence[str]]) -> tuple[list[str], NDArray[np.intp], NDArray[np.int64]]: ...
def number_places(
    texts: Strings, owners: NDArray[np.intp], bounds: NDArray[np.int64]
) -> tuple[list[str], NDArray[np.intp]]: ...
def spell_out(words: list[str], ids: NDArray[np.int32], lengths: NDArray[np.int64]) -> list[list[str]]: ...
