"""The page and its parts. Any text is escaped unless it is `Html`."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

from onoma.evaluation.report.table import Cell, Table, as_text
from onoma.formats.output import atomic_output

PAGE_NAME = "index.html"


class Html(str):
    """Markup that `tag` has made."""


def tag(name: str, *children: str, **attributes: str | float) -> Html:
    """`class_` gives the attribute class, and `text_anchor` gives text-anchor."""
    opening = name
    for key, value in attributes.items():
        text = f"{value:.1f}" if isinstance(value, float) else escape(str(value))
        opening += f' {key.rstrip("_").replace("_", "-")}="{text}"'
    return Html(f"<{opening}>{join(*children)}</{name}>")


def join(*children: str) -> Html:
    return Html("".join(child if isinstance(child, Html) else escape(child) for child in children))


def write_page(folder: str | Path, title: str, lines: Sequence[str], parts: Sequence[Html]) -> Path:
    """`lines` go under the title, and say what was measured."""
    body = join(tag("header", tag("h1", title), *(tag("p", line) for line in lines)), *parts)
    template = Template(Path(__file__).with_name("page.html").read_text("utf-8"))
    path = Path(folder) / PAGE_NAME
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path) as file:
        file.write(template.substitute(title=join(title), body=body).encode(errors="replace"))
    return path


def section(title: str, note: str, *content: Html) -> Html:
    explanation = tag("p", note) if note else ""
    return tag("section", tag("h2", title), explanation, tag("div", *content, class_="scroll"))


def side_by_side(*sections: Html) -> Html:
    return tag("div", *sections, class_="pair")


def collapsible(title: str, *content: Html, is_open: bool = False) -> Html:
    return tag("details", tag("summary", title), *content, **({"open": ""} if is_open else {}))


def key_figures(figures: Mapping[str, Cell]) -> Html:
    boxes = (tag("div", tag("dt", label), tag("dd", as_text(value))) for label, value in figures.items())
    return tag("dl", *boxes)


def table_section(table: Table, note: str = "") -> Html:
    def row(kind: str, cells: Sequence[str]) -> Html:
        aligns = ("text" if at < table.text_columns else "number" for at in range(len(cells)))
        return tag("tr", *(tag(kind, cell, class_=align) for cell, align in zip(cells, aligns, strict=True)))

    head = tag("thead", row("th", table.header))
    body = tag("tbody", *(row("td", cells) for cells in table.rows))
    return section(table.title, note, tag("table", head, body, class_="figures"))
