"""The public face of masking texts. `files.py` does the same for files and folders."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

from onoma.columns import is_frame
from onoma.doc import Doc, Entity, Piece, replaced
from onoma.errors import InputError, InputWarning, Option, OptionError, Remedy
from onoma.finders import Finder
from onoma.formats.documents.sources import as_docs
from onoma.labels import broader, coarse, is_standard
from onoma.masking.key import BETWEEN_LINES, LITERAL, Key, label_pattern
from onoma.names.name_list import NameList
from onoma.pipeline import Pipeline, Run
from onoma.running import Report, no_report
from onoma.tagging.tagger import Tagger

STYLES = ("label", "numbered", "block")
BLOCK = "█"
# What lies within one line or cell. The line breaks and quote marks within a name stay.
_PIECE = re.compile(r"[^\s>](?:[^\r\n\t\f]*[^\s])?")

Masked = TypeVar("Masked")


class Masker:
    """Hides the names of `types`, or else people, what identifies them, and every listed name but OTHER.

    `style` is "label" for `[PER]`, "numbered" for `[PER_1]`, or "block" for a block in place of each
    character. A `key` implies numbers, and learns what each stands for. All that one Masker masks is one run:
    a name that it has found stays known, and a number means the same throughout. The other options are those
    of `Pipeline`.

    Some names are missed, so this does not make a text anonymous.
    """

    def __init__(
        self,
        model: Tagger | str | Path | None = None,
        *,
        types: Iterable[str] | None = None,
        style: str | None = None,
        name_list: NameList | None = None,
        key: Key | None = None,
        finders: Sequence[Finder] = (),
        large: bool = False,
        threads: int | None = None,
    ) -> None:
        self.style = style or ("label" if key is None else "numbered")
        if self.style not in STYLES:
            raise InputError(f"style is {style!r}", f"use {', '.join(STYLES)}")
        if key is not None and not isinstance(key, Key):
            raise TypeError("key takes an onoma.Key, such as Key() or Key.load(path)")
        if key is not None and self.style != "numbered":
            raise OptionError(
                "only numbered labels can be restored with a key", Remedy("{}", Option("style", None))
            )
        self.pipeline = Pipeline(
            model,
            types=types,
            name_list=name_list,
            finders=finders,
            for_masking=True,
            large=large,
            threads=threads,
        )
        self.name_list, self.key = name_list, key
        own = {label for label in (name_list.types if name_list else ()) if not is_standard(broader(label))}
        shown = [label for label in sorted(own) if {label, coarse(label)}.isdisjoint(self.pipeline.types)]
        if shown and types is not None:
            cause = f"The names that are listed as {', '.join(shown)} stay readable"
            warnings.warn(InputWarning(cause, "to hide them, add that to the types"), stacklevel=2)
        self.run = Run(name_list, for_masking=True, remembers=self.style == "numbered")
        wanted = None if types is None else self.pipeline.types
        self._numbering = (Key() if key is None else key).numbering(self.run, wanted)
        listed = [
            spelling
            for label in (name_list.types if name_list else ())
            for spelling in (label, coarse(label))
        ]
        self.label_types = {
            *self.pipeline.types,
            *listed,
            *(key.types if key else ()),
            *self.pipeline.tagger.types_,
            LITERAL,
        }
        self._labels = label_pattern(self.label_types)

    def mask(self, text: str) -> str:
        """Give the text with its names hidden."""
        return next(self.mask_many([text]))

    def mask_many(self, texts: Iterable[Any], *, numbers_each: bool = False) -> Iterator[str]:
        """Give what `mask` gives for each text; "" for a null. They are read ahead, as in `Pipeline.pipe`.

        With `numbers_each`, each text is a run of its own, and is numbered from 1.
        """
        docs = as_docs(texts, everything=True)
        if numbers_each and self.key is not None:
            raise OptionError("a key needs numbers that mean the same in all texts", "leave out numbers_each")
        for doc in self.pipeline.pipe_each(docs) if numbers_each else self.pipeline.pipe(docs, run=self.run):
            if numbers_each:
                self._numbering = Key().numbering(None)
            yield replaced(doc.source, self.edits(doc))

    def mask_frame(self, frame: Masked, columns: Sequence[str] = ()) -> Masked:
        """Give a masked copy of a data frame: of its `columns`, or else of all its text."""
        from onoma.formats.documents.rows import edited_cells, row_docs
        from onoma.formats.tables.frame_texts import FrameTexts

        texts = FrameTexts(frame, columns)
        rows = texts.rows()
        edited = self.edited(list(row_docs(rows, everything=True)))
        masked: Masked = texts.with_texts(
            [edited_cells(row, own) for row, (_, own) in zip(rows, edited, strict=True)]
        )
        return masked

    def edited(self, docs: Iterable[Doc], report: Report = no_report) -> Iterator[tuple[Doc, list[Piece]]]:
        """Give each document with its `edits`."""
        return ((doc, self.edits(doc)) for doc in self.pipeline.pipe(docs, run=self.run, report=report))

    def edits(self, doc: Doc, block: str = BLOCK) -> list[Piece]:
        """List what to put in the place of each stretch of a document's source, in order."""
        if self.style == "block" and not block.encode(doc.saved_as[0], "ignore"):
            block = "#"
        source, edits = doc.source, list[Piece]()
        literals = list(self._labels.finditer(source)) if "[" in source or "_" in source else []
        for literal in literals if self.style == "numbered" else ():
            if label := self._numbering.of_literal(literal):
                edits.append((label, *literal.span()))
        kept = {at for literal in literals for at in range(*literal.span())}
        for span, entity in sorted((span, own) for own in doc.entities for span in own.spans):
            places = doc.in_source(span.start, span.end)
            pieces = [piece.span() for place in places for piece in _PIECE.finditer(source, *place)]
            if kept and all(kept.issuperset(range(*piece)) for piece in pieces):
                continue
            label = "" if self.style == "block" else self._label(entity)
            is_wrapped = all(BETWEEN_LINES.fullmatch(source, one[1], two[0]) for one, two in pairwise(pieces))
            for start, end in pieces:
                edits.append((block * (end - start) if self.style == "block" else label, start, end))
                if self.key is not None and not is_wrapped:  # or the whole name would come back for each
                    label = ""
        edits = _without_overlaps(edits)
        if self.key is not None:
            self._numbering.note_lines(source, edits)
        return edits

    def _label(self, entity: Entity) -> str:
        return f"[{entity.type}]" if self.style == "label" else self._numbering.of_entity(entity)


def _without_overlaps(edits: list[Piece]) -> list[Piece]:
    """Keep the first edit of a stretch that has several, as base64 may."""
    kept: list[Piece] = []
    for text, start, end in sorted(edits, key=lambda edit: (edit[1], -edit[2])):
        if not kept or start >= kept[-1][2]:
            kept.append((text, start, end))
        elif end > kept[-1][2]:
            kept.append((text, kept[-1][2], end))
    return kept


def mask(
    text: Masked,
    *,
    columns: Sequence[str] = (),
    model: Tagger | str | Path | None = None,
    types: Iterable[str] | None = None,
    style: str | None = None,
    name_list: NameList | None = None,
    key: Key | None = None,
    large: bool = False,
) -> Masked:
    """Give a text, or a data frame, with its names hidden. See `Masker` and its `mask_frame`."""
    masker = Masker(model, types=types, style=style, name_list=name_list, key=key, large=large)
    if is_frame(text):
        return masker.mask_frame(text, columns)
    if isinstance(text, Path):
        raise TypeError("expected a text, not a path: give that to onoma.mask_file")
    if not isinstance(text, str) and isinstance(text, Iterable):
        raise TypeError(f"expected one text, not {type(text).__name__}; for several, use Masker.mask_many")
    return text if text is None else cast(Masked, masker.mask(cast(str, text)))
