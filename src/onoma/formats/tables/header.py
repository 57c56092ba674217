"""Headings: matching them as people type them, and finding their row under a title."""

import unicodedata
from collections.abc import Sequence
from statistics import median_high

SAMPLE_ROWS = 50


def fold(heading: str) -> str:
    return unicodedata.normalize("NFC", heading).strip().casefold()


def matching_columns(header: Sequence[str], heading: str) -> list[int]:
    """Exact matches if there are any, so that "Name" and "name" can be told apart."""
    exact = [position for position, text in enumerate(header) if text == heading]
    return exact or [position for position, text in enumerate(header) if fold(text) == fold(heading)]


def count_wanted(row: Sequence[str], wanted: Sequence[str]) -> int:
    return sum(bool(matching_columns(row, heading)) for heading in wanted)


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> int | None:
    """Which of a table's first rows is its header; None if all are blank."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return None
    # Titles are narrower than the header, set off by a blank row, or comments. Without this test, a cell
    # of data that happens to read "name" would turn the rows above it into titles.
    widths = [
        0 if row and row[0].startswith("# ") else count for row, count in zip(rows, filled, strict=True)
    ]
    candidates = [
        index
        for index, row in enumerate(rows)
        if count_wanted(row, wanted)
        and (index == 0 or not filled[index - 1] or max(widths[:index]) < filled[index])
    ]
    if candidates:
        return max(candidates, key=lambda index: (count_wanted(rows[index], wanted), filled[index] > 1))
    several_columns = median_high(filter(None, filled)) > 1
    return next(
        index
        for index, row in enumerate(rows)
        if filled[index] and not (several_columns and filled[index] == 1 and row[0].strip())
    )


def distinct_headings(header: Sequence[str]) -> list[str]:
    """Number repeated headings, for the formats that cannot hold them."""
    taken, distinct = set(header), []
    numbers: dict[str, int] = {}
    for heading in header:
        candidate = heading
        if heading in numbers:
            while candidate in taken:
                numbers[heading] += 1
                candidate = f"{heading}_{numbers[heading]}"
        numbers.setdefault(heading, 1)
        taken.add(candidate)
        distinct.append(candidate)
    return distinct
