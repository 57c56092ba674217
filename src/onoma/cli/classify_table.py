"""`onoma classify` on a column of a table."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import polars as pl

from onoma.cli.progress import progress, shows_results
from onoma.cli.terminal import aligned, counted, note, note_lines
from onoma.columns import overlong_notice, overlong_rows
from onoma.formats.output import atomic_output
from onoma.formats.tables import Batch, Table, write_frame, write_table
from onoma.names.adapting import NameSample
from onoma.names.ranking import Ranking
from onoma.names.review import ReviewList
from onoma.running import Report, in_steps

Rank = Callable[..., Ranking]
"""`NameClassifier.rank`, with the user's options."""

_SAMPLED_OF_A_BATCH = 1000  # enough for a hint, and too few to slow the command
_FEWEST_FOR_A_HINT = 20
_CHANGE_WORTH_A_HINT = 0.05


@dataclass
class ColumnSummary:
    """What the closing count tells of one column."""

    counts: Counter[str | None] = field(default_factory=Counter)
    sample: NameSample = field(default_factory=NameSample)


def sample_columns(table: Table, chosen: Mapping[int, str]) -> dict[int, list[str]]:
    """Read the whole table for a sample of each chosen column's names."""
    samples = {position: NameSample() for position in chosen}
    with progress(plain_lines=False) as report:
        for batch in _reported(table, report, "Estimating the mix of types: "):
            for position, sample in samples.items():
                sample.add(batch.text(position).unique())
    return {position: sample.names for position, sample in samples.items()}


def classify_table(
    table: Table,
    chosen: Mapping[int, str],
    ranks: Mapping[int, Rank],
    output: str | None,
    output_format: str | None,
    review: ReviewList | None,
) -> dict[str, ColumnSummary]:
    """Write the table with its answers. `chosen` and `ranks` go by the columns' positions."""
    summaries = {heading: ColumnSummary() for heading in chosen.values()}
    overlong: list[int] = []

    def answer(batch: Batch) -> list[pl.Series]:
        added = []
        for position, heading in chosen.items():
            names = (cells := batch.text(position)).to_list()
            ranking = ranks[position](names, report=report)
            summaries[heading].counts.update(ranking.types[:, 0].tolist())
            summaries[heading].sample.add(names[:: len(names) // _SAMPLED_OF_A_BATCH + 1])
            overlong.extend(batch.lines[row] for row in overlong_rows(names))
            added += (answers := ranking.series())
            if review is not None:
                review.add(cells, answers[0], answers[1], batch.lines)
        return added

    headings = [
        name for position, heading in chosen.items() for name in ranks[position]([]).headings(heading)
    ]
    with progress(bar=not shows_results(output), plain_lines=False) as report:
        reported = replace(table, batches=_reported(table, report))
        write_table(reported.with_columns(headings, answer), output, output_format)
    if overlong:
        note(overlong_notice(f"{table.name}, line {min(overlong)}", len(overlong), "given no type"))
    return summaries


def _reported(table: Table, report: Report, stage: str = "") -> Iterator[Batch]:
    rows = 0
    for batch in table.batches:
        rows += len(batch)
        report(f"{stage}{rows:,} rows", *in_steps(batch.share_read))
        yield batch


def print_counts(summaries: Mapping[str, ColumnSummary]) -> None:
    for heading, summary in summaries.items():
        if len(summaries) > 1:
            note(f"{heading}:")
        rows = [(label or "no type", total) for label, total in summary.counts.most_common()]
        rows.append(("total", summary.counts.total()))
        width = len(f"{summary.counts.total():,}")
        note_lines(aligned([(label, f"{total:>{width},}") for label, total in rows]))


def hint_at_adapting(summaries: Mapping[str, ColumnSummary], rank: Rank) -> None:
    for heading, summary in summaries.items():
        if len(names := summary.sample.names) >= _FEWEST_FOR_A_HINT:
            changed = (rank(names).types[:, 0] != rank(names, adapt=True).types[:, 0]).mean()
            if changed >= _CHANGE_WORTH_A_HINT:
                note(
                    f"--adapt would change the type of about {changed:.0%} of the names in {heading!r}, "
                    "by using what the rest of the column holds."
                )


def write_review(review: ReviewList, path: str) -> None:
    """An earlier file may hold the user's corrections, and is kept under another name."""
    names, target = review.table(), Path(path)
    earlier = target.read_bytes() if target.is_file() else None
    write_frame(names, path)
    if earlier is not None and earlier != target.read_bytes():
        stem, dot, extensions = target.name.partition(".")
        spares = (target.with_name(f"{stem}-{number}{dot}{extensions}") for number in count(1))
        with atomic_output(spare := next(file for file in spares if not file.exists())) as stream:
            stream.write(earlier)
        note(f"Kept the earlier {path} as {spare}")
    note(f"Wrote {counted(len(names), 'name')} to check. Correct their types, then give --names {path}")
