"""Who appears with whom."""

import warnings
from collections import Counter, defaultdict

from onoma.doc import Doc
from onoma.errors import InputWarning

MOST_PAIRS = 1_000_000
# Two entities appear together within about a page. A long list of names would make a pair of every two.
_REACH, _NEIGHBOURS = 3000, 20  # characters, and entities


class Pairs:
    """Counts how often two entities are named near each other: once a page at most.

    Past `MOST_PAIRS`, the rarer half is forgotten, so memory is bounded.
    """

    def __init__(self) -> None:
        self._counts: Counter[tuple[int, int]] = Counter()
        self._has_forgotten = False

    def add(self, doc: Doc) -> None:
        near, counted_at = dict[int, int](), dict[tuple[int, int], int]()  # each with its last place
        for start, own in sorted((span.start, entity.id) for entity in doc.entities for span in entity.spans):
            near.pop(own, None)
            for other, place in near.items():
                pair = (own, other) if own < other else (other, own)
                if start - place <= _REACH < start - counted_at.get(pair, -_REACH - 1):
                    counted_at[pair] = start
                    self._counts[pair] += 1
            near[own] = start
            if len(near) > _NEIGHBOURS:
                del near[next(iter(near))]
            if len(self._counts) > MOST_PAIRS:
                self._counts = Counter(dict(self._counts.most_common(MOST_PAIRS // 2)))
                self._has_forgotten, counted_at = True, {}

    def among(self, ids: set[int]) -> dict[int, list[tuple[int, int]]]:
        """Give for each of some entities the others with which it appears, and how often, the most first."""
        if self._has_forgotten:
            cause = f"There are over {MOST_PAIRS:,} pairs, so rare ones are left out or counted too low"
            warnings.warn(InputWarning(cause), stacklevel=4)
        companions = defaultdict[int, list[tuple[int, int]]](list)
        for (one, other), count in self._counts.most_common():
            if one in ids and other in ids:
                companions[one].append((other, count))
                companions[other].append((one, count))
        return companions
