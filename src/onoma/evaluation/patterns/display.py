"""How a survey of patterns is shown: tables, and the report's page with a map of each kind's clusters."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from onoma.evaluation.patterns.survey import Findings, Pattern, Survey
from onoma.evaluation.report import charts, page
from onoma.evaluation.report.page import Html, join, tag
from onoma.evaluation.report.table import Table, percent

_BAR_LENGTH = 10
_EXAMPLES = 2
_WIDTH, _HEIGHT, _MARGIN = 500, 350, 22
_MOST_DOTS = 2500
_MAP = (
    "Patterns that stand at the same types of name lie close. Colour is the cluster, size the count at "
    "names, and a filled dot is a frequent pattern."
)
_AGREEMENT = (
    "Frequency picks the patterns that are often at names. Clustering picks those whose cluster at least "
    "doubles the odds of a name. Confirmed is the share of the first that the second picks too. "
    "Kappa is 1 for the same choice and 0 for chance."
)


def _text(pattern: Pattern) -> str:
    return " ".join(pattern.parts)


def pattern_table(findings: Findings, top: int) -> Table:
    frequent = [pattern for pattern in findings.patterns if pattern.is_frequent]
    rows = [
        [
            _text(pattern),
            pattern.usual_type or "",
            f"{pattern.count:,}",
            f"{pattern.occurrences:,}",
            percent(pattern.count / pattern.occurrences),
            str(pattern.cluster),
        ]
        for pattern in frequent[:top]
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
                " | ".join(map(_text, members[:_EXAMPLES])),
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
        table
        for findings in survey.kinds.values()
        for table in (pattern_table(findings, top), cluster_table(findings))
    ]
    return [*classes, *kinds, agreement_table(survey)]


def survey_page(survey: Survey, top: int) -> list[Html]:
    parts = [page.table_section(agreement_table(survey), _AGREEMENT)]
    for findings in survey.kinds.values():
        if findings.patterns:
            drawing = page.section(findings.title, _MAP, _cluster_map(findings))
            parts.append(page.side_by_side(drawing, page.table_section(pattern_table(findings, top))))
            parts.append(page.table_section(cluster_table(findings)))
    if survey.classes is not None:
        parts.append(page.table_section(class_table(survey.classes)))
    return parts


def _cluster_map(findings: Findings) -> Html:
    to_x = _scale([pattern.place[0] for pattern in findings.patterns], _WIDTH)
    to_y = _scale([pattern.place[1] for pattern in findings.patterns], _HEIGHT)
    # Thousands of patterns can share a place, such as all that are never at a name: the commonest is drawn.
    shown: dict[tuple[int, int, bool], Pattern] = {}
    for pattern in findings.patterns:
        place = round(to_x(pattern.place[0])), round(to_y(pattern.place[1]))
        shown.setdefault((*place, pattern.is_frequent), pattern)
    largest = max(findings.patterns[0].count, 1)
    marks = [_dot(pattern, x, y, largest) for (x, y, _), pattern in list(shown.items())[:_MOST_DOTS]]
    keys = []
    for cluster in findings.clusters:
        places = [pattern.place for pattern in findings.patterns if pattern.cluster == cluster.number]
        x, y = to_x(fmean(x for x, _ in places)), to_y(fmean(y for _, y in places))
        style = "font-size:17px;font-weight:700;stroke:var(--card);stroke-width:4px;paint-order:stroke"
        marks.append(
            tag("text", str(cluster.number), x=x, y=y + 6, text_anchor="middle", class_="label", style=style)
        )
        keys.append(f"{cluster.number} {cluster.usual_type if cluster.marks_names else 'few names'}")
    drawing = tag("svg", *marks, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=findings.title)
    return join(charts.legend(keys), drawing)


def _dot(pattern: Pattern, x: int, y: int, largest: int) -> Html:
    colour = charts.colour(pattern.cluster - 1)
    hover = f"{_text(pattern)}: {pattern.count:,} of {pattern.occurrences:,} at names"
    return tag(
        "circle",
        tag("title", hover),
        cx=x,
        cy=y,
        r=2 + 14 * math.sqrt(pattern.count / largest),
        stroke=colour,
        fill=colour,
        fill_opacity=0.5 if pattern.is_frequent else 0.0,
    )


def _scale(values: Sequence[float], length: int) -> Callable[[float], float]:
    middle, extent = (min(values) + max(values)) / 2, max(max(values) - min(values), 0.01)
    return lambda value: length / 2 + (value - middle) / extent * (length - 2 * _MARGIN)
