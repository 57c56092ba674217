"""Strings in, probabilities out: the whole forward pass of the fast name model."""

from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from onoma._kernels.name_features cimport PAGE_ROWS, PLACES, Features, extract, name_key
from onoma._kernels.text cimport LONGEST_PROBE, MAX_UNITS, Folding, Strings, View, next_slot, reduce
from onoma._kernels.vectors cimport (
    CLASS_BLOCK, HIDDEN, LANES, MOST_REQUESTS, Queue, add_product, prefetch, request, softmax_layer, sum_packed_rows,
)

import numpy as np

from onoma._kernels.memory import page_aligned


def name_keys(Folding folding not None, Strings names not None):
    """The 64-bit hash by which the table of known names finds each name."""
    cdef uint64_t[::1] keys = np.empty(names.count, np.uint64)
    cdef uint32_t[MAX_UNITS] units
    cdef Py_ssize_t i
    with nogil:
        for i in range(names.count):
            keys[i] = name_key(units, folding.fold(&names.views[i], units))
    return np.asarray(keys)


cdef class Scorer:
    """Takes arrays whose shapes the caller has checked; their contents cannot make it read out of bounds."""

    def __cinit__(
        self, Folding folding not None, rows, hidden_weights, hidden_bias, output_weights, output_bias, known,
        int letterless,
    ):
        if len(rows) % PAGE_ROWS:
            raise ValueError("the rows are not a whole number of pages")
        self.folding, self.rows, self.known, self.hidden_bias = folding, rows, known, hidden_bias
        self.hidden_weights = page_aligned(hidden_weights.reshape(-1, 2, HIDDEN).swapaxes(1, 2).ravel())
        self.classes, self.class_bits = len(output_bias), (len(output_bias) - 1).bit_length()
        self.letterless = letterless if letterless < self.classes else -1
        padding = (0, (CLASS_BLOCK - self.classes % CLASS_BLOCK) % CLASS_BLOCK)
        self.output_weights = page_aligned(np.pad(output_weights, ((0, 0), padding)))
        self.output_bias = np.pad(output_bias, padding)

    def score(self, Strings names not None):
        """One row of probabilities for each name; zeros for an empty one."""
        cdef float[:, ::1] out = np.empty((names.count, self.classes), np.float32)
        with nogil:
            self.score_views(names.views, names.count, &out[0, 0])
        return out.base

    cdef int score_views(self, const View* names, Py_ssize_t count, float* out) except -1 nogil:
        cdef Scratch* scratch = <Scratch*>malloc(sizeof(Scratch) + self.output_bias.shape[0] * sizeof(float))
        cdef Queue queue = Queue(&self.rows[0, 0], NULL, NULL)
        cdef uint32_t size = <uint32_t>self.rows.shape[0]
        cdef Py_ssize_t i
        if not scratch:
            with gil:
                raise MemoryError()
        cdef float* padded = <float*>(scratch + 1)
        # A name's rows come from memory while the one before is scored and the one after is hashed.
        for i in range(count + 2):
            if i < count:
                prefetch(names[min(i + 4, count - 1)].data)
                extract(self.folding, &names[i], size, 0, &scratch.features[i % 3], &queue)
            if i >= 2:
                self.answer(&scratch.features[(i - 2) % 3], &queue, padded)
                memcpy(&out[(i - 2) * self.classes], padded, self.classes * sizeof(float))
            while queue.next < queue.end:
                request(&queue, MOST_REQUESTS)
            if i < count:
                self.enqueue(&scratch.features[i % 3], scratch.queued, &queue)
        free(scratch)
        return 0

    cdef void enqueue(self, const Features* features, uint32_t* rows, Queue* queue) noexcept nogil:
        cdef int place
        prefetch(&self.known[reduce(features.key, <uint32_t>self.known.shape[0])])
        queue.next = rows
        for place in range(PLACES):
            memcpy(rows, features.rows[place], features.counts[place] * sizeof(uint32_t))
            rows += features.counts[place]
        queue.end = rows
        memset(rows, 0, MOST_REQUESTS * sizeof(uint32_t))  # requests run on past the end

    cdef void answer(self, const Features* features, Queue* queue, float* out) noexcept nogil:
        cdef int16_t[LANES] pooled
        cdef int32_t[HIDDEN] hidden
        cdef int place, label
        if features.is_empty:
            memset(out, 0, self.classes * sizeof(float))
            return
        memcpy(hidden, &self.hidden_bias[0], sizeof(hidden))
        for place in range(PLACES):
            if features.counts[place]:
                sum_packed_rows(&self.rows[0, 0], features.rows[place], features.counts[place], pooled, queue)
                add_product(pooled, &self.hidden_weights[place * LANES * HIDDEN], hidden, self.portable)
                request(queue, MOST_REQUESTS)
        softmax_layer(hidden, &self.output_weights[0, 0], &self.output_bias[0], self.classes, out, queue)
        if features.has_letters or self.letterless < 0:
            self.recall(features.key, out)
        else:
            # The other types keep their order, for a user who rules this one out.
            for label in range(self.classes):
                out[label] *= 1e-8
            out[self.letterless] = 1

    cdef void recall(self, uint64_t key, float* out) noexcept nogil:
        """Move probability to the types that a name is known to have. known_names.py has the layout."""
        cdef Py_ssize_t slot = reduce(key, <uint32_t>self.known.shape[0])
        cdef int shift = self.class_bits + 4, label, other, _
        cdef uint32_t entry, fingerprint = <uint32_t>(key ^ key >> 32) >> shift
        cdef float share
        for _ in range(LONGEST_PROBE):
            entry, slot = self.known[slot], next_slot(slot, self.known.shape[0])
            if not entry:
                break
            label = (entry >> 4) & ((1 << self.class_bits) - 1)
            if entry >> shift == fingerprint and label < self.classes:
                share = (entry & 15) / 15.25
                for other in range(self.classes):
                    out[other] *= 1 - share
                out[label] += share
