"""`mentions`: who and what is named in some documents."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from onoma.doc import Entity
from onoma.entities.index import MOST_PASSAGES, Index
from onoma.entities.page import index_page
from onoma.errors import OptionError
from onoma.formats.documents.reading import kind_of
from onoma.formats.documents.sources import Documents, as_docs
from onoma.formats.extensions import choose_format, format_by_name
from onoma.formats.output import open_output
from onoma.labels import OTHER
from onoma.names.name_list import NameList
from onoma.pipeline import Pipeline, Run
from onoma.running import Report, no_report
from onoma.tagging.tagger import Tagger
from onoma.text.showing import aligned

_SPELLINGS_ON_SCREEN = 3
_SPELLINGS_IN_A_CELL = 100
_EDGE_COLUMNS = {
    "Source": str,
    "Target": str,
    "Type": str,
    "Weight": int,
    "source_type": str,
    "target_type": str,
}


def mentions(
    texts: Iterable[Any] | Path,
    *,
    columns: Sequence[str] = (),
    passages: int = MOST_PASSAGES,
    pairs: bool = True,
    model: Tagger | str | Path | None = None,
    types: Iterable[str] | None = None,
    min_confidence: float = 0.0,
    name_list: NameList | None = None,
    large: bool = False,
    threads: int | None = None,
    report: Report = no_report,
) -> list[Entity]:
    """List who and what is named in texts, files or the `columns` of a data frame, the most mentioned first.

    It takes what `read` gives, or a `Path`. So is a lone string taken, if it names a folder or a document; in
    a list, a string is always a text. Each entity gets up to `passages`, and with `pairs` those whom it
    `appears_with`. The other options are `Pipeline`'s.
    """
    if isinstance(texts, str):
        is_path = os.path.isdir(texts) or (os.path.isfile(texts) and kind_of(texts))  # noqa: PTH112, PTH113
        texts = Path(texts) if is_path else [texts]
    pipeline = Pipeline(
        model, types=types, min_confidence=min_confidence, name_list=name_list, large=large, threads=threads
    )
    docs = as_docs(texts, columns=columns)
    index = Index(passages, by_file=isinstance(docs, Documents) and not docs.is_table, pairs=pairs)
    index.add(pipeline.pipe(docs, run=(run := Run(name_list)), report=report))
    entities = index.entities(run.known, run.linker.listed_names())
    keeps_other = types is None or OTHER in pipeline.types
    return [entity for entity in entities if keeps_other or entity.type != OTHER]


def mentions_format(output: str | Path | None, output_format: str | None) -> str:
    """Choose the format in which `write_mentions` writes."""
    if (chosen := choose_format(output, output_format)) == "conll":
        raise OptionError("a list of names has no tokens to write as CoNLL", "tag the documents instead")
    return chosen


def write_mentions(
    entities: Sequence[Entity],
    output: str | Path | None,
    *,
    output_format: str | None = None,
    title: str = "Names",
) -> None:
    """Write what `mentions` gave as a table, or as a page with a `title`. None is standard output."""
    if (chosen := mentions_format(output, output_format)) not in ("text", "html"):
        _write_table(entities, output, chosen)
        return
    text = index_page(entities, title) if chosen == "html" else _for_people(entities)
    with open_output(output) as stream:
        stream.write(text.encode(errors="replace"))


def write_pairs(entities: Sequence[Entity], output: str | Path | None) -> None:
    """Write who appears with whom, among some of what `mentions` gave, as a table of edges for Gephi."""
    import polars as pl

    from onoma.formats.tables import write_frame

    # Gephi knows a node by its name, so the country and the person called Jordan need one each.
    nodes, namesakes = dict[int, tuple[str, str, int]](), Counter[str]()
    for entity in entities:
        namesakes[entity.name] += 1
        number = namesakes[entity.name]
        nodes[entity.id] = entity.name + f" ({number})" * (number > 1), entity.type, len(nodes)
    edges = [
        (name, nodes[other][0], "Undirected", count, kind, nodes[other][1])
        for entity, (name, kind, place) in zip(entities, nodes.values(), strict=True)
        for other, count in entity.appears_with
        if other in nodes and place < nodes[other][2]
    ]
    frame = pl.DataFrame(edges, _EDGE_COLUMNS, orient="row")
    heaviest_first = frame.sort("Weight", descending=True, maintain_order=True)
    write_frame(heaviest_first, output, None if output is None else format_by_name(output))


def _for_people(entities: Sequence[Entity]) -> str:
    rows = [("name", "type", "fine_type", "mentions", "documents", "other_spellings")]
    for entity in entities:
        counts = f"{entity.mentions:>8,}", f"{entity.documents:>9,}"
        spellings = "; ".join(entity.other_spellings[:_SPELLINGS_ON_SCREEN])
        rows.append((entity.name, entity.type, entity.fine_type, *counts, spellings))
    if any(entity.is_valued for entity in entities):
        values = ["value", *(entity.value or "" for entity in entities)]
        return aligned([(row[0], value, *row[1:]) for row, value in zip(rows, values, strict=True)]) + "\n"
    return aligned(rows) + "\n"


def _write_table(entities: Sequence[Entity], output: str | Path | None, output_format: str) -> None:
    import polars as pl

    from onoma.formats.tables import write_frame

    schema = pl.Schema(
        {
            **dict.fromkeys(["name", "type", "fine_type"], pl.String()),
            **dict.fromkeys(["mentions", "documents"], pl.Int64()),
            "other_spellings": pl.List(pl.String),
            **dict.fromkeys(["sample", "file"], pl.String()),
            "page": pl.Int64(),
        }
    )
    firsts = (entity.passages[0] for entity in entities)
    rows = [
        (*entity[:6], first.before + first.text + first.after, first.document, first.page)
        for entity, first in zip(entities, firsts, strict=True)
    ]
    frame = pl.DataFrame(rows, schema, orient="row")
    if any(entity.is_valued for entity in entities):
        frame = frame.with_columns(value=pl.Series([entity.value for entity in entities], dtype=pl.String))
    if output_format not in ("jsonl", "parquet"):
        frame = frame.with_columns(pl.col("other_spellings").list.head(_SPELLINGS_IN_A_CELL).list.join("; "))
    write_frame(frame, output, output_format)
