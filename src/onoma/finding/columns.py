"""The logic of columns, for any table: which cells are headings, and which are names by where they stand."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

import polars as pl

from onoma.doc import Cell, Column, Doc, Span
from onoma.entities.known import LEAST_PROBABILITY
from onoma.entities.name_words import is_dictionary_word, is_plain_word
from onoma.finding.identifiers import is_field
from onoma.forking import fork_safe
from onoma.formats.tables.header import is_usual_heading
from onoma.formats.tables.sampling import ColumnSample
from onoma.identifiers.labels import label_of_field
from onoma.labels import coarse
from onoma.names.classifier import Prediction, shipped_classifier
from onoma.names.profiling import name_part_of, profile_column
from onoma.tagging.selection import Selection
from onoma.text.line_breaks import PARTICLES
from onoma.text.matching import split_words
from onoma.text.overlaps import SpanIndex

_WORDS_IN_A_USUAL_NAME, _MOST_WORDS_IN_A_NAME = 2, 6
_LONGEST_HEADING, _LONGEST_SHORT_WORD = 30, 3
_LIKELY, _SURE = 0.5, 0.9
_ENOUGH_CELLS, _SAMPLED_CELLS, _TITLE_ROWS = 20, 2000, 5
_LABEL_WITH_VALUE = re.compile(r"[:=]\s*\S")
_THINGS = frozenset(
    "drug medication medicine medikament medicamento medicijn gyógyszer skill tool language product".split()
)
_PLACES = re.compile(
    r"(?i)(?!(?!name[ _-])(?:.*[ _-])?(?:of|for|van|von|der|del?|la|the)[ _-])"  # a head of state is a person
    r"(?:.*[ _-])?(?:city|town|village|county|state|province|country|birthplace|stadt"
    r"|(?:wohn|geburts)?ort|(?:woon)?plaats|ciudad|localidad|provincia|país|város|település|ország|शहर|देश)(?:.?name)?"
)
_HEADING_WORD = re.compile(r"[^\W\d_]{3,}")


def judge_columns(docs: Sequence[Doc]) -> None:
    """Find the headings of the columns that are new in these documents, and those that hold people."""
    samples: defaultdict[Column, list[str]] = defaultdict(list)
    tops: defaultdict[Column, list[str]] = defaultdict(list)
    for doc in docs:
        if any(cell.column.heading is None and len(tops[cell.column]) < _TITLE_ROWS for cell in doc.cells):
            rows = groupby(doc.cells, attrgetter("row"))
            doc.cells = [cell for _, own in rows for cell in _with_headings(list(own), doc.text, tops)]
        for start, end, column, row, is_label in doc.cells:
            if is_label and column.heading is None and column.header_row is None:
                column.header_row = row
            if column.cells_judged < _ENOUGH_CELLS and not is_label and len(samples[column]) < _SAMPLED_CELLS:
                samples[column] += filter(None, [doc.text[start:end].strip()])
    for column, texts in tops.items():
        headings, fields = (list(dict.fromkeys(filter(test, texts))) for test in (_is_heading, _tells_kind))
        is_form = len(headings) > 1 or len({*headings, *fields}) > 2  # whose labels stand under each other
        column.heading = "" if is_form else next(iter(headings + fields), "")
    for column, texts in samples.items():
        if len(texts) > column.cells_judged:
            column.cells_judged, column.holds_people = len(texts), _holds_people(column.heading or "", texts)
            has_single_words = 2 * sum(" " in text for text in texts) < len(texts)
            column.holds_parts = column.holds_people and (
                has_single_words or name_part_of(column.heading or "") is not None
            )
    for doc in docs:
        if any(_names_things(cell.column.heading) for cell in doc.cells):
            doc.cells = [_as_label_if_thing(cell, doc.text) for cell in doc.cells]


@lru_cache(1 << 12)
def _names_things(heading: str | None) -> bool:
    return (heading or "").lower().removesuffix("name").strip(" _-").removesuffix("s") in _THINGS


def _tells_kind(text: str) -> bool:
    return is_field(text) or _names_things(text)


def _as_label_if_thing(cell: Cell, text: str) -> Cell:
    """Keep the tagger from a single word under "drug" or "skill", where Allegra and Julia are no people."""
    is_thing = _names_things(cell.column.heading) and text[cell.start : cell.end].isalpha()
    return cell._replace(is_label=True) if is_thing else cell


def _with_headings(row: list[Cell], text: str, tops: defaultdict[Column, list[str]]) -> Iterator[Cell]:
    """Mark the headings among the first cells of a table that does not say which row is its header."""
    texts = {
        cell: text[cell.start : cell.end].strip()
        for cell in row
        if cell.column.heading is None and len(tops[cell.column]) < _TITLE_ROWS
    }
    headings = {cell for cell, own in texts.items() if _is_heading(own)}
    if headings and all(own.islower() and not {" ", "@"} & {*own} for own in texts.values() if own):
        headings = set(texts)  # a program wrote it, as in name,tot
    elif len(fields := {cell for cell, own in texts.items() if _tells_kind(own)} | headings) > 1:
        headings = fields
    for cell, own in texts.items():
        tops[cell.column].append(own)
    return (cell._replace(is_label=True) if cell in headings else cell for cell in row)


def _is_heading(text: str) -> bool:
    """Tell a heading from "Surname: Baker" or "Vorname Lena", which also hold a name."""
    if len(text) >= _LONGEST_HEADING or _LABEL_WITH_VALUE.search(text):
        return False
    if is_usual_heading(text):
        return True
    return name_part_of(text) is not None and all(
        is_usual_heading(word) or name_part_of(word) or is_dictionary_word(word)
        for word in _HEADING_WORD.findall(text)
    )


def _holds_people(heading: str, texts: Sequence[str]) -> bool:
    """Say whether a column is of people. By itself "Price" is no name, and among surnames it is."""
    if _PLACES.fullmatch(heading):
        return False
    # The lists of labels have the Indian languages, which those of headings lack.
    label = label_of_field(heading).kind
    is_labelled = not heading.isascii() and label in ("PER", "name")
    is_announced = len(heading) < _LONGEST_HEADING and (is_labelled or name_part_of(heading) is not None)
    if 2 * sum(map(_may_be_name, texts)) < len(texts) or not (is_announced or len(texts) > 2):
        return False
    # Among a few names, one that is also a phrase must not decide.
    least = min(_SURE, 1 - 1.5 / len(texts)) if label in ("PER", "name", "person") else _SURE
    return _is_profiled_as_people("surname" if is_labelled else heading, texts, 0 if is_announced else least)


@fork_safe
def _is_profiled_as_people(heading: str, texts: Sequence[str], least_share: float) -> bool:
    cells = pl.Series([text.encode(errors="replace").decode() for text in texts])
    profile = profile_column(heading, ColumnSample(cells, 1.0), shipped_classifier())
    return profile.type == "PER" and (profile.share or 0) >= least_share


def _may_be_name(text: str) -> bool:
    is_short = len(text.split(maxsplit=_MOST_WORDS_IN_A_NAME)) <= _MOST_WORDS_IN_A_NAME
    return is_short and "@" not in text and '":' not in text and any(map(str.isalpha, text))


@lru_cache(1 << 12)
def _may_head_own_column(label: str) -> bool:
    """Say whether a heading or a key may be a person's full name, as in a rota."""
    return " " in label and not (label.islower() or _is_heading(label) or is_field(label))


class CellFinder:
    """Finds the names in columns of people and, for masking, any cell that is likely to be `hidden`.

    A cell that is only a name gives the tagger no context, and is what the classifier is for.
    """

    def __init__(self, person_type: str | None, hidden: Selection | None) -> None:
        self._person_type, self._hidden = person_type, hidden

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        by_doc = [list(self._candidates(doc)) for doc in docs]
        texts = list({text for cells in by_doc for _, text in cells})
        answers = dict(zip(texts, shipped_classifier().classify(texts), strict=True))
        for doc, cells in zip(docs, by_doc, strict=True):
            yield _CellJudge(doc, self._person_type, self._hidden).names(cells, answers) if cells else []

    def _candidates(self, doc: Doc) -> Iterator[tuple[Cell, str]]:
        for cell in doc.cells:
            if self._hidden or (cell.column.holds_people and not cell.is_label):
                text = doc.text[cell.start : cell.end].strip()
                if _may_be_name(text) and (not cell.is_label or _may_head_own_column(text)):
                    yield cell, text


class _CellJudge:
    def __init__(self, doc: Doc, person_type: str | None, hidden: Selection | None) -> None:
        self._doc, self._person_type, self._hidden = doc, person_type, hidden
        self._spans, self._guesses = SpanIndex(doc.spans), SpanIndex(doc.guesses)
        self._guess_at = {guess.start: guess for guess in doc.guesses}

    def names(self, cells: Sequence[tuple[Cell, str]], answers: dict[str, Prediction]) -> list[Span]:
        names = [name for cell, text in cells if (name := self._name(cell, text, *answers[text]))]
        self._doc.guesses = sorted(self._guess_at.values())
        return names

    def _name(self, cell: Cell, text: str, kind: str | None, confidence: float | None) -> Span | None:
        if kind is None or confidence is None:
            return None
        start = self._doc.text.index(text, cell.start)
        name = Span(start, start + len(text), text, coarse(kind), kind, confidence)
        if cell.is_label:
            person = self._person_type if kind == "PER" and confidence >= _SURE else None
            return name._replace(type=person, fine_type=person) if person else None
        if _PLACES.fullmatch(cell.column.heading or "") and (" " not in text or name.type == "LOC"):
            self._drop_guesses(name)  # under "city", Florence is no person
            return name._replace(type="LOC", fine_type="LOC-GP", confidence=_LIKELY)
        is_plainly_other = kind != "PER" and confidence >= _SURE and not text.isalpha()  # a bank, or n/a
        is_title = cell.row < (cell.column.header_row or 0) and len(text.split()) > _WORDS_IN_A_USUAL_NAME
        is_placed = cell.column.holds_people and not (is_plainly_other or is_title)
        if self._person_type and (is_placed or kind == "PER"):
            name = name._replace(type=self._person_type, fine_type=self._person_type)
            if is_placed:
                return name._replace(confidence=max(confidence * (kind == "PER"), _SURE))
        # Too many short words are a name somewhere, as Tue and Thu are.
        least = _SURE if len(text) <= _LONGEST_SHORT_WORD and text.isascii() else _LIKELY
        if self._hidden and self._hidden.keeps(name) and confidence >= least:
            return self._unless_phrase(name, self._hidden)
        if " " not in text and (confidence >= _SURE or (least == _SURE and kind == "OTHER")):
            self._drop_guesses(name)
        return None

    def _drop_guesses(self, name: Span) -> None:
        for guess in self._guesses.overlapping(name.start, name.end):
            del self._guess_at[guess.start]

    def _unless_phrase(self, name: Span, hidden: Selection) -> Span | None:
        """Take all of a cell for one name. Of "Thanks Lena" and the like, guess at the other words."""
        near = [*self._spans.overlapping(*name[:2]), *self._guesses.overlapping(*name[:2])]
        found = [span for span in near if hidden.keeps(span) and span.confidence >= LEAST_PROBABILITY]
        others = [
            name._replace(start=name.start + at, end=name.start + at + len(word), text=word)
            for word, at in zip(*split_words(name.text), strict=True)
            if word[0].isalpha() and not any(span.start <= name.start + at < span.end for span in found)
        ]
        has_capitals = not name.text.islower()
        plain = [
            own
            for own in others
            if len(own.text) > 1 and ((has_capitals and own.text.islower()) or is_plain_word(own.text))
        ]
        if not found or all(own.text.lower() in PARTICLES for own in plain):
            return name
        self._guess_at.update((own.start, own) for own in others if own not in plain)
        return None
