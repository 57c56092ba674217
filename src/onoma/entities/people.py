"""Whether an entity that the tagger took for a person is one, by all its mentions in a run."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from onoma.entities.name_words import TITLES
from onoma.names.classifier import shipped_classifier
from onoma.text.matching import name_key

# A logistic regression on `features`, from the dev splits: benchmarks/linking.py SHARED weights.
_WEIGHTS = (0.9, 0.13, 0.41, 0.28, 0.72)


class Evidence(NamedTuple):
    name: str
    best_confidence: float
    total_confidence: float
    """Of the mentions that the tagger found by itself."""
    occurrences: int
    """How often its spellings stand in the run, as a name or not."""


def are_people(entities: Sequence[Evidence]) -> list[bool]:
    """Say of each entity whether it is more likely a person than not. The user's word is final."""
    return [
        entity.best_confidence == 1
        or (not _is_title(entity.name) and sum(map(float.__mul__, _WEIGHTS, own)) > 0)
        for entity, own in zip(entities, features(entities), strict=True)
    ]


def features(entities: Sequence[Evidence]) -> list[tuple[float, ...]]:
    """Give what the two models say of each name and, of a single word, how seldom it is taken for a name."""
    classifier = shipped_classifier()
    chances = classifier.predict_proba([own.name for own in entities])[
        :, list(classifier.classes_).index("PER")
    ]
    rows: list[tuple[float, ...]] = []
    for (name, best, total, occurrences), chance in zip(entities, chances.tolist(), strict=True):
        is_word = " " not in name
        share = log((total + 0.05) / occurrences) if is_word else 0.0
        rows.append((_log_odds(best), _log_odds(chance), share, float(not is_word), 1.0))
    return rows


def _log_odds(probability: float) -> float:
    return log((probability + 0.01) / (1.01 - probability))


def _is_title(name: str) -> bool:
    return TITLES.issuperset(name_key(name).split(" "))
