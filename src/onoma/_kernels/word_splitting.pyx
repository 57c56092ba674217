"""Cuts a text into the plain words by which names are looked up. `text/matching.py` says what they are.

A word is a number in a vocabulary, so a text makes no string for a word that has been met. It keeps the GIL.
"""

cimport cython
from cpython cimport array
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_Substring
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from onoma._kernels.text cimport View, mix, next_slot, read, reduce

import array

# Python's own seed differs from run to run, so no text can be made to crowd the table.
cdef uint64_t SEED = <uint64_t><Py_ssize_t>hash("onoma")
cdef array.array OFFSETS = array.array("q"), NUMBERS = array.array("I"), HASHES = array.array("Q")

cdef enum:
    UNKNOWN, LETTER, MARK, UNSPACED, DIGIT, JOINER, SIGN, SPACE, OTHER

KINDS = ("letter", "mark", "unspaced", "digit", "joiner", "sign", "space", "other")


@cython.final
cdef class Vocabulary:
    """Numbers words by a hash of 64 bits. A slot holds a hash and, after it, the word's number."""

    cdef list words
    cdef array.array slots

    def __cinit__(self):
        self.words, self.slots = [], array.clone(HASHES, 2 << 10, True)

    cdef inline uint64_t* slot_of(self, uint64_t state) noexcept:
        cdef uint64_t* slots = <uint64_t*>self.slots.data.as_voidptr
        cdef Py_ssize_t size = len(self.slots) // 2, at = reduce(state, size)
        while slots[2 * at] and slots[2 * at] != state:
            at = next_slot(at, size)
        return &slots[2 * at]

    cdef inline uint32_t number(self, text, const View* view, Py_ssize_t start, Py_ssize_t end) except? 0xFFFFFFFF:
        cdef uint64_t state = SEED
        cdef Py_ssize_t at
        for at in range(start, end):
            state = mix(state, read(view, at))
        state = mix(state, end - start) | 1
        cdef uint64_t* slot = self.slot_of(state)
        if slot[0]:
            return slot[1]
        self.words.append(PyUnicode_Substring(text, start, end))
        slot[0], slot[1] = state, len(self.words) - 1
        if 4 * len(self.words) > len(self.slots):
            self.grow()
        return len(self.words) - 1

    cdef int grow(self) except -1:
        cdef array.array old = self.slots
        cdef uint64_t* slot
        cdef Py_ssize_t at
        self.slots = array.clone(HASHES, 2 * len(old), True)
        for at in range(0, len(old), 2):
            if old.data.as_ulonglongs[at]:
                slot = self.slot_of(old.data.as_ulonglongs[at])
                slot[0], slot[1] = old.data.as_ulonglongs[at], old.data.as_ulonglongs[at + 1]


@cython.final
cdef class Words:
    """The words of a text, as a sequence of strings."""

    cdef Vocabulary vocabulary
    cdef array.array numbers

    def __cinit__(self):
        self.numbers = array.clone(NUMBERS, 0, False)

    def __len__(self):
        return len(self.numbers)

    def __getitem__(self, Py_ssize_t at):
        if not 0 <= at < len(self.numbers):
            raise IndexError("there is no such word")
        return self.vocabulary.words[self.numbers.data.as_uints[at]]

    def __iter__(self):
        return iter([self.vocabulary.words[self.numbers.data.as_uints[at]] for at in range(len(self.numbers))])


@cython.final
cdef class WordMarks:
    """Remembers the number from 0 to 254 that `mark_of` gives for each word."""

    cdef object mark_of
    cdef Vocabulary vocabulary
    cdef bytearray marks

    def __cinit__(self, mark_of):
        self.mark_of = mark_of

    def __reduce__(self):
        return WordMarks, (self.mark_of,)

    def clear(self):
        self.vocabulary = None

    def of(self, Words words not None):
        """Give the marks of a text's words, a byte each."""
        if not len(words.numbers):
            return bytearray()
        if self.vocabulary is not words.vocabulary or len(self.marks) < len(words.vocabulary.words):
            kept = self.marks if self.vocabulary is words.vocabulary else b""
            self.marks = bytearray(kept) + bytes(2 * len(words.vocabulary.words) - len(kept))
            self.vocabulary = words.vocabulary
        cdef bytearray known = self.marks, result = bytearray(len(words.numbers))  # other threads may go on
        cdef uint8_t* marks = known
        cdef uint8_t* found = result
        cdef Py_ssize_t at
        cdef uint32_t number
        for at in range(len(words.numbers)):
            number = words.numbers.data.as_uints[at]
            if not marks[number]:
                marks[number] = 1 + <uint8_t>self.mark_of(words.vocabulary.words[number])
            found[at] = marks[number] - 1
        return result


@cython.final
cdef class WordSplitter:
    """`kind_of` gives one of KINDS for a character, and `keeps_stop` says whether a word is abbreviated.

    It starts a new vocabulary once the last has more than `most_words`.
    """

    cdef uint8_t[::1] kinds
    cdef object kind_of, keeps_stop
    cdef Vocabulary vocabulary
    cdef Py_ssize_t most_words

    def __cinit__(self, kind_of, keeps_stop, Py_ssize_t most_words):
        self.kinds, self.kind_of, self.keeps_stop = bytearray(0x110000), kind_of, keeps_stop
        self.vocabulary, self.most_words = Vocabulary(), most_words

    def split(self, text):
        """Give the words, and where each starts."""
        if not isinstance(text, str):
            raise TypeError(f"expected a string, not {type(text).__name__}")
        if len(self.vocabulary.words) > self.most_words:
            self.vocabulary = Vocabulary()
        cdef View view = View(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text))
        cdef Words words = Words()
        cdef array.array starts = array.clone(OFFSETS, 0, False)
        cdef Py_ssize_t start = 0, end, last_end = -1, count = 0
        words.vocabulary = self.vocabulary
        while start < view.length:
            end = self.word_end(&view, start)
            if end == start and read(&view, start) == ord(".") and self.kind(&view, start + 1) == SPACE:
                end += not (last_end == start and self.keeps_stop(words[count - 1]))
            if end == start:
                start += 1
                continue
            array.resize_smart(starts, count + 1)
            array.resize_smart(words.numbers, count + 1)
            starts.data.as_longlongs[count] = start
            words.numbers.data.as_uints[count] = words.vocabulary.number(text, &view, start, end)
            start, last_end, count = end, end, count + 1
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
