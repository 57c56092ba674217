"""The results of measuring taggers, as tables and notes."""

from collections.abc import Mapping, Sequence
from typing import Any

from onoma.evaluation.spans import SpanScores
from onoma.evaluation.tables import Table, percent
from onoma.evaluation.tagger.evaluation import Evaluation

Run = Mapping[str, Any]

_MISTAKES = 25


def score_tables(evaluation: Evaluation) -> list[Table]:
    outer, *inner = evaluation.levels
    return [
        _score_table("Outer names" if inner else "Names", outer),
        *(_score_table(f"Inner names, level {level}", own) for level, own in enumerate(inner, start=2)),
    ]


def _score_table(title: str, scores: SpanScores) -> Table:
    rows = [
        [kind, *map(percent, (own.precision, own.recall, own.f1)), f"{own.support:,}", f"{own.predicted:,}"]
        for kind, own in [*scores.by_type.items(), ("all", scores.overall)]
    ]
    return Table(title, ["Type", "Precision", "Recall", "F1", "Support", "Found"], rows)


def mistake_table(evaluation: Evaluation) -> Table:
    rows = [
        [*own, f"{count:,}"] for own, count in evaluation.outcomes.most_common() if own.truth != own.answer
    ]
    return Table("Commonest mistakes", ["Text", "Truth", "Answer", "Times"], rows[:_MISTAKES], text_columns=3)


def type_notes(evaluation: Evaluation) -> list[str]:
    gaps = {
        "The model lacks these types of the corpus, so their names count as missed": evaluation.not_in_model,
        "The corpus lacks these types of the model, so such answers count as wrong": evaluation.not_in_corpus,
    }
    remedy = "Choose types with --types, or rename them with --map."
    return [f"{gap}: {', '.join(types)}. {remedy}" for gap, types in gaps.items() if types]


def ablation_table(runs: Sequence[Run]) -> Table:
    rows = [
        [
            run["features"],
            "corpus" if run["pos"] == "corpus" else "induced classes",
            *(percent(run[key]) for key in ("precision", "recall", "f1", "f1_deviation")),
            f"{100 * (run['f1'] - runs[at - 1]['f1']):+.1f}" if at else "",
        ]
        for at, run in enumerate(runs)
    ]
    header = ["Features", "PoS", "Precision", "Recall", "F1", "SD", "Gain"]
    return Table(f"Means of {len(runs[0]['by_fold'])} folds", header, rows, text_columns=2)


def ablation_by_type(runs: Sequence[Run]) -> Table:
    rows = [
        [kind, f"{score['support']:,}", *(percent(run["by_type"][kind]["f1"]) for run in runs)]
        for kind, score in runs[0]["by_type"].items()
    ]
    return Table(
        "F1 by type, all folds pooled", ["Type", "Support", *(run["features"] for run in runs)], rows
    )
