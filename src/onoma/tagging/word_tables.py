"""Tables from a hash to a code of 16 bits, which the kernel `look_up` reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma.hash_tables import place

Hashes = NDArray[np.uint32]


def code_table(keys: Hashes, codes: NDArray[Any], load: float = 0.5) -> Hashes:
    """Codes are from 1 to 65,535."""
    return place(keys, keys << 16 | codes.astype(np.uint32), load)


def commonest(
    keys: Hashes, values: NDArray[Any]
) -> tuple[Hashes, NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Each distinct key, the value that it has most often, how often that is, and how often it occurs."""
    pairs, counts = np.unique(keys.astype(np.uint64) << 32 | values.astype(np.uint64), return_counts=True)
    owners = (pairs >> 32).astype(np.uint32)
    distinct, firsts = np.unique(owners, return_index=True)
    best = np.lexsort((-counts, owners))[firsts]
    totals = np.add.reduceat(counts, firsts) if len(firsts) else counts
    return distinct, (pairs[best] & 0xFFFFFFFF).astype(np.int64), counts[best], totals
