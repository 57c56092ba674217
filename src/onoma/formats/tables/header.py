"""Finding a table's header under its title, or saying that it is in doubt."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from statistics import median_high

from onoma.formats.tables.headings import count_wanted, is_label, is_usual_heading

SAMPLE_ROWS = 50
_MOST_TITLES = 4
_AMOUNT = re.compile(r"(?!20\d\d$)\W*\d+([., ]\d{3})*([.,]\d+)?\W*")  # but not a year or a date

Sample = Mapping[int, Sequence[str]]
"""A table's first rows that are not blank, by line."""


def possible_headers(sample: Sample, wanted: Sequence[str], *, required: bool) -> list[int]:
    """The header's line; or two, if the second may start another table.

    `required` says that the user has named the wanted headings, which are otherwise only a guess.
    """
    lines = [line for line, row in sample.items() if count_wanted(row, wanted) or row[0][:2] != "# "]
    lines = lines or list(sample)
    rows = [sample[line] for line in lines]
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    named = [count_wanted(row, wanted) for row in rows]
    signs = list(zip(named, map(_heads, rows, [*rows[1:], []]), strict=True))
    has_columns, best = median_high(map(len, filled)) > 1, 0
    for at in range(1, len(rows)):
        widest, is_apart = max(map(len, filled[:at])), lines[at] > lines[at - 1] + 1
        under_title = widest == 1 and not any(signs[best])
        if len(filled[at]) > widest:
            is_rival = (under_title and has_columns) or signs[at][1] or named[at] > named[best]
        else:  # a cell of data may read "name" too
            stands_out = is_apart or (under_title and at == 1) or (required and named[at] > named[best])
            is_rival = stands_out and signs[at] > signs[best] and _is_all_words(rows[at])
        is_less_named = named[at] < named[best]
        if not is_rival or (is_less_named and not is_apart and (required or widest == 1)):
            continue
        if _are_titles(filled[:at]) and not (is_less_named and (required or not is_apart)):
            best = at
        elif is_apart or named[at] or at == best + 1 or not any(signs[best]):
            return [lines[best], lines[at]]
    return [lines[best]]


def may_be_data(row: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether nothing shows the row to be a header: it is a lone cell, or it has numbers."""
    if count_wanted(row, wanted) or any(is_usual_heading(cell, or_plural=True) for cell in row):
        return False
    return sum(bool(cell.strip()) for cell in row) == 1 or not _is_all_words(row)


def _heads(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the row has a usual heading, or several words of which one stands over a number."""
    pairs = [(cell, under) for cell, under in zip(row, below, strict=False) if cell.strip()]
    over_number = len(pairs) > 1 and not _is_all_words([under for _, under in pairs])
    return _is_all_words(row) and (over_number or any(map(is_usual_heading, row)))


def _are_titles(rows: Sequence[Sequence[str]]) -> bool:
    """A few lines of text, or a statement's "IBAN;NL12..." and the like; not a list or a table."""
    wide = [row for row in rows if len(row) > 1]
    labelled = sum(is_label(row[0]) for row in wide)
    return (
        not any(all(map(is_usual_heading, row)) for row in rows[:-1])
        and sum(not is_label(row[0]) for row in rows) <= _MOST_TITLES + labelled
        and (2 * labelled > len(wide) or (len(wide) < 2 and not any(map(_AMOUNT.fullmatch, chain(*wide)))))
    )


def _is_all_words(row: Sequence[str]) -> bool:
    return all(any(map(str.isalpha, cell)) or cell.strip() in ("", "#", "%", "-") for cell in row)
