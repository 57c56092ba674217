"""Headings: matching them as people type them, and finding their row under a title."""

import unicodedata
from collections.abc import Sequence
from statistics import median_high

SAMPLE_ROWS = 50
_FEW_TITLES = 3
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


def fold(heading: str) -> str:
    visible = unicodedata.normalize("NFC", heading).translate(_INVISIBLE)
    return " ".join(visible.split()).casefold()


def matching_columns(header: Sequence[str], heading: str) -> list[int]:
    """Exact matches if there are any, so that "Name" and "name" can be told apart."""
    exact = [position for position, text in enumerate(header) if text == heading]
    return exact or [position for position, text in enumerate(header) if fold(text) == fold(heading)]


def count_wanted(row: Sequence[str], wanted: Sequence[str]) -> int:
    return sum(bool(matching_columns(row, heading)) for heading in wanted)


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str], *, required: bool) -> int | None:
    """Which of a table's first rows is its header; None if all are blank.

    `required` says that the user has named the wanted headings, which are otherwise only a guess.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return None
    widest = _wider_table(rows, filled, wanted)

    def follows_titles(index: int) -> bool:
        """Without this test, a cell of data that happens to read "name" would hide the rows above it."""
        above = [count for row, count in zip(rows[:index], filled, strict=False) if not _is_comment(row)]
        as_wide = sum(count >= filled[index] for count in above)
        if not as_wide:
            return True
        is_likely = as_wide < _FEW_TITLES and _is_all_words(rows[index])
        return (required or is_likely) if not filled[index - 1] else (required and is_likely)

    candidates = [
        index
        for index in range(widest or 0, len(rows))
        if count_wanted(rows[index], wanted) and follows_titles(index)
    ]
    if candidates:
        return max(candidates, key=lambda index: (count_wanted(rows[index], wanted), filled[index] > 1))
    several_columns = median_high(filter(None, filled)) > 1
    return widest or next(
        index
        for index, row in enumerate(rows)
        if filled[index] and not (several_columns and filled[index] == 1 and row[0].strip())
    )


def _wider_table(rows: Sequence[Sequence[str]], filled: list[int], wanted: Sequence[str]) -> int | None:
    """The header of a table that is wider than all above it, as under a statement's "Name;Jo Smit"."""
    extents = [max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0) for row in rows]
    for index in range(1, len(rows)):
        above, below = max(extents[:index]), list(filter(None, extents[index + 1 :]))
        is_wider = extents[index] > above > 0 and 2 * sum(extent > above for extent in below) > len(below)
        if (
            is_wider
            and _is_all_words(rows[index])
            and (not filled[index - 1] or count_wanted(rows[index], wanted))
        ):
            # A lone "name" is the heading of a list, beside which someone has written notes.
            heads_list = any(filled[at] == 1 and count_wanted(rows[at], wanted) for at in range(index))
            return None if heads_list else index
    return None


def holds_table(titles: Sequence[Sequence[str]], header: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the rows above a header are a table of their own, as when two exports are joined."""
    filled = [row for row in titles if any(map(str.strip, row)) and not _is_comment(row)]
    headings = set(map(fold, header)) - {""}
    shared = [heading for heading in wanted if matching_columns(header, heading)]
    return any(
        count_wanted(row, shared)
        and _is_all_words(row)
        and (len(filled) - index > _FEW_TITLES or len(headings.intersection(map(fold, row))) > 1)
        for index, row in enumerate(filled[:-1])
    )


def _is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].startswith("# ")


def _is_all_words(row: Sequence[str]) -> bool:
    return all(any(map(str.isalpha, cell)) or cell.strip() in ("", "#", "%") for cell in row)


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
