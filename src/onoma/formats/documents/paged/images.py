"""Reading a PNG, JPEG or TIFF file by OCR, and writing its masked copy in the same format."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from onoma.doc import Doc, Piece
from onoma.errors import InputError, MissingExtraError

try:
    from PIL import Image, ImageOps, TiffImagePlugin
except ImportError:
    raise MissingExtraError("Reading images", "documents") from None

from onoma.formats.documents.paged import ocr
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

_OPTIONS: dict[str, Any] = {"png": {}, "jpeg": {"quality": 90}, "tiff": {"compression": "tiff_adobe_deflate"}}
_SMALL_IMAGE = 2000  # pixels along its longer side. Tesseract misreads the small letters of a screenshot.


def read(stream: BinaryIO, name: str, kind: str, everything: bool = False) -> Doc:
    with _opened(stream, name) as file:
        pages = Pages(name, _page_count(file, name), everything)
    if not ocr.is_installed():
        raise InputError(f"{name} is an image, and cannot be read without OCR", ocr.how_to_install())
    for number, reading in enumerate(_readings(stream, name)):
        if pages.accepts(number, reading, Note.SCANNED):
            pages.lay_out(number, reading.lines, reading.rules, unread=reading.unread)
    return pages.doc(kind)


def write_copy(original: BinaryIO, name: str, doc: Doc, edits: Sequence[Piece], target: BinaryIO) -> None:
    """Write only the pixels and their size: no thumbnail, no place and no other metadata."""
    with tempfile.TemporaryFile() as copy:  # in which a TIFF's writer can go back
        tiff = TiffImagePlugin.AppendingTiffWriter(copy) if doc.kind == "tiff" else None
        for image, (page, own_edits) in zip(_images(original, name), edited_pages(doc, edits), strict=True):
            paint_out(image, 1, page, own_edits)
            image.save(tiff or copy, doc.kind, **_OPTIONS[doc.kind] | image.info)
            if tiff:
                tiff.newFrame()
        copy.seek(0)
        shutil.copyfileobj(copy, target)


def texts_of_copy(copy: BinaryIO, name: str) -> Iterator[str]:
    """Read a copy by OCR, since it holds no text."""
    return (lay_out(reading.lines, Vocabulary()).text for reading in _readings(copy, name))


@contextmanager
def _opened(stream: BinaryIO, name: str) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd metadata, and of sizes that are refused below
            file = Image.open(stream, formats=["PNG", "JPEG", "TIFF"])
        yield file
    except Image.DecompressionBombError:
        raise InputError(f"{name} has over {MAX_PIXELS:,} pixels, the limit", "split or shrink it") from None
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise InputError(f"{name} is not a PNG, JPEG or TIFF image, or is damaged or cut off") from None


def _page_count(file: Image.Image, name: str) -> int:
    """Count the pages, if all are within the limits. The further frames of other formats are no pages."""
    count = file.n_frames if isinstance(file, TiffImagePlugin.TiffImageFile) else 1
    refuse_past(MAX_SCANNED_PAGES, count, "pages that need OCR", name)
    for number in range(count):
        file.seek(number)
        refuse_past(MAX_PIXELS, file.width * file.height, "pixels", name)
    return count


def _images(stream: BinaryIO, name: str) -> Iterator[Image.Image]:
    """Give each page as a viewer shows it on white, in gray or RGB."""
    with _opened(stream, name) as file:
        for number in range(_page_count(file, name)):
            file.seek(number)
            shown = ImageOps.exif_transpose(file)
            if shown.mode.startswith("I"):  # of 16 bits
                shown = shown.convert("I").point(lambda value: value / 256).convert("L")
            image = Image.new("L" if shown.mode in ("1", "L", "LA") else "RGB", shown.size, "white")
            image.paste(shown, mask=shown.convert("RGBA") if shown.has_transparency_data else None)
            image.info = {key: file.info[key] for key in ["dpi"] if key in file.info}
            yield image


def _readings(stream: BinaryIO, name: str) -> Iterator[ocr.Reading]:
    tesseract = ocr.Tesseract(name)
    for image in _images(stream, name):
        scale = 2 if max(image.size) < _SMALL_IMAGE else 1
        yield tesseract.read(image.resize((image.width * scale, image.height * scale)), scale)
