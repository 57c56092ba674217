"""`onoma classify` on a column of a table."""

from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from onoma.cli.progress import progress, shows_results
from onoma.cli.terminal import aligned, note, note_lines
from onoma.formats.tables import Batch, Table, write_table
from onoma.names.columns import overlong_notice, overlong_rows
from onoma.names.ranking import Ranking

_STEPS = 1000


def classify_table(
    table: Table,
    column: str | None,
    rank: Callable[[Sequence[str | None]], Ranking],
    output: str | None,
    output_format: str | None,
) -> Counter[str | None]:
    """Write the table with its answers, and count the rows of each type."""
    position = table.choose_column(column)
    prefix = (table.header[position] if column is None else column).strip()
    counts: Counter[str | None] = Counter()
    overlong: list[int] = []

    def answer(batch: Batch) -> list[pl.Series]:
        names = batch.text(position).to_list()
        ranking = rank(names)
        counts.update(ranking.types[:, 0].tolist())
        overlong.extend(batch.lines[row] for row in overlong_rows(names))
        share = batch.share_read
        report(f"{counts.total():,} rows", round(_STEPS * (share or 0)), 0 if share is None else _STEPS)
        return ranking.series()

    typed = table.with_columns(rank([]).headings(f"{prefix}_"), answer)
    with progress(bar=not shows_results(output), plain_lines=False) as report:
        write_table(typed, output, output_format)
    if column is None and table.find_column("name") is None and table.format in ("csv", "tsv"):
        note(
            f"{table.name}: {prefix[:60]!r} is the heading; "
            "if it is a name, give --input-format lines, and if a title, --column"
        )
    if overlong:
        note(overlong_notice(f"{table.name}, line {overlong[0]}", len(overlong), "given no type"))
    return counts


def print_counts(counts: Counter[str | None]) -> None:
    rows = [(label or "no type", count) for label, count in counts.most_common()]
    rows.append(("total", counts.total()))
    width = len(f"{counts.total():,}")
    note_lines(aligned([(label, f"{count:>{width},}") for label, count in rows]))
