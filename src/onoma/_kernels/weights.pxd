from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef class Weights:
    cdef const int32_t[::1] outcomes
    cdef float[::1] values
    cdef readonly int width

    cdef void add(self, const uint32_t* rows, float** targets, int count) noexcept nogil
