"""The tagger's columns that need no gazetteer. What each one holds is part of the model format."""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from onoma._kernels.scratch cimport Scratch
from onoma._kernels.words cimport (
    ATTRIBUTE_COUNT, CAPITALISED, CASE, DIGITS, LOWER, SCRIPT, SHAPE, SUFFIX_1, UNCASED, UPPER, WORD,
    combined, find_all,
)

import numpy as np

cdef enum:
    SUFFIX_2 = SUFFIX_1 + 1
    SUFFIX_3 = SUFFIX_1 + 2
    EDGE = 1  # stands for the word beyond a sentence
    HEADLINE = 5  # words with capitals, and none without
    FALLBACKS = 3
    CLUES = 2
    SHARES = 3  # a word votes for the languages that use it most
    MOST_LANGUAGES = 1 << 13

CASE_COLUMNS = ("first", "mode", "look", "capital")
RUN_COLUMNS = ("run_first", "run_last", "run_before", "run_after")
UNKNOWN_CLASS = 0xFFFF
LANGUAGE_SHARES = SHARES


cdef class Marks:
    """Where each token stands, and what its letter case says. `attributes` are those of the distinct words."""

    def __cinit__(self, attributes, ids, lengths, const uint8_t[::1] starts_document not None):
        self.attributes, self.of_words, self.ids, self.lengths = attributes, attributes, ids, lengths
        self.count, self.word_count = self.ids.shape[0], self.of_words.shape[1]
        cdef Py_ssize_t sentence, token, start = 0, end, document = 0
        cdef bint fits = self.of_words.shape[0] == ATTRIBUTE_COUNT and starts_document.shape[0] == len(lengths)
        for token in range(self.count):
            fits &= <size_t>self.ids[token] < <size_t>self.word_count
        for sentence in range(self.lengths.shape[0]):
            fits &= 0 <= self.lengths[sentence] <= self.count
            start += self.lengths[sentence]
        if not fits or start != self.count:
            raise ValueError("the tokens do not fit the words or the sentences")

        cdef int64_t[::1] starts = np.empty(self.lengths.shape[0], np.int64)
        cdef int64_t[:, ::1] numbers = np.empty((2, self.count), np.int64)
        cdef uint32_t[::1] cases = np.empty(self.count, np.uint32)
        cdef uint8_t[:, ::1] flags = np.zeros((4, self.count), bool)
        self.starts, self.cases = starts.base, cases.base
        self.sentences, self.documents = numbers.base[0], numbers.base[1]
        self.is_first, self.is_last, self.is_cased = flags.base[:3]
        self.document, self.case = &numbers[1, 0], &cases[0]
        self.first, self.last, self.cased, self.capital = &flags[0, 0], &flags[1, 0], &flags[2, 0], &flags[3, 0]
        end = 0
        for sentence in range(self.lengths.shape[0]):
            start, end, document = end, end + self.lengths[sentence], document + starts_document[sentence]
            starts[sentence] = start
            for token in range(start, end):
                numbers[0, token], numbers[1, token] = sentence, document
            if start < end:
                self.mark(start, end)

    cdef void mark(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Case tells nothing in a sentence all in lower case or capitals, a headline, or a script without it."""
        cdef Py_ssize_t lower = 0, capitalised = 0, upper = 0, uncased = 0, token
        cdef uint32_t case
        for token in range(start, end):
            self.case[token] = case = self.attribute(CASE, token)
            lower += case == LOWER
            capitalised += case == CAPITALISED
            upper += case >= UPPER
            uncased += case == UNCASED
        cdef bint is_mixed = capitalised + upper > 0 if lower else capitalised > 0 and capitalised + upper < HEADLINE
        self.first[start] = self.last[end - 1] = True
        if is_mixed and uncased < lower + capitalised + upper:
            for token in range(start, end):
                self.cased[token], self.capital[token] = True, self.case[token] >= CAPITALISED


def case_columns(Marks marks not None):
    """A row for each of CASE_COLUMNS."""
    cdef uint32_t[:, ::1] out = np.empty((4, marks.count), np.uint32)
    cdef Py_ssize_t token
    cdef uint32_t look
    for token in range(marks.count):
        look = marks.attribute(SHAPE, token)
        if not marks.cased[token]:
            # Where case tells nothing, all that is left of a word's shape is its script and whether it is a word.
            look = marks.attribute(SCRIPT, token) if marks.case[token] > DIGITS else look
            look = combined(look, look)
        out[0, token], out[1, token] = marks.first[token] + 1, marks.cased[token] + 1
        out[2, token], out[3, token] = look, marks.capital[token]
    return out.base


def run_columns(Marks marks not None):
    """Each word of a run of capitalised words is told the words at the run's edges: a row for each of RUN_COLUMNS."""
    cdef uint32_t[:, ::1] out = np.zeros((4, marks.count), np.uint32)
    cdef Py_ssize_t start = 0, end = 0, token
    while marks.next_run(marks.capital, &start, &end):
        for token in range(start, end):
            if end - start > 1:
                out[0, token], out[1, token] = marks.attribute(WORD, start), marks.attribute(WORD, end - 1)
            out[2, token] = EDGE if marks.first[start] else marks.attribute(WORD, start - 1)
            out[3, token] = EDGE if marks.last[end - 1] else marks.attribute(WORD, end)
    return out.base


def class_keys(Marks marks not None):
    """Rows of keys by which a word's class is found: the word itself, and then ever less of its ending and case."""
    cdef uint32_t[:, ::1] keys = np.empty((1 + FALLBACKS, marks.word_count), np.uint32)
    cdef Py_ssize_t word
    cdef uint32_t case
    for word in range(marks.word_count):
        case = marks.of_words[CASE, word]
        keys[0, word], keys[1, word] = marks.of_words[WORD, word], combined(case, marks.of_words[SUFFIX_3, word])
        keys[2, word], keys[3, word] = combined(case, marks.of_words[SUFFIX_2, word]), combined(case, case)
    return keys.base


def classes(Marks marks not None, const uint32_t[::1] table not None):
    """For each token, the class of the first of its keys that the table has."""
    cdef uint32_t[:, ::1] codes = class_keys(marks)
    cdef uint32_t[::1] out = np.empty(marks.count, np.uint32)
    cdef uint32_t unknown = UNKNOWN_CLASS
    cdef Py_ssize_t word, token
    find_all(table, &codes[0, 0], codes.shape[0] * codes.shape[1], &codes[0, 0])
    for word in range(marks.word_count):
        codes[0, word] = codes[0, word] or codes[1, word] or codes[2, word] or codes[3, word] or unknown
    for token in range(marks.count):
        out[token] = codes[0, marks.ids[token]]
    return out.base


def language_clues(Marks marks not None):
    """For each word, a hash of its script with the whole word, and one with its ending."""
    cdef uint32_t[:, ::1] clues = np.empty((marks.word_count, CLUES), np.uint32)
    cdef Py_ssize_t word
    cdef uint32_t script, whole
    for word in range(marks.word_count):
        script, whole = marks.of_words[SCRIPT, word], marks.of_words[WORD, word]
        clues[word, 0] = combined(script, whole)
        clues[word, 1] = combined(marks.of_words[SUFFIX_3, word] or whole, script)
    return clues.base


def languages(Marks marks not None, const uint32_t[::1] table not None):
    """For each token, one more than the number of its sentence's language; 0 if no word tells.

    A vote is a language's number above a strength of 3 bits. Its key is a clue combined with its rank.
    """
    cdef uint32_t[:, ::1] clues = language_clues(marks)
    cdef Scratch scratch = Scratch()
    cdef uint32_t[::1] out = np.empty(marks.count, np.uint32)
    cdef uint32_t* votes = <uint32_t*>scratch.take(marks.word_count * CLUES * SHARES, sizeof(uint32_t))
    cdef const uint32_t* own
    cdef int64_t[MOST_LANGUAGES] tally
    cdef Py_ssize_t sentence, start, end = 0, token, i
    cdef uint32_t count = 1, best
    with nogil:
        for i in range(marks.word_count * CLUES * SHARES):
            votes[i] = combined((&clues[0, 0])[i // SHARES], i % SHARES)
        find_all(table, votes, marks.word_count * CLUES * SHARES, votes)
        for i in range(marks.word_count * CLUES * SHARES):
            count = max(count, (votes[i] >> 3) + 1)
        for sentence in range(marks.lengths.shape[0]):
            start, end, best = end, end + marks.lengths[sentence], 0
            memset(tally, 0, count * sizeof(int64_t))
            for token in range(start, end):
                own = votes + marks.ids[token] * CLUES * SHARES
                for i in range(CLUES * SHARES):
                    tally[own[i] >> 3] += own[i] & 7
            for i in range(count):
                best = <uint32_t>i if tally[i] > tally[best] else best
            for token in range(start, end):
                out[token] = best + 1 if tally[best] else 0
    return out.base
