"""The tokens and character n-grams of folded names, as 64-bit hashes. All of this is model format."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Fixed ranges, since a Unicode property would grow with each release.
HAN_AND_KANA = ((0x3040, 0x30FF), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))

Terms = tuple[NDArray[np.int32], NDArray[np.uint64]]
"""For each occurrence of a term: the position of its name, and its hash."""


def tokens(names: Sequence[str]) -> Terms:
    """Split at spaces alone: a pattern of word characters would cut Indic words at each vowel sign."""
    codes, rows = _code_points([f"{name} " for name in names])
    is_inside = codes != ord(" ")
    opens = (is_inside & ~np.roll(is_inside, 1))[is_inside]
    starts = np.flatnonzero(opens)
    offsets = (np.arange(len(opens)) - starts[opens.cumsum() - 1]).astype(np.uint64)
    hashes = np.add.reduceat(_mixed(codes[is_inside] | offsets << np.uint64(32)), starts)
    return rows[is_inside][starts], hashes


def character_ngrams(names: Sequence[str]) -> Terms:
    """Of 3 to 5 characters, or 1 to 3 in a name with Han or kana. They span spaces and have no padding."""
    codes, rows = _code_points(names)
    is_dense = np.zeros(len(names), bool)
    for low, high in HAN_AND_KANA:
        is_dense[rows[(low <= codes) & (codes <= high)]] = True
    shortest = np.where(is_dense, 1, 3)[rows]
    hashes = np.zeros(len(codes), np.uint64)
    found = []
    for size in range(1, 6):
        ends = slice(size - 1, None)
        starts = slice(len(codes[ends]))
        hashes = _mixed(hashes[starts] ^ codes[ends])
        wanted = (rows[starts] == rows[ends]) & (shortest[starts] <= size) & (size <= shortest[starts] + 2)
        found.append((rows[starts][wanted], hashes[wanted]))
    return np.concatenate([part for part, _ in found]), np.concatenate([part for _, part in found])


def _code_points(names: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    codes = np.frombuffer("".join(names).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
    return codes, np.repeat(np.arange(len(names), dtype=np.int32), [len(name) for name in names])


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One step of SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values ^ values >> np.uint64(31)
