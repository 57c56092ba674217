"""Showing users' text to people: aligned, and with nothing in it that a terminal would act on."""

import re
from collections.abc import Sequence
from contextlib import suppress

# Control characters, line separators, the overrides of writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    with suppress(UnicodeError):  # under an ASCII locale, Python leaves a path's UTF-8 undecoded
        text = text.encode(errors="surrogateescape").decode()
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def first_few(items: Sequence[str], most: int = 10) -> str:
    """List some items for a message, and count the rest."""
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Lay rows out as columns of text. Nothing is cut off or wrapped, so it can be searched and copied."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in cells
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)
