"""Arrays placed where kernels read them fastest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_PAGE = 4096


def page_aligned(array: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a page, and so on a cache line. NumPy asks for large pages where it can."""
    spare = np.empty(array.nbytes + _PAGE, np.uint8)
    copy = spare[-spare.ctypes.data % _PAGE :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
