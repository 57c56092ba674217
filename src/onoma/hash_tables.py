"""Laying out the hash tables that kernels search by linear probing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

LONGEST_PROBE = 1024  # as in text.pxd
_HALF = np.uint64(32)


def place(hashes: NDArray[np.uint32], entries: NDArray[Any], load: float) -> NDArray[np.uint32]:
    """A table with each entry at or soon after `hash * size >> 32`, and zeros elsewhere.

    Entries with the same hash keep their order.
    """
    order = np.argsort(hashes, kind="stable")
    ordered, ranks = hashes[order].astype(np.uint64), np.arange(len(hashes))
    size = int(len(hashes) / load) + 8
    homes = (ordered * np.uint64(size) >> _HALF).astype(np.int64)
    slots = np.maximum.accumulate(homes - ranks) + ranks
    beyond = slots >= size
    is_free = np.ones(size, bool)
    is_free[slots[~beyond]] = False
    slots[beyond] = np.flatnonzero(is_free)[: beyond.sum()]  # probing wraps round
    if ((slots - homes) % size).max(initial=0) >= LONGEST_PROBE:
        raise ValueError("the hashes are too uneven for every entry to be found")
    table = np.zeros((size, *entries.shape[1:]), np.uint32)
    table[slots] = entries[order]
    return table


def halves(keys: NDArray[np.uint64]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The hash that places each key, and the fingerprint that tells it from its neighbours."""
    return (keys >> _HALF).astype(np.uint32), (keys ^ keys >> _HALF).astype(np.uint32)


def row_table(keys: NDArray[np.uint64], rows: NDArray[np.integer], load: float) -> NDArray[np.uint32]:
    """The table in which `find_row` finds each key's row. No fingerprint is 0, which marks an empty slot."""
    hashes, fingerprints = halves(keys)
    return place(hashes, np.stack([fingerprints | 1, rows.astype(np.uint32)], axis=1), load)


def code_table(keys: Hashes, codes: NDArray[Any], load: float = 0.5) -> Hashes:
    """Make the table in which `look_up` finds each key's code, which is from 1 to 65,535."""
    return place(keys, keys << 16 | codes.astype(np.uint32), load)
