cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from onoma._kernels.name_features cimport Features
from onoma._kernels.text cimport Folding, View


@cython.final
cdef class Scorer:
    cdef Folding folding
    cdef const uint8_t[:, ::1] rows
    cdef const int16_t[::1] hidden_weights
    cdef const int32_t[::1] hidden_bias
    cdef const float[:, ::1] output_weights
    cdef const float[::1] output_bias
    cdef const uint32_t[::1] known
    cdef int feature_set, classes, class_bits, letterless
    cdef public bint portable  # leave out the code for one instruction set, to check that it agrees

    cdef int score_views(self, const View* names, Py_ssize_t count, float* out) except -1 nogil
    cdef void answer(self, const Features* features, float* out) noexcept nogil
    cdef Py_ssize_t first_slot(self, uint64_t key) noexcept nogil
    cdef void recall(self, uint64_t key, float* out) noexcept nogil
