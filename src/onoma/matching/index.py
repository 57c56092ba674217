"""Finds a few candidates for each name, in a time that does not grow with the list.

A name is filed under many keys: its words, their skeletons of consonants, and pairs of those. A query reads
the postings of its rarest keys only.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.postings import best_entries
from onoma.matching.words import Names

_MOST_POSTINGS = 5000  # that one query reads
_NAMES_AT_A_TIME = 100_000
_PARTNERS = 2
_COST_OF_A_WORD = 8  # in the weights of keys, which count tenths
_SLOTS = 4  # the first three core words and the last make the pairs
_SOUNDS = {"t?c(?=[iyh])|dz?[jz]|t[sz]": "s", "x": "ks", "w(?![iouy])|(?<=[iou])g(?:h|(?=n))": ""}
_CONSONANTS = "bpfvwckgqszjdtlrmn0123456789"
_FINE = str.maketrans(_CONSONANTS, "1111122223334456789abcde9abc")
_COARSE = str.maketrans(_CONSONANTS, "111uu22222224455779abcde9abc")
# How much less a shared key tells than its rarity suggests.
_SURE, _CLOSE, _LOOSE = 0, 1.5, 3.5

Key = tuple[float, NDArray[np.uint64]]
"""A doubt, and a key for each word or name. 0 is no key."""


def _skeletons(spellings: Sequence[str]) -> Iterator[NDArray[np.uint64]]:
    """Give each word's fine and coarse classes of consonants, in four bits each from the low end."""
    text = "\n".join(spellings).replace("e", "i").replace("a", "o")  # a to e are free to be digits
    for pattern, sound in _SOUNDS.items():
        text = re.sub(pattern, sound, text)
    for classes in (_FINE, _COARSE):
        bare = re.sub(r"(\w)(?=\1)", "", text.translate(classes)).translate(dict.fromkeys(b"iouyh& "))
        yield np.array([int(own[14::-1] or "0", 16) for own in bare.split("\n")[: len(spellings)]], np.uint64)


def _bits(skeletons: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return 4 * np.searchsorted(16 ** np.arange(16, dtype=np.uint64), skeletons, "right").astype(np.uint64)


def _hashes(texts: Sequence[str]) -> NDArray[np.uint64]:
    return _mixed(np.array([zlib.crc32(text.encode()) for text in texts], np.uint64), 1)


def _mixed(values: NDArray[Any], kind: int) -> NDArray[np.uint64]:
    values = (values + (kind << 60)) * np.uint64(0x9E3779B97F4A7C15)
    mixed: NDArray[np.uint64] = (values ^ values >> 32) * np.uint64(0xD6E8FEB86659FD93)
    return mixed


def _near(fine: NDArray[np.uint64], coarse: NDArray[np.uint64], deletions: int) -> Iterator[Key]:
    """Give keys that a skeleton shares with those that start alike, or differ by a consonant."""
    bits = _bits(fine)
    yield _CLOSE, _mixed(fine, 2) * (bits > 0)
    yield _CLOSE + 0.5, _mixed(coarse, 10) * (coarse > 0)
    yield _LOOSE, _mixed(fine, 3) * (bits > 4)
    for kept in (16, 24):
        yield _LOOSE, _mixed(fine & (1 << kept) - 1, 3) * (bits > kept)
    for cut in range(0, 4 * deletions, 4):
        yield _LOOSE, _mixed(fine & (1 << cut) - 1 | fine >> cut + 4 << cut, 3) * (bits > max(cut, 8))


class _Filing:
    """Makes the keys of a batch of names."""

    def __init__(self, names: Names) -> None:
        self._names, model, spellings = names, names.model, names.spellings
        self._skeletons, self._hashes = np.array([*_skeletons(spellings)]), _hashes(spellings)
        self._initials = np.array([ord(own[:1] or " ") for own in spellings], np.uint64)
        self._spelt: list[Key] = [(_SURE, self._hashes), (_LOOSE, _hashes([own[:4] for own in spellings]))]
        for rank in range(_PARTNERS):
            places = model.partner_starts[names.known] + rank
            has = places < model.partner_starts[names.known + 1]
            partners = np.zeros(len(has), np.uint64)
            partners[has] = _hashes([model.words[own] for own in model.partners[places[has]].tolist()])
            self._spelt.append((_CLOSE, partners))

    def keys(self, start: int, end: int) -> Iterator[tuple[NDArray[Any], ...]]:
        """Give some keys at a time, with their names, groups and doubts. Only a group's best key counts."""
        tokens = np.arange(self._names.starts[start], self._names.starts[end])
        owners, words = self._names.name_of[tokens], self._names.word_of[tokens]
        groups, (fine, coarse) = 20 + tokens - self._names.starts[owners], self._skeletons[:, words]
        for doubt, own in (*((doubt, own[words]) for doubt, own in self._spelt), *_near(fine, coarse, 6)):
            yield own[has := np.flatnonzero(own)], owners[has], groups[has], np.full(len(has), doubt)
        for group, (doubt, own) in self._name_keys(tokens[self._names.is_core[words]], start, end - start):
            yield (
                own[has := np.flatnonzero(own)],
                start + has,
                np.full(len(has), group),
                np.full(len(has), doubt),
            )

    def _name_keys(self, cores: NDArray[Any], start: int, count: int) -> Iterator[tuple[int, Key]]:
        names, hashes, (fine, coarse) = self._names, self._hashes, self._skeletons
        owners, words, places = names.name_of[cores] - start, names.word_of[cores], names.cores_before[cores]
        slots = np.full((_SLOTS, count), -1)
        is_paired = (places < _SLOTS - 1) | (names.cores_after[cores] == 0)
        slots[np.minimum(places, _SLOTS - 1)[is_paired], owners[is_paired]] = words[is_paired]
        for group, (a, b) in enumerate(combinations(slots, 2) if len(cores) else ()):
            pairs = [(_SURE, hashes[a] + hashes[b]), (_CLOSE, _mixed(fine[a], 4) + _mixed(fine[b], 4))]
            pairs.append((_LOOSE, _mixed(coarse[a] & 0xFFF, 5) + _mixed(coarse[b] & 0xFFF, 5)))
            for whole, short in ((a, b), (b, a)):
                pairs.append((_LOOSE, hashes[whole] + self._initials[short]))
                pairs.append((2 * _LOOSE, _mixed(fine[whole], 6) + (coarse[short] & 15)))
            yield from ((group, (doubt + _LOOSE, _mixed(own, 7) * (b >= 0))) for doubt, own in pairs)

        # The name as one word, for those that are run together, also with its last word first.
        (joined, turned), (bag, letters) = np.zeros((2, 2, count), np.uint64), np.zeros((2, count), np.uint64)
        for place in range(places.max(initial=-1) + 1):
            owner, word = owners[places == place], words[places == place]
            before, own = joined[:, owner], self._skeletons[:, word]
            joined[:, owner], turned[:, owner] = before | own << _bits(before), own | before << _bits(own)
            letters[owner] |= self._initials[word] << 8 * place
            bag[owner] += hashes[word]
        several = slots[1] >= 0
        yield 10, (_SURE, _mixed(bag, 9) * several)
        yield (
            11,
            (_CLOSE, _hashes([own.decode() for own in letters.astype("<u8").view("S8").tolist()]) * several),
        )
        for whole in (joined, turned):
            fine, coarse = whole * several & (1 << 60) - 1
            yield from ((10, own) for own in _near(fine, coarse, deletions=0))


class Index:
    """Files names under their keys. A posting is the high half of a key, followed by the name's number."""

    def __init__(self, names: Names) -> None:
        filing, parts = _Filing(names), [np.zeros(0, np.uint64)]
        for start in range(0, len(names), _NAMES_AT_A_TIME):
            found = filing.keys(start, min(start + _NAMES_AT_A_TIME, len(names)))
            parts.append(
                np.concatenate([keys >> 32 << 32 | owners.astype(np.uint64) for keys, owners, _, _ in found])
            )
        self._postings = np.concatenate(parts)
        self._postings.sort()
        self._handicaps = (_COST_OF_A_WORD * names.sizes).astype(np.float32)

    def candidates(self, queries: Names, most: int, least_share: float = 0.35) -> NDArray[np.int32]:
        """Pair each query in turn with its `most` best entries, if they have this share of the best score."""
        if not len(queries.words):
            return np.zeros((0, 2), np.int32)
        keys, owners, groups, doubts = map(
            np.concatenate, zip(*_Filing(queries).keys(0, len(queries)), strict=True)
        )
        distinct, numbers = np.unique(keys >> 32 << 32, return_inverse=True)
        starts, ends = (
            np.searchsorted(self._postings, own)[numbers] for own in (distinct, distinct | 0xFFFFFFFF)
        )
        sizes = np.minimum(ends - starts, _MOST_POSTINGS)
        order = np.flatnonzero(sizes)
        order = order[np.argsort(owners[order] << 16 | sizes[order], kind="stable")]
        read = sizes[order].cumsum()
        read -= (read - sizes[order])[np.searchsorted(owners[order], owners[order])]
        order = order[read <= _MOST_POSTINGS]
        rarities = np.log(max(len(self._handicaps), 1000) / (sizes[order] + 2))
        weights = (10 * (rarities + 3 - doubts[order])).clip(1, 255).astype(np.int64)
        bounds = np.column_stack(
            [owners[order], groups[order], starts[order], (starts + sizes)[order], weights]
        )
        bounds = bounds[np.argsort(bounds[:, 0] << 16 | bounds[:, 1] << 8 | 255 - weights, kind="stable")]
        return best_entries(self._postings, bounds, self._handicaps, most, least_share)
