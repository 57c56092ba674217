"""Reading a PDF, and writing its masked copy: images of its pages, under an invisible masked text."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import Lock
from typing import BinaryIO, NamedTuple

from onoma.doc import Doc, Piece
from onoma.errors import InputError, InputWarning, MissingExtraError
from onoma.formats.documents.blocks import refuse_if_too_long

try:
    import pypdfium2 as pdfium
    from PIL import Image
except ImportError:
    raise MissingExtraError("Reading PDF", "documents") from None

from onoma.formats.documents.paged import ocr
from onoma.formats.documents.paged.garbling import agrees, doubtful_fonts, has_indic
from onoma.formats.documents.paged.hyphens import Vocabulary
from onoma.formats.documents.paged.layout import lay_out
from onoma.formats.documents.paged.pages import (
    MAX_PIXELS,
    MAX_SCANNED_PAGES,
    Note,
    Pages,
    edited_pages,
    refuse_past,
)
from onoma.formats.documents.paged.painting import paint_out
from onoma.formats.documents.paged.pdf_writer import FONT_OF_COPIES, PdfWriter
from onoma.formats.documents.paged.text_layer import Layer, comments_on, read_layer
from onoma.formats.documents.paged.words import RIGHT_TO_LEFT, Line, lines_of, spelling

_ONE_THREAD = Lock()  # PDFium allows no more
_COPY_DPI, _OCR_DPI, _MOST_PIXELS_RENDERED = 200, 300, 25_000_000
_PAGES_PER_OPENING = 20  # PDFium keeps all that it has read until the file is closed
# A scan may have a stamp or a page number as text, and print may have been turned into outlines.
_SHARE_OF_A_SCAN, _MOST_GLYPHS_ON_A_SCAN, _FEWEST_SEGMENTS_OF_OUTLINES = 0.4, 500, 200
_SMALLEST_PICTURE = 1000  # in square points


class _OpenPage(NamedTuple):
    number: int
    page: pdfium.PdfPage
    is_flattened: bool
    comments: list[str]


def read(stream: BinaryIO, name: str, everything: bool = False) -> Doc:
    """Read the text layer, and then by OCR the pages that have none or a doubtful one."""
    with _using_pdfium(name):
        with closing(pdfium.PdfDocument(stream)) as document:
            pages = Pages(name, len(document), everything)
            _check(document, name)
        _read_pages(stream, pages)
    if not (pages.notes or any(page.text for page in pages.pages)):
        raise InputError(f"{name} has no text")
    return pages.doc("pdf")


def write_copy(original: BinaryIO, name: str, doc: Doc, edits: Sequence[Piece], target: BinaryIO) -> None:
    writer, comments = PdfWriter(target), 0
    with _using_pdfium(name):
        for opened, (page, own_edits) in zip(_each_page(original), edited_pages(doc, edits), strict=True):
            image, scale = _rendered(opened.page, _COPY_DPI)
            writer.add_page(image, opened.page.get_size(), paint_out(image, scale, page, own_edits))
            comments += len(opened.comments)
    writer.finish()
    if comments:
        warnings.warn(f"{name}: its copy leaves out the comments ({comments:,})", InputWarning, stacklevel=2)


def texts_of_copy(copy: BinaryIO, name: str) -> Iterator[str]:
    """Give the invisible text of each page. A copy has no metadata."""
    texts = []
    with _using_pdfium(name):
        for opened in _each_page(copy):
            text = opened.page.get_textpage().get_text_range()
            if RIGHT_TO_LEFT.search(text):  # PDFium's own text is quicker, and right for all else
                text = lay_out(lines_of(read_layer(opened.page, False).glyphs), Vocabulary()).text
            texts.append(text)
    return iter(texts)


def _read_pages(stream: BinaryIO, pages: Pages) -> None:
    name = pages.name
    has_ocr, size = ocr.is_installed(), 0
    unread, doubted = list[int](), dict[int, set[str]]()
    for number, page, is_flattened, comments in _each_page(stream):
        layer, is_scan = _trusted_layer(page, is_flattened, pages.everything)
        refuse_past(MAX_PIXELS, layer.most_pixels, f"pixels in a picture on page {number + 1}", name)
        lines = lines_of(layer.glyphs)
        fonts, is_garbled = doubtful_fonts(lines)
        if is_garbled or is_scan:
            unread.append(number)
            refuse_past(MAX_SCANNED_PAGES, len(unread), "or more pages that need OCR", name)
            if not has_ocr:
                pages.notes[Note.GARBLED_NEEDS_OCR if is_garbled else Note.NEEDS_OCR].append(number)
        elif max(layer.picture_areas, default=0) > _SMALLEST_PICTURE and not _is_copy(layer):
            pages.notes[Note.PICTURES].append(number)
        if fonts and not is_garbled:
            doubted[number] = set(fonts)
        pages.lay_out(number, [] if is_garbled else lines, layer.rules, comments)
        refuse_if_too_long(size := size + len(pages.pages[number].text), name)
    if has_ocr and (unread or doubted):
        _read_by_ocr(stream, pages, set(unread), doubted)
    elif doubted:
        pages.notes[Note.UNCHECKED] = list(doubted)


@contextmanager
def _using_pdfium(name: str) -> Iterator[None]:
    try:
        with _ONE_THREAD:
            yield
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted: save a copy with no password") from None
        raise InputError(f"{name} is not a PDF, or is damaged or cut off") from None


def _check(document: pdfium.PdfDocument, name: str) -> None:
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        raise InputError(
            f"{name} is an XFA form, whose content is not on its pages", "print it to PDF in Adobe Reader"
        )
    for number in range(len(document)):
        pixels = math.prod(document.get_page_size(number)) * (_COPY_DPI / 72) ** 2
        if not pixels:
            raise InputError(f"{name} is damaged: page {number + 1} has no size")
        refuse_past(MAX_PIXELS, pixels, f"pixels on page {number + 1} at {_COPY_DPI} dpi", name)
    if count := document.count_attachments():
        warnings.warn(f"{name}: passed over the files attached to it ({count:,})", InputWarning, stacklevel=2)


def _each_page(stream: BinaryIO, numbers: Sequence[int] | None = None) -> Iterator[_OpenPage]:
    """Give the pages, or some, with what their fields and other annotations show made a part of them."""
    with closing(pdfium.PdfDocument(stream)) as document:
        numbers = range(len(document)) if numbers is None else numbers
    for first in range(0, len(numbers), _PAGES_PER_OPENING):
        with closing(pdfium.PdfDocument(stream)) as document:
            if document.get_formtype() != pdfium.raw.FORMTYPE_NONE:
                document.init_forms()
            for number in numbers[first : first + _PAGES_PER_OPENING]:
                page = document[number]
                comments, objects = list(comments_on(page)), pdfium.raw.FPDFPage_CountObjects(page)
                if pdfium.raw.FPDFPage_GetAnnotCount(page):
                    shown = page.get_bbox()
                    page.set_mediabox(*shown)  # or flattening would forget those that the page inherits
                    page.set_cropbox(*shown)
                    if (
                        pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
                        == pdfium.raw.FLATTEN_SUCCESS
                    ):
                        page.close()
                        page = document[number]
                with closing(page):
                    yield _OpenPage(number, page, pdfium.raw.FPDFPage_CountObjects(page) > objects, comments)


def _rendered(page: pdfium.PdfPage, dpi: int) -> tuple[Image.Image, float]:
    """Give an image of just what was read, and its pixels to a point."""
    scale = min(dpi / 72, math.sqrt(_MOST_PIXELS_RENDERED / math.prod(page.get_size())))
    with closing(page.render(scale, draw_annots=False, may_draw_forms=False, rev_byteorder=True)) as bitmap:
        return bitmap.to_pil(), scale


def _trusted_layer(page: pdfium.PdfPage, is_flattened: bool, everything: bool) -> tuple[Layer, bool]:
    """Read a page's text layer, and say whether the page is a scan that needs OCR."""
    layer = read_layer(page, is_flattened)
    if not any(glyph.text.isalpha() for glyph in layer.glyphs):
        return layer, bool(layer.picture_areas) or layer.path_segments >= _FEWEST_SEGMENTS_OF_OUTLINES
    if sum(layer.picture_areas) <= _SHARE_OF_A_SCAN * math.prod(page.get_size()) or _is_copy(layer):
        return layer, False
    visible = [glyph for glyph in layer.glyphs if not glyph.is_invisible]
    if everything and len(visible) < len(layer.glyphs):  # another program's OCR may have missed a name
        return replace(layer, glyphs=visible), True
    return layer, len(layer.glyphs) < min(_MOST_GLYPHS_ON_A_SCAN, 2 * len(visible))


def _is_copy(layer: Layer) -> bool:
    return {glyph.font for glyph in layer.glyphs} == {FONT_OF_COPIES}


def _read_by_ocr(stream: BinaryIO, pages: Pages, unread: set[int], doubted: dict[int, set[str]]) -> None:
    """Read the `unread` pages, and those with `doubted` fonts until OCR has checked each font once."""
    tesseract, trusted, unchecked = ocr.Tesseract(pages.name), set[str](), set[str]()
    for number, page, is_flattened, comments in _each_page(stream, sorted({*unread, *doubted})):
        if number in unread or doubted[number] - trusted - unchecked:
            layer, is_scan = _trusted_layer(page, is_flattened, pages.everything)
            lines = lines_of(layer.glyphs)
            fonts, is_garbled = doubtful_fonts(lines)
            reading = tesseract.read(*_rendered(page, _OCR_DPI))
            seen = [spelling(word) for line in reading.lines for word in line]
            trusted.update(font for font, words in fonts.items() if agrees(words, seen))
            if not (is_garbled or (reading.is_good and has_indic(seen))):  # Tesseract lacks the language
                unchecked.update(fonts.keys() - trusted)
            if fonts.keys() - trusted - (set() if is_garbled else unchecked):
                lines = list(reading.lines) if pages.accepts(number, reading, Note.GARBLED) else []
            elif is_scan and pages.accepts(number, reading, Note.SCANNED):
                lines += _uncovered(reading.lines, layer)
            else:
                reading = ocr.Reading([])
            pages.lay_out(number, lines, [*layer.rules, *reading.rules], comments, reading.unread)
        if not unchecked.isdisjoint(doubted.get(number, set()) - trusted):
            pages.notes[Note.UNCHECKED].append(number)


def _uncovered(lines: Sequence[Line], layer: Layer) -> list[Line]:
    """Keep the words that OCR has found where the text layer has none."""
    middles = [
        ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[4]) for box in (own.box for own in layer.glyphs)
    ]

    def is_new(left: float, top: float, right: float, bottom: float, angle: float) -> bool:
        return not any(left < x < right and top < y < bottom and own == angle for x, y, own in middles)

    return [kept for line in lines if (kept := [word for word in line if is_new(*word[0].box)])]
