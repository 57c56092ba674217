cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from onoma._kernels.text cimport next_slot, reduce


@cython.final
cdef class Numbering:
    cdef uint32_t* slots  # a number plus one
    cdef uint64_t* keys
    cdef uint32_t size, count

    cdef void clear(self, Py_ssize_t most) noexcept nogil

    cdef inline Py_ssize_t slot_of(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t slot = reduce(key, self.size)
        while self.slots[slot] and self.keys[self.slots[slot] - 1] != key:
            slot = next_slot(slot, self.size)
        return slot

    cdef inline int32_t find(self, uint64_t key) noexcept nogil:
        """Give the key's number, or -1 if it has none."""
        return self.slots[self.slot_of(key)] - 1

    cdef inline int32_t number(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t slot = self.slot_of(key)
        if not self.slots[slot]:
            self.keys[self.count] = key
            self.slots[slot] = self.count = self.count + 1
        return self.slots[slot] - 1
