"""Matching and grouping the names in the columns of a file or a data frame."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any, Self

import polars as pl

from onoma.columns import as_texts, output_heading, overlong_rows
from onoma.errors import EncodingError, InputError, MissingColumnError, Option, Remedy
from onoma.forking import fork_safe
from onoma.formats.files import in_its_encoding
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.output import refuse_input_as_output
from onoma.formats.tables import Batch, Table, choose_output_format, open_table, read_again, write_table
from onoma.formats.tables.frames import NewColumn, frame_cells, outline, with_columns
from onoma.formats.tables.table import distinct_headings
from onoma.matching.grouping import MIN_CONFIDENCE, dedupe
from onoma.matching.matcher import Match, Matcher, least_confidence
from onoma.names.labelled import ALIAS, ALIAS_COLUMNS
from onoma.names.tables import Frame, as_headings, reported_batches, warn_of_overlong
from onoma.running import Report, no_report

_DTYPES: dict[type, type[pl.DataType]] = {str: pl.String, float: pl.Float64, int: pl.Int64}
_OWN_CONFIDENCE = re.compile(r"(?i)^(?=confidence(?:_\d+)?$)")  # a heading that would pass for the match's

Fields = dict[str, NewColumn]
"""Added columns, each under what follows the heading of the names in its own, such as "match_confidence"."""


class Entries:
    """Holds a list with its other columns. Rows with one `id`, or else with equal cells, are one entry."""

    def __init__(
        self, table: Table, cells: Sequence[list[Any]], column: str | None, type: str | None
    ) -> None:
        try:
            (position,) = table.choose_columns([column] if column else [])
        except InputError as error:
            remedy = Remedy("for the list's names, {}", Option("list_column"))
            raise InputError(
                error.cause, remedy, f"its columns are {', '.join(map(repr, table.header))}"
            ) from None
        self._names, self._type = as_texts(cells[position]), type
        if not any(self._names):
            raise InputError(f"{table.name} has no names to match against")
        others = [at for at, heading in enumerate(table.header) if at != position and heading.strip()]
        headings = distinct_headings(
            [_OWN_CONFIDENCE.sub("list_", table.header[at].strip()) for at in others]
        )
        self._others = {heading: _typed(cells[at]) for heading, at in zip(headings, others, strict=True)}
        self._ids = None if (at := table.find_column("id")) is None else as_texts(cells[at])
        self.counts = dict.fromkeys(["matched", "namesakes", "no match"], 0)
        """What has become of the names that `matched` has read."""
        # Each spelling that is searched, with the row of its entry.
        self._spellings = list(enumerate(self._names)) + [
            (row, alias)
            for at in map(table.find_column, ALIAS_COLUMNS)
            if at is not None
            for row, cell in enumerate(_typed(cells[at]).cells)
            for alias in re.findall(ALIAS, str(cell or ""))
        ]

    @classmethod
    def read(
        cls, source: Any, column: str | None = None, type: str | None = None, encoding: str = "utf-8"
    ) -> Self:
        """Read a data frame, or a file in UTF-8 or else in `encoding`."""
        if not isinstance(source, str | Path):
            table = outline(source)
            return cls(table, [frame_cells(source, at) for at in range(len(table.header))], column, type)

        def read(encoding: str) -> tuple[Table, list[list[str | None]]]:
            with open_table(source, [column] if column else [], layout=Layout(encoding)) as table:
                return table, table_cells(table)

        try:
            table, cells = in_its_encoding(read, ["utf-8", encoding])
        except EncodingError as error:
            raise EncodingError(error.cause, "save the list as CSV in UTF-8, or as xlsx") from None
        except InputError as error:  # its remedies would be options of the other table
            remedy = Remedy(
                'the list needs a header, with the heading "name" or else {}', Option("list_column")
            )
            raise (InputError(error.cause, remedy) if _names_options(error) else error) from None
        return cls(table, cells, column, type)

    @functools.cached_property
    def _matcher(self) -> Matcher:
        rows = zip(self._names, *(own.cells for own in self._others.values()), strict=True)
        ids = [key or repr(row) for key, row in zip(self._ids or repeat(None), rows, strict=False)]
        names, keys = zip(*((name, ids[row]) for row, name in self._spellings), strict=True)
        return Matcher(names, keys, type=self._type)

    def match(
        self, names: list[Any], top: int = 1, min_confidence: float | None = None, threads: int | None = None
    ) -> Fields:
        """Give the columns that `match` adds for these names. The list is indexed when it is first needed."""
        least = least_confidence(top, min_confidence)
        found = self._matcher.match(names, top=top, min_confidence=least, threads=threads) if names else []
        fields: list[tuple[str, NewColumn]] = []
        for rank in range(top):
            ranked = [self._entry((own, *own.alternatives, *[Match()] * rank)[rank]) for own in found]
            suffix = f"_{rank + 1}" if rank else ""
            fields.append((f"match{suffix}", NewColumn(str, [own.name for own in ranked])))
            fields.append((f"match_confidence{suffix}", NewColumn(float, [own.confidence for own in ranked])))
            for heading, (kind, cells) in self._others.items():
                picked = [None if own.row is None else cells[own.row] for own in ranked]
                fields.append((f"match_{heading}{suffix}", NewColumn(kind, picked)))
        namesakes = [" | ".join(map(self._shown, own.namesakes)) or None for own in found]
        headings, columns = zip(*fields, ("namesakes", NewColumn(str, namesakes)), strict=True)
        return dict(zip(distinct_headings(headings), columns, strict=True))

    def matched(
        self,
        table: Table,
        chosen: Mapping[int, str],
        top: int = 1,
        min_confidence: float | None = None,
        threads: int | None = None,
        report: Report = no_report,
    ) -> Table:
        """Give a table with the matches of its `chosen` columns, which are found as it is read."""

        def answer(names: list[Any]) -> Fields:
            fields = self.match(names, top, min_confidence, threads)
            least = least_confidence(1, min_confidence)  # `top` also gives far less likely entries
            for found, others in zip(
                fields["match_confidence"].cells, fields["namesakes"].cells, strict=True
            ):
                is_match = found is not None and found >= least
                self.counts["matched" if is_match else "namesakes" if others else "no match"] += 1
            return fields

        return _with_fields(table, chosen, answer, report)

    def _entry(self, found: Match) -> Match:
        """Give the row that a name or an alias was found in."""
        row = None if found.row is None else self._spellings[found.row][0]
        return found if row is None else Match(self._names[row] or found.name, found.confidence, row)

    def _shown(self, found: Match) -> str:
        entry = self._entry(found)
        key = self._ids[entry.row] if self._ids and entry.row is not None else None
        return f"{entry.name} [{key}]" if key else f"{entry.name}"


def table_cells(table: Table) -> list[list[str | None]]:
    cells: list[list[str | None]] = [[] for _ in table.header]
    for batch in table.batches:
        for at, own in enumerate(cells):
            own += (cell or None for cell in batch.text(at).to_list())
    return cells


def _names_options(error: InputError) -> bool:
    return isinstance(error, MissingColumnError) or any(isinstance(own, Remedy) for own in error.remedies)


def _typed(cells: list[Any]) -> NewColumn:
    """Keep a column of numbers as such, and make text of any other."""
    texts = as_texts([str(cell) if isinstance(cell, bytes | list | dict) else cell for cell in cells])
    kinds = {type(cell) for cell, text in zip(cells, texts, strict=True) if text is not None}
    if kinds in ({int}, {float}):
        return NewColumn(kinds.pop(), [text and cell for cell, text in zip(cells, texts, strict=True)])
    return NewColumn(str, texts)


def _headings(chosen: Mapping[int, str], fields: Fields) -> list[str]:
    return [output_heading(heading, field) for heading in chosen.values() for field in fields]


def _with_fields(
    table: Table, chosen: Mapping[int, str], answer: Callable[[list[Any]], Fields], report: Report
) -> Table:
    """Give a table with the columns that `answer` gives for each batch of each chosen column."""
    overlong: list[int] = []

    def batches() -> Iterator[Batch]:
        yield from reported_batches(table, report)
        warn_of_overlong(f"{table.name}, line", overlong, "compared with no other")

    def columns(batch: Batch) -> Iterator[pl.Series]:
        for position in chosen:
            names = batch.text(position).to_list()
            overlong.extend(batch.lines[row] for row in overlong_rows(names))
            yield from (
                pl.Series(values=cells, dtype=_DTYPES[kind]) for kind, cells in answer(names).values()
            )

    headings = _headings(chosen, answer([]))
    return replace(table, batches=batches()).with_columns(headings, lambda batch: list(columns(batch)))


def _with_answers(frame: Frame, columns: Sequence[str], answer: Callable[[list[Any]], Fields]) -> Frame:
    table, added = outline(frame), Fields()
    chosen = table.choose_columns(as_headings(columns))
    table.with_columns(_headings(chosen, answer([])), lambda _: [])  # it refuses headings that are taken
    for position, heading in chosen.items():
        names = as_texts(frame_cells(frame, position))
        warn_of_overlong(f"{heading!r}, row", overlong_rows(names), "compared with no other")
        added |= {output_heading(heading, field): own for field, own in answer(names).items()}
    answered: Frame = with_columns(frame, added)
    return answered


@fork_safe
def match_file(
    source: str | Path | Table,
    entries: Any,
    output: str | Path | None,
    *,
    columns: Sequence[str] = (),
    list_column: str | None = None,
    top: int = 1,
    min_confidence: float | None = None,
    type: str | None = None,
    input_format: str | None = None,
    output_format: str | None = None,
    layout: Layout = DETECTED,
    threads: int | None = None,
    report: Report = no_report,
) -> dict[str, int]:
    """Copy a table to `output` with each name's match in the list `entries`, as `onoma match -i` does.

    The options are those of `match_frame` and `classify_file`. The result counts the names that were
    "matched", those that have only "namesakes", and those with "no match".
    """
    refuse_input_as_output(output, [source, entries])
    output_format, columns = choose_output_format(output, output_format), as_headings(columns)
    with (
        nullcontext(source)
        if isinstance(source, Table)
        else open_table(source, columns, input_format=input_format, layout=layout) as table
    ):
        chosen = table.choose_columns(columns)
        report("Reading the list", 0, 0)
        listed = Entries.read(entries, list_column, type, layout.encoding)
        write_table(
            listed.matched(table, chosen, top, min_confidence, threads, report), output, output_format
        )
    return listed.counts


def match_frame(
    frame: Frame,
    entries: Any,
    *,
    columns: Sequence[str] = (),
    list_column: str | None = None,
    top: int = 1,
    min_confidence: float | None = None,
    type: str | None = None,
) -> Frame:
    """Give a new data frame with each name's match in a list, in columns such as `payee_match`.

    `entries` is a data frame or a file, with its names in `list_column`: by default "name", or the only
    column. Its rows with one `id` are one entry. The other options are those of `Matcher` and
    `Matcher.match`.
    """
    listed = Entries.read(entries, list_column, type)
    return _with_answers(frame, columns, lambda names: listed.match(names, top, min_confidence))


def _group_fields(groups: Sequence[tuple[int | None, str | None]]) -> Fields:
    return {
        "group": NewColumn(int, [own[0] for own in groups]),
        "canonical": NewColumn(str, [own[1] for own in groups]),
    }


@fork_safe
def dedupe_file(
    source: str | Path,
    output: str | Path | None,
    *,
    column: str | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    type: str | None = None,
    input_format: str | None = None,
    output_format: str | None = None,
    layout: Layout = DETECTED,
    report: Report = no_report,
) -> dict[str, int]:
    """Copy a table to `output` with each name's group and that group's best spelling, as `onoma dedupe` does.

    The options are those of `dedupe` and `classify_file`. The result counts the "spellings" and the "groups".
    """
    refuse_input_as_output(output, [source])
    output_format, columns = choose_output_format(output, output_format), [column] if column else []
    with open_table(source, columns, input_format=input_format, layout=layout, rewinds=True) as table:
        chosen = table.choose_columns(columns)
        deduped, counts = deduped_table(table, chosen, read_again, min_confidence, type, report)
        write_table(deduped, output, output_format)
    return counts


def deduped_table(
    table: Table,
    chosen: Mapping[int, str],
    again: Callable[[Table], Table],
    min_confidence: float = MIN_CONFIDENCE,
    type: str | None = None,
    report: Report = no_report,
) -> tuple[Table, dict[str, int]]:
    """Give a table with the groups of its one `chosen` column, and their counts. `again` reads it anew."""
    table.with_columns(_headings(chosen, _group_fields([])), lambda _: [])  # fail before the long work
    names = [name for batch in table.batches for name in batch.text(*chosen).to_list()]
    groups = dict(
        zip(names, dedupe(names, min_confidence=min_confidence, type=type, report=report), strict=True)
    )
    numbers = [own.number for own in groups.values() if own.number]
    deduped = _with_fields(
        again(table), chosen, lambda some: _group_fields([groups[own] for own in some]), report
    )
    return deduped, {"spellings": len(numbers), "groups": max(numbers, default=0)}


def dedupe_frame(
    frame: Frame,
    *,
    column: str | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    type: str | None = None,
) -> Frame:
    """Give a new data frame with columns such as `donor_group` and `donor_canonical`, from `dedupe`."""
    columns = [] if column is None else [column]
    return _with_answers(
        frame, columns, lambda names: _group_fields(dedupe(names, min_confidence=min_confidence, type=type))
    )
