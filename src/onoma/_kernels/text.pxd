from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

# Folded text is a run of units: a code point with its kind and flags in the bits above it.
# A table entry is a unit, whose code point is 0 if it stays as it is, or else
# SEQUENCE | offset << 8 | length, which points at any other number of units.
cdef enum:
    CODE = 0x1FFFFF
    KIND = 3 << 21
    LETTER = 0
    DIGIT = 1 << 21
    SYMBOL = 2 << 21
    SPACE = 3 << 21
    FOREIGN = 1 << 23  # a letter outside a-z
    DENSE = 1 << 24  # says as much as a word does: Han
    COMPOSES = 1 << 25  # may join the unit before it
    BLANK = (3 << 21) | 32
    MAX_UNITS = 256
    LONGEST_PROBE = 1024  # in a hash table; only a damaged one gets near it


ctypedef struct View:
    const void* data
    Py_ssize_t length
    int width


cdef class Strings:
    cdef tuple owners
    cdef View* views
    cdef readonly Py_ssize_t count


cdef class Folding:
    cdef const uint32_t[::1] fold_pages, roman_pages, case_pages, entries, sequences, composed
    cdef const uint64_t[::1] pairs

    cdef int fold(self, const View* text, uint32_t* units) noexcept nogil
    cdef int romanise(self, const uint32_t* units, int length, uint32_t* roman) noexcept nogil
    cdef int append(self, uint32_t unit, uint32_t* units, int length) noexcept nogil


cdef inline uint32_t read(const View* text, Py_ssize_t position) noexcept nogil:
    if text.width == 1:
        return (<const uint8_t*>text.data)[position]
    if text.width == 2:
        return (<const uint16_t*>text.data)[position]
    return (<const uint32_t*>text.data)[position]


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept nogil:
    """One step of the hash. It is part of the model format."""
    return ((state << 29 | state >> 35) ^ value) * 0x9E3779B97F4A7C15ULL


cdef inline uint32_t reduce(uint64_t state, uint32_t size) noexcept nogil:
    """A hash as a number below size."""
    return <uint32_t>((state >> 32) * size >> 32)


cdef inline uint32_t consonant(uint32_t unit) noexcept nogil:
    """A letter's class of sounds, on which spellings in different scripts mostly agree; 0 for a vowel."""
    cdef const char* sounds = b"\0bkd\0fk\0\0\0klmn\0bkrsd\0fvs\0s"
    return sounds[unit - ord("a")] if unit - ord("a") < 26 else 0


cdef inline Py_ssize_t next_slot(Py_ssize_t slot, Py_ssize_t size) noexcept nogil:
    return slot + 1 if slot + 1 < size else 0
