"""The text of a Word document, and the place of each stretch of it in the XML."""

import codecs
import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from onoma.doc import Cell, Column, Doc
from onoma.errors import InputError, InputWarning
from onoma.formats.documents.blocks import PARAGRAPH_BREAK, Block, TablePlace, from_blocks
from onoma.formats.documents.word_cleaning import clean, set_text
from onoma.formats.documents.word_markup import RUN_TEXTS, SIGNS, Slot, markup_slots
from onoma.formats.documents.word_package import A, Element, Package, Part, R, W, etree, local_name, remove
from onoma.formats.files import GZIP_MAGIC, stream_of

StreamReader = Callable[[io.BufferedReader, str, str], Doc]
"""Reads a document of any kind, given its file's name and what messages call it."""

_CHART_LABELS = ("strCache", "strLit", "multiLvlStrCache", "dlblRangeCache", "strDim", "txData")
_WORD_ART = "{urn:schemas-microsoft-com:vml}textpath"
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Their text repeats that of a diagram's data, or of a chart's other series.
_REPEATING = ("diagramDrawing", "chart", "chartEx")


class _Paragraph(NamedTuple):
    slots: list[Slot]
    place: TablePlace | None = None

    @property
    def text(self) -> str:
        return "".join([slot.text for slot in self.slots])


def read(stream: io.BufferedReader, name: str, read_stream: StreamReader, *, everything: bool) -> Doc:
    """Read the body, then the notes, comments, headers, footers, diagrams and charts.

    `everything` adds what lies in the markup, such as the addresses of links and alternative text.
    """
    with damage_explained(name):
        walk = Walk(Package(stream, name), read_stream, everything=everything)
    if walk.passed_over:
        warnings.warn(f"{name}: passed over {', '.join(walk.passed_over)}", InputWarning, stacklevel=2)
    if not walk.has_text:
        raise InputError(f"{name} has no text; if it holds a scan, save that as a PDF")
    return walk.doc


@contextmanager
def damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:  # the zip and XML readers raise all kinds
        raise InputError(
            f"{name} is not a Word document, or has a password, or is damaged or cut off"
        ) from None


class Walk:
    """Holds a cleaned package's text as `doc`, and each of its `slots` with its offset in that text."""

    def __init__(
        self,
        package: Package,
        read_stream: StreamReader,
        *,
        everything: bool = False,
        is_nested: bool = False,
    ) -> None:
        self.slots: list[tuple[int, Slot]] = []
        self.passed_over, self.has_chunks = clean(package.parts()), False
        self._package, self._read_stream, self._is_nested, self._size = package, read_stream, is_nested, 0
        self._blocks: list[Block] = []
        self._starts: dict[str, int] = {}
        self._chunk_places: dict[Element, TablePlace] = {}
        parts, seen = [part for part in package.parts() if part.root is not None], set()
        for part in parts:
            for chunk in list(part.root.iter(W + "altChunk")):
                self._write_out(chunk, part.related.get(chunk.get(R + "id")))
            paragraphs = list(self._paragraphs(part.root))
            texts = tuple(paragraph.text for paragraph in paragraphs)
            repeats = part.kind in _REPEATING or texts in seen  # as the headers of several sections do
            for paragraph in paragraphs:
                self._add(paragraph, once=repeats)
            seen.add(texts)
        self.has_text, text_end = self._size > 0, self._size - len(PARAGRAPH_BREAK)
        markup = [own for part in parts for own in markup_slots(part.root)] if everything else []
        done = {slot[:2] for _, slot in self.slots}  # such as a chart's labels
        markup = [(slot, is_prose) for slot, is_prose in markup if slot[:2] not in done]
        for slot in (slot for slot, is_prose in markup if is_prose):
            self._add(_Paragraph([slot]), once=True)
        labels_start = self._size
        for slot in (slot for slot, is_prose in markup if not is_prose):
            self._add(_Paragraph([slot]), once=True)
        self.doc = from_blocks(self._blocks, "docx")
        self.doc.markup = [(text_end, len(self.doc.text))] if markup else []
        if self._size > labels_start:
            self.doc.cells.append(Cell(labels_start, len(self.doc.text), Column(""), is_label=True))

    def _add(self, paragraph: _Paragraph, once: bool) -> None:
        """Add a paragraph to the text, or with `once` let it share the place of an equal one."""
        padded = paragraph.text
        if not (text := padded.strip()):
            return
        if not (once and text in self._starts):
            self._blocks.append((text, paragraph.place))
            self._starts[text], self._size = self._size, self._size + len(text) + len(PARAGRAPH_BREAK)
        start = self._starts[text]
        at = start - padded.index(text)
        for slot in paragraph.slots:  # without the padding, which would lie over the next paragraphs
            first, last = max(start - at, 0), max(start + len(text) - at, 0)
            if own := slot.text[first:last]:
                self.slots.append((at + first, Slot(slot.element, slot.key, slot.offset + first, own)))
            at += len(slot.text)

    def _paragraphs(self, element: Element, place: TablePlace | None = None) -> Iterator[_Paragraph]:
        for child in element:
            if child.tag in (W + "p", A + "p"):
                boxes: list[Element] = []
                yield _Paragraph(list(_run_slots(child, boxes)), self._chunk_places.get(child, place))
                yield from self._paragraphs(boxes)
            elif child.tag == _WORD_ART:
                yield _Paragraph([Slot(child, "string", 0, child.get("string", ""))])
            elif child.tag == W + "tbl":
                for number, row in enumerate(_within(child, W + "tr")):
                    column = 0
                    for cell in _within(row, W + "tc"):
                        yield from self._paragraphs(cell, TablePlace(child, number, column))
                        span = cell.find(f"{W}tcPr/{W}gridSpan")
                        width = "" if span is None else span.get(W + "val", "")
                        column += int(width) if width.isdecimal() else 1
            elif local_name(child.tag) in _CHART_LABELS:
                labels = (own for own in child.iter("{*}v", "{*}pt") if own.text and not len(own))
                for number, label in enumerate(labels):  # such as a chart's labels are like a column
                    yield _Paragraph([Slot(label, None, 0, label.text)], TablePlace(child, number, 0))
            elif local_name(child.tag) == "v" and local_name(element.tag) == "tx":  # the name of a series
                yield _Paragraph([Slot(child, None, 0, child.text or "")])
            elif len(child) and child.tag not in (W + "style", W + "latentStyles"):
                yield from self._paragraphs(child, place)

    def _write_out(self, chunk: Element, part: Part | None) -> None:
        """Put plain paragraphs in the place of an inserted file, which Word converts only as it opens it."""
        doc = None if part is None or self._is_nested else self._inserted(part)
        if doc is None:
            self.passed_over += {"an inserted file"} - {*self.passed_over}
        else:
            self.has_chunks, cells, start = True, {cell.start: cell for cell in doc.cells}, 0
            for text in doc.text.split(PARAGRAPH_BREAK):
                chunk.addprevious(paragraph := etree.Element(W + "p"))
                run = etree.SubElement(paragraph, W + "r")
                for number, line in enumerate(text.splitlines()):
                    run.extend([etree.Element(W + "br")] if number else [])
                    set_text(etree.SubElement(run, W + "t"), NOT_IN_XML.sub("", line))
                if cell := cells.get(start):
                    self._chunk_places[paragraph] = TablePlace(cell.column, cell.row, 0)
                start += len(text) + len(PARAGRAPH_BREAK)
        remove(chunk)

    def _inserted(self, part: Part) -> Doc | None:
        name, data = f"{self._package.name}: a file inserted in it", self._package.markup(part.path)
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16", "replace").encode()
        stream = stream_of(data)
        if data.startswith(b"PK\3\4"):
            walk = Walk(Package(stream, name, self._package), self._read_stream, is_nested=True)
            self.passed_over += [kind for kind in walk.passed_over if kind not in self.passed_over]
            return walk.doc
        with suppress(InputError):
            if not data.startswith((b"{\\rtf", GZIP_MAGIC)):  # its name need not tell its kind
                return self._read_stream(stream, "a.html" if _MARKUP.match(data) else "", name)
        return None


def _within(element: Element, tag: str) -> Iterator[Element]:
    """Find the rows of a table or the cells of a row, which a content control may wrap."""
    for child in element:
        yield from [child] if child.tag == tag else _within(child, tag)


def _run_slots(element: Element, boxes: list[Element]) -> Iterator[Slot]:
    """Find a paragraph's text. Text boxes are put aside, or they would come in the middle of a sentence."""
    for child in element:
        if (tag := child.tag) in RUN_TEXTS or tag in SIGNS:
            yield Slot(child, None, 0, SIGNS.get(tag) or child.text or "")
        elif tag in (W + "txbxContent", A + "txBody", _WORD_ART):
            boxes.append(child)
        elif tag == W + "ddList":  # an old form's list shows the entry that was chosen
            chosen = "".join(own.get(W + "val", "") for own in child.iterfind(W + "result")) or "0"
            for number, entry in enumerate(child.iterfind(W + "listEntry")):
                yield from [Slot(entry, W + "val", 0, entry.get(W + "val", ""))] * (str(number) == chosen)
        elif tag not in (W + "pPr", W + "rPr"):
            yield from _run_slots(child, boxes)
