import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score, label_ranking_average_precision_score, precision_recall_fscore_support

from onoma.evaluation.names.cases import Cases, ranking_quality, score_cases
from onoma.evaluation.names.metrics import summarise


def outcomes(labels, shares, langs=None):
    """A label is a string with a letter for each true type."""
    langs = langs or ["en"] * len(labels)
    rows = [(f"n{at}", langs[at], letter) for at, letters in enumerate(labels) for letter in letters]
    cases = Cases.of(pl.DataFrame(rows, ["name", "lang", "type"], orient="row"), "A B C".split())
    return score_cases(cases, np.array(shares, float), np.array(shares, float))


def test_coverage_and_average_precision_of_a_worked_example():
    truth = np.array([[1, 0, 1, 0], [0, 1, 0, 0], [1, 1, 0, 0]], bool)
    coverage, average_precision = ranking_quality(truth, np.array([[4, 3, 2, 1]] * 3))
    assert coverage == pytest.approx([2 / 3, 1 / 2, 1])
    assert average_precision == pytest.approx([(1 + 2 / 3) / 2, 1 / 2, 1])


def test_average_precision_is_scikit_learns_even_with_ties():
    random = np.random.default_rng(0)
    truth, scores = random.random((200, 6)) < 0.3, random.integers(0, 4, (200, 6))
    truth[:, 0] |= ~truth.any(axis=1)
    expected = label_ranking_average_precision_score(truth, scores)
    assert ranking_quality(truth, scores)[1].mean() == pytest.approx(expected)


def test_an_excluded_name_lowers_recall_but_leaves_the_ranking_metrics():
    random = np.random.default_rng(0)
    labels, shares = random.choice(list("AABC"), 300), random.dirichlet([1, 1, 1], 300)
    answers, scores = np.array(list("ABC"))[shares.argmax(axis=1)], shares.max(axis=1)
    rows = summarise(outcomes(labels, shares))["overall"]
    assert [row["excluded"] for row in rows] == [0, 5, 10, 15, 20]
    for row in rows:
        kept = scores >= np.percentile(scores, row["excluded"])
        guesses = np.where(kept, answers, "none")
        expected = precision_recall_fscore_support(labels, guesses, labels=list("ABC"), average="weighted")
        assert [row["precision"], row["recall"], row["f1"]] == pytest.approx(expected[:3])
        assert row["macro_f1"] == pytest.approx(
            f1_score(labels, guesses, labels=list("ABC"), average="macro")
        )
        assert row["one_error"] == pytest.approx((answers != labels)[kept].mean())


def test_several_true_types_and_no_guess():
    summary = summarise(outcomes(["AB", "BA", "C"], [[0.2, 0.7, 0.1], [0.1, 0.1, 0.8], [0, 0, 0]]))
    cells = [tuple(cell.values()) for cell in summary["confusion"]]
    assert cells == [("B", "B", 1), ("B", "C", 1), ("C", None, 1)]
    assert summary["overall"][0]["one_error"] == pytest.approx(2 / 3)
    assert summary["overall"][0]["average_precision"] == pytest.approx((1 + 2 / 3 + 1 / 3) / 3)
    assert [(m["name"], m["true_types"], m["answer"]) for m in summary["mistakes"]] == [("n1", "A, B", "C")]


def test_languages_count_equally_if_they_have_enough_cases():
    judged = outcomes("AAAAAAB", [[1, 0, 0]] * 4 + [[0, 1, 0]] * 3, ["en"] * 4 + ["fo"] * 2 + ["rm"])
    summary = summarise(judged, min_cases=2)
    assert summary["languages_averaged"] == ["en", "fo"]
    assert summary["language_mean"][0]["recall"] == 0.5
    assert summary["overall"][0]["recall"] == pytest.approx(5 / 7)
    assert summarise(judged, min_cases=5)["languages_averaged"] == ["en", "fo", "rm"]


def test_folds_count_equally():
    first, second = outcomes("AAA", [[1, 0, 0]] * 3), outcomes("A", [[0, 1, 0]])
    overall = summarise(pl.concat([first.with_columns(fold=0), second.with_columns(fold=1)]))["overall"][0]
    assert (overall["cases"], overall["recall"]) == (2, 0.5)


def test_calibration_and_precision_by_share():
    summary = summarise(outcomes("AAABC", [[1, 0, 0]] * 2 + [[0.65, 0.35, 0]] * 2 + [[0, 0, 0]]))
    assert summary["calibration"]["expected_error"] == pytest.approx(0.15 / 2)
    assert [tuple(point.values()) for point in summary["answered"]] == [(1, 0.4, 1), (0.65, 0.8, 0.75)]
