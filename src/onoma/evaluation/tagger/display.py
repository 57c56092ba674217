"""How an evaluation or a comparison of taggers is shown: tables, notes and the report's page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from onoma.errors import Instruct, Option, Problem, Remedy, in_python
from onoma.evaluation.report import charts, page
from onoma.evaluation.report.page import Html
from onoma.evaluation.report.table import Table
from onoma.evaluation.spans import SpanScores
from onoma.evaluation.tagger.evaluation import NO_NAME, OTHER_EDGES, Evaluation

Run = Mapping[str, Any]

_MISTAKES = 25


def score_tables(evaluation: Evaluation) -> list[Table]:
    outer, *inner = evaluation.levels
    return [
        _score_table("Outer names" if inner else "Names", outer),
        *(_score_table(f"Inner names, level {level}", scores) for level, scores in enumerate(inner, start=2)),
    ]


def _score_table(title: str, scores: SpanScores) -> Table:
    rows = [
        (kind, score.precision, score.recall, score.f1, score.support, score.predicted)
        for kind, score in [*scores.by_type.items(), ("all", scores.overall)]
    ]
    return Table(title, ["Type", "Precision", "Recall", "F1", "Support", "Found"], rows)


def mistake_table(evaluation: Evaluation) -> Table:
    rows = [
        (*outcome, count)
        for outcome, count in evaluation.outcomes.most_common()
        if outcome.truth != outcome.answer
    ]
    return Table("Commonest mistakes", ["Text", "Truth", "Answer", "Times"], rows[:_MISTAKES], text_columns=3)


def type_notes(evaluation: Evaluation, instruct: Instruct = in_python) -> list[str]:
    """Say which types only the model or only the corpus has."""
    gaps = {
        "The model lacks these types of the corpus, so their names count as missed": evaluation.not_in_model,
        "The corpus lacks these types of the model, so such answers count as wrong": evaluation.not_in_corpus,
    }
    remedy = Remedy("{} to choose types, or {} to rename them", Option("types"), Option("relabel"))
    problems = (Problem(f"{gap}: {', '.join(types)}", remedy) for gap, types in gaps.items() if types)
    return [f"{problem.worded(instruct)}." for problem in problems]


def ablation_table(runs: Sequence[Run]) -> Table:
    rows = [
        [
            run["features"],
            "corpus" if run["pos"] == "corpus" else "induced classes",
            *(run[key] for key in ("precision", "recall", "f1", "f1_deviation")),
            f"{100 * (run['f1'] - runs[at - 1]['f1']):+.1f}" if at else "",
        ]
        for at, run in enumerate(runs)
    ]
    header = ["Features", "PoS", "Precision", "Recall", "F1", "SD", "Gain"]
    return Table(f"Means of {len(runs[0]['by_fold'])} folds", header, rows, text_columns=2)


def ablation_by_type(runs: Sequence[Run]) -> Table:
    rows = [
        [kind, score["support"], *(run["by_type"][kind]["f1"] for run in runs)]
        for kind, score in runs[0]["by_type"].items()
    ]
    header = ["Type", "Support", *(run["features"] for run in runs)]
    return Table("F1 by type, all folds pooled", header, rows)


def evaluation_page(evaluation: Evaluation) -> list[Html]:
    overall, by_type = evaluation.levels[0].overall, evaluation.levels[0].by_type
    rates = {"Precision": overall.precision, "Recall": overall.recall, "F1": overall.f1}
    parts = [page.key_figures({"Names": overall.support, **rates})]
    if bars := {kind: by_type[kind].f1 for kind in sorted(by_type, key=lambda kind: -by_type[kind].f1)}:
        note = "A name is right if both its edges and its type are."
        parts.append(page.section("F1 by type", note, charts.bar_chart(bars, "F1 by type")))
    parts += map(page.table_section, score_tables(evaluation))
    if len(by_type) <= charts.MOST_IN_HEAT_MAP:
        parts.append(_confusion(evaluation, list(by_type)))
    if (mistakes := mistake_table(evaluation)).rows:
        parts.append(page.table_section(mistakes))
    return parts


def _confusion(evaluation: Evaluation, types: list[str]) -> Html:
    counts: Counter[tuple[str, str]] = Counter()
    for outcome, count in evaluation.outcomes.items():
        counts[outcome.truth, outcome.answer] += count
    note = (
        "Rows are the truth and columns the answer, in per cent of the row. The last row holds false finds."
    )
    heat_map = charts.heat_map([*types, NO_NAME], [*types, OTHER_EDGES, NO_NAME], counts)
    return page.section("Confusion", note, heat_map)


def comparison_page(runs: Sequence[Run]) -> list[Html]:
    bars = {run["features"] + " (induced classes)" * (run["pos"] == "induced"): run["f1"] for run in runs}
    columns = "SD is the standard deviation of F1 between folds. Gain is in F1, over the row above."
    return [
        page.section("F1 by set of features", "The mean over the folds.", charts.bar_chart(bars, "F1")),
        page.table_section(ablation_table(runs), columns),
        page.table_section(ablation_by_type(runs)),
    ]
