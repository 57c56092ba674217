"""The sparse weights of a CRF's features, and their AdaGrad steps."""

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from onoma._kernels.scratch cimport Scratch
from onoma._kernels.vectors cimport add_rows, padded, prefetch

import numpy as np

cdef enum:
    BLOCK = 32  # tokens that are scored together


cdef bint are_sound(const int32_t[::1] outcomes, uint32_t width, const uint32_t[:] rows) except -1:
    """Whether the rows lie end to end, with outcomes under `width`, and each of `rows` is one of them.

    It is written as passes without branches, because loading a model waits for it.
    """
    cdef Py_ssize_t size = outcomes.shape[0], at = 0, i
    cdef uint8_t[::1] is_row = np.zeros(size + 1, np.uint8)
    cdef uint32_t highest = 0, widths = 0
    for i in range(size):
        highest = max(highest, <uint32_t>outcomes[i])
        widths += <uint32_t>outcomes[i] == width
    while at < size and highest <= width:
        is_row[at] = True
        widths -= <uint32_t>outcomes[at] == width  # which only a count may be
        at += 1 + outcomes[at]
    cdef uint8_t is_sound = size > 0 and outcomes[0] == 0 and at == size and widths == 0
    for i in range(rows.shape[0]):
        is_sound &= is_row[min(<Py_ssize_t>rows[i], size)]
    return is_sound


cdef class Weights:
    """A feature's row is an index into `outcomes`, which holds a count there and then so many outcomes.

    `values` runs beside it. An outcome is a label or a transition, under `width`. Row 0 has a count of 0.
    Kernels trust the rows that they are given: they must come from `rows`, which is checked here.
    """

    def __cinit__(self, const int32_t[::1] outcomes not None, float[::1] values not None, int width, rows):
        self.outcomes, self.values, self.width = outcomes, values, width
        if outcomes.shape[0] != values.shape[0] or not are_sound(outcomes, width, rows):
            raise ValueError("a feature's weights are out of bounds")

    def scores(self, const uint32_t[:, ::1] rows not None):
        cdef Py_ssize_t width = self.width, room = padded(self.width), start = 0, block, count, i, j
        cdef float[:, ::1] scores = np.empty((rows.shape[0], width), np.float32)
        cdef Scratch scratch = Scratch()
        cdef float* sums = <float*>scratch.take(BLOCK * room, sizeof(float))
        cdef uint32_t* queued = <uint32_t*>scratch.take(BLOCK * rows.shape[1], sizeof(uint32_t))
        cdef float** targets = <float**>scratch.take(BLOCK * rows.shape[1], sizeof(float*))
        with nogil:
            while start < rows.shape[0]:
                block, count = min(BLOCK, rows.shape[0] - start), 0
                memset(sums, 0, block * room * sizeof(float))
                for j in range(rows.shape[1]):  # by template, so that no sum waits for the one before
                    for i in range(block):
                        queued[count], targets[count] = rows[start + i, j], sums + i * room
                        count += rows[start + i, j] != 0
                self.add(queued, targets, <int>count)
                for i in range(block):
                    memcpy(&scores[start + i, 0], sums + i * room, width * sizeof(float))
                start += block
        return scores.base

    cdef void add(self, const uint32_t* rows, float** targets, int count) noexcept nogil:
        """Add each row's weights to its target, which has room for `padded(width)` scores."""
        add_rows(&self.outcomes[0], &self.values[0], self.values.shape[0], self.width, rows, targets, count)


cdef class Optimiser:
    """Sums a gradient over some tokens, then takes one step."""

    cdef Weights weights
    cdef float[::1] gradient
    cdef readonly float[::1] squares
    cdef uint32_t[::1] touched
    cdef Py_ssize_t touched_count

    def __cinit__(self, Weights weights not None):
        self.weights = weights
        self.gradient, self.squares = np.zeros((2, weights.values.shape[0]), np.float32)
        self.touched = np.empty(weights.values.shape[0], np.uint32)

    def add(self, const uint32_t[:, ::1] rows not None, const float[:, ::1] errors not None, float negligible):
        """Most tokens are soon learnt, and those whose errors are all negligible are passed over."""
        cdef const int32_t* outcomes = &self.weights.outcomes[0]
        cdef const float* error
        cdef float* gradient
        cdef int width = self.weights.width, count, j
        cdef Py_ssize_t token, template
        cdef uint32_t row
        cdef bint matters
        if rows.shape[0] != errors.shape[0] or errors.shape[1] != width:
            raise ValueError("the errors have the wrong shape")
        with nogil:
            for token in range(rows.shape[0]):
                error, matters = &errors[token, 0], False
                for j in range(width):
                    matters |= fabsf(error[j]) > negligible
                if not matters:
                    continue
                for template in range(rows.shape[1]):
                    prefetch(&self.gradient[rows[token, template]])
                for template in range(rows.shape[1]):
                    row = rows[token, template]
                    count, gradient = outcomes[row], &self.gradient[row]
                    if count and not gradient[0]:  # the place of the count is free for a mark
                        gradient[0] = 1
                        self.touched[self.touched_count] = row
                        self.touched_count += 1
                    if count == width:
                        for j in range(width):
                            gradient[1 + j] += error[j]
                    else:
                        for j in range(1, count + 1):
                            gradient[j] += error[outcomes[row + j]]

    def step(self, float rate, float damping):
        cdef float* values = &self.weights.values[0]
        cdef float* gradient = &self.gradient[0]
        cdef float* squares = &self.squares[0]
        cdef Py_ssize_t i, j, row
        with nogil:
            for i in range(self.touched_count):
                prefetch(&squares[self.touched[min(i + 8, self.touched_count - 1)]])
                row = self.touched[i]
                gradient[row] = 0
                for j in range(row + 1, row + 1 + self.weights.outcomes[row]):
                    squares[j] += gradient[j] * gradient[j]
                    values[j] -= rate * gradient[j] / sqrtf(squares[j] + damping)
                    gradient[j] = 0
            self.touched_count = 0


def draw_rows(
    const uint32_t[:, ::1] rows not None, const int64_t[::1] tokens not None, const uint8_t[::1] groups not None,
    const float[::1] group_chances not None, float chance, uint64_t seed,
):
    """The rows of some tokens, with dropout: of each feature alone, and of a group of templates together."""
    cdef uint32_t[:, ::1] drawn = np.empty((tokens.shape[0], rows.shape[1]), np.uint32)
    cdef uint32_t[256] limits
    cdef Py_ssize_t i, j
    if groups.shape[0] != rows.shape[1] or np.max(groups, initial=0) >= group_chances.shape[0]:
        raise ValueError("each template needs a group")
    if np.min(tokens, initial=0) < 0 or np.max(tokens, initial=-1) >= rows.shape[0]:
        raise IndexError("there is no such token")
    with nogil:
        for i in range(tokens.shape[0]):
            for j in range(min(group_chances.shape[0], 256)):
                seed = seed * 6364136223846793005ULL + 1442695040888963407ULL
                limits[j] = 65536 if seed >> 48 < group_chances[j] * 65536 else <uint32_t>(chance * 65536)
            for j in range(rows.shape[1]):
                seed = seed * 6364136223846793005ULL + 1442695040888963407ULL
                drawn[i, j] = rows[tokens[i], j] & -<uint32_t>(seed >> 48 >= limits[groups[j]])
    return np.asarray(drawn)
