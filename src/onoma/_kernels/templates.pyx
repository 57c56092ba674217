"""Expanding feature templates over columns of hashes, and finding each feature's weights."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport mix
from onoma._kernels.vectors cimport add_rows, find_rows, padded, sum_scores
from onoma._kernels.weights cimport Weights

import numpy as np

cdef enum:
    BLOCK = 256  # tokens that are expanded together
    QUEUE = 1024  # features that are looked up together, so that memory is asked for many at once
    FURTHEST = 2
    OFFSETS = 2 * FURTHEST + 1

REACH = FURTHEST


ctypedef struct Column:
    const uint32_t* values
    const Py_ssize_t* ids  # NULL if there is a value for each token


ctypedef struct Block:
    Py_ssize_t start
    int count
    int32_t tokens[BLOCK]  # counted from `start`


ctypedef struct Queue:
    int count
    uint64_t keys[QUEUE + BLOCK]
    uint32_t rows[QUEUE + BLOCK]
    float* targets[QUEUE + BLOCK]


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

    cdef Scratch scratch
    cdef tuple owners
    cdef Column* columns
    cdef Py_ssize_t count
    cdef int32_t* before  # how many tokens of its sentence each token has on either side
    cdef int32_t* after
    cdef const int32_t[:, :, ::1] parts
    cdef const uint32_t[::1] seeds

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
        cdef int part, count = block.count, i
        if self.parts[template, 0, 1] < 0:
            for i in range(count):
                tokens[i], keys[i] = block.tokens[i], seed
            return count
        count = self.mix_part(&self.parts[template, 0, 0], block.start, block.tokens, &seed, 0, count, tokens, keys)
        for part in range(1, self.parts.shape[1]):
            if self.parts[template, part, 1] < 0:
                break
            count = self.mix_part(&self.parts[template, part, 0], block.start, tokens, keys, 1, count, tokens, keys)
        return count

    cdef inline int mix_part(
        self, const int32_t* part, Py_ssize_t start, const int32_t* tokens, const uint64_t* keys, int key_step,
        int count, int32_t* kept_tokens, uint64_t* kept_keys,
    ) noexcept nogil:
        cdef Py_ssize_t offset = part[0], token, beyond, kept = 0, at, i
        cdef Column column = self.columns[part[1]]
        cdef const int32_t* room = self.before if offset < 0 else self.after
        cdef uint64_t value, is_inside
        for i in range(count):
            token = start + tokens[i]
            if offset:
                # Each place beyond the sentence has a value of its own, as in CRF++. Masks spare the branches.
                beyond = (-offset if offset < 0 else offset) - room[token]
                is_inside = -<uint64_t>(beyond <= 0)
                at = token + (offset & <Py_ssize_t>is_inside)
                value = column.values[column.ids[at] if column.ids else at] & is_inside
                value |= (1ULL << 32 | <uint32_t>(-beyond if offset < 0 else beyond)) & ~is_inside
            else:
                value = column.values[column.ids[token] if column.ids else token]
            kept_tokens[kept], kept_keys[kept] = tokens[i], mix(keys[i * key_step], value) | 1
            kept += value != 0
        return <int>kept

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

    def scores(
        self, const uint32_t[:, ::1] slots not None, Weights weights not None, const int32_t[::1] kinds not None,
        const int32_t[::1] offsets not None,
    ):
        """The summed weights of each token's features. `slots` must be those that `weights` was checked with.

        A template whose offset is within REACH reads only the token at that offset, and has the same feature
        for all tokens of a kind. Such weights are summed once, for the first token that asks for them.
        """
        cdef float[:, ::1] scores = np.empty((self.count, weights.width), np.float32)
        cdef Py_ssize_t room = padded(weights.width), kind_count = 0, token
        if kinds.shape[0] != self.count or offsets.shape[0] != self.seeds.shape[0]:
            raise ValueError("the kinds or the offsets do not fit the columns")
        for token in range(self.count):
            kind_count = max(kind_count, <Py_ssize_t><uint32_t>kinds[token] + 1)
        if kind_count > self.count:
            raise ValueError("there are more kinds than tokens")

        # Each token is given a list of sums to add up: its own, and then one for each offset that is read.
        cdef int[OFFSETS] read
        cdef int read_count = 0, offset, template, group, i
        for offset in range(-FURTHEST, FURTHEST + 1):
            for template in range(offsets.shape[0]):
                if offsets[template] == offset:
                    read[read_count] = offset
                    read_count += 1
                    break
        cdef Scratch scratch = Scratch()
        cdef Py_ssize_t sum_count = (FURTHEST + kind_count) * read_count, number
        cdef float* sums = <float*>scratch.take(sum_count * room, sizeof(float))
        cdef uint8_t* is_summed = <uint8_t*>scratch.zeros(sum_count, sizeof(uint8_t))
        cdef float* own = <float*>scratch.take(min(BLOCK, self.count) * room, sizeof(float))
        cdef Queue* queue = <Queue*>scratch.take(1, sizeof(Queue))
        cdef float* addends[BLOCK][1 + OFFSETS]
        cdef Block block, examples
        block.start = block.count = queue.count = 0
        with nogil:
            while self.next_block(&block):
                memset(own, 0, block.count * room * sizeof(float))
                for i in range(block.count):
                    addends[i][0] = own + i * room
                for group in range(read_count):
                    examples.start, examples.count = block.start, 0
                    for i in range(block.count):
                        number = self.kind_at(&kinds[0], block.start + i, read[group]) * read_count + group
                        addends[i][1 + group] = sums + number * room
                        examples.tokens[examples.count] = i
                        examples.count += not is_summed[number]
                        is_summed[number] = True
                    for i in range(examples.count):
                        memset(addends[examples.tokens[i]][1 + group], 0, room * sizeof(float))
                    for template in range(offsets.shape[0]):
                        if offsets[template] == read[group]:
                            self.enqueue(template, &examples, &addends[0][1 + group], queue)
                            add_queued(queue, QUEUE, slots, weights)
                for template in range(offsets.shape[0]):
                    if not -FURTHEST <= offsets[template] <= FURTHEST:
                        self.enqueue(template, &block, &addends[0][0], queue)
                        add_queued(queue, QUEUE, slots, weights)
                add_queued(queue, 0, slots, weights)
                for i in range(block.count):
                    sum_scores(addends[i], 1 + read_count, weights.width, &scores[block.start + i, 0])
        return scores.base

    cdef inline Py_ssize_t kind_at(self, const int32_t* kinds, Py_ssize_t token, int offset) noexcept nogil:
        """The first numbers are for the places beyond the sentence."""
        cdef int beyond = -offset - self.before[token] if offset < 0 else offset - self.after[token]
        return beyond - 1 if beyond > 0 else FURTHEST + kinds[token + offset]

    cdef void enqueue(self, int template, const Block* block, float** addends, Queue* queue) noexcept nogil:
        cdef int32_t[BLOCK] tokens
        cdef int count = self.expand(template, block, tokens, &queue.keys[queue.count]), i
        for i in range(count):
            queue.targets[queue.count + i] = addends[tokens[i] * (1 + OFFSETS)]
        queue.count += count


cdef inline void add_queued(Queue* queue, int fewest, const uint32_t[:, ::1] slots, Weights weights) noexcept nogil:
    """Add the weights of the queued features to their targets, once there are so many."""
    if queue.count >= fewest:
        find_rows(&slots[0, 0], <uint32_t>slots.shape[0], queue.keys, queue.count, queue.rows)
        add_rows(
            &weights.outcomes[0], &weights.values[0], weights.values.shape[0], weights.width, queue.rows,
            queue.targets, queue.count,
        )
        queue.count = 0
