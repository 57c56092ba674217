from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.columns import Marks
from onoma._kernels.name_scoring import Scorer
from onoma._kernels.text import Strings

COARSE: tuple[str, ...]
LONGEST_NAME: int
WORD_COLUMNS: tuple[str, ...]
TOKEN_COLUMNS: tuple[str, ...]

def gazetteer_columns(
    marks: Marks,
    words: Strings,
    scorer: Scorer,
    coarse: NDArray[np.int32],
    known_words: NDArray[np.uint32],
    known_names: NDArray[np.uint32],
    skeletons: NDArray[np.uint32],
    wanted: Collection[str],
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]: ...
