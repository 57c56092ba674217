"""Narrowing labelled names to those that an experiment is about."""

from collections.abc import Sequence

import polars as pl

from onoma.errors import InputError
from onoma.names.papers.preprocessing import multiword_rows


class Selection:
    """The rows that are left, and how many went for each reason."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self.rows = rows
        self.left_out: dict[str, int] = {}
        self._given_languages = rows["lang"]

    def keep_types(self, wanted: Sequence[str]) -> None:
        others = sorted(set(self.rows["type"].unique()) - set(wanted))
        self._keep(self.rows.filter(pl.col("type").is_in(wanted)), f"labelled {', '.join(others)}")

    def keep_languages(self, wanted: Sequence[str]) -> None:
        present = sorted(self._given_languages.drop_nulls().unique())
        if missing := [code for code in wanted if code.lower() not in map(str.lower, present)]:
            choice = f"the languages are {', '.join(present)}" if present else "the names have no lang"
            raise InputError(f"no names are in {', '.join(missing)}: {choice}")
        matched = [code for code in present if code.lower() in map(str.lower, wanted)]
        self._keep(self.rows.filter(pl.col("lang").is_in(matched)), "in other languages")

    def keep_multiword(self) -> None:
        self._keep(multiword_rows(self.rows), "not multi-word")

    def _keep(self, rows: pl.DataFrame, reason: str) -> None:
        if rows.is_empty():
            cause = f": the last {len(self.rows):,} were {reason}" if len(self.rows) else ""
            raise InputError(f"no names are left to score{cause}")
        if len(rows) < len(self.rows):
            self.left_out[reason] = len(self.rows) - len(rows)
        self.rows = rows
