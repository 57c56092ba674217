"""Labelled sentences in memory."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from onoma.errors import InputError, InputWarning
from onoma.formats.corpora.levels import pad_levels, spans_to_levels
from onoma.labels import matching_rules
from onoma.text.tags import OUTSIDE, tags_to_spans

CUT_WORD = "that cuts a word"


class Unmarked(NamedTuple):
    """Tokens among which an O may be part of a name of these types, since nobody marked such names."""

    start: int
    end: int
    types: frozenset[str]


@dataclass(slots=True)
class Sentence:
    """The tokens of a sentence, and a tag for each."""

    tokens: list[str]
    tags: list[list[str]]
    """Valid IOB2, one list a level, the outer level first."""
    pos: list[str] | None = None
    columns: list[list[str]] | None = None
    """Every column of a column file before its labels, for CRF++ templates."""
    starts_document: bool = False
    unmarked: tuple[Unmarked, ...] = ()
    is_corrected: bool = False
    """Whether it has the form of a tagger's answers, so that a name that it lacks may have been removed."""
    marks: frozenset[str] = frozenset()
    """The types of which its file says that every name is marked."""

    def left_out(self) -> frozenset[str]:
        """Give the types that nobody marked anywhere in it."""
        whole = (types for start, end, types in self.unmarked if end - start == len(self.tokens))
        return frozenset[str]().union(*whole)


@dataclass
class Corpus:
    """Text with its names marked, as `read_corpus` gives it."""

    sentences: list[Sentence]
    mended: Counter[str] = field(default_factory=Counter)
    """How often each kind of fault was repaired, by a phrase that reads well after the number."""

    @classmethod
    def joined(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """Make one corpus of several."""
        sentences = [sentence for part in parts for sentence in part.sentences]
        return cls(sentences, sum((part.mended for part in parts), Counter()))

    def documents(self) -> Iterator[list[Sentence]]:
        """The sentences by document. Where no document is marked, each sentence is one."""
        marked = any(sentence.starts_document for sentence in self.sentences)
        document: list[Sentence] = []
        for sentence in self.sentences:
            if document and (sentence.starts_document or not marked):
                yield document
                document = []
            document.append(sentence)
        if document:
            yield document

    def types(self) -> list[str]:
        """The types of its names."""
        tags: set[str] = set()
        for sentence in self.sentences:
            tags.update(*sentence.tags)
        return sorted({tag[2:] for tag in tags - {OUTSIDE}})

    def warn_of_losses(self, name: str = "the corpus") -> None:
        """Of labels that were dropped, or that are likely to be wrong. Other repairs lose nothing."""
        for repair, count in self.mended.most_common():
            if "dropped because" in repair or CUT_WORD in repair:
                warnings.warn(f"Mended in {name}: {count:,} {repair}.", InputWarning, stacklevel=4)

    def reads_pos(self, asked: bool | None) -> bool:
        """Unless the user says, PoS tags are read if every sentence has them."""
        has_pos = all(sentence.pos is not None for sentence in self.sentences)
        if asked and not has_pos:
            raise InputError("PoS tags were asked for, but the corpus has none, or not in every sentence")
        return has_pos if asked is None else asked

    def not_marking(self, types: Iterable[str]) -> "Corpus":
        """Give a copy that says that nobody marked these types, except where a sentence `marks` them."""
        kinds = frozenset(types)
        sentences = [
            replace(own, unmarked=(*own.unmarked, Unmarked(0, len(own.tokens), kinds - own.marks)))
            for own in self.sentences
        ]
        return Corpus(sentences, self.mended.copy())

    def as_partial(self, types: Iterable[str], name: str = "the corpus") -> "Corpus":
        """Give a copy that says that nobody marked those of `types` of which it has no name."""
        if not (marked := self.types()):
            raise InputError(f"{name}: it has no names, so it marks no type")
        return self.not_marking(set(types).difference(marked))

    def relabel(self, mapping: Mapping[str, str]) -> "Corpus":
        """A copy with types renamed or merged, or dropped by mapping them to "" or "O".

        A rule may name its type in any letter case. Neighbouring spans stay apart. A name inside a dropped
        one moves out a level.
        """
        open_types = {own.types for sentence in self.sentences for own in sentence.unmarked}
        open_types.update(sentence.marks for sentence in self.sentences)
        mapping = matching_rules(mapping, sorted(set(self.types()).union(*open_types)))
        renamed = {types: frozenset(mapping.get(kind, kind) for kind in types) for types in open_types}
        mended = self.mended.copy()
        sentences = []
        for sentence in self.sentences:
            spans = [
                (start, end, new)
                for level in sentence.tags
                for start, end, old in tags_to_spans(level)
                if (new := mapping.get(old, old)) not in ("", OUTSIDE)
            ]
            tags = spans_to_levels(spans, len(sentence.tokens), mended)
            unmarked = tuple(own._replace(types=renamed[own.types]) for own in sentence.unmarked)
            sentences.append(replace(sentence, tags=tags, unmarked=unmarked, marks=renamed[sentence.marks]))
        pad_levels([sentence.tags for sentence in sentences])
        return Corpus(sentences, mended)
