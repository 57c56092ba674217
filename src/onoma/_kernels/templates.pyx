"""Expanding feature templates over columns of hashes, and finding each feature's weights."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport mix
from onoma._kernels.vectors cimport find_rows

import numpy as np


@cython.final
cdef class ByWord:
    """A column that is held once for each distinct word, and spread over tokens only when it is indexed."""

    cdef Column column
    cdef Py_ssize_t row, length
    cdef object matrix, ids

    def __getitem__(self, tokens):
        return self.matrix[self.row].take(self.ids[tokens])


def by_word(names, const uint32_t[:, ::1] matrix not None, const Py_ssize_t[::1] ids not None):
    """A column for each name and row. `ids` has each token's place in a row."""
    cdef Py_ssize_t row, token
    cdef ByWord own
    cdef bint fits = len(names) == matrix.shape[0]
    for token in range(ids.shape[0]):
        fits &= <size_t>ids[token] < <size_t>matrix.shape[1]
    if not fits:
        raise ValueError("the names or the words do not fit the columns")
    columns, owners = {}, (matrix.base, ids.base)
    for row, name in enumerate(names):
        columns[name] = own = ByWord.__new__(ByWord)
        own.column, own.row, own.length = Column(&matrix[row, 0], &ids[0]), row, ids.shape[0]
        own.matrix, own.ids = owners
    return columns


@cython.final
cdef class Expander:
    """A template is a row of `parts`, (offset, column) pairs that end at the first column under 0.

    A feature is the hash of a template's seed and values. It is absent, and 0, if one of those values is 0.
    """

    def __cinit__(self, columns, const int64_t[::1] lengths not None, parts, seeds):
        cdef Py_ssize_t sentence, template, part, place, token = 0
        self.scratch, self.owners, self.parts, self.seeds = Scratch(), tuple(columns), parts, seeds
        cdef bint fits = self.parts.shape[0] == self.seeds.shape[0] and self.parts.shape[2] == 2
        for template in range(self.parts.shape[0] if fits else 0):
            for part in range(self.parts.shape[1]):
                fits &= self.parts[template, part, 1] < len(self.owners)
        for sentence in range(lengths.shape[0]):
            fits &= 0 <= lengths[sentence] < 1LL << 31
            self.count += lengths[sentence]
        if not fits:
            raise ValueError("the templates or the sentences do not fit the columns")
        self.columns = <Column*>self.scratch.take(len(self.owners), sizeof(Column))
        for place, column in enumerate(self.owners):
            self.columns[place] = self.checked(column)
        self.before = <int32_t*>self.scratch.take(self.count, sizeof(int32_t))
        self.after = <int32_t*>self.scratch.take(self.count, sizeof(int32_t))
        for sentence in range(lengths.shape[0]):
            for place in range(lengths[sentence]):
                self.before[token + place], self.after[token + place] = place, lengths[sentence] - 1 - place
            token += lengths[sentence]

    cdef Column checked(self, column) except *:
        cdef const uint32_t[::1] values
        if isinstance(column, ByWord):
            if (<ByWord>column).length == self.count:
                return (<ByWord>column).column
        else:
            values = column
            if values.shape[0] == self.count:
                return Column(&values[0], NULL)
        raise ValueError("a column does not fit the sentences")

    cdef int expand(self, int template, const Block* block, int32_t* tokens, uint64_t* keys) noexcept nogil:
        """List those of a block's tokens that have the feature, and give their number."""
        cdef uint64_t seed = mix(1, self.seeds[template])
        cdef const int32_t* given = &block.tokens[0]
        cdef int part, count = block.count, i
        for i in range(count):
            tokens[i], keys[i] = given[i], seed
        for part in range(self.parts.shape[1]):
            if self.parts[template, part, 1] < 0:
                break
            count = mix_part(self.reading(template, part, block.start), count, tokens, keys)
        return count

    cdef Reading reading(self, int template, int part, Py_ssize_t start) noexcept nogil:
        cdef Py_ssize_t offset = self.parts[template, part, 0]
        cdef Column column = self.columns[self.parts[template, part, 1]]
        cdef const int32_t* room = (self.before if offset < 0 else self.after) + start
        if column.ids:
            column.ids += start
        else:
            column.values += start
        return Reading(column, room, offset, -offset if offset < 0 else offset)

    cdef bint next_block(self, Block* block) noexcept nogil:
        """Move on to all of the next tokens, if there are any."""
        cdef int i
        block.start += block.count
        block.count = <int>min(BLOCK, self.count - block.start)
        for i in range(block.count):
            block.tokens[i] = i
        return block.count > 0

    def keys(self, int template):
        """One template's feature for each token."""
        cdef uint64_t[::1] result = np.zeros(self.count, np.uint64)
        cdef uint64_t[BLOCK] keys
        cdef int32_t[BLOCK] tokens
        cdef Block block
        cdef int i
        if not 0 <= template < self.seeds.shape[0]:
            raise IndexError(template)
        block.start = block.count = 0
        with nogil:
            while self.next_block(&block):
                for i in range(self.expand(template, &block, tokens, keys)):
                    result[block.start + tokens[i]] = keys[i]
        return result.base

    def rows(self, const uint32_t[:, ::1] slots not None):
        """For each token and template, the value beside the feature's fingerprint in `slots`, or else 0."""
        cdef uint32_t[:, ::1] rows = np.zeros((self.count, self.seeds.shape[0]), np.uint32)
        cdef uint64_t[BLOCK] keys
        cdef int32_t[BLOCK] tokens
        cdef uint32_t[BLOCK] found
        cdef Block block
        cdef int template, count, i
        block.start = block.count = 0
        with nogil:
            while self.next_block(&block):
                for template in range(self.seeds.shape[0]):
                    count = self.expand(template, &block, tokens, keys)
                    find_rows(&slots[0, 0], <uint32_t>slots.shape[0], keys, count, found)
                    for i in range(count):
                        rows[block.start + tokens[i], template] = found[i]
        return rows.base


cdef inline int mix_part(Reading reading, int count, int32_t* tokens, uint64_t* keys) noexcept nogil:
    """Mix a value into each key, and keep the tokens for which it is not 0."""
    cdef Py_ssize_t kept = 0, i
    cdef uint64_t value
    for i in range(count):
        value = value_at(reading, tokens[i])
        tokens[kept], keys[kept] = tokens[i], mix(keys[i], value) | 1
        kept += value != 0
    return <int>kept
