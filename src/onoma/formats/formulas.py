"""Keeping the text that onoma puts into CSV and TSV from being run by a spreadsheet."""

import polars as pl

_FORMULA_START = r"(\s*[=+\-@＝＋－＠]|[\t\r])"


def guarded(frame: pl.DataFrame, table_format: str | None) -> pl.DataFrame:
    """With an apostrophe before any text that starts like a formula. Only CSV and TSV need one."""
    if table_format not in ("csv", "tsv"):
        return frame
    return frame.with_columns(pl.col(pl.String).str.replace(f"^{_FORMULA_START}", "'${1}"))


def unguarded(texts: pl.Expr) -> pl.Expr:
    """Without the apostrophe, which some spreadsheets save and others drop."""
    return texts.str.replace(f"^'{_FORMULA_START}", "${1}")
