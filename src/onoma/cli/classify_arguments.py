"""Printing the answers for names that were given as arguments."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from onoma.cli.terminal import aligned, note
from onoma.columns import overlong_notice, overlong_rows
from onoma.formats.output import standard_output
from onoma.names.ranking import CONFIDENCE_DECIMALS, Ranking


def print_answers(names: Sequence[str], ranking: Ranking, output_format: str | None) -> None:
    header = ["name", *ranking.headings("name" if output_format else None)]
    rows = list(zip(names, *ranking.columns(), strict=True))
    match output_format:
        case None:
            lines = [aligned([header, *([_for_people(cell) for cell in row] for row in rows)])]
        case "jsonl":
            objects = (dict(zip(header, row, strict=True)) for row in rows)
            lines = [json.dumps(own, ensure_ascii=False, separators=(",", ":")) for own in objects]
        case _:
            lines = [_delimited(cells, "," if output_format == "csv" else "\t") for cells in [header, *rows]]
    with standard_output() as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())
    if overlong := overlong_rows(list(names)):
        note(overlong_notice(f"Argument {overlong[0] + 1}", len(overlong), "given no type"))


def _for_people(cell: str | float | None) -> str:
    return f"{cell:.{CONFIDENCE_DECIMALS}f}" if isinstance(cell, float) else cell or ""


def _delimited(cells: Sequence[Any], separator: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(
        cells
    )  # only with its default line end are CR and LF quoted
    return line.getvalue().removesuffix("\r\n")
