"""The sparse half of training the fast name model: drawing features, summing their rows, updating them."""

from libc.math cimport sqrtf
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc

from onoma._kernels.name_features cimport MAX_FEATURES, PAGE_ROWS, PLACES, Features, Table, extract
from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport Folding, Strings
from onoma._kernels.vectors cimport LANES, prefetch, sum_rows, update_rows

import numpy as np


cdef inline bint happens(uint64_t* state, uint32_t chance) noexcept nogil:
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return state[0] >> 48 < chance


cdef class Batch:
    """The features of some names, less those dropped at random, as rows of the table."""

    cdef float[:, ::1] table
    cdef uint32_t* rows
    cdef int[::1] bounds  # of each place of each name

    def __cinit__(
        self, Folding folding not None, Strings names not None, const int64_t[::1] chosen not None,
        float[:, ::1] table not None, float feature_dropout=0, float word_dropout=0, uint64_t seed=0,
    ):
        cdef Py_ssize_t count = chosen.shape[0], capacity = 0, i
        if table.shape[1] != LANES or table.shape[0] % PAGE_ROWS or not table.shape[0]:
            raise ValueError("the table has the wrong shape")
        if count and not 0 <= np.min(chosen) <= np.max(chosen) < names.count:
            raise ValueError("there is no such name")
        self.table = table
        self.bounds = np.zeros(count * PLACES + 1, np.intc)
        cdef uint32_t feature_chance = <uint32_t>(feature_dropout * 65536)
        cdef uint32_t word_chance = <uint32_t>(word_dropout * 65536)
        cdef uint32_t* rows = NULL
        cdef uint64_t dropped
        cdef Table unfetched = Table(<uint32_t>table.shape[0], <const uint8_t*>&table[0, 0], 0)
        cdef int total = 0, place, j
        cdef Scratch scratch = Scratch()
        cdef Features* features = <Features*>scratch.take(1, sizeof(Features))
        with nogil:
            for i in range(count):
                if total + MAX_FEATURES > capacity:
                    capacity = 2 * capacity + 80 * count + MAX_FEATURES
                    rows = <uint32_t*>realloc(self.rows, capacity * sizeof(uint32_t))
                    if not rows:
                        break
                    self.rows = rows
                prefetch(&names.views[chosen[min(i + 8, count - 1)]])
                prefetch(names.views[chosen[min(i + 4, count - 1)]].data)
                dropped = 0
                for j in range(8):
                    dropped = dropped << 1 | happens(&seed, word_chance)
                extract(folding, &names.views[chosen[i]], unfetched, dropped, features)
                for place in range(PLACES):
                    for j in range(features.bounds[place], features.bounds[place + 1]):
                        rows[total] = features.rows[j]
                        total += not happens(&seed, feature_chance)
                    self.bounds[i * PLACES + place + 1] = total
        if count and not rows:
            raise MemoryError()

    def __dealloc__(self):
        free(self.rows)

    def features(self):
        """The rows of each place of each name."""
        return [
            [self.rows[j] for j in range(self.bounds[i], self.bounds[i + 1])]
            for i in range(self.bounds.shape[0] - 1)
        ]

    def pool(self):
        """For each name, the sum of each place's rows over the root of their number."""
        cdef Py_ssize_t groups = self.bounds.shape[0] - 1, i
        cdef float[:, ::1] pooled = np.empty((groups, LANES), np.float32)
        cdef int start
        with nogil:
            for i in range(groups):
                start = self.bounds[i]
                sum_rows(
                    &self.table[0, 0], self.rows + start, self.bounds[i + 1] - start,
                    self.bounds[groups] - start, &pooled[i, 0],
                )
        return np.asarray(pooled).reshape(-1, PLACES * LANES)

    def update(self, const float[:, ::1] gradient not None, float rate, float damping, uint32_t half):
        """Step the even or the odd rows against the gradient of what `pool` gave.

        Each row has one writer and one order of updates, so two threads give the result of one.
        """
        cdef Py_ssize_t groups = self.bounds.shape[0] - 1, i
        if gradient.shape[0] * PLACES != groups or gradient.shape[1] != PLACES * LANES:
            raise ValueError("the gradient has the wrong shape")
        cdef uint32_t[::1] own = np.empty(self.bounds[groups] + 1, np.uint32)
        cdef int[::1] bounds = np.zeros(groups + 1, np.intc)
        cdef int total = 0, j
        with nogil:
            for i in range(groups):
                for j in range(self.bounds[i], self.bounds[i + 1]):
                    own[total] = self.rows[j]
                    total += self.rows[j] & 1 == half
                bounds[i + 1] = total
            for i in range(groups):
                if bounds[i + 1] > bounds[i]:
                    update_rows(
                        &self.table[0, 0], &own[bounds[i]], bounds[i + 1] - bounds[i], total - bounds[i],
                        &gradient[0, 0] + i * LANES, 1 / sqrtf(self.bounds[i + 1] - self.bounds[i]), rate, damping,
                    )
