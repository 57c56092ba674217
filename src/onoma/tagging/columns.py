"""From sentences to the columns that feature templates read.

A column's name seeds the hashes of its features, so it can never change. Some need explaining:

look     A word's shape, such as Xx or d-d. Where letter case tells nothing, its script.
mode     Whether letter case tells anything in the sentence. In a headline or in Hindi it does not.
verdict  The coarse type that the name model gives the word by itself, and how sure it is.
fine     Likewise the fine type. `as_per` and the like are how likely it finds that coarse type.
pair     Its verdict on this word and the next. `triple`, `run` and `long_run` are on longer stretches.
alone    What the gazetteer knows of the word as a whole name; `part`, as a part of names.
match    The longest known name that covers the word.
echo     How a capitalised word stands elsewhere in its document: in lower case, or within a longer name.
telling  The word, unless it is a symbol, a number, an initial or as short as "of" and "van".
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from onoma._kernels import columns as kernels
from onoma._kernels.columns import CASE_COLUMNS, RUN_COLUMNS, UNKNOWN_CLASS
from onoma._kernels.gazetteer import WORD_COLUMNS
from onoma._kernels.templates import by_word
from onoma._kernels.words import ATTRIBUTES
from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.hash_tables import Hashes
from onoma.tagging.batch import CAPITALISED, DIGITS, NO_WORDS, Batch, Tokens
from onoma.tagging.crf.repeats import Repeating
from onoma.tagging.crf.templates import Columns
from onoma.tagging.crfpp import COLUMN_PREFIX
from onoma.tagging.gazetteer import COLUMNS as GAZETTEER_COLUMNS
from onoma.tagging.gazetteer import Gazetteer
from onoma.tagging.patterns import KINDS, pattern_columns

PATTERN_COLUMNS = frozenset(f"{kind}{form}" for kind in KINDS for form in ("", "_code"))
REPEATING = Repeating(
    with_word=frozenset({*ATTRIBUTES, *WORD_COLUMNS, *CASE_COLUMNS, "telling", "pos", "language"}),
    few_valued=frozenset({"verdict", "look", "mode", "pos", "language"}),
)
# Every column but the gazetteer's and those of a CRF++ file.
_COLUMNS = {*ATTRIBUTES, *CASE_COLUMNS, *RUN_COLUMNS, *PATTERN_COLUMNS, "telling", "pos", "language"}
_LONGEST_PARTICLE = 3  # letters
_TABLES = ("classes", "patterns", "languages")


@dataclass(frozen=True)
class ColumnMaker:
    """What a tagger has learnt or carries besides its weights. A table that it does not use is empty."""

    gazetteer: Gazetteer | None = None
    pos_tags: list[str] = field(default_factory=list)
    classes: Hashes = field(default_factory=NO_WORDS.copy)
    patterns: Hashes = field(default_factory=NO_WORDS.copy)
    languages: Hashes = field(default_factory=NO_WORDS.copy)

    def batch(self, tokens: Tokens) -> Batch:
        return Batch(tokens, NO_WORDS if self.gazetteer is None else self.gazetteer.words)

    def pos(self, batch: Batch) -> Hashes:
        """The number of each token's PoS tag. Where none is given it is guessed, or is an induced class."""
        classes = kernels.classes(batch.marks, self.classes)
        numbers = {tag: number for number, tag in enumerate(self.pos_tags, start=1)}
        given = batch.given_pos if numbers and batch.given_pos else ()
        for start, length, tags in zip(batch.starts.tolist(), batch.lengths.tolist(), given, strict=False):
            if tags is not None:
                if len(tags) != length:
                    raise InputError(f"a sentence has {length} tokens but {len(tags)} PoS tags")
                classes[start : start + length] = [numbers.get(tag, UNKNOWN_CLASS) for tag in tags]
        return classes

    def columns(self, batch: Batch, wanted: Collection[str]) -> Columns:
        """The wanted columns, and some others that cost nothing more."""
        wanted = frozenset(wanted)
        columns: Columns = {**by_word(ATTRIBUTES, batch.marks.attributes, batch.ids)}
        if self.gazetteer is not None and wanted & GAZETTEER_COLUMNS:
            columns |= self.gazetteer.columns(batch, wanted)
        if wanted.intersection(CASE_COLUMNS):
            columns.update(zip(CASE_COLUMNS, kernels.case_columns(batch.marks), strict=True))
        if wanted.intersection(RUN_COLUMNS):
            columns.update(zip(RUN_COLUMNS, kernels.run_columns(batch.marks), strict=True))
        if "telling" in wanted:
            columns |= by_word(["telling"], _telling_words(batch)[None].copy(), batch.ids)
        if "pos" in wanted or wanted & PATTERN_COLUMNS:
            columns["pos"] = pos = self.pos(batch)
            if wanted & PATTERN_COLUMNS:
                columns |= pattern_columns(batch, pos, self.patterns)
        if "language" in wanted:
            columns["language"] = kernels.languages(batch.marks, self.languages)
        for name in wanted.difference(columns):
            if (index := _given_index(name)) is not None:
                columns[name] = batch.given(index)
        return columns

    def can_make(self, column: str) -> bool:
        if column in GAZETTEER_COLUMNS:
            return self.gazetteer is not None
        return column in _COLUMNS or _given_index(column) is not None

    def contents(self) -> Contents:
        contents = Contents({"pos_tags": self.pos_tags}, {name: getattr(self, name) for name in _TABLES})
        if self.gazetteer is not None:
            contents.add("knowledge", self.gazetteer.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("pos_tags", "knowledge", *_TABLES)
        has_gazetteer = "knowledge" in contents.settings
        return cls(
            Gazetteer.restore(contents.part("knowledge")) if has_gazetteer else None,
            contents.labels("pos_tags"),
            *(contents.array(name, np.uint32, None) for name in _TABLES),
        )


def _telling_words(batch: Batch) -> Hashes:
    cases, letters = batch.of_words["case"], batch.of_words["length"] - 1
    is_telling = (cases > DIGITS) & (letters > np.where(cases >= CAPITALISED, 1, _LONGEST_PARTICLE))
    return batch.of_words["word"] * is_telling


def _given_index(column: str) -> int | None:
    number = column.removeprefix(COLUMN_PREFIX)
    return int(number) if number != column and number.isdecimal() else None
