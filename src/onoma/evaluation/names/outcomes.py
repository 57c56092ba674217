"""What a model made of each case. Every metric is a summary of this one table."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.evaluation.names.cases import Cases
from onoma.names.classifier import NameClassifier
from onoma.names.labelled import NO_LANGUAGE

MISTAKES_KEPT = 25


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
    texts = {
        "name": [cases.names[at] for at in worst],
        "true_types": [", ".join(classes.filter(cases.truth[at])) for at in worst],
    }
    return outcomes.with_columns(
        pl.Series(heading, [None] * len(outcomes), pl.String).scatter(
            worst, pl.Series(cells, dtype=pl.String)
        )
        for heading, cells in texts.items()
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
