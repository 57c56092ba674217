"""The text layer of a PDF."""

import re
import unicodedata
import warnings
from contextlib import closing
from itertools import accumulate
from threading import Lock
from typing import BinaryIO

from onoma.doc import Doc
from onoma.errors import InputError, InputWarning, MissingExtraError
from onoma.formats.documents.blocks import refuse_if_too_long

try:
    import pypdfium2 as pdfium
except ImportError:
    raise MissingExtraError("Reading PDF", "documents") from None

_PAGE_BREAK = "\n\f"
_MOST_PAGES_LISTED = 10
# PDFium joins a word that a hyphen breaks over two lines, and leaves a mark there.
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?(.?)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_ONE_THREAD = Lock()  # PDFium allows no more


def read(stream: BinaryIO, name: str) -> Doc:
    pages, unread, size = [], [], 0
    try:
        with _ONE_THREAD, closing(pdfium.PdfDocument(stream)) as document:
            document.init_forms()
            for number in range(len(document)):
                text, is_picture = _read_page(document, number)
                pages.append(text)
                if is_picture:
                    unread.append(number + 1)
                refuse_if_too_long(size := size + len(text), name)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted: save a copy with no password") from None
        raise InputError(f"{name} is not a PDF, or is damaged or cut off") from None
    if not any(map(_has_letters, pages)):
        raise InputError(f"{name} has no text; if it is a scan, give it a text layer with an OCR program")
    if unread:
        listed = ", ".join(map(str, unread[:_MOST_PAGES_LISTED]))
        if len(unread) > _MOST_PAGES_LISTED:
            listed += " and more"
        warnings.warn(f"{name}: no text on page {listed}; if that is a scan, it needs OCR", InputWarning, 2)
    starts = accumulate((len(page) + len(_PAGE_BREAK) for page in pages[:-1]), initial=0)
    return Doc(_PAGE_BREAK.join(pages), kind="pdf", page_starts=list(starts))


def _read_page(document: pdfium.PdfDocument, number: int) -> tuple[str, bool]:
    """Its text, and whether it has pictures and no more."""
    if document.formenv:  # what is typed into a form is no part of the page until then
        with closing(document[number]) as page:
            page.flatten()
    with closing(document[number]) as page:
        text = page.get_textpage().get_text_range()
        is_picture = not _has_letters(text) and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    text = _BROKEN_WORD.sub(_rejoined, text).replace("\r\n", "\n")
    return _LIGATURE.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text), is_picture


def _rejoined(mark: re.Match[str]) -> str:
    """Before a capital, the hyphen belongs to the word, as in Ortiz-Berg."""
    return f"-{mark[1]}" if mark[1].isupper() else mark[1]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
