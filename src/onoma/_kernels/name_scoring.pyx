"""Strings in, probabilities out: the whole forward pass of the fast name model."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from onoma._kernels.name_features cimport PAGE_ROWS, PLACES, Features, Table, extract
from onoma._kernels.name_features_1 cimport extract_1, name_key
from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport LONGEST_PROBE, MAX_UNITS, Folding, Strings, View, next_slot, reduce
from onoma._kernels.vectors cimport HIDDEN, LABEL_BLOCK, ROW_BYTES, hidden_layer, prefetch, softmax_layer

import numpy as np

from onoma._kernels.memory import page_aligned

cdef enum:
    IN_FLIGHT = 2
    BUCKET = 16  # entries of the table of known names, which fill a cache line


def name_keys(Folding folding not None, Strings names not None):
    """A 64-bit hash of each name that ignores case, accents and most punctuation."""
    cdef uint64_t[::1] keys = np.empty(names.count, np.uint64)
    cdef uint32_t[MAX_UNITS] units
    cdef Py_ssize_t i
    with nogil:
        for i in range(names.count):
            keys[i] = name_key(units, folding.fold(&names.views[i], units))
    return np.asarray(keys)


def known_keys(Folding folding not None, Strings names not None):
    """The hash by which the table of known names finds each name."""
    cdef uint64_t[::1] keys = np.empty(names.count, np.uint64)
    cdef Scratch scratch = Scratch()
    cdef Features* features = <Features*>scratch.take(1, sizeof(Features))
    cdef Py_ssize_t i
    with nogil:
        for i in range(names.count):
            extract(folding, &names.views[i], Table(1, <const uint8_t*>features, 0), 0, features)
            keys[i] = features.key
    return np.asarray(keys)


@cython.final
cdef class Scorer:
    """Takes arrays whose shapes the caller has checked; their contents cannot make it read out of bounds."""

    def __cinit__(
        self, Folding folding not None, rows, hidden_weights, hidden_bias, output_weights, output_bias, known,
        int letterless, int feature_set,
    ):
        if len(rows) % PAGE_ROWS:
            raise ValueError("the rows are not a whole number of pages")
        self.folding, self.rows, self.known, self.hidden_bias = folding, rows, known, hidden_bias
        self.hidden_weights = page_aligned(hidden_weights.reshape(-1, 2, HIDDEN).swapaxes(1, 2).ravel())
        self.classes, self.class_bits = len(output_bias), (len(output_bias) - 1).bit_length()
        if feature_set != 1 and len(known) % BUCKET:
            raise ValueError("the known names are not a whole number of buckets")
        self.feature_set = feature_set
        self.letterless = letterless if letterless < self.classes else -1
        padding = (0, (LABEL_BLOCK - self.classes % LABEL_BLOCK) % LABEL_BLOCK)
        self.output_weights = page_aligned(np.pad(output_weights, ((0, 0), padding)))
        self.output_bias = np.pad(output_bias, padding, constant_values=-np.inf)

    def score(self, Strings names not None):
        """One row of probabilities for each name; zeros for an empty one."""
        cdef float[:, ::1] out = np.empty((names.count, self.classes), np.float32)
        with nogil:
            self.score_views(names.views, names.count, &out[0, 0])
        return out.base

    cdef int score_views(self, const View* names, Py_ssize_t count, float* out) except -1 nogil:
        cdef size_t size = IN_FLIGHT * sizeof(Features) + self.output_bias.shape[0] * sizeof(float)
        cdef Features* features = <Features*>malloc(size)
        cdef Table table = Table(<uint32_t>self.rows.shape[0], &self.rows[0, 0], ROW_BYTES)
        cdef Features* own
        cdef Py_ssize_t i
        if not features:
            with gil:
                raise MemoryError()
        cdef float* padded = <float*>(features + IN_FLIGHT)
        # A name's rows come from memory while those before it are scored and those after it are hashed.
        for i in range(count + IN_FLIGHT):
            own = &features[i % IN_FLIGHT]
            if i >= IN_FLIGHT:
                self.answer(own, padded)
                memcpy(&out[(i - IN_FLIGHT) * self.classes], padded, self.classes * sizeof(float))
            if i < count:
                prefetch(names[min(i + 4, count - 1)].data)
                if self.feature_set == 1:
                    extract_1(self.folding, &names[i], table, own)
                else:
                    extract(self.folding, &names[i], table, 0, own)
                prefetch(&self.known[self.first_slot(own.key)])
        free(features)
        return 0

    cdef void answer(self, const Features* features, float* out) noexcept nogil:
        cdef int32_t[HIDDEN] hidden
        cdef int label
        if features.is_empty:
            memset(out, 0, self.classes * sizeof(float))
            return
        memcpy(hidden, &self.hidden_bias[0], sizeof(hidden))
        hidden_layer(
            &self.rows[0, 0], features.rows, features.bounds, PLACES, &self.hidden_weights[0], hidden, self.portable,
        )
        softmax_layer(hidden, &self.output_weights[0, 0], &self.output_bias[0], self.classes, out)
        if features.has_letters or self.letterless < 0:
            self.recall(features.key, out)
        else:
            # The other types keep their order, for a user who rules this one out.
            for label in range(self.classes):
                out[label] *= 1e-8
            out[self.letterless] = 1

    cdef Py_ssize_t first_slot(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t slot = reduce(key, <uint32_t>self.known.shape[0])
        return slot if self.feature_set == 1 else slot - slot % BUCKET

    cdef void recall(self, uint64_t key, float* out) noexcept nogil:
        """Move probability to the types that a name is known to have. known_names.py has the layout."""
        cdef Py_ssize_t slot = self.first_slot(key)
        cdef int shift = self.class_bits + 4, probes = LONGEST_PROBE, matches = 0, label, other, i
        cdef uint32_t entry, fingerprint = <uint32_t>(key ^ key >> 32) >> shift
        cdef float share
        if self.feature_set != 1:
            # Most names are not there, which a look at the whole bucket shows without a branch.
            for i in range(BUCKET):
                matches += self.known[slot + i] >> shift == fingerprint
            probes = BUCKET if matches else 0
        for i in range(probes):
            entry, slot = self.known[slot], next_slot(slot, self.known.shape[0])
            if not entry:
                break
            label = (entry >> 4) & ((1 << self.class_bits) - 1)
            if entry >> shift == fingerprint and label < self.classes:
                share = (entry & 15) / 15.25
                for other in range(self.classes):
                    out[other] *= 1 - share
                out[label] += share
