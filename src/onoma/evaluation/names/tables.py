"""The tables of an evaluation and of a comparison."""

from collections.abc import Callable, Sequence
from typing import Any

from onoma.evaluation.names.metrics import Summary
from onoma.evaluation.tables import Table, percent

Row = dict[str, Any]

_RATES = {
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "one_error": "One-Error",
    "coverage": "Coverage",
    "average_precision": "AP",
}
_RUN_HEADINGS = ("Protocol", "Method", "Training")


def unexcluded(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["excluded"] == 0]


def averaged_languages(summary: Summary) -> list[Row]:
    return [row for row in unexcluded(summary["by_language"]) if row["lang"] in summary["languages_averaged"]]


def has_languages(summary: Summary) -> bool:
    return len(summary["languages_averaged"]) > 1


def headline(summary: Summary) -> str:
    """Which rows stand for a run: the papers' mean over languages, unless there is only one language."""
    return "language_mean" if has_languages(summary) else "overall"


def percentile_tables(summary: Summary) -> list[Table]:
    titles = {"overall": f"All {summary['overall'][0]['cases']:,} cases"}
    if has_languages(summary):
        titles["language_mean"] = _mean_title(summary)
    return [
        Table(title, ["Excluded", *_RATES.values()], [_excluded_rates(row) for row in summary[key]], 0)
        for key, title in titles.items()
    ]


def type_table(summary: Summary) -> Table:
    return _breakdown("Type", "type", unexcluded(summary["by_type"]))


def language_table(summary: Summary) -> Table:
    return _breakdown("Language", "lang", averaged_languages(summary))


def comparison_table(runs: Sequence[Summary]) -> Table:
    rows = [
        [
            *(run[heading.lower()] if row["excluded"] == 0 else "" for heading in _RUN_HEADINGS),
            *_excluded_rates(row),
        ]
        for run in runs
        for row in run[headline(run)]
    ]
    title = "; ".join(_by_protocol(runs, lambda run: _mean_title(run) if has_languages(run) else "All cases"))
    return Table(title, [*_RUN_HEADINGS, "Excluded", *_RATES.values()], rows, len(_RUN_HEADINGS))


def run_titles(runs: Sequence[Summary]) -> list[str]:
    """The method, and whatever else differs between the runs."""
    keys = ["method", *(key for key in ("training", "protocol") if len({run[key] for run in runs}) > 1)]
    return [", ".join(run[key] + (" protocol" if key == "protocol" else "") for key in keys) for run in runs]


def notes(result: Summary) -> list[str]:
    """What a reader of the figures must know about the names behind them."""
    lines = [f"Rows left out, {reason}: {count:,}." for reason, count in result["left_out"].items()]
    if result.get("scheme") == "outside":
        lines.insert(
            0,
            "Multi-word names are scored as PER, ORG and MISC (events and products); any other answer is "
            "wrong. --scheme coarse scores all names.",
        )
    if result.get("merges_misc"):
        lines.insert(0, "Events and products are scored as MISC.")
    if result.get("may_share_translations"):
        lines.append("With no entity column, a test name's translations cannot be kept out of training.")
    return lines + _by_protocol(result.get("runs", [result]), _too_few_languages)


def _too_few_languages(summary: Summary) -> str:
    languages, least = len(unexcluded(summary["by_language"])), f"--min-cases {summary['min_cases']}"
    if languages == 1 or summary["languages_with_min_cases"] > 1:
        return ""
    if has_languages(summary):
        return f"No language reaches {least}, so the mean is over all {languages}."
    return (
        f"Of {languages} languages only {summary['languages_averaged'][0]} reaches {least}, so the figures "
        "are for all cases together. Lower it for a mean over languages."
    )


def _by_protocol(runs: Sequence[Summary], describe: Callable[[Summary], str]) -> list[str]:
    """Protocols test different names, so a language may have enough cases under only one."""
    texts = {run.get("protocol"): describe(run) for run in runs}
    if len(distinct := set(texts.values())) == 1:
        return list(filter(None, distinct))
    return [f"{protocol} protocol: {text}" for protocol, text in texts.items() if text]


def _mean_title(summary: Summary) -> str:
    return f"Mean over {len(summary['languages_averaged'])} languages"


def _breakdown(heading: str, key: str, rows: Sequence[Row]) -> Table:
    cells = [[row[key], f"{row['cases']:,}", *_rates(row)] for row in rows]
    return Table(f"By {heading.lower()}", [heading, "Cases", *_RATES.values()], cells)


def _excluded_rates(row: Row) -> list[str]:
    return [f"{row['excluded']}%", *_rates(row)]


def _rates(row: Row) -> list[str]:
    return [percent(row[rate]) for rate in _RATES]
