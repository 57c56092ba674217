from libc.stdint cimport uint32_t, uint64_t

from onoma._kernels.text cimport mix
from onoma._kernels.vectors cimport find_codes

# The rows of ATTRIBUTES, and the values of CASE.
cdef enum:
    WORD, KEY, CASE, SHAPE, SCRIPT, LENGTH, SKELETON, FIRST_PART, LAST_PART, PREFIX_1
cdef enum:
    AFFIXES = 6
    SUFFIX_1 = PREFIX_1 + AFFIXES
    STEM = SUFFIX_1 + AFFIXES
    STEM_KEY, ENDING, STEM_SKELETON, CONSONANTS, GRAM_1
cdef enum:
    GRAMS = 6
    ATTRIBUTE_COUNT = GRAM_1 + GRAMS
cdef enum:
    SYMBOLS, DIGITS, UNCASED, LOWER, CAPITALISED, UPPER, MIXED


cdef inline uint32_t finish(uint64_t state) noexcept nogil:
    """Never 0, which stands for an absent value."""
    return max(<uint32_t>(mix(state, 0) >> 32), <uint32_t>1)


cdef inline uint32_t combined(uint32_t first, uint32_t second) noexcept nogil:
    return finish(mix(mix(1, first), second))


cdef inline void find_all(
    const uint32_t[::1] table, const uint32_t* keys, Py_ssize_t count, uint32_t* codes
) noexcept nogil:
    """The table must not be empty. `codes` may be `keys`."""
    find_codes(&table[0], <uint32_t>table.shape[0], keys, count, codes)
