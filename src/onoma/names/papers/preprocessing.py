"""The papers' three ways to prepare names, for any method."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from onoma.names.papers.terms import HAN_AND_KANA
from onoma.text.folding import fold

if TYPE_CHECKING:
    import polars as pl

_ZEROS = str.maketrans("123456789", "0" * 9)
_HAN_OR_KANA = "[" + "".join(f"{chr(low)}-{chr(high)}" for low, high in HAN_AND_KANA) + "]"


def with_zero_digits(names: Iterable[str | None]) -> list[str]:
    """Folding comes first, and turns the digits of every script into ASCII."""
    return [name.translate(_ZEROS) for name in fold(names)]


def multiword_rows(rows: "pl.DataFrame") -> "pl.DataFrame":
    """Names of two tokens or more, less those of two with a one-character token, or with no letter or digit.

    Chinese and Japanese put no spaces between words, so their names count whatever their length.
    """
    import polars as pl

    name = pl.col("name")
    is_multiword = name.str.contains(r"\S\s+\S+\s+\S|\S\S\s+\S\S") | name.str.contains(_HAN_OR_KANA)
    return rows.filter(is_multiword, name.str.contains(r"[\p{L}\p{N}]"))


def folded_names(rows: "pl.DataFrame") -> "pl.Series":
    """Names that are equal in this form are one name to every method."""
    import polars as pl

    blocks = (fold(block["name"].to_list()) for block in rows.iter_slices(100_000))
    return pl.concat([pl.Series("name", block, pl.String) for block in chain([[]], blocks)])


def prepared(
    rows: "pl.DataFrame", *, multiword: bool, deduplicate: bool, zero_digits: bool
) -> "pl.DataFrame":
    import polars as pl

    if multiword:
        rows = multiword_rows(rows)
    if deduplicate:
        rows = rows.filter(pl.struct(pl.lit(folded_names(rows)), "type").is_first_distinct())
    if zero_digits:
        rows = rows.with_columns(name=pl.Series(with_zero_digits(rows["name"].to_list()), dtype=pl.String))
    return rows
