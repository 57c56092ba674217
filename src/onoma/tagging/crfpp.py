"""CRF++ feature templates."""

import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from onoma.errors import InputError
from onoma.tagging.crf.design import Design
from onoma.tagging.crf.templates import Template

COLUMN_PREFIX = "x"
FURTHEST_ROW = 8
MAX_TEMPLATES = 1000
_LONGEST_LINE = 10_000
_MACRO = re.compile(r"%x\[\s*([+-]?[0-9]{1,9})\s*,\s*([0-9]{1,9})\s*\]")


def check_templates(path: str | Path) -> None:
    """Find a file's mistakes before there is a corpus. A pipe is left alone, as it can be read only once."""
    if Path(path).is_file():
        read_templates(path, sys.maxsize)


def read_templates(path: str | Path, column_count: int) -> Design:
    """`column_count` is the number of columns before the label."""
    states: dict[Template, None] = {}
    edges: dict[Template, None] = {}
    learns_transitions = False
    for number, raw in enumerate(_lines(path), start=1):
        line, place = raw.strip(), f"{path}, line {number}"
        if len(raw) > _LONGEST_LINE or "\0" in raw:
            raise InputError(
                f"{place}: a template file is UTF-8, with lines under {_LONGEST_LINE:,} characters"
            )
        if not line or line.startswith("#"):
            continue
        template = _template(line, column_count, place)
        if line.startswith("U"):
            states[template] = None
        elif template.parts:
            edges[template] = None
        else:
            learns_transitions = True
        if len(states) + len(edges) > MAX_TEMPLATES:
            raise InputError(f"{place}: the limit is {MAX_TEMPLATES:,} templates")
    if not (states or edges):
        raise InputError(f"{path} has no template that reads a column, such as U00:%x[0,0]")
    return Design(list(states), list(edges), learns_transitions)


def _lines(path: str | Path) -> Iterator[str]:
    """Only ASCII has a meaning, so comments may be in whichever encoding the corpus has."""
    with Path(path).open(encoding="utf-8-sig", errors="backslashreplace") as file:
        yield from iter(partial(file.readline, _LONGEST_LINE + 1), "")


def _template(line: str, column_count: int, place: str) -> Template:
    if not line.startswith(("U", "B")):
        raise InputError(f"{place}: a template starts with U or B, and a comment with #")
    if "%" in _MACRO.sub("", line):
        raise InputError(f"{place}: % must open a macro of the form %x[row,column]")
    parts = []
    for row, column in (map(int, macro) for macro in _MACRO.findall(line)):
        if abs(row) > FURTHEST_ROW:
            raise InputError(
                f"{place}: row {row} is too far; rows are from -{FURTHEST_ROW} to {FURTHEST_ROW}"
            )
        if column >= column_count:
            raise InputError(
                f"{place}: there is no column {column}; the corpus has {column_count} before its labels, "
                "counted from 0"
            )
        parts.append((f"{COLUMN_PREFIX}{column}", row))
    return Template(tuple(parts), _MACRO.sub("%", line))
