"""Precision, recall and F1 of exact spans, as conlleval and seqeval count them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from onoma.errors import InputError
from onoma.text.tags import tags_to_spans


@dataclass(frozen=True)
class Score:
    """Rates are from 0 to 1, and 0 where there is nothing to divide by."""

    correct: int
    predicted: int
    support: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.support, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.support, 1)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, "support": self.support}


@dataclass(frozen=True)
class SpanScores:
    overall: Score
    """The micro-average."""
    by_type: dict[str, Score]

    def as_dict(self) -> dict[str, Any]:
        by_type = {kind: score.as_dict() for kind, score in self.by_type.items()}
        return {"overall": self.overall.as_dict(), "by_type": by_type}


def score_spans(gold: Iterable[Sequence[str]], predicted: Iterable[Sequence[str]]) -> SpanScores:
    """Score the tags of each sentence. A span is right if its edges and its type are."""
    correct: Counter[str] = Counter()
    found: Counter[str] = Counter()
    support: Counter[str] = Counter()
    for number, (gold_tags, predicted_tags) in enumerate(zip_longest(gold, predicted), start=1):
        if gold_tags is None or predicted_tags is None or len(gold_tags) != len(predicted_tags):
            raise InputError(f"sentence {number} does not have as many predicted tags as gold ones")
        gold_spans, predicted_spans = set(tags_to_spans(gold_tags)), set(tags_to_spans(predicted_tags))
        correct.update(kind for _, _, kind in gold_spans & predicted_spans)
        found.update(kind for _, _, kind in predicted_spans)
        support.update(kind for _, _, kind in gold_spans)
    by_type = {kind: Score(correct[kind], found[kind], support[kind]) for kind in sorted(support | found)}
    return SpanScores(Score(correct.total(), found.total(), support.total()), by_type)
