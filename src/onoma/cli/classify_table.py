"""`onoma classify` on a column of a table."""

from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from onoma.cli.progress import progress, shows_results
from onoma.cli.terminal import aligned, note, note_lines
from onoma.columns import overlong_notice, overlong_rows
from onoma.formats.tables import Batch, Table, write_table
from onoma.names.ranking import Ranking

_STEPS = 1000


def classify_table(
    table: Table,
    columns: Sequence[str],
    rank: Callable[[Sequence[str | None]], Ranking],
    output: str | None,
    output_format: str | None,
) -> dict[str, Counter[str | None]]:
    """Write the table with its answers, and count each column's rows by type."""
    chosen = table.choose_columns(columns)
    counts: dict[str, Counter[str | None]] = {heading: Counter() for heading in chosen.values()}
    overlong: list[int] = []

    def answer(batch: Batch) -> list[pl.Series]:
        added = []
        for position, heading in chosen.items():
            names = batch.text(position).to_list()
            ranking = rank(names)
            counts[heading].update(ranking.types[:, 0].tolist())
            overlong.extend(batch.lines[row] for row in overlong_rows(names))
            added += ranking.series()
        share, rows = batch.share_read, counts[heading].total()
        report(f"{rows:,} rows", round(_STEPS * (share or 0)), 0 if share is None else _STEPS)
        return added

    headings = [own for heading in chosen.values() for own in rank([]).headings(f"{heading}_")]
    typed = table.with_columns(headings, answer)
    with progress(bar=not shows_results(output), plain_lines=False) as report:
        write_table(typed, output, output_format)
    if overlong:
        note(overlong_notice(f"{table.name}, line {min(overlong)}", len(overlong), "given no type"))
    return counts


def print_counts(counts: dict[str, Counter[str | None]]) -> None:
    for heading, own in counts.items():
        if len(counts) > 1:
            note(f"{heading}:")
        rows = [(label or "no type", count) for label, count in own.most_common()]
        rows.append(("total", own.total()))
        width = len(f"{own.total():,}")
        note_lines(aligned([(label, f"{count:>{width},}") for label, count in rows]))
