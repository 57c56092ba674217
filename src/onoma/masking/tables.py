"""Masking a table. It is read twice, so that a name in one row is also hidden in the rows above it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import BinaryIO

from onoma.entities.parts import Parts
from onoma.formats.tables.editing import Rows, TableEditor
from onoma.formats.tables.header import is_usual_heading
from onoma.labels import coarse
from onoma.masking.documents import block_in
from onoma.masking.hits import Findings, KnownNames
from onoma.masking.masker import Masker, hits_in
from onoma.names.classifier import shipped_classifier
from onoma.running import Report, no_report
from onoma.tagging.spans import Span

_ROWS_AT_ONCE = 10_000
_STEPS = 1000
_MOST_WORDS_IN_A_NAME = 6
_LIKELY, _SURE = 0.5, 0.9
_OFTEN, _SELDOM = 20, 0.25


def mask_table(
    masker: Masker, table: TableEditor, stream: BinaryIO, report: Report = no_report
) -> KnownNames:
    """Write the masked copy, and give the names that were found."""
    known = _known_names(masker, table, report)
    table.write(stream, partial(_masked, masker, known, table, report))
    return known


def _known_names(masker: Masker, table: TableEditor, report: Report) -> KnownNames:
    parts, rows = Parts(), table.rows()
    seen, named = Counter[str](), Counter[str]()
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        report("Finding names", round(_STEPS * (table.share_read or 0)), _STEPS)
        for row in _findings(masker, some):
            for cell in row.values():
                seen.update(filter(str.isalpha, cell.words.keys))
                named.update(cell.named_keys())
                for name in cell.sure_names():
                    # In other rows, one person called Baker is no reason to hide every baker.
                    parts.add(name, cell.words.endings, is_sure=False)
    # In a long table, each of its commonest words is taken for a name somewhere.
    parts.remove(key for key, count in seen.items() if count >= _OFTEN and named[key] < _SELDOM * count)
    return KnownNames(parts)


def _masked(masker: Masker, known: KnownNames, table: TableEditor, report: Report, rows: Rows) -> Rows:
    report("Masking", round(_STEPS * (table.share_read or 0)), _STEPS)
    masked, block = [list(row) for row in rows], block_in(table.layout.encoding)
    for cells, found in zip(masked, _findings(masker, rows), strict=True):
        for at, hits in zip(found, hits_in(list(found.values()), known), strict=True):
            hits = [hit._replace(who=known.owner_of(hit.who)) for hit in hits]
            cells[at] = masker.replace(cells[at], hits, block=block)
    return masked


def _findings(masker: Masker, rows: Rows) -> Iterator[dict[int, Findings]]:
    """For each row, by the position of each cell that could hold a name."""
    places = [[at for at, cell in enumerate(row) if _may_hold_name(cell)] for row in rows]
    texts = [[row[at] for at in own] for row, own in zip(rows, places, strict=True)]
    short = list({cell for row in texts for cell in row if _may_be_name(cell)})
    answers = dict(zip(short, shipped_classifier().classify(short), strict=True))
    for own, found in zip(places, masker.findings(texts), strict=True):
        for findings in found:
            # A cell that is only a name gives the tagger no context, and is what the classifier is for.
            kind, confidence = answers.get(findings.text, (None, None))
            if kind and confidence and confidence >= _LIKELY:
                name = Span(0, len(findings.text), findings.text, coarse(kind), kind, confidence)
                if masker.selection.keeps(name):
                    findings.add_whole(name)
                elif confidence >= _SURE and " " not in name.text:  # such as #N/A
                    findings.drop_doubtful()
        yield dict(zip(own, found, strict=True))


def _may_hold_name(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not (len(cell) < 30 and is_usual_heading(cell))


def _may_be_name(cell: str) -> bool:
    return len(cell.split(maxsplit=_MOST_WORDS_IN_A_NAME)) <= _MOST_WORDS_IN_A_NAME and "@" not in cell
