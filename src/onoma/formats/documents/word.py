"""The text of a Word document: its body, then its notes, comments, headers and footers.

python-docx's own paragraphs leave out text boxes, notes, content controls and tracked insertions.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO
from zipfile import ZipFile

from onoma.doc import Doc
from onoma.errors import InputError, MissingExtraError
from onoma.formats.documents.blocks import Block, TablePlace, from_blocks

try:
    from docx.oxml import parse_xml
    from docx.package import Package
except ImportError:
    raise MissingExtraError("Reading docx", "documents") from None

MAX_XML_BYTES = 200_000_000
_MAX_BYTES = 10 * MAX_XML_BYTES
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OTHER_PARTS = ("footnotes", "endnotes", "comments", "header", "footer")
# Deleted text, reading aids, and the copy of a text box for old programs.
_UNSEEN = ("del", "moveFrom", "rt", "Fallback", "pPr")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(stream: BinaryIO, name: str) -> Doc:
    try:
        _check_size(ZipFile(stream), name)
        main = Package.open(stream).main_document_part
        related = [
            relation.target_part
            for kind in _OTHER_PARTS
            for relation in main.rels.values()
            if relation.reltype.endswith(f"/{kind}") and not relation.is_external
        ]
        roots = [parse_xml(part.blob) for part in (main, *related)]
    except (InputError, MemoryError):
        raise
    except Exception:  # the zip and XML readers raise all kinds
        raise InputError(
            f"{name} is not a Word document, or has a password, or is damaged or cut off"
        ) from None
    # The headers of several sections often say the same.
    parts = {tuple(text for text, _ in blocks): blocks for blocks in map(list, map(_paragraphs, roots))}
    doc = from_blocks(chain.from_iterable(parts.values()), "docx")
    if not doc.text:
        raise InputError(f"{name} has no text; if it holds a scan, that needs an OCR program")
    return doc


def _check_size(archive: ZipFile, name: str) -> None:
    xml = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
    if xml > MAX_XML_BYTES or sum(part.file_size for part in archive.infolist()) > _MAX_BYTES:
        raise InputError(f"{name} unpacks to over {MAX_XML_BYTES:,} bytes of XML, or {_MAX_BYTES:,} in all")


def _paragraphs(element: Any, place: TablePlace | None = None) -> Iterator[Block]:
    for child in _seen_children(element):
        if child.tag == _WORD + "p":
            boxes: list[Any] = []
            yield "".join(_texts(child, boxes)), place
            for box in boxes:
                yield from _paragraphs(box)
        elif child.tag == _WORD + "tbl":
            for number, row in enumerate(_parts(child, "tr")):
                column = 0
                for cell in _parts(row, "tc"):
                    yield from _paragraphs(cell, TablePlace(child, number, column))
                    span = cell.find(f"{_WORD}tcPr/{_WORD}gridSpan")
                    width = "" if span is None else span.get(_WORD + "val", "")
                    column += int(width) if width.isdecimal() else 1
        else:
            yield from _paragraphs(child, place)


def _parts(element: Any, tag: str) -> Iterator[Any]:
    """Find the rows of a table or the cells of a row, which a content control may wrap."""
    for child in _seen_children(element):
        yield from [child] if child.tag == _WORD + tag else _parts(child, tag)


def _texts(element: Any, boxes: list[Any]) -> Iterator[str]:
    """Text boxes are put aside, or they would come in the middle of a sentence."""
    for child in _seen_children(element):
        kind = child.tag.removeprefix(_WORD)
        if kind == "txbxContent":
            boxes.append(child)
        elif kind == "t":
            yield child.text or ""
        elif kind in _SIGNS:
            yield _SIGNS[kind]
        else:
            yield from _texts(child, boxes)


def _seen_children(element: Any) -> Iterator[Any]:
    for child in element.iterchildren("*"):
        hiding = child.find(f"{_WORD}rPr/{_WORD}vanish") if child.tag == _WORD + "r" else None
        is_hidden = hiding is not None and hiding.get(_WORD + "val") not in ("0", "false", "off")
        if not is_hidden and child.tag.rpartition("}")[2] not in _UNSEEN:
            yield child
