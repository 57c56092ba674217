"""The results of an audit, and the statistics of a resource, as tables to read."""

from collections import Counter
from typing import Any

from onoma.evaluation.report.table import Cell, Table
from onoma.harvest.resource import Statistics

_RATES = {"precision": "P", "recall": "R", "f1": "F1"}
_AMBIGUITIES_SHOWN = 15


def audit_tables(result: dict[str, Any]) -> list[Table]:
    scores, kappas = [], []
    for language, figures in result["languages"].items():
        for sheet, passes in figures["labellers"].items():
            rates = (score[rate] for score in (*passes.values(), figures["model"]) for rate in _RATES)
            scores.append([language, sheet, figures["names"], *rates])
        if len(figures["labellers"]) > 1:
            shown = ("-" if kappa is None else f"{kappa:.3f}" for kappa in figures["kappa"].values())
            kappas.append([language, len(figures["labellers"]), *shown])
    disagreements = []
    for row in sorted(result["disagreements"], key=lambda row: (row["lang"], row["kind"])):
        types, answers = "/".join(row["types"]), " ".join(row["answers"].values())
        disagreements.append([row["lang"], row["kind"], row["name"], types, answers, row["model"]])
    headings = [f"{who} {rate}" for who in ("unaided", "looked up", "model") for rate in _RATES.values()]
    header = ["lang", "kind", "name", "resource", "labellers", "model"]
    tables = [
        Table("Against the resource", ["lang", "sheet", "names", *headings], scores, 2),
        Table("Kappa between labellers", ["lang", "labellers", "unaided", "looked up"], kappas),
        Table("Disagreements after look-up", header, disagreements, len(header)),
    ]
    return [table for table in tables if table.rows]


def statistics_tables(statistics: Statistics) -> list[Table]:
    entries, ambiguous = statistics.entries, statistics.ambiguities.total()
    totals: dict[str, Cell] = {
        "rows": statistics.rows,
        "entries": entries,
        "words an entry": f"{statistics.words / entries:.2f}",
        "ambiguous entries": ambiguous,
        "ambiguous, %": f"{100 * ambiguous / entries:.2f}",
        "most types of an entry": statistics.most_types,
    }
    examples, by_type = statistics.examples, sorted(statistics.by_type.items())
    types = [(label, examples[label], count, count / entries) for label, count in by_type]
    languages = [(language, count, count / entries) for language, count in _ranked(statistics.by_language)]
    tables = [
        Table("The resource", ["measure", "value"], totals.items()),
        Table("By type", ["type", "example", "entries", "%"], types, 2),
        Table("By language", ["lang", "entries", "%"], languages),
    ]
    if ambiguous:
        shown = _ranked(statistics.ambiguities)[:_AMBIGUITIES_SHOWN]
        if rest := ambiguous - sum(count for _, count in shown):
            shown.append(("(the rest)", rest))
        rows = [(labels, examples.get(labels, ""), count, count / ambiguous) for labels, count in shown]
        tables.append(Table("By ambiguity", ["types", "example", "entries", "% of ambiguous"], rows, 2))
    return tables


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
