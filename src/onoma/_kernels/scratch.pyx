"""Working memory for one call of a kernel, which can be had without the GIL."""

from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

cdef extern from *:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #endif
    static void ask_for_large_pages(void *start, size_t size) {
    #ifdef MADV_HUGEPAGE
        madvise((void *)((uintptr_t)start & ~(uintptr_t)4095), size, MADV_HUGEPAGE);
    #endif
    }
    """
    void ask_for_large_pages(void* start, size_t size) nogil

cdef enum:
    CACHE_LINE = 64
    LARGE = 1 << 22


cdef class Scratch:
    """All that is taken is freed with this object. One thread may use it at a time."""

    cdef void* take(self, Py_ssize_t count, Py_ssize_t size) except NULL nogil:
        """Room for so many items, starting on a cache line."""
        cdef void** block = <void**>malloc(count * size + CACHE_LINE)
        if not block:
            with gil:
                raise MemoryError()
        if count * size >= LARGE:
            ask_for_large_pages(block, count * size)
        block[0], self.last = self.last, block  # each block starts with the address of the one before
        return <void*>((<uintptr_t>block | (CACHE_LINE - 1)) + 1)

    cdef void* zeros(self, Py_ssize_t count, Py_ssize_t size) except NULL nogil:
        return memset(self.take(count, size), 0, count * size)

    def __dealloc__(self):
        cdef void** block
        while self.last:
            block, self.last = self.last, <void**>self.last[0]
            free(block)
