"""Cuts a text into the plain words by which names are looked up. `text/matching.py` says what they are.

It keeps the GIL, because it makes a string of each word.
"""

cimport cython
from cpython cimport array
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_Substring
from libc.stdint cimport uint8_t, uint32_t

from onoma._kernels.text cimport View, read

import array

cdef enum:
    UNKNOWN, LETTER, MARK, UNSPACED, DIGIT, JOINER, SIGN, SPACE, OTHER

KINDS = ("letter", "mark", "unspaced", "digit", "joiner", "sign", "space", "other")


@cython.final
cdef class WordSplitter:
    """`kind_of` gives one of KINDS for a character, and `keeps_stop` says whether a word is abbreviated."""

    cdef uint8_t[::1] kinds
    cdef object kind_of, keeps_stop

    def __cinit__(self, kind_of, keeps_stop):
        self.kinds, self.kind_of, self.keeps_stop = bytearray(0x110000), kind_of, keeps_stop

    def split(self, text):
        """Give the words, and where each starts."""
        if not isinstance(text, str):
            raise TypeError(f"expected a string, not {type(text).__name__}")
        cdef View view = View(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text))
        cdef list words = []
        cdef dict distinct = {}  # a long text repeats its words, which then take no more memory
        cdef array.array starts = array.array("q")
        cdef Py_ssize_t start = 0, end, last_end = -1
        while start < view.length:
            end = self.word_end(&view, start)
            if end == start and read(&view, start) == ord(".") and self.kind(&view, start + 1) == SPACE:
                end += not (last_end == start and self.keeps_stop(words[len(words) - 1]))
            if end == start:
                start += 1
                continue
            word = PyUnicode_Substring(text, start, end)
            array.resize_smart(starts, len(words) + 1)
            starts.data.as_longlongs[len(words)] = start
            words.append(distinct.setdefault(word, word))
            start = last_end = end
        return words, starts

    cdef inline uint8_t kind(self, const View* view, Py_ssize_t at) except 0:
        if at >= view.length:
            return OTHER
        cdef uint32_t code = read(view, at)
        if self.kinds[code] == UNKNOWN:
            self.kinds[code] = 1 + KINDS.index(self.kind_of(chr(code)))
        return self.kinds[code]

    cdef inline Py_ssize_t skip(self, const View* view, Py_ssize_t at, uint8_t first, uint8_t last) except -1:
        while first <= self.kind(view, at) <= last:
            at += 1
        return at

    cdef Py_ssize_t word_end(self, const View* view, Py_ssize_t start) except -1:
        """Give `start` itself if no word starts there."""
        cdef uint8_t kind = self.kind(view, start)
        cdef Py_ssize_t end = start, following
        if kind == DIGIT:
            return self.skip(view, start, DIGIT, DIGIT)
        if kind == UNSPACED:
            return self.skip(view, start + 1, MARK, MARK)
        if kind == SIGN:
            return start + 1
        if read(view, start) == ord("\n"):
            return blank_line_end(view, start)
        following = start
        while LETTER <= self.kind(view, following) <= MARK:
            end = self.skip(view, following, LETTER, MARK)
            following = self.skip(view, end, JOINER, JOINER)
        return end


cdef Py_ssize_t blank_line_end(const View* view, Py_ssize_t start) noexcept:
    cdef Py_ssize_t at = start + 1
    while at < view.length and read(view, at) in (ord(" "), ord(">")):
        at += 1
    at += at < view.length and read(view, at) == ord("\r")
    return at + 1 if at < view.length and read(view, at) == ord("\n") else start
