"""Typing the names in the columns of a file or a data frame, for Python, the command line and the page."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import polars as pl

from onoma.columns import as_texts, output_heading, overlong_notice, overlong_rows
from onoma.errors import InputError, InputWarning
from onoma.forking import fork_safe
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.output import check_second_table, refuse_input_as_output
from onoma.formats.tables import Batch, Table, choose_output_format, open_table, read_again, write_table
from onoma.formats.tables.frames import NewColumn, frame_cells, frame_like, outline, with_columns
from onoma.names.adapting import NameSample, TypeMix
from onoma.names.classifier import Model, NameClassifier, as_classifier
from onoma.names.name_list import NameList
from onoma.names.ranking import ListedNames, Ranking
from onoma.names.review import REVIEW_SIZE, ReviewList, write_review
from onoma.running import Report, in_steps, no_report

Frame = TypeVar("Frame")

_SAMPLED_OF_A_BATCH = 1000  # enough for an estimate, and too few to slow the job
_FEWEST_FOR_AN_ESTIMATE = 20


class FileSummary(NamedTuple):
    """Tells what `classify_file` found and wrote."""

    counts: dict[str, dict[str | None, int]]
    """For each column, the rows of each type, commonest first. None stands for no type."""
    adapt_would_change: dict[str, float]
    """For each column that was not adapted, about what share of its names `adapt` would give another type."""
    names_to_review: int
    """How many names were written to `review`."""
    earlier_review: Path | None
    """Where the file that was at `review` is now, since it may hold corrections."""


class TableClassifier:
    """Adds types to the columns of one table, and keeps their counts and the names to review as it goes."""

    def __init__(
        self,
        model: NameClassifier,
        top: int,
        types: Sequence[str] | None,
        min_confidence: float,
        name_list: ListedNames | str | Path | None,
        *,
        review: ReviewList | None = None,
        report: Report = no_report,
    ) -> None:
        if isinstance(name_list, str | Path):
            name_list = NameList.read(name_list, model=model)
        self._model, self._types, self._review, self._report = model, types, review, report
        self._rank = partial(
            NameClassifier.rank, top=top, types=types, min_confidence=min_confidence, name_list=name_list
        )
        self.headings = self.rank([]).headings  # which also checks the options
        self.counts: dict[str, Counter[str | None]] = {}
        self.overlong_lines: list[int] = []
        self._mixes: dict[int, TypeMix] = {}
        self._samples: dict[str, NameSample] = {}

    def rank(self, names: list[Any], adapt: bool | TypeMix = False) -> Ranking:
        return self._rank(self._model, names, adapt=adapt, report=self._report if names else no_report)

    def adapt_to(self, table: Table, chosen: Mapping[int, str]) -> None:
        """Read a whole table to estimate the mix of types in each of the `chosen` positions."""
        samples = {position: NameSample() for position in chosen}
        for batch in reported_batches(table, self._report, "Estimating the mix of types: "):
            for position, sample in samples.items():
                sample.add(batch.text(position).unique())
        self._mixes = {at: self._model.estimate_mix(own.names, self._types) for at, own in samples.items()}

    def typed(self, table: Table, chosen: Mapping[int, str]) -> Table:
        """Give the table with the answers for the `chosen` columns, which are found as it is read."""
        self.counts = {heading: Counter() for heading in chosen.values()}
        self._samples = {heading: NameSample() for at, heading in chosen.items() if at not in self._mixes}

        def answers(batch: Batch) -> list[pl.Series]:
            return [own for at, heading in chosen.items() for own in self._answers(batch, at, heading)]

        headings = [added for heading in chosen.values() for added in self.headings(heading)]
        return replace(table, batches=reported_batches(table, self._report)).with_columns(headings, answers)

    def adapt_would_change(self) -> dict[str, float]:
        """Estimate the share of each unadapted column's names to which adapting would give another type."""
        rank = partial(self._rank, self._model.using_large(False))
        return {
            heading: float((rank(names).types[:, 0] != rank(names, adapt=True).types[:, 0]).mean())
            for heading, sample in self._samples.items()
            if len(names := sample.names) >= _FEWEST_FOR_AN_ESTIMATE
        }

    def _answers(self, batch: Batch, position: int, heading: str) -> list[pl.Series]:
        names = (cells := batch.text(position)).to_list()
        ranking = self.rank(names, self._mixes.get(position, False))
        answers = ranking.series()
        self.counts[heading].update(ranking.types[:, 0].tolist())
        self.overlong_lines += (batch.lines[row] for row in overlong_rows(names))
        if heading in self._samples:
            self._samples[heading].add(names[:: len(names) // _SAMPLED_OF_A_BATCH + 1])
        if self._review is not None:
            self._review.add(cells, answers[0], answers[1], batch.lines)
        return answers


def reported_batches(table: Table, report: Report, stage: str = "") -> Iterator[Batch]:
    """Give a table's batches, and report how many rows have been read."""
    rows = 0
    for batch in table.batches:
        rows += len(batch)
        report(f"{stage}{rows:,} rows", *in_steps(batch.share_read))
        yield batch


@fork_safe
def classify_file(
    source: str | Path | Table,
    output: str | Path | None,
    *,
    columns: Sequence[str] = (),
    model: Model = None,
    types: Sequence[str] | None = None,
    top: int = 1,
    min_confidence: float = 0.0,
    adapt: bool = False,
    name_list: ListedNames | str | Path | None = None,
    review: str | Path | None = None,
    review_size: int = REVIEW_SIZE,
    input_format: str | None = None,
    output_format: str | None = None,
    layout: Layout = DETECTED,
    large: bool = False,
    threads: int | None = None,
    report: Report = no_report,
) -> FileSummary:
    """Copy a table to `output` with the type and confidence of each name, as `onoma classify -i` does.

    `columns` are the headings of the names; by default "name", or the only column. `review` is a file for the
    `review_size` names that are most worth checking; once edited, its path may be given as `name_list`. The
    source "-" is standard input, and the output None is standard output. No input is ever written over.
    """
    refuse_input_as_output(output, [source, model, name_list])
    check_second_table(review, output, [source, model, name_list], "review")
    output_format = choose_output_format(output, output_format)
    classifier, columns = as_classifier(model, large=large, threads=threads), as_headings(columns)
    to_review = None if review is None else ReviewList(review_size)
    job = TableClassifier(classifier, top, types, min_confidence, name_list, review=to_review, report=report)
    with (
        nullcontext(replace(source, batches=list(source.batches)))
        if isinstance(source, Table)
        else open_table(source, columns, input_format=input_format, layout=layout, rewinds=adapt)
    ) as table:
        chosen = table.choose_columns(columns)
        if adapt:
            job.adapt_to(table, chosen)
            table = table if isinstance(source, Table) else read_again(table)
        write_table(job.typed(table, chosen), output, output_format)
    warn_of_overlong(f"{table.name}, line", job.overlong_lines)
    listed, earlier = 0, None
    if review is not None and to_review is not None:
        listed, earlier = len(names := to_review.table()), write_review(names, review)
    counts = {heading: dict(own.most_common()) for heading, own in job.counts.items()}
    return FileSummary(counts, job.adapt_would_change(), listed, earlier)


def classify_frame(
    frame: Frame,
    *,
    columns: Sequence[str] = (),
    model: Model = None,
    types: Sequence[str] | None = None,
    top: int = 1,
    min_confidence: float = 0.0,
    adapt: bool = False,
    name_list: ListedNames | str | Path | None = None,
    large: bool = False,
    threads: int | None = None,
    report: Report = no_report,
) -> Frame:
    """Give a new data frame with the type and confidence of each name, in columns such as `payee_type`.

    The frame is of pandas, Polars or Arrow. The options and the answers are those of `classify_file`.
    """
    table = outline(frame)
    chosen = table.choose_columns(as_headings(columns))
    classifier = as_classifier(model, large=large, threads=threads)
    job = TableClassifier(classifier, top, types, min_confidence, name_list, report=report)
    job.typed(table, chosen)  # it refuses headings that are taken
    added: dict[str, NewColumn] = {}
    for position, heading in chosen.items():
        names = as_texts(frame_cells(frame, position))
        warn_of_overlong(f"{heading!r}, row", overlong_rows(names))
        answers = zip(job.headings(heading), job.rank(names, adapt).columns(), strict=True)
        added |= {own: NewColumn(float if at % 2 else str, cells) for at, (own, cells) in enumerate(answers)}
    typed: Frame = with_columns(frame, added)
    return typed


def names_to_review(typed: Frame, *, columns: Sequence[str] = (), review_size: int = REVIEW_SIZE) -> Frame:
    """List the names that are most worth checking in a frame that `classify_frame` gave.

    The list is a frame of the same library, with the columns `name`, `type`, `confidence`, `rows`, and
    `first_row`, which counts from 0. By default it draws on all the columns that were typed.
    """
    table = outline(typed)
    fields = [
        [table.require_column(own) for own in (heading, *_answer_headings(heading))]
        for heading in as_headings(columns) or _typed_headings(table)
    ]
    cells = [[as_texts(frame_cells(typed, at)) for at in positions] for positions in fields]
    listed: Frame = frame_like(typed, _review_columns(cells, review_size))
    return listed


@fork_safe
def _review_columns(answers: list[list[list[str | None]]], size: int) -> dict[str, NewColumn]:
    review = ReviewList(size)
    for columns in answers:
        names, types, confidences = (pl.Series(cells, dtype=pl.String) for cells in columns)
        review.add(names, types, confidences.cast(pl.Float64), range(len(names)))
    listed = review.table().rename({"line": "first_row"})
    return {own.name: NewColumn(own.dtype.to_python(), own.to_list()) for own in listed}


def _answer_headings(heading: str) -> list[str]:
    return [output_heading(heading, field) for field in ("type", "confidence")]


def _typed_headings(table: Table) -> list[str]:
    if headings := [own for own in table.header if set(_answer_headings(own)) <= set(table.header)]:
        return headings
    raise InputError("this data frame has no types to review", "give what classify_frame returns")


def as_headings(columns: Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else list(map(str, columns))


def warn_of_overlong(place: str, rows: list[int], outcome: str = "given no type") -> None:
    if rows:
        notice = overlong_notice(f"{place} {min(rows)}", len(rows), outcome)
        warnings.warn(notice, InputWarning, stacklevel=3)
