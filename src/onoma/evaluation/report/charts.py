"""Charts of rates from 0 to 1, shown as percentages. Each mark tells its value on hover."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from onoma.evaluation.report.page import Html, join, tag
from onoma.evaluation.report.table import percent

Points = Sequence[tuple[float, float, str]]
"""Each is x, y and more to tell on hover."""

MOST_IN_HEAT_MAP = 40
_COLOURS = 6
_HALF_WIDTH, _FULL_WIDTH = 500, 1060
_LEFT, _TOP, _RIGHT, _BOTTOM = 58, 10, 18, 42
_CATEGORY_WIDTH = 20


@dataclass(frozen=True)
class _Plot:
    """An area whose x runs from 0 to 1, and y from `low` to 1."""

    width: int
    height: int
    low: float = 0.0
    step: float = 0.2

    @classmethod
    def around(cls, rates: Iterable[float], width: int, height: int) -> "_Plot":
        span = max(1 - min(rates, default=0), 0.01)
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if span / step <= 6)
        return cls(width, height, 1 - math.ceil(span / step) * step, step)

    def x(self, share: float) -> float:
        return _LEFT + share * (self.width - _LEFT - _RIGHT)

    def y(self, rate: float) -> float:
        return _TOP + (1 - rate) / (1 - self.low) * (self.height - _TOP - _BOTTOM)

    def dot(self, share: float, rate: float, series: int, text: str, radius: float) -> Html:
        return tag(
            "circle", tag("title", text), cx=self.x(share), cy=self.y(rate), r=radius, fill=colour(series)
        )

    def label_below(self, share: float, text: str) -> Html:
        return tag("text", text, x=self.x(share), y=self.y(self.low) + 17, text_anchor="middle")

    def drawn(self, x_title: str, y_title: str, series: Sequence[str], marks: Iterable[Html]) -> Html:
        middle = self.y((1 + self.low) / 2)
        frame = [
            tag("text", x_title, x=self.x(0.5), y=self.height - 5, text_anchor="middle"),
            tag("text", y_title, x=-middle, y=12, transform="rotate(-90)", text_anchor="middle"),
        ]
        for tick in range(round((1 - self.low) / self.step) + 1):
            rate = 1 - tick * self.step
            y = self.y(rate)
            frame.append(tag("line", x1=self.x(0), x2=self.x(1), y1=y, y2=y, class_="rule"))
            frame.append(tag("text", f"{abs(rate):.0%}", x=_LEFT - 6, y=y + 4, text_anchor="end"))
        drawing = _svg(f"{y_title} by {x_title}", self.width, self.height, [*frame, *marks])
        return join(legend(series), drawing) if len(series) > 1 else drawing


def line_chart(series: Mapping[str, Points], x_title: str, y_title: str, *, diagonal: bool = False) -> Html:
    """Draw a line of shares right for each series. `diagonal` draws where x and y are equal."""
    rates = [0.0] if diagonal else [y for points in series.values() for _, y, _ in points]
    plot = _Plot.around(rates, _HALF_WIDTH, 310)
    marks = [plot.label_below(tick / 5, f"{tick / 5:.0%}") for tick in range(6)]
    if diagonal:
        marks.append(tag("line", x1=plot.x(0), y1=plot.y(0), x2=plot.x(1), y2=plot.y(1), class_="guide"))
    for number, points in enumerate(series.values()):
        path = " ".join(f"{plot.x(x):.1f},{plot.y(y):.1f}" for x, y, _ in points)
        marks.append(tag("polyline", points=path, stroke=colour(number)))
        radius = 3.5 if len(points) <= 10 else 2.0
        marks += [plot.dot(x, y, number, f"{percent(y)}% right; {text}", radius) for x, y, text in points]
    return plot.drawn(x_title, y_title, list(series), marks)


def dot_chart(
    categories: Sequence[str], series: Mapping[str, Sequence[float]], x_title: str, y_title: str
) -> Html:
    """A column for each category, with a dot for each series."""
    width = max(_FULL_WIDTH, _CATEGORY_WIDTH * len(categories))
    plot = _Plot.around((rate for rates in series.values() for rate in rates), width, 260)
    marks = []
    for at, (category, *rates) in enumerate(zip(categories, *series.values(), strict=True)):
        share = (at + 0.5) / len(categories)
        x, foot = plot.x(share), min(rates) if len(rates) > 1 else plot.low
        marks.append(plot.label_below(share, category))
        marks.append(tag("line", x1=x, x2=x, y1=plot.y(foot), y2=plot.y(max(rates)), class_="link"))
        for number, (title, rate) in enumerate(zip(series, rates, strict=True)):
            marks.append(plot.dot(share, rate, number, f"{category}, {title}: {percent(rate)}", 4.0))
    return plot.drawn(x_title, y_title, list(series), marks)


def bar_chart(bars: Mapping[str, float], title: str) -> Html:
    """Horizontal bars from 0, in the order given."""
    left, row_height = 8 * max(map(len, bars)) + 12, 26
    marks = []
    for at, (label, rate) in enumerate(bars.items()):
        top, length = at * row_height, rate * max(_FULL_WIDTH - left - 50, 100)
        marks.append(tag("text", label, x=left - 10, y=top + 17, text_anchor="end", class_="label"))
        marks.append(tag("rect", x=left, y=top + 4, width=length, height=18, rx=3, fill=colour(0)))
        marks.append(tag("text", percent(rate), x=left + length + 8, y=top + 17, class_="label"))
    return _svg(title, _FULL_WIDTH, row_height * len(bars), marks)


def heat_map(rows: Sequence[str], columns: Sequence[str], counts: Mapping[tuple[str, str], int]) -> Html:
    """Each cell as a percentage of its row: blue where the two labels agree, and orange elsewhere."""
    body = []
    for row in rows:
        total = sum(counts.get((row, column), 0) for column in columns)
        cells = []
        for column in columns:
            count = counts.get((row, column), 0)
            share = count / max(total, 1)
            depth = math.sqrt(share)  # or the small shares, which are the mistakes, would not show
            mix = f"{colour(row != column)} {max(depth, 0.02):.0%}"
            shade = f"background:color-mix(in srgb,{mix},transparent)"
            hover = f"{row} answered as {column}: {count:,} of {total:,}"
            text = percent(share) if share >= 0.0005 else ""
            cells.append(tag("td", text, style=shade, title=hover, class_="strong" if depth > 0.7 else ""))
        body.append(tag("tr", tag("th", row), *cells))
    head = tag("thead", tag("tr", tag("th"), *(tag("th", column) for column in columns)))
    return tag("table", head, tag("tbody", *body), class_="heat")


def _svg(title: str, width: int, height: int, marks: Iterable[Html]) -> Html:
    # On a narrow screen a chart scrolls, and does not shrink until it cannot be read.
    style = f"min-width:{width * 3 // 4}px;max-width:{width * 5 // 4}px"
    return tag("svg", *marks, viewBox=f"0 0 {width} {height}", style=style, role="img", aria_label=title)


def legend(series: Sequence[str]) -> Html:
    keys = (tag("span", tag("i", style=f"background:{colour(at)}"), title) for at, title in enumerate(series))
    return tag("div", *keys, class_="legend")


def colour(series: int) -> str:
    return f"var(--c{series % _COLOURS})"
