cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from onoma._kernels.scratch cimport Scratch

cdef enum:
    BLOCK = 256  # tokens that are expanded together


ctypedef struct Column:
    const uint32_t* values
    const Py_ssize_t* ids  # NULL if there is a value for each token


ctypedef struct Block:
    Py_ssize_t start
    int count
    int32_t tokens[BLOCK]  # counted from `start`


# A part of a template, as the tokens of one block read it.
ctypedef struct Reading:
    Column column
    const int32_t* room  # how many tokens the sentence has on the side of the offset
    Py_ssize_t offset, distance


@cython.final
cdef class Expander:
    cdef Scratch scratch
    cdef tuple owners
    cdef Column* columns
    cdef Py_ssize_t count
    cdef int32_t* before  # how many tokens of its sentence each token has on either side
    cdef int32_t* after
    cdef const int32_t[:, :, ::1] parts
    cdef const uint32_t[::1] seeds

    cdef Column checked(self, column) except *
    cdef int expand(self, int template, const Block* block, int32_t* tokens, uint64_t* keys) noexcept nogil
    cdef Reading reading(self, int template, int part, Py_ssize_t start) noexcept nogil
    cdef bint next_block(self, Block* block) noexcept nogil


cdef inline uint64_t value_at(Reading reading, Py_ssize_t token) noexcept nogil:
    cdef Py_ssize_t beyond = reading.distance - reading.room[token]
    if beyond > 0:  # each place beyond the sentence has a value of its own, as in CRF++
        return 1ULL << 32 | <uint32_t>(-beyond if reading.offset < 0 else beyond)
    if reading.column.ids:
        return reading.column.values[reading.column.ids[token + reading.offset]]
    return reading.column.values[token + reading.offset]
