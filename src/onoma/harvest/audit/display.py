"""The results of an audit, and the statistics of a resource, as tables to read."""

from collections import Counter
from typing import Any

from onoma.evaluation.report.table import Table, percent
from onoma.harvest.audit.sheets import PASSES
from onoma.harvest.resource import Statistics

_RATES = {"precision": "P", "recall": "R", "f1": "F1"}
_AMBIGUITIES_SHOWN = 15


def audit_tables(result: dict[str, Any]) -> list[Table]:
    languages = result["languages"]
    scores = [
        [language, sheet, str(figures["names"])]
        + [percent(score[rate]) for score in (*passes.values(), figures["model"]) for rate in _RATES]
        for language, figures in languages.items()
        for sheet, passes in figures["labellers"].items()
    ]
    rates = [f"{who} {rate}" for who in ("unaided", "looked up", "model") for rate in _RATES.values()]
    tables = [Table("Against the resource", ["lang", "sheet", "names", *rates], scores, 2)]
    if kappas := [
        [language, str(len(figures["labellers"]))]
        + [
            "-" if figures["kappa"][heading] is None else f"{figures['kappa'][heading]:.3f}"
            for heading in PASSES
        ]
        for language, figures in languages.items()
        if len(figures["labellers"]) > 1
    ]:
        tables.append(Table("Kappa between labellers", ["lang", "labellers", "unaided", "looked up"], kappas))
    if disagreements := [
        [
            row["lang"],
            row["kind"],
            row["name"],
            "/".join(row["types"]),
            " ".join(row["answers"].values()),
            row["model"],
        ]
        for row in sorted(result["disagreements"], key=lambda row: (row["lang"], row["kind"]))
    ]:
        header = ["lang", "kind", "name", "resource", "labellers", "model"]
        tables.append(Table("Disagreements after look-up", header, disagreements, len(header)))
    return tables


def statistics_tables(statistics: Statistics) -> list[Table]:
    entries, ambiguous = statistics.entries, statistics.ambiguities.total()
    totals = [
        ["rows", f"{statistics.rows:,}"],
        ["entries", f"{entries:,}"],
        ["words an entry", f"{statistics.words / entries:.2f}"],
        ["ambiguous entries", f"{ambiguous:,}"],
        ["ambiguous, %", f"{100 * ambiguous / entries:.2f}"],
        ["most types of an entry", str(statistics.most_types)],
    ]
    types = [
        [label, statistics.examples[label], f"{count:,}", percent(count / entries)]
        for label, count in sorted(statistics.by_type.items())
    ]
    languages = [
        [language, f"{count:,}", percent(count / entries)]
        for language, count in _ranked(statistics.by_language)
    ]
    tables = [
        Table("The resource", ["measure", "value"], totals),
        Table("By type", ["type", "example", "entries", "%"], types, 2),
        Table("By language", ["lang", "entries", "%"], languages),
    ]
    if ambiguous:
        shown = _ranked(statistics.ambiguities)[:_AMBIGUITIES_SHOWN]
        if rest := ambiguous - sum(count for _, count in shown):
            shown.append(("(the rest)", rest))
        rows = [
            [labels, statistics.examples.get(labels, ""), f"{count:,}", percent(count / ambiguous)]
            for labels, count in shown
        ]
        tables.append(Table("By ambiguity", ["types", "example", "entries", "% of ambiguous"], rows, 2))
    return tables


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
