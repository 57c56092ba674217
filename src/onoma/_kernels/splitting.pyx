"""Cuts texts into tokens and sentences, as offsets.

It keeps the GIL, because it asks `rules` about whatever is rare: a new character, a likely abbreviation, an
apostrophe, a piece of text that is more than words and punctuation, and a gap that is more than a space.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_Substring
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memmove

from onoma._kernels.text cimport View, read

import numpy as np

cdef enum:
    SPACE = 1 << 0
    LETTER = 1 << 1
    DIGIT = 1 << 2
    MARK = 1 << 3
    JOINER = 1 << 4
    ALONE = 1 << 5
    BASE = 1 << 6
    INDIC = 1 << 7
    END = 1 << 8
    CERTAIN_END = 1 << 9
    PAUSE = 1 << 10
    CLOSING_BRACKET = 1 << 11
    INITIAL_QUOTE = 1 << 12
    FINAL_QUOTE = 1 << 13
    LOWER = 1 << 14
    UPPER = 1 << 15
    ALPHANUMERIC = 1 << 16
    WIDE = 1 << 17
    KNOWN = 1 << 18
    BASES_IN_INDIC_INITIAL = 4

TRAITS = (
    *("space", "letter", "digit", "mark", "joiner", "alone", "base", "indic", "end", "certain_end", "pause"),
    *("closing_bracket", "initial_quote", "final_quote", "lower", "upper", "alphanumeric", "wide"),
)

ctypedef struct Bounds:
    int64_t start, end


@cython.final
cdef class Rules:
    """What `text/sentences.py` tells the splitter, with the traits of the characters seen so far."""

    cdef uint32_t[::1] traits
    cdef object traits_of, piece_end, split_piece, apostrophe_cuts, compound_cuts, keeps_stop, breaks_sentence
    cdef frozenset before_stops
    cdef Py_ssize_t longest_piece, longest_sentence

    def __cinit__(
        self, *, traits_of, piece_end, split_piece, apostrophe_cuts, compound_cuts, keeps_stop, breaks_sentence,
        before_stops, longest_piece, longest_sentence,
    ):
        self.traits = np.zeros(0x110000, np.uint32)
        self.compound_cuts = compound_cuts
        self.traits_of, self.piece_end, self.split_piece = traits_of, piece_end, split_piece
        self.apostrophe_cuts, self.keeps_stop = apostrophe_cuts, keeps_stop
        self.breaks_sentence, self.before_stops = breaks_sentence, before_stops
        self.longest_piece, self.longest_sentence = longest_piece, longest_sentence

    cdef uint32_t learn(self, uint32_t code) except 0:
        has = self.traits_of(chr(code))
        self.traits[code] = KNOWN | sum([1 << bit for bit, name in enumerate(TRAITS) if has[name]])
        return self.traits[code]


@cython.final
cdef class Splitter:
    """Gathers sentences from one text after another, until they are taken."""

    cdef Rules rules
    cdef uint32_t* known
    cdef object text, splits_items
    cdef View view
    cdef Py_ssize_t position
    # The first `size` tokens are in whole sentences, and those up to `placed` in the open one.
    cdef Bounds* tokens
    cdef int64_t* lengths
    cdef readonly Py_ssize_t size, sentences
    cdef Py_ssize_t placed, count, capacity
    cdef uint32_t end_mark  # the traits of the one that may end the open sentence

    def __cinit__(self, Rules rules not None, splits_items):
        self.rules, self.known, self.splits_items = rules, &rules.traits[0], splits_items

    def __dealloc__(self):
        PyMem_Free(self.tokens)
        PyMem_Free(self.lengths)

    def open(self, text):
        if not isinstance(text, str):
            raise TypeError(f"expected a string, not {type(text).__name__}")
        self.text, self.view = text, View(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text))
        self.position = self.end_mark = 0
        self.placed = self.count = self.size

    def read(self, Py_ssize_t least):
        """Gather sentences until they have `least` more tokens. False if the text ends first."""
        least += self.size
        while self.size < least:
            if self.placed < self.count:
                self.place_token()
            elif not self.cut_piece():
                if self.size < self.count:
                    self.end_sentence(self.count)
                return False
        return True

    def take(self):
        """The start and end of each token of the sentences gathered, and the length of each sentence."""
        bounds, lengths = np.empty((self.size, 2), np.int64), np.empty(self.sentences, np.int64)
        cdef int64_t[:, ::1] bounds_view = bounds
        cdef int64_t[::1] lengths_view = lengths
        if self.size:
            memcpy(&bounds_view[0, 0], self.tokens, self.size * sizeof(Bounds))
            memcpy(&lengths_view[0], self.lengths, self.sentences * sizeof(int64_t))
            memmove(self.tokens, self.tokens + self.size, (self.count - self.size) * sizeof(Bounds))
        self.count, self.placed, self.size, self.sentences = self.count - self.size, self.placed - self.size, 0, 0
        return bounds, lengths

    cdef inline Py_UCS4 code(self, Py_ssize_t at) noexcept:
        return read(&self.view, at)

    cdef inline uint32_t traits(self, Py_ssize_t at) except 0:
        cdef uint32_t code = read(&self.view, at)
        return self.known[code] or self.rules.learn(code)

    cdef inline uint32_t traits_before(self, Py_ssize_t at, Py_ssize_t end) except 0:
        return self.traits(at) if at < end else KNOWN | SPACE

    cdef inline int add_token(self, Py_ssize_t start, Py_ssize_t end) except -1:
        if self.count == self.capacity:
            self.grow()
        self.tokens[self.count] = Bounds(start, end)
        self.count += 1
        return 0

    cdef int grow(self) except -1:
        cdef Py_ssize_t capacity = 2 * self.capacity + 256
        self.tokens = <Bounds*>resized(self.tokens, capacity * sizeof(Bounds))
        self.lengths = <int64_t*>resized(self.lengths, capacity * sizeof(int64_t))
        self.capacity = capacity
        return 0

    cdef inline bint cut_piece(self) except -1:
        """Add the tokens of the next run of characters between spaces, if there is one."""
        cdef Py_ssize_t start = self.position, length = self.view.length, count = self.count
        while start < length and self.traits(start) & SPACE:
            start += 1
        if start == length:
            return False
        cdef Py_ssize_t end = start, limit = min(length, start + self.rules.longest_piece + 1)
        while end < limit and self.traits(end) & LETTER:
            end += 1
        cdef Py_ssize_t letters_end = end
        while end < limit and not self.traits(end) & SPACE:
            end += 1
        if end - start > self.rules.longest_piece:
            end = self.rules.piece_end(self.text, start)
        self.position = end
        if letters_end >= end:
            self.add_token(start, end)
        elif not self.cut_plainly(start, end):
            self.count = count
            for first, last, _ in self.rules.split_piece(self.text, start, end):
                self.add_token(start + <Py_ssize_t>first, start + <Py_ssize_t>last)
        if letters_end < end and self.splits_items:
            self.cut_compounds(count)
        return True

    cdef int cut_compounds(self, Py_ssize_t first) except -1:
        """Cut again the tokens from `first` on, if one of them has a hyphen within it."""
        cdef Py_ssize_t token, at, start, end, cut
        cdef bint has_hyphen = False
        for token in range(first, self.count):
            for at in range(self.tokens[token].start + 1, self.tokens[token].end - 1):
                has_hyphen |= self.code(at) == "-"
        if has_hyphen:
            whole = [(self.tokens[token].start, self.tokens[token].end) for token in range(first, self.count)]
            self.count = first
            for start, end in whole:
                at = start
                for cut in self.rules.compound_cuts(PyUnicode_Substring(self.text, start, end)):
                    self.add_token(at, start + cut)
                    at = start + cut
                self.add_token(at, end)
        return 0

    cdef bint cut_plainly(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """False unless the piece is surely no more than words, numbers and punctuation."""
        cdef Py_ssize_t after
        while start < end:
            if self.traits(start) & LETTER:
                after = self.word_end(start, end)
                start = self.cut_at_apostrophes(start, after)
                if after < end and self.code(after) == "." and self.may_keep_stop(start, after):
                    if after + 1 < end:
                        return False
                    after += <bint>self.rules.keeps_stop(self.text, start, after)
            else:
                after = self.symbol_end(start, end)
                if after == start:
                    return False
            self.add_token(start, after)
            start = after
        return True

    cdef Py_ssize_t cut_at_apostrophes(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Add all the parts of a word but the last, and return where that starts."""
        cdef Py_ssize_t at, cut, last = start
        for at in range(start, end):
            if self.code(at) in "'’":
                for cut in self.rules.apostrophe_cuts(PyUnicode_Substring(self.text, start, end)):
                    self.add_token(last, start + cut)
                    last = start + cut
                break
        return last

    cdef Py_ssize_t word_end(self, Py_ssize_t at, Py_ssize_t end) except -1:
        cdef uint32_t following
        while True:
            while at < end and self.traits(at) & LETTER:
                at += 1
            following = self.traits_before(at + 1, end)
            if not following & LETTER:
                return at
            if not self.traits(at) & JOINER and not (
                following & self.traits(at - 1) & DIGIT and self.code(at) in ".,:/"
            ):
                return at
            at += 1

    cdef bint may_keep_stop(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """True of every initial, abbreviation and ordinal, and of few other words."""
        cdef uint32_t seen = 0
        cdef Py_ssize_t at, bases = 0
        for at in range(start, end):
            seen |= self.traits(at)
            bases += self.traits(at) & BASE != 0
            if self.code(at) == "-":
                return True
        if bases <= (BASES_IN_INDIC_INITIAL if seen & INDIC else 1) or self.code(end - 1) in "IVX":
            return True
        return PyUnicode_Substring(self.text, start, end).lower() in self.rules.before_stops

    cdef Py_ssize_t symbol_end(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """`start` if the symbol may be part of something more, as in an address or before an ending."""
        cdef Py_UCS4 code = self.code(start)
        cdef uint32_t following
        cdef Py_ssize_t after = start + 1
        if code in ".-":
            while after < end and self.code(after) == code:
                after += 1
        elif code in "!?":
            while after < end and self.code(after) in "!?":
                after += 1
        following = self.traits_before(after, end)
        if not self.traits(start) & ALONE or following & MARK:
            return start
        if following & LETTER and code in ".:'’":
            return start
        if code == '"' and following & LETTER and start and self.traits(start - 1) & LETTER:
            return start
        if code == ":" and after < end and self.code(after) == "/":
            return start
        return after

    cdef inline int place_token(self) except -1:
        """Put the next token in the open sentence, or in a new one."""
        cdef Bounds token = self.tokens[self.placed]
        cdef uint32_t first = self.traits(token.start)
        cdef Py_ssize_t gap
        if self.placed > self.size:
            gap = self.tokens[self.placed - 1].end
            if self.end_mark and not first & END and not self.closes(token, first, gap):
                if self.opens_sentence(token, first, gap):
                    self.end_sentence(self.placed)
                self.end_mark = 0
            if token.start > gap and (token.start > gap + 1 or self.code(gap) != " "):
                if self.placed > self.size and self.rules.breaks_sentence(
                    self.text, gap, token.start, self.splits_items
                ):
                    self.end_sentence(self.placed)
                    self.end_mark = 0
            if self.placed - self.size == self.rules.longest_sentence:
                self.end_sentence(self.best_cut())
        self.placed += 1
        if first & END:
            self.end_mark = first
        return 0

    cdef inline void end_sentence(self, Py_ssize_t end) noexcept:
        self.lengths[self.sentences] = end - self.size
        self.sentences, self.size = self.sentences + 1, end

    cdef bint closes(self, Bounds token, uint32_t first, Py_ssize_t gap) except -1:
        """Whether a token is a bracket or quotation mark that belongs with the end mark before it."""
        cdef uint32_t following = self.traits_before(token.end, self.view.length)
        cdef Py_UCS4 only = self.code(token.start) if token.end == token.start + 1 else 0
        if first & CLOSING_BRACKET:
            return True
        if token.start > gap:  # French sets its guillemets apart
            return only == "»" and following & SPACE != 0
        # German closes with the mark that opens in Chinese, where no space follows a sentence.
        if first & INITIAL_QUOTE:
            return not following & ALPHANUMERIC
        return first & FINAL_QUOTE != 0 or only in "\"'"

    cdef bint opens_sentence(self, Bounds token, uint32_t first, Py_ssize_t gap) except -1:
        cdef Py_ssize_t earlier
        if self.end_mark & CERTAIN_END:
            return True
        if first & PAUSE or (token.start == gap and not first & WIDE):
            return False
        # Where a sentence has capitals, a small letter shows that it goes on, as after an unknown abbreviation.
        if first & LOWER:
            for earlier in range(self.size, self.placed):
                if self.traits(self.tokens[earlier].start) & UPPER:
                    return False
        return True

    cdef Py_ssize_t best_cut(self) except -1:
        """The place in the second half of an overlong sentence that is least likely to be inside a name."""
        cdef Py_ssize_t cut, best = 0
        cdef int safety, most = 0
        cdef Bounds before, after
        for cut in range((self.size + self.placed) // 2, self.placed):
            before, after = self.tokens[cut - 1], self.tokens[cut]
            safety = 8 * (before.end == before.start + 1 and self.traits(before.start) & PAUSE != 0)
            safety += 2 * (self.traits(before.start) & LOWER != 0) + 2 * (self.traits(after.start) & LOWER != 0)
            safety += before.end < after.start
            if safety >= most:
                best, most = cut, safety
        return best


cdef void* resized(void* memory, size_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if not memory:
        raise MemoryError()
    return memory
