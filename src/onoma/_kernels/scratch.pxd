cdef class Scratch:
    cdef void** last

    cdef void* take(self, Py_ssize_t count, Py_ssize_t size) except NULL nogil
    cdef void* zeros(self, Py_ssize_t count, Py_ssize_t size) except NULL nogil
