"""From sentences to the columns that feature templates read."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from onoma._kernels.words import ATTRIBUTES, combine
from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.tagging.batch import DIGITS, NO_WORDS, Batch
from onoma.tagging.crf.model import ranges
from onoma.tagging.crf.repeats import Repeats
from onoma.tagging.crf.templates import ByWord, Columns
from onoma.tagging.crfpp import COLUMN_PREFIX
from onoma.tagging.knowledge import COLUMNS as KNOWLEDGE_COLUMNS
from onoma.tagging.knowledge import WORD_COLUMNS, Knowledge
from onoma.tagging.languages import languages_of
from onoma.tagging.patterns import KINDS, pattern_columns
from onoma.tagging.tokens import Tokens
from onoma.tagging.word_classes import UNKNOWN, classes_of
from onoma.tagging.word_tables import Hashes

PATTERN_COLUMNS = frozenset(f"{kind}{form}" for kind in KINDS for form in ("", "_code"))
RUN_COLUMNS = frozenset({"capital", "run_first", "run_last", "run_before", "run_after"})
_TABLES = ("classes", "patterns", "languages")


@dataclass
class ColumnMaker:
    """What a tagger has learnt or carries besides its weights. A table that it does not use is empty."""

    knowledge: Knowledge | None = None
    pos_tags: list[str] = field(default_factory=list)
    classes: Hashes = field(default_factory=NO_WORDS.copy)
    patterns: Hashes = field(default_factory=NO_WORDS.copy)
    languages: Hashes = field(default_factory=NO_WORDS.copy)

    def batch(self, tokens: Tokens) -> Batch:
        return Batch(tokens, NO_WORDS if self.knowledge is None else self.knowledge.words)

    def pos(self, batch: Batch) -> Hashes:
        """The number of each token's PoS tag. Where none is given it is guessed, or is an induced class."""
        classes = classes_of(batch, self.classes)
        numbers = {tag: number for number, tag in enumerate(self.pos_tags, start=1)}
        given = batch.given_pos if numbers and batch.given_pos else ()
        for start, length, tags in zip(batch.starts.tolist(), batch.lengths.tolist(), given, strict=False):
            if tags is not None:
                if len(tags) != length:
                    raise InputError(f"a sentence has {length} tokens but {len(tags)} PoS tags")
                classes[start : start + length] = [numbers.get(tag, UNKNOWN) for tag in tags]
        return classes

    def columns(self, batch: Batch, wanted: Collection[str]) -> Columns:
        columns: Columns = {name: ByWord(values, batch.ids) for name, values in batch.of_words.items()}
        columns["first"] = batch.is_first.astype(np.uint32) + 1
        columns["mode"] = batch.is_cased.astype(np.uint32) + 1
        # Where case tells nothing, all that is left of a word's shape is its script and whether it is a word.
        caseless = np.where(
            batch.of_words["case"] > DIGITS, batch.of_words["script"], batch.of_words["shape"]
        )
        columns["look"] = np.where(
            batch.is_cased, batch.column("shape"), combine(caseless, caseless)[batch.ids]
        )
        if not RUN_COLUMNS.isdisjoint(wanted):
            columns |= _run_columns(batch)
        if "pos" in wanted or not PATTERN_COLUMNS.isdisjoint(wanted):
            columns["pos"] = self.pos(batch)
        if not PATTERN_COLUMNS.isdisjoint(wanted):
            columns |= pattern_columns(batch, columns["pos"][:], self.patterns)
        if "language" in wanted:
            columns["language"] = languages_of(batch, self.languages)
        if self.knowledge is not None:
            columns |= self.knowledge.columns(batch)
        for name in wanted:
            if (index := _given_index(name)) is not None:
                columns[name] = batch.given(index)
        return columns

    @property
    def repeating(self) -> set[str]:
        """The columns that are the same for tokens that `repeats` finds to be the same."""
        of_word = {*ATTRIBUTES, *WORD_COLUMNS, "stem_name", "sound", "stem_sound"}
        return (
            of_word | {"first", "mode", "look", "capital", "language"} | (set() if self.pos_tags else {"pos"})
        )

    def repeats(self, batch: Batch, columns: Columns) -> Repeats:
        keys = batch.ids * 4 + batch.is_first * 2 + batch.is_cased
        if "language" in columns:
            present = np.cumsum(np.bincount(columns["language"][:], minlength=1) > 0)
            keys = keys * present[-1] + present[columns["language"][:]] - 1
        numbers = np.full(keys.max(initial=0) + 1, -1, np.int32)
        numbers[keys] = np.arange(len(keys))
        distinct = np.flatnonzero(numbers >= 0)
        examples = numbers[distinct].astype(np.intp)
        numbers[distinct] = np.arange(len(distinct))
        return Repeats(examples, numbers[keys].astype(np.intp))

    def can_make(self, column: str) -> bool:
        plain = {*ATTRIBUTES, *PATTERN_COLUMNS, *RUN_COLUMNS, "first", "mode", "look", "pos", "language"}
        is_knowledge = self.knowledge is not None and column in KNOWLEDGE_COLUMNS
        return column in plain or is_knowledge or _given_index(column) is not None

    def contents(self) -> Contents:
        contents = Contents({"pos_tags": self.pos_tags}, {name: getattr(self, name) for name in _TABLES})
        if self.knowledge is not None:
            contents.add("knowledge", self.knowledge.contents())
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("pos_tags", "knowledge", *_TABLES)
        has_knowledge = "knowledge" in contents.settings
        return cls(
            Knowledge.restore(contents.part("knowledge")) if has_knowledge else None,
            contents.labels("pos_tags"),
            *(contents.array(name, np.uint32, None) for name in _TABLES),
        )


def _run_columns(batch: Batch) -> Columns:
    """Each word of a run of capitalised words is told the words at the run's edges, inside and out."""
    words, (starts, ends) = batch.column("word"), batch.runs(batch.is_capital)
    values = {
        "run_first": words[starts] * (ends - starts > 1),
        "run_last": words[ends - 1] * (ends - starts > 1),
        "run_before": np.where(batch.is_first[starts], 1, words[starts - 1]),
        "run_after": np.where(batch.is_last[ends - 1], 1, words[ends % max(len(batch), 1)]),
    }
    columns: Columns = {"capital": batch.is_capital.astype(np.uint32)}
    tokens = ranges(starts, ends - starts)
    for name, of_runs in values.items():
        columns[name] = column = np.zeros(len(batch), np.uint32)
        column[tokens] = np.repeat(of_runs, ends - starts)
    return columns


def _given_index(column: str) -> int | None:
    number = column.removeprefix(COLUMN_PREFIX)
    return int(number) if number != column and number.isdecimal() else None
