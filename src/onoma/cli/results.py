"""Telling the user a result: as tables, as JSON, as a page, or as the file that was written."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from onoma.cli.terminal import note, print_lines
from onoma.evaluation.report.page import Html, write_page
from onoma.evaluation.report.table import Table
from onoma.formats.files import shown_name
from onoma.text.showing import aligned, printable


def show(result: object, tables: Sequence[Table], notes: Sequence[str], *, as_json: bool) -> None:
    for line in notes:
        note(line)
    print_lines([json.dumps(result, allow_nan=False) if as_json else "\n\n".join(map(_as_text, tables))])


def write_report(folder: str, title: str, lines: Sequence[str], parts: Sequence[Html]) -> None:
    note(f"Wrote {write_page(folder, title, lines, parts)}")


def announce_model(path: str, summary: str) -> None:
    kilobytes = math.ceil(Path(path).stat().st_size / 1000)
    size = f"{kilobytes} kB" if kilobytes < 1000 else f"{kilobytes / 1000:.1f} MB"
    note(f"Wrote {path} ({size}): {summary}")


def file_names(paths: Sequence[str]) -> str:
    """Without their folders, since reports are passed on."""
    return ", ".join(Path(shown_name(path)).name for path in paths)


def _as_text(table: Table) -> str:
    columns = [
        column if at < table.text_columns else [cell.rjust(max(map(len, column))) for cell in column]
        for at, column in enumerate(zip(table.header, *table.rows, strict=True))
    ]
    return f"{printable(table.title)}\n{aligned(list(zip(*columns, strict=True)))}"
