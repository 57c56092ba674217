"""What the report of a tagger's evaluation, or of an ablation, shows."""

from collections import Counter
from collections.abc import Sequence

from onoma.evaluation.report import charts, page
from onoma.evaluation.report.markup import Html
from onoma.evaluation.tables import percent
from onoma.evaluation.tagger import tables
from onoma.evaluation.tagger.evaluation import NO_NAME, OTHER_EDGES, Evaluation


def evaluation_page(evaluation: Evaluation) -> list[Html]:
    overall, by_type = evaluation.levels[0].overall, evaluation.levels[0].by_type
    figures = {
        "Names": f"{overall.support:,}",
        "Precision": percent(overall.precision),
        "Recall": percent(overall.recall),
        "F1": percent(overall.f1),
    }
    parts = [page.key_figures(figures)]
    if bars := {kind: by_type[kind].f1 for kind in sorted(by_type, key=lambda kind: -by_type[kind].f1)}:
        note = "A name is right if both its edges and its type are."
        parts.append(page.section("F1 by type", note, charts.bar_chart(bars, "F1 by type")))
    parts += map(page.table_section, tables.score_tables(evaluation))
    if len(by_type) <= charts.MOST_IN_HEAT_MAP:
        parts.append(_confusion(evaluation, list(by_type)))
    if (mistakes := tables.mistake_table(evaluation)).rows:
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


def comparison_page(runs: Sequence[tables.Run]) -> list[Html]:
    bars = {run["features"] + " (induced classes)" * (run["pos"] == "induced"): run["f1"] for run in runs}
    columns = "SD is the standard deviation of F1 between folds. Gain is in F1, over the row above."
    return [
        page.section("F1 by set of features", "The mean over the folds.", charts.bar_chart(bars, "F1")),
        page.table_section(tables.ablation_table(runs), columns),
        page.table_section(tables.ablation_by_type(runs)),
    ]
