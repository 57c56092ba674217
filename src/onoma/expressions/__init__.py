"""Find dates, times, durations and amounts, and their values. The words and the grammar are TOML files."""

from onoma.expressions.finder import Expression, find_expressions

__all__ = ["Expression", "find_expressions"]
