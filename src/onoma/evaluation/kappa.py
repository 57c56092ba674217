"""Agreement between two raters, beyond what chance gives."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

Answer = TypeVar("Answer")


def cohens_kappa(counts: Mapping[tuple[Answer, Answer], int]) -> float | None:
    """From how often each pair of answers was given. None if both gave one same answer throughout."""
    firsts: Counter[Answer] = Counter()
    seconds: Counter[Answer] = Counter()
    for (first, second), count in counts.items():
        firsts[first] += count
        seconds[second] += count
    total = firsts.total()
    agreed = sum(count for (first, second), count in counts.items() if first == second)
    by_chance = sum(count * seconds[answer] for answer, count in firsts.items())
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None
