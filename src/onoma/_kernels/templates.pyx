"""Expanding feature templates over columns of hashes, and finding each feature's weights."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from onoma._kernels.text cimport LONGEST_PROBE, mix, next_slot, reduce
from onoma._kernels.vectors cimport prefetch

import numpy as np

cdef enum:
    BLOCK = 512
    AHEAD = 16


cdef class Expander:
    """A template is a row of `parts`, (offset, column) pairs that end at the first column under 0.

    A feature is the hash of a template's seed and values. It is absent, and 0, if one of those values is 0.
    """

    cdef const uint32_t[:, ::1] columns
    cdef const int32_t[::1] before, after
    cdef const int32_t[:, :, ::1] parts
    cdef const uint32_t[::1] seeds

    def __cinit__(self, columns, lengths, parts, seeds):
        count = columns.shape[1]
        if lengths.sum() != count or len(parts) != len(seeds) or parts[..., 1].max(initial=-1) >= len(columns):
            raise ValueError("the templates or the sentences do not fit the columns")
        self.columns, self.parts, self.seeds = columns, parts, seeds
        ends = np.repeat(np.cumsum(lengths), lengths)
        self.after = (ends - 1 - np.arange(count)).astype(np.int32)
        self.before = (np.repeat(lengths, lengths) - 1 - self.after).astype(np.int32)

    cdef int expand(self, int template, Py_ssize_t start, int count, int32_t* tokens, uint64_t* keys) noexcept nogil:
        """List the tokens of a block that have the feature, counted from `start`, and give their number."""
        cdef const int32_t* before = &self.before[start]
        cdef const int32_t* after = &self.after[start]
        cdef const uint32_t* column
        cdef uint64_t value, seed = mix(1, self.seeds[template])
        cdef Py_ssize_t offset
        cdef int part, kept, token, i
        for i in range(count):
            tokens[i], keys[i] = i, seed
        for part in range(self.parts.shape[1]):
            if self.parts[template, part, 1] < 0:
                break
            offset, kept = self.parts[template, part, 0], 0
            column = &self.columns[self.parts[template, part, 1], start]
            for i in range(count):
                token = tokens[i]
                # Each place beyond the sentence has a value of its own, as in CRF++.
                if offset and offset < -before[token]:
                    value = 1ULL << 32 | <uint32_t>(offset + before[token])
                elif offset and offset > after[token]:
                    value = 1ULL << 32 | <uint32_t>(offset - after[token])
                else:
                    value = column[token + offset]
                tokens[kept], keys[kept] = token, mix(keys[i], value) | 1
                kept += value != 0
            count = kept
        return count

    def keys(self, int template):
        """One template's feature for each token."""
        cdef uint64_t[::1] result = np.zeros(self.columns.shape[1], np.uint64)
        cdef uint64_t[BLOCK] keys
        cdef int32_t[BLOCK] tokens
        cdef Py_ssize_t start = 0
        cdef int i
        if not 0 <= template < self.seeds.shape[0]:
            raise IndexError(template)
        with nogil:
            while start < result.shape[0]:
                for i in range(self.expand(template, start, min(BLOCK, result.shape[0] - start), tokens, keys)):
                    result[start + tokens[i]] = keys[i]
                start += BLOCK
        return np.asarray(result)

    def rows(self, const uint32_t[:, ::1] slots not None):
        """For each token and template, the value beside the feature's fingerprint in `slots`, or else 0."""
        cdef Py_ssize_t total = self.columns.shape[1], start = 0, slot
        cdef uint32_t[:, ::1] rows = np.zeros((total, self.seeds.shape[0]), np.uint32)
        cdef uint32_t size = <uint32_t>slots.shape[0], fingerprint
        cdef uint64_t[BLOCK] keys
        cdef int32_t[BLOCK] tokens
        cdef int template, count, i, _
        with nogil:
            while start < total:
                for template in range(self.seeds.shape[0]):
                    count = self.expand(template, start, min(BLOCK, total - start), tokens, keys)
                    for i in range(min(AHEAD, count)):
                        prefetch(&slots[reduce(keys[i], size), 0])
                    for i in range(count):
                        prefetch(&slots[reduce(keys[min(i + AHEAD, count - 1)], size), 0])
                        slot, fingerprint = reduce(keys[i], size), <uint32_t>(keys[i] ^ keys[i] >> 32) | 1
                        for _ in range(LONGEST_PROBE):
                            if slots[slot, 0] == fingerprint or not slots[slot, 0]:
                                rows[start + tokens[i], template] = slots[slot, 1]
                                break
                            slot = next_slot(slot, size)
                start += BLOCK
        return np.asarray(rows)
