"""Masking a table. It is read twice, so that what any row shows of a name or a column holds for all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

import polars as pl

from onoma.entities.name_words import is_dictionary_word
from onoma.entities.parts import Parts
from onoma.formats.tables import Table, TextCell
from onoma.formats.tables.header import is_usual_heading
from onoma.formats.tables.sampling import ColumnSample
from onoma.formats.tables.texts import Rows, Texts
from onoma.labels import coarse
from onoma.masking.documents import block_in
from onoma.masking.hits import Findings, KnownNames
from onoma.masking.masker import Masker, hits_in
from onoma.names.classifier import shipped_classifier
from onoma.names.profiling import name_part_of, profile_column
from onoma.running import Report, in_steps, no_report
from onoma.tagging.spans import Span

_ROWS_AT_ONCE = 10_000
_MOST_WORDS_IN_A_NAME = 6
_LONGEST_HEADING = 30
_LIKELY, _SURE = 0.5, 0.9
_OFTEN, _SELDOM = 20, 0.25
_SAMPLED_CELLS, _SAMPLED_COLUMNS, _TITLE_ROWS = 2000, 1000, 5
_LABEL_WITH_VALUE = re.compile(r"[:=]\s*\S")
_HEADING_WORD = re.compile(r"[^\W\d_]{3,}")


def mask_table(masker: Masker, table: Table, stream: BinaryIO, report: Report = no_report) -> KnownNames:
    """Write the masked copy, and give the names that were found."""
    table_masker = _TableMasker(masker, table, report)
    known = table_masker.survey()
    table.write_texts(stream, lambda rows: table_masker.masked(rows, known))
    return known


class _TableMasker:
    def __init__(self, masker: Masker, table: Table, report: Report) -> None:
        self._masker, self._table, self._report = masker, table, report
        self._columns_of_people: set[str | int] = set()
        self._headings: set[TextCell] = set()  # those that stay, where the header is masked too

    def survey(self) -> KnownNames:
        parts, rows = Parts(), self._table.text_rows()
        seen, named = Counter[str](), Counter[str]()
        samples = defaultdict[str | int, list[str]](list)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            self._show("Finding names")
            if not samples:
                self._headings = _header_of_keys(batch[:_TITLE_ROWS])
            for cell in (cell for row in batch for cell in row if not cell.is_label):
                sample = samples[cell.column]
                if isinstance(cell.column, int) and len(sample) < _TITLE_ROWS and _is_heading(cell.text):
                    self._headings.add(cell)
                if len(sample) < _SAMPLED_CELLS and len(samples) <= _SAMPLED_COLUMNS and cell.text.strip():
                    sample.append(cell.text.strip())
            for found in chain.from_iterable(row.values() for row in self._findings(batch)):
                seen.update(filter(str.isalpha, found.words.keys))
                named.update(found.named_keys())
                for name in found.sure_names():
                    # In other rows, one person called Baker is no reason to hide every baker.
                    parts.add(name, found.words.endings, is_sure=False)
        # In a long table, each of its commonest words is taken for a name somewhere.
        parts.remove(key for key, count in seen.items() if count >= _OFTEN and named[key] < _SELDOM * count)
        if self._masker.person_type:
            self._columns_of_people = {
                column for column, texts in samples.items() if _holds_people(column, texts)
            }
        return KnownNames(parts)

    def masked(self, rows: Rows, known: KnownNames) -> Texts:
        self._show("Masking")
        masked, block = [[cell.text for cell in row] for row in rows], block_in(self._table.encoding)
        for texts, found in zip(masked, self._findings(rows), strict=True):
            for at, hits in zip(found, hits_in(list(found.values()), known), strict=True):
                hits = [hit._replace(entity=known.owner_of(hit.entity)) for hit in hits]
                texts[at] = self._masker.replace(texts[at], hits, block=block)
        return masked

    def _findings(self, rows: Rows) -> Iterator[dict[int, Findings]]:
        """For each row, by the position of each cell that could hold a name."""
        places = [[at for at, cell in enumerate(row) if self._may_hold_name(cell)] for row in rows]
        texts = [[row[at].text for at in positions] for row, positions in zip(rows, places, strict=True)]
        # A cell that is only a name gives the tagger no context, and is what the classifier is for.
        short = list(set(filter(_may_be_name, chain.from_iterable(texts))))
        answers = dict(zip(short, shipped_classifier().classify(short), strict=True))
        for row, positions, found in zip(rows, places, self._masker.findings(texts), strict=True):
            for at, findings in zip(positions, found, strict=True):
                if findings.text in answers:
                    self._judge_whole(findings, row[at].column, *answers[findings.text])
            yield dict(zip(positions, found, strict=True))

    def _judge_whole(
        self, cell: Findings, column: str | int, kind: str | None, confidence: float | None
    ) -> None:
        if kind is None or confidence is None:
            return
        name = Span(0, len(cell.text), cell.text, coarse(kind), kind, confidence)
        is_word = cell.text.strip().isalpha()
        is_plainly_other = kind != "PER" and confidence >= _SURE and not is_word  # a bank, or n/a
        is_certain = column in self._columns_of_people and not is_plainly_other
        if (label := self._masker.person_type) and (is_certain or kind == "PER"):
            name = name._replace(type=label, fine_type=label)
        if is_certain:
            cell.add_whole(name._replace(confidence=1.0), is_certain=True)
        elif self._masker.selection.keeps(name) and confidence >= _LIKELY:
            cell.add_whole(name)
        elif confidence >= _SURE and " " not in name.text:
            cell.drop_doubtful()

    def _may_hold_name(self, cell: TextCell) -> bool:
        is_skipped = cell.is_label and self._table.format != "xlsx"  # a sheet is often named after someone
        return not is_skipped and any(map(str.isalpha, cell.text)) and cell not in self._headings

    def _show(self, stage: str) -> None:
        self._report(stage, *in_steps(self._table.share_read() or 0))


def _is_heading(text: str) -> bool:
    """Unlike "Surname: Baker" or "Vorname Lena", which also hold a name."""
    if len(text) >= _LONGEST_HEADING or _LABEL_WITH_VALUE.search(text):
        return False
    if is_usual_heading(text):
        return True
    return _names_part(text) and all(
        is_usual_heading(word) or _names_part(word) or is_dictionary_word(word)
        for word in _HEADING_WORD.findall(text)
    )


def _header_of_keys(rows: Rows) -> set[TextCell]:
    """The cells of a header that a program wrote, such as name,tot."""
    for row in rows:
        if any(isinstance(cell.column, int) and _is_heading(cell.text) for cell in row):
            are_keys = all(cell.text.islower() and " " not in cell.text for cell in row if cell.text)
            return {cell for cell in row if "@" not in cell.text} if are_keys else set()
    return set()


def _names_part(text: str) -> bool:
    return len(text) < _LONGEST_HEADING and name_part_of(text) is not None


def _holds_people(column: str | int, texts: Sequence[str]) -> bool:
    """By itself, "Price" or "Grace" is no name. In a column of surnames or given names it is."""
    heading = column if isinstance(column, str) else next(filter(_names_part, texts[:_TITLE_ROWS]), "")
    cells = [text.encode(errors="replace").decode() for text in texts if not _is_heading(text)]
    if not cells or 2 * sum(map(_may_be_name, cells)) < len(cells):
        return False
    profile = profile_column(heading, ColumnSample(pl.Series(cells), 1.0), shipped_classifier())
    is_sure = (profile.share or 0) >= _SURE and len(cells) > 2
    return profile.type == "PER" and (_names_part(heading) or is_sure)


def _may_be_name(text: str) -> bool:
    return len(text.split(maxsplit=_MOST_WORDS_IN_A_NAME)) <= _MOST_WORDS_IN_A_NAME and "@" not in text
