"""How an evaluation or a comparison of name classifiers is shown: tables, notes and the report's page."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from operator import itemgetter
from typing import Any

from onoma.errors import Instruct, Option, Problem, Remedy, in_python
from onoma.evaluation.names.metrics import Summary
from onoma.evaluation.report import charts, page
from onoma.evaluation.report.page import Html
from onoma.evaluation.report.table import Cell, Table, percent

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
_NO_GUESS = "no guess"
_MOST_CURVES = 6
_EXCLUSION = "The least confident cases become no-guesses for P, R and F1, and leave the set for the rest."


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
        [run[heading.lower()] if row["excluded"] == 0 else "" for heading in _RUN_HEADINGS]
        + _excluded_rates(row)
        for run in runs
        for row in run[headline(run)]
    ]
    title = "; ".join(_by_protocol(runs, lambda run: _mean_title(run) if has_languages(run) else "All cases"))
    return Table(title, [*_RUN_HEADINGS, "Excluded", *_RATES.values()], rows, len(_RUN_HEADINGS))


def run_titles(runs: Sequence[Summary]) -> list[str]:
    """The method, and whatever else differs between the runs."""
    keys = ["method", *(key for key in ("training", "protocol") if len({run[key] for run in runs}) > 1)]
    return [", ".join(run[key] + (" protocol" if key == "protocol" else "") for key in keys) for run in runs]


def notes(result: Summary, instruct: Instruct = in_python) -> list[str]:
    """Say what a reader of the figures must know about the names behind them."""
    lines = [f"Rows left out, {reason}: {count:,}." for reason, count in result["left_out"].items()]
    if result.get("scheme") == "outside":
        scoring = Problem(
            "Multi-word names are scored as PER, ORG and MISC (events and products), and any other answer is "
            "wrong",
            Remedy("{} to score all names", Option("scheme", "coarse")),
        )
        lines.insert(0, f"{scoring.worded(instruct)}.")
    if result.get("merges_misc"):
        lines.insert(0, "Events and products are scored as MISC.")
    if result.get("may_share_translations"):
        lines.append("With no entity column, a test name's translations cannot be kept out of training.")
    return lines + _by_protocol(result.get("runs", [result]), lambda run: _too_few_languages(run, instruct))


def _too_few_languages(summary: Summary, instruct: Instruct) -> str:
    languages, least = len(unexcluded(summary["by_language"])), f"{summary['min_cases']:,} cases"
    if languages == 1 or summary["languages_with_min_cases"] > 1:
        return ""
    if has_languages(summary):
        return f"No language reaches {least}, so the mean is over all {languages}."
    problem = Problem(
        f"Of {languages} languages only {summary['languages_averaged'][0]} reaches {least}, so the figures "
        "are for all cases together",
        Remedy("{} a lower number for a mean over languages", Option("min_cases")),
    )
    return f"{problem.worded(instruct)}."


def _by_protocol(runs: Sequence[Summary], describe: Callable[[Summary], str]) -> list[str]:
    """Protocols test different names, so a language may have enough cases under only one."""
    texts = {run.get("protocol"): describe(run) for run in runs}
    if len(distinct := set(texts.values())) == 1:
        return list(filter(None, distinct))
    return [f"{protocol} protocol: {text}" for protocol, text in texts.items() if text]


def _mean_title(summary: Summary) -> str:
    return f"Mean over {len(summary['languages_averaged'])} languages"


def _breakdown(heading: str, key: str, rows: Sequence[Row]) -> Table:
    cells = [[row[key], row["cases"], *map(row.get, _RATES)] for row in rows]
    return Table(f"By {heading.lower()}", [heading, "Cases", *_RATES.values()], cells)


def _excluded_rates(row: Row) -> list[Cell]:
    return [f"{row['excluded']}%", *map(row.get, _RATES)]


def evaluation_page(summary: Summary) -> list[Html]:
    overall = summary["overall"][0]
    figures = {
        "Cases": overall["cases"],
        "Accuracy": f"{percent(overall['recall'])}%",
        "Macro F1": overall["macro_f1"],
        "Average Precision": overall["average_precision"],
        "Calibration error": f"{summary['calibration']['expected_error']:.3f}",
    }
    runs = {summary["method"]: summary}
    parts = [page.key_figures(figures), _confidence_curves(runs)]
    parts.append(page.side_by_side(*(page.table_section(t, _EXCLUSION) for t in percentile_tables(summary))))
    if has_languages(summary):
        parts.append(_languages_chart("Languages", "From the lowest to the highest.", runs))
    return [*parts, *_details(summary)]


def comparison_page(result: Summary) -> list[Html]:
    runs = dict(zip(run_titles(result["runs"]), result["runs"], strict=True))
    scores = {title: run[headline(run)][0]["average_precision"] for title, run in runs.items()}
    best_first = sorted(runs, key=lambda title: -scores[title])
    overview = comparison_table(result["runs"])
    bars = charts.bar_chart({title: scores[title] for title in best_first}, "Average Precision")
    parts = [page.section("Average Precision", f"{overview.title}, with none excluded.", bars)]
    parts.append(_confidence_curves({title: runs[title] for title in best_first[:_MOST_CURVES]}))
    for before, after in _contrasts(runs):
        pair = {before: runs[before], after: runs[after]}
        if all(map(has_languages, pair.values())):
            note = "Sorted by the gain from the first to the second."
            parts.append(_languages_chart(f"{before} → {after}", note, pair))
    parts.append(page.collapsible("All metrics at each percentile", page.table_section(overview, _EXCLUSION)))
    return parts + [
        page.collapsible(title, *_details(runs[title]), is_open=title == best_first[0])
        for title in best_first
    ]


def _contrasts(runs: Mapping[str, Summary]) -> Iterator[tuple[str, str]]:
    """As in Figure 1 of Jacquet et al. (2019): each method against the next, then the last one's variants."""
    methods = list(dict.fromkeys(run["method"] for run in runs.values()))
    first = next(iter(runs.values()))
    for (before, old), (after, new) in combinations(runs.items(), 2):
        changed = [key for key in ("method", "training", "protocol") if old[key] != new[key]]
        if changed == ["method"]:
            is_next = methods.index(new["method"]) == methods.index(old["method"]) + 1
            if is_next and (old["training"], old["protocol"]) == (first["training"], first["protocol"]):
                yield before, after
        elif len(changed) == 1 and old["method"] == methods[-1]:
            yield before, after


def _languages_chart(title: str, note: str, runs: Mapping[str, Summary]) -> Html:
    rates = [
        {row["lang"]: row["average_precision"] for row in averaged_languages(run)} for run in runs.values()
    ]
    languages = [lang for lang in rates[0] if lang in rates[-1]]
    languages.sort(key=lambda lang: rates[-1][lang] - (rates[0][lang] if len(rates) > 1 else 0))
    series = {
        name: [by_language[lang] for lang in languages] for name, by_language in zip(runs, rates, strict=True)
    }
    return page.section(title, note, charts.dot_chart(languages, series, "Language", "Average Precision"))


def _confidence_curves(runs: Mapping[str, Summary]) -> Html:
    answered, calibration = {}, {}
    hover = "{share:.0%} answered at {min_confidence:.3f} or more"
    for title, run in runs.items():
        answered[title] = [(p["share"], p["precision"], hover.format(**p)) for p in run["answered"]]
        bins = run["calibration"]["bins"]
        calibration[title] = [(p["confidence"], p["accuracy"], f"{p['cases']:,} cases") for p in bins]
    return page.side_by_side(
        page.section(
            "Precision against share answered",
            "Answering only the most confident cases. Hover for the threshold.",
            charts.line_chart(answered, "Share answered", "Precision"),
        ),
        page.section(
            "Calibration",
            "On the dashed line, a confidence is the chance of being right.",
            charts.line_chart(calibration, "Confidence", "Accuracy", diagonal=True),
        ),
    )


def _details(summary: Summary) -> list[Html]:
    parts = [_confusion(summary["confusion"]), page.table_section(type_table(summary))]
    if mistakes := summary["mistakes"]:
        header = ["Name", "Language", "Label", "Answer", "Confidence"]
        rows = map(itemgetter("name", "lang", "true_types", "answer", "confidence"), mistakes)
        table = Table("Most confident mistakes", header, rows, 4)
        parts.append(page.table_section(table, "Check the labels too: wrong ones tend to gather here."))
    if has_languages(summary):
        by_language = page.table_section(language_table(summary))
        parts.append(page.collapsible("Every metric by language", by_language))
    return parts


def _confusion(cells: Sequence[Row]) -> Html:
    """Among many types, the map keeps those with the most mistakes."""
    mistakes: Counter[str] = Counter()
    for cell in cells:
        mistakes[cell["type"]] += cell["cases"] if cell["type"] != cell["answer"] else 0
    rows = sorted(label for label, _ in mistakes.most_common(charts.MOST_IN_HEAT_MAP))
    counts = {(c["type"], c["answer"] or _NO_GUESS): c["cases"] for c in cells if c["type"] in rows}
    columns = rows + sorted({answer for _, answer in counts} - set(rows))
    note = "Rows are true types and columns are answers, in percent of the row."
    if len(rows) < len(mistakes):
        note += f" These are the {len(rows)} types with the most mistakes."
    return page.section("Confusion", note, charts.heat_map(rows, columns, counts))
