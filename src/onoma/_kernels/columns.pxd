from libc.stdint cimport int64_t, uint8_t, uint32_t

cdef enum:
    LONGEST_RUN = 12  # of words that may be a name


cdef class Marks:
    cdef readonly object attributes, starts, sentences, documents, cases, is_first, is_last, is_cased
    cdef const uint32_t[:, ::1] of_words
    cdef const Py_ssize_t[::1] ids
    cdef const int64_t[::1] lengths
    cdef Py_ssize_t count, word_count
    # The same arrays, for kernels.
    cdef int64_t* document
    cdef uint32_t* case
    cdef uint8_t* first
    cdef uint8_t* last
    cdef uint8_t* cased
    cdef uint8_t* capital

    cdef void mark(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil

    cdef inline uint32_t attribute(self, int attribute, Py_ssize_t token) noexcept nogil:
        return self.of_words[attribute, self.ids[token]]

    cdef inline bint next_run(self, const uint8_t* marked, Py_ssize_t* start, Py_ssize_t* end) noexcept nogil:
        """Move on from `end` to the next run of marked tokens in a sentence that is short enough to be a name."""
        cdef Py_ssize_t token = end[0]
        while True:
            while token < self.count and not marked[token]:
                token += 1
            if token == self.count:
                return False
            start[0] = token
            while not self.last[token] and marked[token + 1]:
                token += 1
            end[0] = token = token + 1
            if end[0] - start[0] <= LONGEST_RUN:
                return True
