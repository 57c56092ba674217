"""Tags as files spell them."""

import re
from collections import Counter
from collections.abc import Mapping

from onoma.text.tags import OUTSIDE

_TAG = re.compile(r"([BIESLU])[-_](\S.*)|([BI])", re.IGNORECASE | re.ASCII)
_BARE_TYPE = re.compile(r"[^\W\d_][\w./-]+")
_UNTYPED = "NAME"


def standard_tag(cell: str) -> str | None:
    """The usual spelling of a tag in any scheme, or None if the cell is not a tag."""
    cell = cell.strip()
    if cell in ("O", "o"):
        return OUTSIDE
    if not (match := _TAG.fullmatch(cell)):
        return None
    prefix, kind = match[1] or match[3], match[2] or _UNTYPED
    # A capital prefix shows that the type's own case is meant, as in B-LOCderiv and B-person.
    return f"{prefix}-{kind}" if prefix.isupper() else f"{prefix}-{kind}".upper()


def standard_tags(cells: Counter[str]) -> dict[str, str | None]:
    """The usual spelling of each cell of a column. Types with no prefix count if no cell has one."""
    tags = {cell: standard_tag(cell) for cell in cells}
    if set(tags.values()) == {OUTSIDE, None} and 5 * (cells["O"] + cells["o"]) >= cells.total():
        return {cell: f"I-{cell}" if _BARE_TYPE.fullmatch(cell) else tag for cell, tag in tags.items()}
    return tags


def case_variants(type_counts: Mapping[str, int]) -> dict[str, str]:
    """Each type that differs from a commoner one only in case, with that one."""
    usual: dict[str, str] = {}
    for kind in sorted(type_counts, key=lambda kind: (-type_counts[kind], kind)):
        usual.setdefault(kind.casefold(), kind)
    return {kind: usual[kind.casefold()] for kind in type_counts if usual[kind.casefold()] != kind}
