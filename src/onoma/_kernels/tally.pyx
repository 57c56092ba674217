"""Counting how often each feature is seen with each outcome."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from onoma._kernels.text cimport mix, next_slot, reduce
from onoma._kernels.vectors cimport prefetch

import numpy as np

ENTRY = np.dtype([("key", np.uint64), ("outcome", np.int32), ("count", np.uint32)])

cdef packed struct Entry:
    uint64_t key
    int32_t outcome
    uint32_t count

cdef enum:
    AHEAD = 24


def count_pairs(
    Entry[::1] table not None, Py_ssize_t room, const uint64_t[:] keys not None,
    const int32_t[:] outcomes not None, const uint32_t[:] counts not None,
):
    """Add to a hash table with `room` free entries, and give how many it took.

    Key 0 and outcomes under 0 are passed over.
    """
    cdef Py_ssize_t total = keys.shape[0], taken = 0, i, ahead, slot
    cdef uint32_t size = <uint32_t>table.shape[0]
    if not total == outcomes.shape[0] == counts.shape[0] or total >= room:
        raise ValueError("the keys do not fit the outcomes or the table")
    with nogil:
        for i in range(total):
            ahead = min(i + AHEAD, total - 1)
            prefetch(&table[reduce(mix(keys[ahead], outcomes[ahead]), size)])
            if not keys[i] or outcomes[i] < 0:
                continue
            slot = reduce(mix(keys[i], outcomes[i]), size)
            while table[slot].key and (table[slot].key != keys[i] or table[slot].outcome != outcomes[i]):
                slot = next_slot(slot, size)
            taken += not table[slot].key
            table[slot].key, table[slot].outcome = keys[i], outcomes[i]
            table[slot].count += counts[i]
    return taken
