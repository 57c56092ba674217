"""How a survey of patterns is shown: tables, and the report's page with a map of each kind's clusters."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from onoma.evaluation.patterns.survey import Findings, Pattern, Survey
from onoma.evaluation.report import charts, page
from onoma.evaluation.report.page import Html, join, tag
from onoma.evaluation.report.table import Table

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


def pattern_table(findings: Findings, top: int) -> Table:
    frequent = [pattern for pattern in findings.patterns if pattern.is_frequent]
    rows = [
        (own.text, own.usual_type or "", own.count, own.occurrences, own.count / own.occurrences, own.cluster)
        for own in frequent[:top]
    ]
    title = f"{findings.title}: {len(rows):,} of {len(frequent):,} frequent patterns"
    return Table(title, ["Pattern", "Usual type", "At names", "Anywhere", "Names %", "Cluster"], rows, 2)


def cluster_table(findings: Findings) -> Table:
    rows = []
    for own in findings.clusters:
        bar = ("█" * round(_BAR_LENGTH * own.name_share)).ljust(_BAR_LENGTH, "·")
        marks = (own.usual_type or "") if own.marks_names else "no"
        examples = " | ".join(
            [each.text for each in findings.patterns if each.cluster == own.number][:_EXAMPLES]
        )
        rows.append((f"{own.number} {bar}", marks, examples, own.name_share, own.size, own.frequent))
    header = ["Cluster", "Marks names", "Examples", "Names %", "Patterns", "Frequent"]
    return Table(f"{findings.title}: clusters", header, rows, text_columns=3)


def agreement_table(survey: Survey) -> Table:
    rows = []
    for findings in survey.kinds.values():
        agreement = findings.agreement
        kappa = "-" if agreement.kappa is None else f"{agreement.kappa:.2f}"
        kappa_range = " to ".join(f"{end:.2f}" for end in findings.kappa_range or ()) or "-"
        rows.append((findings.title, *agreement, agreement.confirmed, kappa, kappa_range))
    header = ["Kind", "Both", "Frequency only", "Clustering only", "Neither", "Confirmed %", "Kappa", "Range"]
    return Table("Agreement of frequency and clustering", header, rows)


def class_table(classes: Mapping[str, Sequence[str]]) -> Table:
    rows = [[name, " ".join(words)] for name, words in classes.items()]
    return Table("Induced word classes, in place of PoS tags", ["Class", "Commonest words"], rows, 2)


def all_tables(survey: Survey, top: int) -> list[Table]:
    tables = [] if survey.classes is None else [class_table(survey.classes)]
    for findings in survey.kinds.values():
        tables += pattern_table(findings, top), cluster_table(findings)
    return [*tables, agreement_table(survey)]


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
    hover = f"{pattern.text}: {pattern.count:,} of {pattern.occurrences:,} at names"
    radius, opacity = 2 + 14 * math.sqrt(pattern.count / largest), 0.5 if pattern.is_frequent else 0.0
    return tag(
        "circle", tag("title", hover), cx=x, cy=y, r=radius, stroke=colour, fill=colour, fill_opacity=opacity
    )


def _scale(values: Sequence[float], length: int) -> Callable[[float], float]:
    middle, extent = (min(values) + max(values)) / 2, max(max(values) - min(values), 0.01)
    return lambda value: length / 2 + (value - middle) / extent * (length - 2 * _MARGIN)
