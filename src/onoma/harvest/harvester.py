"""From dumps to a file of labelled names.

A class may come after its instances, and a pipe cannot be read twice. So one pass stores what matters of
every entity, and types are given afterwards, from the store.
"""

import functools
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from onoma.errors import InputError, Option, Remedy
from onoma.formats.formulas import guarded
from onoma.formats.tables import Batch, Table, choose_output_format, write_frame, write_table
from onoma.harvest.counting import EntityCounts, count_entities, hypernyms_of
from onoma.harvest.definitions import Definitions, read_definitions
from onoma.harvest.dump import CutOffError
from onoma.harvest.grouping import grouped_by_name
from onoma.harvest.held_out import HeldOut
from onoma.harvest.hierarchy import EDGES, Hierarchy
from onoma.harvest.languages import NameChoice, language_of
from onoma.harvest.scan import Scanner
from onoma.harvest.store import Store, read_part, store_folder, working_in
from onoma.names.papers.preprocessing import multiword_rows
from onoma.running import Report, core_count, no_report

COLUMNS = ("name", "lang", "type", "entity")
HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class Settings:
    """Which names to harvest, and under which types."""

    definitions: Definitions = field(default_factory=read_definitions)
    subclasses: pl.DataFrame = field(default_factory=EDGES.to_frame)
    """Edges besides the dumps' own."""
    veto: bool = True
    names: NameChoice = field(default_factory=NameChoice)
    multiword: bool = False
    unique: bool = False
    per_type: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Summary:
    entities: int
    bad_lines: int
    entity_counts: EntityCounts
    rows: Counter[str]
    held_out_rows: int


def harvest(
    dumps: Sequence[str | Path],
    output: str | Path,
    settings: Settings,
    *,
    hold_out: str | Path | None = None,
    unclaimed: str | Path | None = None,
    work: str | Path | None = None,
    partial: bool = False,
    threads: int | None = None,
    report: Report = no_report,
    warn: Callable[[str], None] = warnings.warn,
) -> Summary:
    """Write `output`, up to a tenth of the entities to `hold_out`, and the report of `unclaimed` hypernyms.

    A `work` folder that is named is kept.
    """
    # Said first, since the dump takes hours and its `mul` names would hide the mistake.
    for code in settings.names.odd_codes():
        warn(f"{code} does not look like a language code, such as en or pt-br")
    folder = Path(work or f"{output}.work")
    scanner = Scanner(settings.names, threads or core_count(), report, warn)
    with working_in(folder, keep=work is not None):
        stores = _scanned(dumps, scanner, folder, partial=partial)
        parts = [part for store in stores for part in store.parts()]
        report("Following subclasses", 0, 0)
        hierarchy = Hierarchy(settings.definitions, _edges(parts, settings), veto=settings.veto)
        entity_counts = count_entities(parts, hierarchy, report)
        if unclaimed is not None:
            write_frame(entity_counts.unclaimed, unclaimed)
        if entity_counts.typed:
            _check_languages(parts, settings.names, warn)
        row_counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        labelled = functools.partial(_labelled, parts, hierarchy, entity_counts, settings, report)
        held_out = (
            None if hold_out is None else HeldOut(labelled, _random_draw(settings.seed + 1) < HELD_OUT_SHARE)
        )
        for path, is_held_out in ((output, False), (hold_out, True)):
            if path is None:
                continue
            frames = labelled()
            if held_out is not None:
                frames = (held_out.side(rows, is_held_out=is_held_out) for rows in frames)
            if settings.unique:
                groups = grouped_by_name(frames, folder)
                frames = (rows.unique(COLUMNS[:3], keep="first", maintain_order=True) for rows in groups)
            _write(
                frames if is_held_out else _not_empty(frames, entity_counts), path, row_counts[is_held_out]
            )
    ends = [store.checkpoint for store in stores]
    entities, bad_lines = sum(end.entities for end in ends), sum(end.bad_count for end in ends)
    return Summary(entities, bad_lines, entity_counts, row_counts[False], row_counts[True].total())


def _scanned(dumps: Sequence[str | Path], scanner: Scanner, work: Path, *, partial: bool) -> list[Store]:
    """A dump that is given twice is read once."""
    stores = []
    for folder, source in {store_folder(work, source, scanner.choice): source for source in dumps}.items():
        stores.append(store := Store(folder))
        try:
            scanner.scan(source, store)
        except CutOffError as error:
            if not store.checkpoint.entities:
                raise
            if not partial:
                raise CutOffError(
                    f"{error}. The work so far is kept in {work}: run the same command on the whole dump",
                    Remedy("or {} to use what there is", Option("partial", True)),
                ) from None
            scanner.warn(f"{error}: using what there is")
    return stores


def _check_languages(parts: Sequence[Path], names: NameChoice, warn: Callable[[str], None]) -> None:
    missing = list(names.languages)
    for part in parts:
        if not missing:
            break
        found = set(read_part(part, "lang")["lang"].explode().unique())
        missing = [code for code in missing if language_of(code, names.keep_variants) not in found]
    if missing:
        message = f"no entity has a name in {', '.join(missing)}: check the language codes"
        if len(missing) == len(names.languages):
            raise InputError(message)
        warn(message)


def _edges(parts: Sequence[Path], settings: Settings) -> pl.DataFrame:
    edges = [settings.subclasses]
    for part in parts:
        classes = read_part(part, "entity", "superclasses").filter(pl.col("superclasses").list.len() > 0)
        edges.append(
            classes.explode("superclasses").rename({"entity": "class", "superclasses": "superclass"})
        )
    return pl.concat(edges, rechunk=True)


def _labelled(
    parts: Sequence[Path],
    hierarchy: Hierarchy,
    entity_counts: EntityCounts,
    settings: Settings,
    report: Report,
) -> Iterator[pl.DataFrame]:
    for done, part in enumerate(parts):
        report("Writing names", done, len(parts))
        entities = read_part(part, "entity", "hypernyms", "lang", "name")
        types = hierarchy.types_of(hypernyms_of(entities))
        typed = entities.drop("hypernyms")[types["row"]].with_columns(types["type"])
        if settings.per_type and len(typed):
            share = settings.per_type / pl.col("type").replace_strict(dict(entity_counts.by_type))
            typed = typed.filter(_random_draw(settings.seed) < share)
        rows = typed.filter(pl.col("name").list.len() > 0).explode("lang", "name")
        rows = rows.with_columns(pl.col("name").str.strip_chars()).filter(pl.col("name") != "")
        yield multiword_rows(rows) if settings.multiword else rows


def _random_draw(seed: int) -> pl.Expr:
    """A number from 0 to 1 for each entity."""
    return pl.col("entity").hash(seed).cast(pl.Float64) / 2.0**64


def _write(frames: Iterator[pl.DataFrame], path: str | Path, counts: Counter[str]) -> None:
    """Write the rows and count their types. Anyone may have edited the text, so none may run as a formula."""
    output_format = choose_output_format(path) or "csv"

    def batch_of(rows: pl.DataFrame) -> Batch:
        counts.update(dict(rows["type"].value_counts().iter_rows()))
        return Batch(guarded(rows, output_format).select(COLUMNS).get_columns(), range(len(rows)))

    write_table(Table(str(path), output_format, COLUMNS, map(batch_of, frames)), path, output_format)


def _not_empty(frames: Iterator[pl.DataFrame], entity_counts: EntityCounts) -> Iterator[pl.DataFrame]:
    for rows in frames:
        if len(rows):
            yield rows
            yield from frames
            return
    if entity_counts.typed:
        raise InputError(
            f"{entity_counts.typed:,} entities have a type, but the languages and filters leave no name"
        )
    commonest = ", ".join(entity_counts.unclaimed["hypernym"].head(5)) or "none"
    remedy = Remedy("{} to define types", Option("definitions"))
    raise InputError(f"no entity has a type (unclaimed hypernyms: {commonest})", remedy)
