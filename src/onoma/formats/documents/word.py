"""The text of a Word document, and a copy of the document with some of that text replaced.

Both come from one walk, which notes where each stretch of the text lies in the XML.
"""

import email.policy
import io
import re
import warnings
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

from onoma.doc import Cell, Column, Doc, Piece, replaced
from onoma.errors import InputError, InputWarning
from onoma.formats.documents import web_pages
from onoma.formats.documents.blocks import PARAGRAPH_BREAK, Block, TablePlace, from_blocks
from onoma.formats.documents.word_cleaning import clean, set_text
from onoma.formats.documents.word_markup import RUN_TEXTS, SIGNS, Slot, markup_slots
from onoma.formats.documents.word_package import (
    A,
    Element,
    Image,
    Package,
    Part,
    R,
    W,
    etree,
    local_name,
    open_archive,
    parse,
    remove,
)
from onoma.formats.files import decode

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Their text repeats that of a diagram's data, or of a chart's other series.
_REPEATING = ("diagramDrawing", "chart", "chartEx")


class _Paragraph(NamedTuple):
    slots: list[Slot]
    place: TablePlace | None = None

    @property
    def text(self) -> str:
        return "".join([slot.text for slot in self.slots])


def read(stream: io.BufferedReader, name: str, *, everything: bool = False) -> Doc:
    """Read the body, then the notes, comments, headers, footers, diagrams and charts.

    `everything` adds what lies in the markup, such as the addresses of links and alternative text.
    """
    with _damage_explained(name):
        walk = _Walk(Package(stream, name), everything)
    if walk.passed_over:
        warnings.warn(f"{name}: passed over {', '.join(walk.passed_over)}", InputWarning, stacklevel=2)
    if not walk.doc.text[: walk.doc.markup_start]:
        raise InputError(f"{name} has no text; if it holds a scan, save that as a PDF")
    return walk.doc


def write_copy(
    original: io.BufferedReader, name: str, doc: Doc, edits: Sequence[Piece], target: BinaryIO
) -> None:
    """Write the document as docx. A label takes the style of the first letter that it replaces."""
    with _damage_explained(name):
        walk = _Walk(package := Package(original, name), everything=True)
        if walk.doc.text != doc.source:
            raise InputError(f"{name} has changed since it was read")
        _edit(walk.slots, edits)
        data, kept, lost = package.packed()
    target.write(data)
    notes = [
        f"its copy keeps {kept:,} picture{'s' * (kept > 1)}, which may show a name" * bool(kept),
        f"its copy lacks {lost:,} picture{'s' * (lost > 1)} of a kind that can hold text" * bool(lost),
        "inserted files are copied as plain paragraphs" * walk.has_chunks,
    ]
    if any(notes):
        warnings.warn(f"{name}: {'; '.join(filter(None, notes))}", InputWarning, stacklevel=2)


def texts_of_copy(copy: io.BufferedReader, name: str) -> Iterator[str]:
    """Give the text of every file in the archive, whatever refers to it, and whether or not it is shown."""
    with open_archive(copy, name) as archive:
        for path in archive.namelist():
            if path.endswith((".xml", ".rels")):
                root = parse(archive.read(path))
                yield "".join(
                    own.text or "" if own.tag in RUN_TEXTS else SIGNS.get(own.tag, "\t")
                    for _, own in etree.iterwalk(root, ("start",), tag=(*RUN_TEXTS, *SIGNS, "{*}p"))
                )
                yield "\t".join(slot.text for slot, _ in markup_slots(root))
            elif not path.endswith(".odttf"):
                with Image.open(archive.open(path)) as picture:
                    yield from map(str, [*picture.info.values(), *picture.getexif().values()])


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:  # the zip and XML readers raise all kinds
        raise InputError(
            f"{name} is not a Word document, or has a password, or is damaged or cut off"
        ) from None


def _edit(slots: Sequence[tuple[int, Slot]], edits: Sequence[Piece]) -> None:
    starts, ends = [edit[1] for edit in edits], [edit[2] for edit in edits]
    by_value: defaultdict[tuple[Element, str | None], list[Piece]] = defaultdict(list)
    for at, (element, key, offset, text) in slots:
        for new, start, end in edits[bisect_right(ends, at) : bisect_left(starts, at + len(text))]:
            first, last = offset + max(start - at, 0), offset + min(end - at, len(text))
            by_value[element, key].append((_NOT_IN_XML.sub("", new) if start >= at else "", first, last))
    for (element, key), own in by_value.items():
        if key:
            element.set(key, replaced(element.get(key), own))
        elif element.tag == A + "br":
            remove(element)
        else:
            element.tag = W + "t" if element.tag in SIGNS else element.tag
            set_text(element, replaced(element.text or "", own))


class _Walk:
    """Holds a cleaned package's text as `doc`, and each of its `slots` with its offset in that text."""

    def __init__(self, package: Package, everything: bool, *, is_nested: bool = False) -> None:
        self.slots: list[tuple[int, Slot]] = []
        self.passed_over, self.has_chunks = clean(package.parts()), False
        self._package, self._is_nested, self._size = package, is_nested, 0
        self._blocks: list[Block] = []
        self._starts: dict[str, int] = {}
        self._chunk_places: dict[Element, TablePlace] = {}
        parts, seen = [part for part in package.parts() if part.root is not None], set()
        for part in parts:
            for chunk in list(part.root.iter(W + "altChunk")):
                self._write_out(chunk, part.related.get(chunk.get(R + "id")))
            paragraphs = list(self._paragraphs(part.root))
            texts = tuple(paragraph.text for paragraph in paragraphs)
            for paragraph in paragraphs:  # the headers of several sections often say the same
                self._add(paragraph, once=part.kind in _REPEATING or texts in seen)
            seen.add(texts)
        text_end = max(self._size - len(PARAGRAPH_BREAK), 0)
        markup = [own for part in parts for own in markup_slots(part.root)] if everything else []
        for slot in (slot for slot, is_prose in markup if is_prose):
            self._add(_Paragraph([slot]), once=True)
        labels_start = self._size
        for slot in (slot for slot, is_prose in markup if not is_prose):
            self._add(_Paragraph([slot]), once=True)
        self.doc = from_blocks(self._blocks, "docx")
        self.doc.markup_start = text_end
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
                for box in boxes:
                    yield from self._paragraphs(box)
            elif child.tag == W + "tbl":
                for number, row in enumerate(_within(child, W + "tr")):
                    column = 0
                    for cell in _within(row, W + "tc"):
                        yield from self._paragraphs(cell, TablePlace(child, number, column))
                        span = cell.find(f"{W}tcPr/{W}gridSpan")
                        width = "" if span is None else span.get(W + "val", "")
                        column += int(width) if width.isdecimal() else 1
            elif local_name(child.tag) in ("strCache", "strLit", "multiLvlStrCache", "strDim", "txData"):
                labels = (own for own in child.iter("{*}v", "{*}pt") if own.text and not len(own))
                for number, label in enumerate(labels):  # a chart's labels are like a column
                    yield _Paragraph([Slot(label, None, 0, label.text)], TablePlace(child, number, 0))
            elif len(child) and child.tag not in (W + "style", W + "latentStyles"):
                yield from self._paragraphs(child, place)

    def _write_out(self, chunk: Element, part: Part | None) -> None:
        """Put plain paragraphs in the place of an inserted file, which Word converts only as it opens it."""
        doc = None if part is None or self._is_nested else self._inserted(self._package.markup(part.path))
        if doc is None:
            self.passed_over += {"an inserted file"} - {*self.passed_over}
        else:
            self.has_chunks, cells, start = True, {cell.start: cell for cell in doc.cells}, 0
            for text in doc.text.split(PARAGRAPH_BREAK):
                chunk.addprevious(paragraph := etree.Element(W + "p"))
                run = etree.SubElement(paragraph, W + "r")
                for number, line in enumerate(text.splitlines()):
                    run.extend([etree.Element(W + "br")] if number else [])
                    set_text(etree.SubElement(run, W + "t"), _NOT_IN_XML.sub("", line))
                if cell := cells.get(start):
                    self._chunk_places[paragraph] = TablePlace(cell.column, cell.row, 0)
                start += len(text) + len(PARAGRAPH_BREAK)
        remove(chunk)

    def _inserted(self, data: bytes) -> Doc | None:
        name = f"{self._package.name}: a file inserted in it"
        if data.startswith(b"PK\3\4"):
            package = Package(io.BufferedReader(io.BytesIO(data)), name, self._package)
            walk = _Walk(package, everything=False, is_nested=True)
            self.passed_over += [kind for kind in walk.passed_over if kind not in self.passed_over]
            return walk.doc
        try:
            if re.match(rb"(?i)(?:[\w-]+:.*\n){0,9}?MIME-Version:", data):
                body = email.message_from_bytes(data, policy=email.policy.default).get_body(("html", "plain"))
                data = body.get_payload(decode=True)  # type: ignore[union-attr, assignment]
            text = _decoded(data, name)
        except (InputError, AttributeError):
            return None
        is_page = re.search(r"</\w+>", text)
        return None if text.startswith("{\\rtf") else web_pages.read(text) if is_page else Doc(text)


def _decoded(data: bytes, name: str) -> str:
    try:
        return decode(data, name, "utf-8")
    except InputError:
        return decode(data, name, web_pages.page_codec(data) or "utf-8")


def _within(element: Element, tag: str) -> Iterator[Element]:
    """Find the rows of a table or the cells of a row, which a content control may wrap."""
    for child in element:
        yield from [child] if child.tag == tag else _within(child, tag)


def _run_slots(element: Element, boxes: list[Element]) -> Iterator[Slot]:
    """Find a paragraph's text. Text boxes are put aside, or they would come in the middle of a sentence."""
    for child in element:
        if (tag := child.tag) in RUN_TEXTS or tag in SIGNS:
            yield Slot(child, None, 0, SIGNS.get(tag) or child.text or "")
        elif tag in (W + "txbxContent", A + "txBody"):
            boxes.append(child)
        elif tag not in (W + "pPr", W + "rPr"):
            yield from _run_slots(child, boxes)
