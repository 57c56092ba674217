"""From templates to each token's summed weights, without looking up again what an earlier token had."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset

from onoma._kernels.numbering cimport Numbering
from onoma._kernels.scratch cimport Scratch
from onoma._kernels.templates cimport BLOCK, Block, Column, Expander, Reading, value_at
from onoma._kernels.text cimport mix, reduce
from onoma._kernels.vectors cimport find_rows, padded, prefetch, sum_scores
from onoma._kernels.weights cimport Weights

import numpy as np

cdef enum:
    QUEUE = 1024  # features that are looked up together, so that memory is asked for many at once
    FURTHEST = 2
    MOST_GROUPS = 15
    BY_WORD = 2

REACH = FURTHEST


ctypedef struct Queue:
    int count
    uint64_t keys[QUEUE + BLOCK]
    uint32_t rows[QUEUE + BLOCK]
    float* targets[QUEUE + BLOCK]


ctypedef struct Group:
    int32_t* numbers  # of the sum that each token takes
    float* sums
    uint8_t* is_summed


def summed_weights(
    Expander expander not None, const uint32_t[:, ::1] slots not None, Weights weights not None,
    const uint8_t[:, ::1] likenesses not None, const int32_t[:, ::1] groups not None,
    const int32_t[:, ::1] members not None,
):
    """`slots` must be those that `weights` was checked with. tagging/crf/repeats.py describes the rest."""
    cdef Py_ssize_t width = weights.width, i
    cdef bint fits = likenesses.shape[1] == len(expander.owners) and groups.shape[0] <= MOST_GROUPS
    fits &= groups.shape[1] == 3 and members.shape[1] == 2 and expander.count < 1 << 30
    for i in range(groups.shape[0] if fits else 0):
        fits &= 0 <= groups[i, 0] < likenesses.shape[0] and -FURTHEST <= groups[i, 1] <= groups[i, 2] <= FURTHEST
    for i in range(members.shape[0] if fits else 0):
        fits &= 0 <= members[i, 0] < expander.seeds.shape[0] and -1 <= members[i, 1] < groups.shape[0]
    if not fits:
        raise ValueError("the plan does not fit the templates")
    cdef float[::1] scores = np.empty(expander.count * width + padded(width), np.float32)
    cdef Summer summer = Summer(expander, slots, weights)
    cdef Block block
    block.start = block.count = 0
    with nogil:
        summer.number_groups(likenesses, groups)
        while expander.next_block(&block):
            summer.sum_block(&block, members, &scores[block.start * width])
    return scores.base[: expander.count * width].reshape(expander.count, width)


@cython.final
cdef class Summer:
    """The state of one call."""

    cdef Expander expander
    cdef const uint32_t[:, ::1] slots
    cdef Weights weights
    cdef Scratch scratch
    cdef Numbering numbering
    cdef Py_ssize_t room, group_count
    cdef Group[MOST_GROUPS] groups
    cdef Queue* queue
    cdef float* own_sums
    cdef float** addends  # for each token of a block, its own sum and then each group's

    def __cinit__(self, Expander expander, const uint32_t[:, ::1] slots, Weights weights):
        self.expander, self.slots, self.weights, self.scratch = expander, slots, weights, Scratch()
        self.numbering, self.room = Numbering(self.scratch, expander.count), padded(weights.width)
        self.queue = <Queue*>self.scratch.take(1, sizeof(Queue))
        self.own_sums = <float*>self.scratch.take(BLOCK * self.room, sizeof(float))
        self.addends = <float**>self.scratch.take(BLOCK * (1 + MOST_GROUPS), sizeof(float*))
        self.queue.count = 0

    cdef int number_groups(self, const uint8_t[:, ::1] likenesses, const int32_t[:, ::1] groups) except -1 nogil:
        cdef int32_t* kinds = <int32_t*>self.scratch.take(self.expander.count, sizeof(int32_t))
        cdef Py_ssize_t kind_count = 0, count, at
        cdef Group* group
        self.group_count = groups.shape[0]
        for at in range(self.group_count):
            if at == 0 or groups[at, 0] != groups[at - 1, 0]:
                kind_count = self.number_kinds(&likenesses[groups[at, 0], 0], likenesses.shape[1], kinds)
            group = &self.groups[at]
            group.numbers = <int32_t*>self.scratch.take(self.expander.count, sizeof(int32_t))
            self.shift_kinds(kinds, groups[at, 1], group.numbers)
            count = FURTHEST + kind_count
            if groups[at, 2] != groups[at, 1]:
                count = self.number_pairs(kinds, groups[at, 2], group.numbers)
            group.sums = <float*>self.scratch.take(count * self.room, sizeof(float))
            group.is_summed = <uint8_t*>self.scratch.zeros(count, sizeof(uint8_t))
        return 0

    cdef Py_ssize_t number_kinds(self, const uint8_t* likeness, Py_ssize_t columns, int32_t* kinds) noexcept nogil:
        """Tokens of a kind are the same in every column of the likeness."""
        cdef uint64_t[BLOCK] keys
        cdef const Py_ssize_t* mixed_ids
        cdef Column column
        cdef Block block
        cdef Py_ssize_t at, token, i
        block.start = block.count = 0
        self.numbering.clear(self.expander.count)
        while self.expander.next_block(&block):
            mixed_ids = NULL
            for i in range(block.count):
                keys[i] = 1
            for at in range(columns):
                column = self.expander.columns[at]
                if likeness[at] == BY_WORD and column.ids:
                    for i in range(block.count if column.ids != mixed_ids else 0):
                        keys[i] = mix(keys[i], column.ids[block.start + i])
                    mixed_ids = column.ids
                elif likeness[at]:
                    for i in range(block.count):
                        token = block.start + i
                        keys[i] = mix(keys[i], column.values[column.ids[token] if column.ids else token])
            for i in range(block.count):
                prefetch(&self.numbering.slots[reduce(keys[i], self.numbering.size)])
            for i in range(block.count):
                kinds[block.start + i] = self.numbering.number(keys[i])
        return self.numbering.count

    cdef inline int32_t kind_at(self, const int32_t* kinds, Py_ssize_t token, int offset) noexcept nogil:
        """The first numbers are for the places beyond the sentence."""
        cdef int beyond = -offset - self.expander.before[token] if offset < 0 else offset - self.expander.after[token]
        return beyond - 1 if beyond > 0 else FURTHEST + kinds[token + offset]

    cdef void shift_kinds(self, const int32_t* kinds, int offset, int32_t* numbers) noexcept nogil:
        cdef Py_ssize_t token
        for token in range(self.expander.count):
            numbers[token] = self.kind_at(kinds, token, offset)

    cdef Py_ssize_t number_pairs(self, const int32_t* kinds, int offset, int32_t* numbers) noexcept nogil:
        """Number each of `numbers` anew, together with the kind at this offset."""
        cdef Py_ssize_t token
        cdef uint64_t pair
        self.numbering.clear(self.expander.count)
        for token in range(self.expander.count):
            pair = <uint64_t>numbers[token] << 32 | self.kind_at(kinds, token, offset)
            numbers[token] = self.numbering.number(mix(0, pair))
        return self.numbering.count

    cdef void sum_block(self, const Block* block, const int32_t[:, ::1] members, float* scores) noexcept nogil:
        cdef Py_ssize_t stride = 1 + self.group_count, at, i
        cdef const int32_t* part = NULL
        cdef int template, group = -1
        cdef Block chosen
        memset(self.own_sums, 0, block.count * self.room * sizeof(float))
        for i in range(block.count):
            self.addends[i * stride] = self.own_sums + i * self.room
        for at in range(self.group_count):
            self.point_at_sums(<int>at, block)
        for at in range(members.shape[0]):
            template = members[at, 0]
            if members[at, 1] >= 0:
                if members[at, 1] != group:
                    self.choose_examples(members[at, 1], block, &chosen)
                part = NULL
            elif not part or memcmp(part, &self.expander.parts[template, 0, 0], 2 * sizeof(int32_t)):
                part = &self.expander.parts[template, 0, 0]
                self.choose_present(template, block, &chosen)
            group = members[at, 1]
            self.enqueue(template, &chosen, self.addends + 1 + group, stride)
        self.add_queued()
        for i in range(block.count):
            sum_scores(self.addends + i * stride, <int>stride, self.weights.width, scores + i * self.weights.width)

    cdef void point_at_sums(self, int group, const Block* block) noexcept nogil:
        cdef Py_ssize_t stride = 1 + self.group_count, room = self.room, i
        cdef const int32_t* numbers = self.groups[group].numbers + block.start
        cdef float* sums = self.groups[group].sums
        cdef float** addends = self.addends + 1 + group
        for i in range(block.count):
            addends[i * stride] = sums + numbers[i] * room
            prefetch(sums + numbers[i] * room)
            prefetch(sums + (numbers[i] + 1) * room - 1)

    cdef void choose_examples(self, int group, const Block* block, Block* chosen) noexcept nogil:
        """The tokens that are the first to take a sum of this group's."""
        cdef Group own = self.groups[group]
        cdef Py_ssize_t count = 0, number, i
        for i in range(block.count):
            number, chosen.tokens[count] = own.numbers[block.start + i], <int32_t>i
            count += not own.is_summed[number]
            own.is_summed[number] = True
        for i in range(count):
            memset(own.sums + own.numbers[block.start + chosen.tokens[i]] * self.room, 0, self.room * sizeof(float))
        chosen.start, chosen.count = block.start, <int>count

    cdef void choose_present(self, int template, const Block* block, Block* chosen) noexcept nogil:
        """The tokens for which the template's first part is not 0. Often they are few, and shared with the next."""
        cdef Py_ssize_t count = 0, i
        cdef Reading reading
        chosen[0] = block[0]
        if self.expander.parts[template, 0, 1] >= 0:
            reading = self.expander.reading(template, 0, block.start)
            if not reading.column.ids:
                for i in range(block.count):
                    chosen.tokens[count] = <int32_t>i
                    count += value_at(reading, i) != 0
                chosen.count = <int>count

    cdef void enqueue(self, int template, const Block* block, float** addends, Py_ssize_t stride) noexcept nogil:
        cdef int32_t[BLOCK] tokens
        cdef float** targets = &self.queue.targets[self.queue.count]
        cdef int count = self.expander.expand(template, block, tokens, &self.queue.keys[self.queue.count]), i
        for i in range(count):
            targets[i] = addends[tokens[i] * stride]
        self.queue.count += count
        if self.queue.count >= QUEUE:
            self.add_queued()

    cdef void add_queued(self) noexcept nogil:
        cdef Queue* queue = self.queue
        find_rows(&self.slots[0, 0], <uint32_t>self.slots.shape[0], queue.keys, queue.count, queue.rows)
        self.weights.add(queue.rows, queue.targets, queue.count)
        queue.count = 0
