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

_MOST_POSTINGS = 3000  # that one query reads
_LEAST_SHARE = 0.45
_NAMES_AT_A_TIME = 100_000
_PARTNERS = 2
_SLOTS = 4  # the first three core words and the last make the pairs
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in [("t?c(?=[eiyh])|dz?[jz]|t[sz]", "s"), ("x", "ks"), ("w(?![aeiouy])", "")]
]
_CLASSES = str.maketrans("bpfvwckgqszjdtlrmn0123456789", "111112222333445567899aabbcde")
_REPEATS = re.compile(r"(\w)\1+")

Keys = tuple[NDArray[Any], NDArray[Any], NDArray[np.uint64]]
"""For each key its name, its group and itself."""


def _skeletons(spellings: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Give each word's classes of consonants, in four bits each from the low end, and the bits that they take."""
    text = "\n".join(spellings).replace("e", "i").replace("a", "o")  # a to e are free to be digits
    for pattern, sound in _SOUNDS:
        text = pattern.sub(sound, text)
    text = _REPEATS.sub(r"\1", text.translate(_CLASSES)).translate(dict.fromkeys(b"iouyh& "))
    skeletons = [own[14::-1] for own in text.split("\n")[: len(spellings)]]
    return np.array([int(own or "0", 16) for own in skeletons], np.uint64), 4 * np.array(
        [*map(len, skeletons)], np.uint64
    )


def _hashes(texts: Sequence[str]) -> NDArray[np.uint64]:
    return _mixed(np.array([zlib.crc32(text.encode()) for text in texts], np.uint64), 1)


def _mixed(values: NDArray[np.uint64], kind: int) -> NDArray[np.uint64]:
    values = (values + (kind << 60)) * np.uint64(0x9E3779B97F4A7C15)
    return (values ^ values >> 32) * np.uint64(0xD6E8FEB86659FD93)


class _Filing:
    """Makes the keys of a batch of names."""

    def __init__(self, names: Names) -> None:
        self._names, model = names, names.model
        self._skeletons, self._bits = _skeletons(names.spellings)
        self._hashes, self._openings = _hashes(names.spellings), _hashes([own[:4] for own in names.spellings])
        self._initials = np.array([ord(own[:1] or " ") for own in names.spellings], np.uint64)
        self._partners = []
        for rank in range(_PARTNERS):
            places = model.partner_starts[names.known] + rank
            has = places < model.partner_starts[names.known + 1]
            partners = np.zeros(len(has), np.uint64)
            partners[has] = _hashes([model.words[own] for own in model.partners[places[has]].tolist()])
            self._partners.append(partners)

    def keys(self, start: int, end: int) -> Iterator[Keys]:
        tokens = np.arange(self._names.starts[start], self._names.starts[end])
        owners, words = self._names.name_of[tokens], self._names.word_of[tokens]
        groups = 20 + tokens - self._names.starts[owners]
        spelt = [own[words] for own in (self._hashes, self._openings, *self._partners)]
        for own in (*spelt, *self._near(self._skeletons[words], self._bits[words], deletions=7)):
            yield owners[own > 0], groups[own > 0], own[own > 0]
        for group, own in self._name_keys(tokens[self._names.is_core[words]], start, end - start):
            yield start + (having := np.flatnonzero(own)), np.full(len(having), group), own[having]

    def _near(
        self, skeletons: NDArray[np.uint64], bits: NDArray[np.uint64], deletions: int
    ) -> Iterator[NDArray[np.uint64]]:
        """Give keys that a skeleton shares with those that start alike, or differ by a consonant. 0 is no key."""
        yield _mixed(skeletons, 2) * (bits > 0)
        yield _mixed(skeletons, 3) * (bits > 4)
        for kept in (12, 16, 24):
            yield _mixed(skeletons & (1 << kept) - 1, 3) * (bits > kept)
        for cut in range(0, 4 * deletions, 4):
            yield _mixed(skeletons & (1 << cut) - 1 | skeletons >> cut + 4 << cut, 3) * (bits > max(cut, 8))

    def _name_keys(
        self, cores: NDArray[Any], start: int, count: int
    ) -> Iterator[tuple[int, NDArray[np.uint64]]]:
        names = self._names
        owners, words, places = names.name_of[cores] - start, names.word_of[cores], names.cores_before[cores]
        slots = np.full((_SLOTS, count), -1)
        is_paired = (places < _SLOTS - 1) | (names.cores_after[cores] == 0)
        slots[np.minimum(places, _SLOTS - 1)[is_paired], owners[is_paired]] = words[is_paired]
        for group, (first, second) in enumerate(combinations(slots, 2)):
            (a, b), has = self._skeletons[[first, second]], second >= 0
            yield group, _mixed(self._hashes[first] + self._hashes[second], 4) * has
            for kind, kept in [(5, (1 << 60) - 1), (6, 0xFF)]:
                yield group, (_mixed(a & kept, kind) + _mixed(b & kept, kind)) * has
            yield group, _mixed(a << 4 | b & 15, 7) * has
            yield group, _mixed(b << 4 | a & 15, 7) * has
            yield group, _mixed(self._hashes[first] + self._initials[second], 8) * has
            yield group, _mixed(self._hashes[second] + self._initials[first], 8) * has

        # The name as one word, for those that are run together, also with its last word first.
        joined, turned, bits, bag, letters = np.zeros((5, count), np.uint64)
        for place in range(places.max(initial=-1) + 1):
            owner, word = owners[places == place], words[places == place]
            turned[owner] = self._skeletons[word] | joined[owner] << self._bits[word]
            joined[owner] |= self._skeletons[word] << bits[owner]
            letters[owner] |= self._initials[word] << 8 * place
            bits[owner] += self._bits[word]
            bag[owner] += self._hashes[word]
        several = slots[1] >= 0
        yield 10, _mixed(bag, 9) * several
        yield 11, _hashes([own.decode() for own in letters.astype("<u8").view("S8").tolist()]) * several
        for whole in (joined, turned):
            yield from ((12, own * several) for own in self._near(whole & (1 << 60) - 1, bits, deletions=0))


class Index:
    """Files names under their keys. A posting is the high half of a key, followed by the name's number."""

    def __init__(self, names: Names) -> None:
        filing, parts = _Filing(names), [np.zeros(0, np.uint64)]
        for start in range(0, len(names), _NAMES_AT_A_TIME):
            found = filing.keys(start, min(start + _NAMES_AT_A_TIME, len(names)))
            parts.append(
                np.concatenate([keys >> 32 << 32 | owners.astype(np.uint64) for owners, _, keys in found])
            )
        self._postings = np.concatenate(parts)
        self._postings.sort()
        self._handicaps = (0.3 * names.sizes).astype(np.float32)

    def candidates(self, queries: Names, most: int) -> NDArray[np.int32]:
        """List pairs of a query and an entry, in the order of the queries."""
        if not len(queries.words):
            return np.zeros((0, 2), np.int32)
        owners, groups, keys = map(np.concatenate, zip(*_Filing(queries).keys(0, len(queries)), strict=True))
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
        order = order[np.argsort(owners[order] << 8 | groups[order], kind="stable")]
        bounds = np.column_stack([owners[order], groups[order], starts[order], (starts + sizes)[order]])
        return best_entries(self._postings, bounds, self._handicaps, most, _LEAST_SHARE)
