"""Reads Python strings in place, and folds and romanises them by table."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_FromKindAndData, PyUnicode_GET_LENGTH, PyUnicode_KIND


cdef class Strings:
    """A batch of strings that kernels may read without the GIL. None is the empty string."""

    def __cinit__(self, strings):
        self.owners = tuple(strings)
        self.count = len(self.owners)
        self.views = <View*>PyMem_Malloc((self.count + 1) * sizeof(View))
        if not self.views:
            raise MemoryError()
        cdef Py_ssize_t i
        for i in range(self.count):
            text = self.owners[i]
            if isinstance(text, str):
                self.views[i] = View(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text))
            elif text is None:
                self.views[i] = View(NULL, 0, 1)
            else:
                raise TypeError(f"expected a string, not {type(text).__name__}")

    def __dealloc__(self):
        PyMem_Free(self.views)


def longer_than(list cells not None, Py_ssize_t limit):
    """The positions of the strings that have more code points than this."""
    cdef Py_ssize_t i
    return [i for i in range(len(cells)) if isinstance(cells[i], str) and PyUnicode_GET_LENGTH(cells[i]) > limit]


ctypedef fused Code:
    uint8_t
    uint16_t
    uint32_t


cdef inline int fold_codes(Folding folding, const Code* codes, Py_ssize_t count, uint32_t* units) noexcept nogil:
    """Capitals and blanks take no branch, since they are hard to foresee."""
    cdef const uint32_t* pages = &folding.fold_pages[0]
    cdef const uint32_t* entries = &folding.entries[0]
    cdef Py_ssize_t position
    cdef uint32_t code, entry, last = BLANK, i
    cdef int length = 0
    for position in range(count):
        if length == MAX_UNITS:
            break
        code = codes[position]
        entry = entries[pages[code >> 8] + (code & 255)]
        if entry >> 31:
            for i in range(entry & 255):
                length = folding.append(folding.sequences[(entry >> 8 & CODE) + i], units, length)
            last = units[length - 1] if length else BLANK
            continue
        entry |= code * (entry & CODE == 0)
        if entry & COMPOSES:
            length = folding.append(entry, units, length)
        else:
            units[length] = entry
            length += (entry != BLANK) | (last != BLANK)
        last = entry
    return length - (length > 0 and units[length - 1] == BLANK)


cdef class Folding:
    def __cinit__(self, fold_pages, roman_pages, case_pages, entries, sequences, pairs, composed):
        self.fold_pages, self.roman_pages, self.case_pages = fold_pages, roman_pages, case_pages
        self.entries, self.sequences, self.pairs, self.composed = entries, sequences, pairs, composed

    cdef int append(self, uint32_t unit, uint32_t* units, int length) noexcept nogil:
        cdef uint64_t pair
        cdef Py_ssize_t low = 0, high = self.pairs.shape[0] - 1, middle
        if unit == BLANK and (length == 0 or units[length - 1] == BLANK):
            return length
        if unit & COMPOSES and length:
            pair = <uint64_t>(units[length - 1] & CODE) << 32 | (unit & CODE)
            while low < high:
                middle = (low + high) // 2
                if self.pairs[middle] < pair:
                    low = middle + 1
                else:
                    high = middle
            if self.pairs[low] == pair:
                units[length - 1] = self.composed[low]
                return length
        if length == MAX_UNITS:
            return length
        units[length] = unit
        return length + 1

    cdef int fold(self, const View* text, uint32_t* units) noexcept nogil:
        """Write up to MAX_UNITS units, with one blank between words and none at the ends."""
        if text.width == 1:
            return fold_codes(self, <const uint8_t*>text.data, text.length, units)
        if text.width == 2:
            return fold_codes(self, <const uint16_t*>text.data, text.length, units)
        return fold_codes(self, <const uint32_t*>text.data, text.length, units)

    cdef int romanise(self, const uint32_t* units, int length, uint32_t* roman) noexcept nogil:
        """Write folded units again with the letters a-z, up to MAX_UNITS of them."""
        cdef uint32_t code, entry, i
        cdef int position, written = 0
        for position in range(length):
            if written == MAX_UNITS:
                break
            code = units[position] & CODE
            entry = self.entries[self.roman_pages[code >> 8] + (code & 255)]
            if entry >> 31:
                for i in range(min(entry & 255, <uint32_t>(MAX_UNITS - written))):
                    roman[written] = self.sequences[(entry >> 8 & CODE) + i]
                    written += 1
            else:
                roman[written] = entry if entry & CODE else entry | code
                written += entry != BLANK or (written > 0 and roman[written - 1] != BLANK)
        return written - (written > 0 and roman[written - 1] == BLANK)

    def apply(self, Strings strings not None, bint romanised=False):
        """The strings as the kernels see them."""
        cdef uint32_t[MAX_UNITS] folded, roman
        cdef uint32_t* units = &roman[0] if romanised else &folded[0]
        cdef Py_ssize_t i
        cdef int length, position
        results = []
        for i in range(strings.count):
            length = self.fold(&strings.views[i], folded)
            if romanised:
                length = self.romanise(folded, length, roman)
            for position in range(length):
                units[position] &= CODE
            results.append(PyUnicode_FromKindAndData(4, units, length))
        return results
