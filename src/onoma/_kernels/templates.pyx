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

    cdef void expand(self, int template, Py_ssize_t start, Py_ssize_t count, uint64_t* keys) noexcept nogil:
        cdef const int32_t* before = &self.before[start]
        cdef const int32_t* after = &self.after[start]
        cdef const uint32_t* column
        cdef uint64_t value, seed = mix(1, self.seeds[template])
        cdef Py_ssize_t i, offset
        cdef int part
        for i in range(count):
            keys[i] = seed
        for part in range(self.parts.shape[1]):
            if self.parts[template, part, 1] < 0:
                break
            offset = self.parts[template, part, 0]
            column = &self.columns[self.parts[template, part, 1], start]
            for i in range(count):
                # Each place beyond the sentence has a value of its own, as in CRF++.
                if offset < -before[i]:
                    value = 1ULL << 32 | <uint32_t>(offset + before[i])
                elif offset > after[i]:
                    value = 1ULL << 32 | <uint32_t>(offset - after[i])
                else:
                    value = column[i + offset]
                keys[i] = (mix(keys[i], value) | 1) & -<uint64_t>((keys[i] != 0) & (value != 0))

    def keys(self, int template):
        """One template's feature for each token."""
        cdef uint64_t[::1] keys = np.empty(self.columns.shape[1], np.uint64)
        if not 0 <= template < self.seeds.shape[0]:
            raise IndexError(template)
        with nogil:
            self.expand(template, 0, keys.shape[0], &keys[0])
        return np.asarray(keys)

    def rows(self, const uint32_t[:, ::1] slots not None):
        """For each token and template, the value beside the feature's fingerprint in `slots`, or else 0."""
        cdef Py_ssize_t total = self.columns.shape[1], start = 0, count, i, slot, _
        cdef uint32_t[:, ::1] rows = np.zeros((total, self.seeds.shape[0]), np.uint32)
        cdef uint32_t size = <uint32_t>slots.shape[0], fingerprint
        cdef uint64_t[BLOCK] keys
        cdef int template
        with nogil:
            while start < total:
                count = min(BLOCK, total - start)
                for template in range(self.seeds.shape[0]):
                    self.expand(template, start, count, keys)
                    for i in range(count):
                        prefetch(&slots[reduce(keys[min(i + AHEAD, count - 1)], size), 0])
                        if not keys[i]:
                            continue
                        slot, fingerprint = reduce(keys[i], size), <uint32_t>(keys[i] ^ keys[i] >> 32) | 1
                        for _ in range(LONGEST_PROBE):
                            if slots[slot, 0] == fingerprint or not slots[slot, 0]:
                                rows[start + i, template] = slots[slot, 1]
                                break
                            slot = next_slot(slot, size)
                start += count
        return np.asarray(rows)
