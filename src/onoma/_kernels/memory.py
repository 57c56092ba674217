"""Arrays placed where kernels read them fastest."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_PAGE = 4096


def page_aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a page, and so on a cache line. NumPy asks for large pages where it can."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.empty(size + _PAGE, np.uint8)
    return np.ndarray(shape, dtype, spare, -spare.ctypes.data % _PAGE)


def page_aligned(array: NDArray[Any]) -> NDArray[Any]:
    copy = page_aligned_empty(array.shape, array.dtype)
    copy[...] = array
    return copy
