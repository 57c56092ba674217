"""Labelled names as test cases, and a table of what a model made of each, of which every metric is a summary.

A case is a distinct name and language, with all of its true types.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.names.classifier import NameClassifier
from onoma.names.labelled import NO_LANGUAGE

MISTAKES_KEPT = 25


@dataclass(frozen=True)
class Cases:
    names: list[str]
    langs: NDArray[np.object_]
    classes: list[str]
    truth: NDArray[np.bool_]  # a row for each case, a column for each class
    first: NDArray[np.intp]  # the true type that the data gives first, against which a mistake counts

    @classmethod
    def of(cls, rows: pl.DataFrame, classes: Sequence[str]) -> "Cases":
        """From rows of `name`, `lang` and `type`, whose types are all among `classes`."""
        label = pl.col("type").replace_strict(classes, range(len(classes)), return_dtype=pl.Int64)
        cases = rows.group_by("name", "lang", maintain_order=True).agg(label)
        truth = np.zeros((len(cases), len(classes)), bool)
        owners = np.repeat(np.arange(len(cases)), cases["type"].list.len().to_numpy())
        truth[owners, cases["type"].explode().to_numpy()] = True
        langs = np.array(cases["lang"].to_list(), object)
        return cls(
            cases["name"].to_list(), langs, list(classes), truth, cases["type"].list.first().to_numpy()
        )

    def is_right(self, answers: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.asarray(self.truth[np.arange(len(answers)), answers])


def score_model(classifier: NameClassifier, cases: Cases, groups: Mapping[str, str]) -> pl.DataFrame:
    """`groups` gives the class that each of the model's types counts as; the others are not ranked.

    A class ranks where its best type does, and its confidence is the sum of theirs.
    """
    type_scores, type_shares = classifier.type_scores(cases.names), classifier.predict_proba(cases.names)
    scores, shares = np.full(cases.truth.shape, -np.inf), np.zeros(cases.truth.shape)
    for column, label in enumerate(classifier.types_):
        if label in groups:
            at = cases.classes.index(groups[label])
            scores[:, at] = np.maximum(scores[:, at], type_scores[:, column])
            shares[:, at] += type_shares[:, column]
    return score_cases(cases, scores, shares)


def score_cases(cases: Cases, scores: NDArray[np.float64], shares: NDArray[np.float64]) -> pl.DataFrame:
    """A row for each case. `scores` rank the classes, and `shares` give the confidence: all 0 is no guess."""
    totals = shares.sum(axis=1)
    is_answered = totals > 0
    scores = np.where(is_answered[:, None], scores, 0)
    answers = scores.argmax(axis=1)
    is_right = cases.is_right(answers) & is_answered
    confidences = shares[np.arange(len(answers)), answers] / np.where(is_answered, totals, 1)
    coverage, average_precision = ranking_quality(cases.truth, scores)
    classes = pl.Series(cases.classes, dtype=pl.String)
    outcomes = pl.DataFrame(
        {
            "lang": pl.Series(cases.langs.tolist(), dtype=pl.String).fill_null(NO_LANGUAGE),
            "type": classes.gather(np.where(is_right, answers, cases.first)),
            "answer": classes.gather(answers).scatter(np.flatnonzero(~is_answered), None),
            "right": is_right,
            "score": scores.max(axis=1),
            "confidence": confidences,
            "coverage": coverage,
            "average_precision": average_precision,
        }
    )
    # Only the mistakes that a report may show keep their text, so that millions of outcomes stay small.
    wrong = np.flatnonzero(is_answered & ~is_right)
    worst = np.sort(wrong[np.argsort(-confidences[wrong], kind="stable")[:MISTAKES_KEPT]])
    names = pl.Series([cases.names[at] for at in worst], dtype=pl.String)
    true_types = pl.Series([", ".join(classes.filter(cases.truth[at])) for at in worst], dtype=pl.String)
    blank = pl.Series([None] * len(outcomes), dtype=pl.String)
    return outcomes.with_columns(
        name=blank.clone().scatter(worst, names), true_types=blank.scatter(worst, true_types)
    )


def ranking_quality(
    truth: NDArray[np.bool_], scores: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Coverage and Average Precision of each case: equations 3 and 4 of Jacquet et al. (2019).

    Tied types all take the last of their ranks, as in scikit-learn.
    """
    owners, labels = np.nonzero(truth)
    is_ahead = scores[owners] >= scores[owners, labels][:, None]
    ranks = is_ahead.sum(axis=1)
    precisions = (is_ahead & truth[owners]).sum(axis=1) / ranks
    sizes = truth.sum(axis=1)
    starts = sizes.cumsum() - sizes
    return sizes / np.maximum.reduceat(ranks, starts), np.add.reduceat(precisions, starts) / sizes
