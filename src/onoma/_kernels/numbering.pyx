"""Numbers the distinct words of a batch in the order in which they first occur."""

from cpython.dict cimport PyDict_GetItemWithError
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

import numpy as np


def number_given(list sentences not None):
    """The distinct tokens, the number of each token, and the length of each sentence."""
    cdef int64_t[::1] lengths = np.empty(len(sentences), np.int64)
    cdef Py_ssize_t i, at = 0, end = 0
    for i in range(lengths.shape[0]):
        lengths[i] = len(sentences[i])
        end += lengths[i]
    cdef Py_ssize_t[::1] ids = np.zeros(end, np.intp)
    cdef dict numbers = {}
    cdef PyObject* known
    end = 0
    for i in range(lengths.shape[0]):
        at, end = end, end + lengths[i]
        for token in sentences[i]:
            if at == end:
                break
            known = PyDict_GetItemWithError(numbers, token)
            if known:
                ids[at] = <object>known
            else:
                ids[at] = len(numbers)
                numbers[token] = ids[at]
            at += 1
        if at < end:
            raise ValueError("a sentence has fewer tokens than its length")
    return list(numbers), np.asarray(ids), np.asarray(lengths)
