"""From sentences to the columns that feature templates read."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels import columns as kernels
from onoma._kernels.columns import CASE_COLUMNS, RUN_COLUMNS, UNKNOWN_CLASS
from onoma._kernels.gazetteer import WORD_COLUMNS
from onoma._kernels.templates import by_word
from onoma._kernels.words import ATTRIBUTES
from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.tagging.batch import NO_WORDS, Batch
from onoma.tagging.crf.features import Features
from onoma.tagging.crf.repeats import Repeating
from onoma.tagging.crf.templates import Columns
from onoma.tagging.crfpp import COLUMN_PREFIX
from onoma.tagging.gazetteer import COLUMNS as GAZETTEER_COLUMNS
from onoma.tagging.gazetteer import Gazetteer
from onoma.tagging.patterns import KINDS, pattern_columns
from onoma.tagging.tokens import Tokens
from onoma.tagging.word_tables import Hashes

PATTERN_COLUMNS = frozenset(f"{kind}{form}" for kind in KINDS for form in ("", "_code"))
_REPEATING = Repeating(
    with_word=frozenset({*ATTRIBUTES, *WORD_COLUMNS, *CASE_COLUMNS, "language", "pos"}),
    few_valued=frozenset({"look", "mode", "language", "pos", "verdict"}),
)
_TABLES = ("classes", "patterns", "languages")


@dataclass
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
        marks, wanted = batch.marks, frozenset(wanted)
        columns: Columns = {**by_word(ATTRIBUTES, marks.attributes, batch.ids)}
        if self.gazetteer is not None and not wanted.isdisjoint(GAZETTEER_COLUMNS):
            columns.update(self.gazetteer.columns(batch, wanted))
        if not wanted.isdisjoint(CASE_COLUMNS):
            columns.update(zip(CASE_COLUMNS, kernels.case_columns(marks), strict=True))
        if not wanted.isdisjoint(RUN_COLUMNS):
            columns.update(zip(RUN_COLUMNS, kernels.run_columns(marks), strict=True))
        if not wanted.isdisjoint(PATTERN_COLUMNS):
            columns["pos"] = pos = self.pos(batch)
            columns.update(pattern_columns(batch, pos, self.patterns))
        elif "pos" in wanted:
            columns["pos"] = self.pos(batch)
        if "language" in wanted:
            columns["language"] = kernels.languages(marks, self.languages)
        for name in wanted.difference(columns):
            if (index := _given_index(name)) is not None:
                columns[name] = batch.given(index)
        return columns

    def scores(self, features: Features, batch: Batch, columns: Columns) -> NDArray[np.float32]:
        """A new matrix with the summed weights of each token's features."""
        return features.scores(columns, batch.lengths, _REPEATING)

    def can_make(self, column: str) -> bool:
        plain = {*ATTRIBUTES, *PATTERN_COLUMNS, *CASE_COLUMNS, *RUN_COLUMNS, "pos", "language"}
        is_gazetteer = self.gazetteer is not None and column in GAZETTEER_COLUMNS
        return column in plain or is_gazetteer or _given_index(column) is not None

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


def _given_index(column: str) -> int | None:
    number = column.removeprefix(COLUMN_PREFIX)
    return int(number) if number != column and number.isdecimal() else None
