"""The papers' metrics, and calibration, from a table of outcomes. See docs/reference/metrics.md."""

from typing import Any

import numpy as np
import polars as pl

from onoma.evaluation.names.cases import MISTAKES_KEPT

PERCENTILES = (0, 5, 10, 15, 20)
MIN_CASES = 100
_BINS = 10
_RANKING = ("one_error", "coverage", "average_precision")
_RATES = ("precision", "recall", "f1", "macro_f1", *_RANKING)

Summary = dict[str, Any]
"""Plain JSON. Rates are from 0 to 1."""


def summarise(outcomes: pl.DataFrame, min_cases: int = MIN_CASES) -> Summary:
    """Rates are means over the `fold` column, if there is one, and counts of cases are those of one fold.

    The mean over languages takes those with `min_cases`, or all if none has so many.
    """
    if "fold" not in outcomes.columns:
        outcomes = outcomes.with_columns(fold=0)
    folds = outcomes["fold"].n_unique()
    sizes = outcomes.group_by("lang").agg(cases=pl.len() / folds)
    averaged = sizes.filter((pl.col("cases") >= min_cases) | (pl.col("cases").max() < min_cases))["lang"]
    overall, by_type = _at_each_percentile(outcomes, ["fold"])
    by_language, _ = _at_each_percentile(outcomes, ["fold", "lang"])
    language_means = by_language.filter(pl.col("lang").is_in(averaged.to_list()))
    language_means = language_means.group_by("fold", "excluded").agg(
        pl.col("cases").sum(), pl.col(_RATES).mean()
    )
    answered = outcomes.drop_nulls("answer")
    mistakes = outcomes.drop_nulls("name").sort("confidence", descending=True, maintain_order=True)
    mistakes = mistakes.unique("name", keep="first", maintain_order=True).head(MISTAKES_KEPT)
    return {
        "overall": _mean_over_folds(overall, folds),
        "min_cases": min_cases,
        "languages_with_min_cases": len(sizes.filter(pl.col("cases") >= min_cases)),
        "languages_averaged": averaged.sort().to_list(),
        "language_mean": _mean_over_folds(language_means, folds),
        "by_language": _mean_over_folds(by_language, folds, "lang"),
        "by_type": _mean_over_folds(by_type, folds, "type"),
        "confusion": outcomes.group_by("type", "answer").len("cases").sort("type", "answer").to_dicts(),
        "calibration": _calibration(answered),
        "answered": _precision_by_share(answered, len(outcomes)),
        "mistakes": mistakes.select("name", "lang", "true_types", "answer", "confidence").to_dicts(),
    }


def _at_each_percentile(outcomes: pl.DataFrame, keys: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rates of each group, and of each type within it. Each group has its own thresholds."""
    groups, types = [], []
    for percentile in PERCENTILES:
        threshold = pl.col("score").quantile(percentile / 100, "linear").over(keys)
        marked = outcomes.with_columns(kept=pl.col("score") >= threshold, one_error=~pl.col("right"))
        by_type = _by_type(marked, keys)
        weighted = (pl.col("precision", "recall", "f1") * pl.col("cases")).sum() / pl.col("cases").sum()
        rates = by_type.group_by(keys).agg(pl.col("cases").sum(), weighted, macro_f1=pl.col("f1").mean())
        ranking = marked.filter("kept").group_by(keys).agg(pl.col(_RANKING).mean())
        groups.append(rates.join(ranking, on=keys).with_columns(excluded=percentile))
        types.append(by_type.with_columns(excluded=percentile))
    return pl.concat(groups), pl.concat(types)


def _by_type(marked: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """An excluded case is a no-guess for recall, and is absent for the ranking metrics."""
    kept, correct, cases, guessed = map(pl.col, ("kept", "correct", "cases", "guessed"))
    true = marked.group_by(*keys, "type").agg(
        pl.col(_RANKING).filter(kept).mean(), cases=pl.len(), correct=(pl.col("right") & kept).sum()
    )
    guesses = marked.filter(kept).drop_nulls("answer").group_by(*keys, type="answer").len("guessed")
    counts = true.join(guesses, on=[*keys, "type"], how="left")
    return counts.with_columns(guessed.fill_null(0)).select(
        *keys,
        "type",
        "cases",
        (correct / guessed.clip(1)).alias("precision"),
        (correct / cases).alias("recall"),
        (2 * correct / (cases + guessed)).alias("f1"),
        *_RANKING,
    )


def _mean_over_folds(rates: pl.DataFrame, folds: int, *keys: str) -> list[dict[str, Any]]:
    # Rounded, because the last bits of a parallel sum differ from run to run.
    means = pl.col(rate for rate in _RATES if rate in rates.columns).mean().round(10)
    cases = (pl.col("cases").sum() / folds).ceil().cast(pl.Int64)
    return rates.group_by(*keys, "excluded").agg(cases, means).sort(*keys, "excluded").to_dicts()


def _calibration(answered: pl.DataFrame) -> dict[str, Any]:
    bins = answered.group_by(bin=(pl.col("confidence") * _BINS).floor().clip(0, _BINS - 1)).agg(
        cases=pl.len(), confidence=pl.col("confidence").mean().round(10), accuracy=pl.col("right").mean()
    )
    bins = bins.sort("bin").drop("bin")
    gaps = (bins["confidence"] - bins["accuracy"]).abs() * bins["cases"]
    return {"expected_error": float(gaps.sum()) / max(len(answered), 1), "bins": bins.to_dicts()}


def _precision_by_share(answered: pl.DataFrame, case_count: int) -> list[dict[str, float]]:
    """What each least confidence would give, in steps of about a fiftieth of the answers."""
    ordered = answered.sort("confidence", descending=True)
    confidences, right = ordered["confidence"].to_numpy(), ordered["right"].to_numpy().cumsum()
    steps = np.unique(np.linspace(0, len(ordered), 51).astype(int))[1:]
    # A threshold cannot part equal confidences.
    counts = np.unique(np.searchsorted(-confidences, -confidences[steps - 1], side="right")).tolist()
    return [
        {
            "min_confidence": float(confidences[count - 1]),
            "share": count / case_count,
            "precision": int(right[count - 1]) / count,
        }
        for count in counts
    ]
