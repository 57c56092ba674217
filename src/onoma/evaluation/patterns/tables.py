"""A survey of patterns as tables."""

from collections.abc import Mapping, Sequence

from onoma.evaluation.patterns.survey import Findings, Pattern, Survey
from onoma.evaluation.tables import Table, percent

_BAR_LENGTH = 10
_EXAMPLES = 2


def spelt(pattern: Pattern) -> str:
    return " ".join(pattern.parts)


def pattern_table(findings: Findings, top: int) -> Table:
    frequent = [pattern for pattern in findings.patterns if pattern.is_frequent]
    rows = [
        [
            spelt(own),
            own.usual_type or "",
            f"{own.count:,}",
            f"{own.occurrences:,}",
            percent(own.count / own.occurrences),
            str(own.cluster),
        ]
        for own in frequent[:top]
    ]
    title = f"{findings.title}: {len(rows):,} of {len(frequent):,} frequent patterns"
    return Table(title, ["Pattern", "Usual type", "At names", "Anywhere", "Names %", "Cluster"], rows, 2)


def cluster_table(findings: Findings) -> Table:
    rows = []
    for cluster in findings.clusters:
        members = [pattern for pattern in findings.patterns if pattern.cluster == cluster.number]
        rows.append(
            [
                f"{cluster.number} "
                + ("█" * round(_BAR_LENGTH * cluster.name_share)).ljust(_BAR_LENGTH, "·"),
                (cluster.usual_type or "") if cluster.marks_names else "no",
                " | ".join(map(spelt, members[:_EXAMPLES])),
                percent(cluster.name_share),
                f"{cluster.size:,}",
                f"{cluster.frequent:,}",
            ]
        )
    header = ["Cluster", "Marks names", "Examples", "Names %", "Patterns", "Frequent"]
    return Table(f"{findings.title}: clusters", header, rows, text_columns=3)


def agreement_table(survey: Survey) -> Table:
    rows = [
        [
            findings.title,
            *(f"{count:,}" for count in findings.agreement),
            percent(findings.agreement.confirmed),
            "-" if findings.agreement.kappa is None else f"{findings.agreement.kappa:.2f}",
            " to ".join(f"{kappa:.2f}" for kappa in findings.kappa_range or ()) or "-",
        ]
        for findings in survey.kinds.values()
    ]
    header = ["Kind", "Both", "Frequency only", "Clustering only", "Neither", "Confirmed %", "Kappa", "Range"]
    return Table("Agreement of frequency and clustering", header, rows)


def class_table(classes: Mapping[str, Sequence[str]]) -> Table:
    rows = [[name, " ".join(words)] for name, words in classes.items()]
    return Table("Induced word classes, in place of PoS tags", ["Class", "Commonest words"], rows, 2)


def all_tables(survey: Survey, top: int) -> list[Table]:
    classes = [] if survey.classes is None else [class_table(survey.classes)]
    kinds = [
        table for own in survey.kinds.values() for table in (pattern_table(own, top), cluster_table(own))
    ]
    return [*classes, *kinds, agreement_table(survey)]
