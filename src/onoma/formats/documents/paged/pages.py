"""Making one document of its pages, and telling the user of those that were not plain to read."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum

from onoma.doc import Doc, Piece, edits_within
from onoma.errors import InputError, InputWarning
from onoma.formats.documents.blocks import cells_at
from onoma.formats.documents.paged import ocr
from onoma.formats.documents.paged.hyphens import Vocabulary
from onoma.formats.documents.paged.layout import Page, lay_out
from onoma.formats.documents.paged.words import Box, Line
from onoma.text.showing import first_few

MAX_PAGES, MAX_SCANNED_PAGES, MAX_PIXELS = 5_000, 500, 80_000_000
_PAGE_BREAK = "\n\f"


class Note(Enum):
    """What may be said of some pages. One that is not read gives no masked copy."""

    SCANNED = "{} read by OCR, which may misread a name and passes over handwriting"
    GARBLED = "{} read by OCR, since the text layer is garbled"
    POORLY_READ = "OCR is unsure of many words on {}; check that Tesseract has their language"
    PAINTED_OUT = "writing that OCR cannot make out is painted over on {}"
    PICTURES = "the pictures on {} were not read, and may show a name"
    UNCHECKED = "the Indian script on {} may be garbled, which only OCR can tell; {}"
    NEEDS_OCR = "{} cannot be read without OCR, being scanned; {}"
    GARBLED_NEEDS_OCR = "{} cannot be read without OCR, since the text layer is garbled; {}"
    ILLEGIBLE = (
        "OCR cannot make out {}; scan it better, or install Tesseract's language, such as tesseract-ocr-hin"
    )


_NOT_READ = (Note.NEEDS_OCR, Note.GARBLED_NEEDS_OCR, Note.ILLEGIBLE)


class Pages:
    """Collects the pages of a file, by their numbers from 0, and the notes on them.

    With `everything`, all must be read, and their boxes are kept.
    """

    def __init__(self, name: str, count: int, everything: bool) -> None:
        refuse_past(MAX_PAGES, count, "pages", name)
        self.name, self.pages, self.everything = name, [Page()] * count, everything
        self.notes: defaultdict[Note, list[int]] = defaultdict(list)
        self._vocabulary = Vocabulary()

    def accepts(self, number: int, reading: ocr.Reading, note: Note) -> bool:
        """Note how well OCR has read a page, and say whether its text is of use."""
        self.notes[note if reading.is_legible else Note.ILLEGIBLE].append(number)
        if reading.is_legible and not reading.is_good:
            self.notes[Note.POORLY_READ].append(number)
        if reading.is_legible and reading.unread:
            self.notes[Note.PAINTED_OUT].append(number)
        return reading.is_legible

    def lay_out(
        self,
        number: int,
        lines: Sequence[Line],
        rules: Sequence[Box],
        comments: Sequence[str] = (),
        unread: Sequence[Box] = (),
    ) -> None:
        """Lay out a page, on which the last table of the page before may go on."""
        above = self.pages[number - 1].open_table if number else None
        self.pages[number] = lay_out(lines, self._vocabulary, rules, comments, unread, above)

    def doc(self, kind: str) -> Doc:
        """Join the pages, and give the notes."""
        has_text = any(page.text for page in self.pages)
        said = {
            note: f"{self.name}: {note.value.format(_listed(numbers), ocr.how_to_install())}"
            for note, numbers in self.notes.items()
        }
        for note in said.keys() & _NOT_READ if self.everything or not has_text else ():
            raise InputError(said[note])
        for note, message in said.items():
            if self.everything or note not in (Note.PICTURES, Note.PAINTED_OUT):
                warnings.warn(message, InputWarning, stacklevel=2)
        starts, places, size = [], [], 0
        for page in self.pages:
            starts.append(size)
            places += [(size + start, size + end, place) for start, end, place in page.cells]
            size += len(page.text) + len(_PAGE_BREAK)
        return Doc(
            _PAGE_BREAK.join(page.text for page in self.pages),
            kind=kind,
            page_starts=starts,
            cells=cells_at(places),
            packed_boxes=[page.packed_boxes for page in self.pages if self.everything],
        )


def edited_pages(doc: Doc, edits: Sequence[Piece]) -> Iterator[tuple[Page, list[Piece]]]:
    """Give each page of a document again, with the edits that fall on it, counted from its start."""
    start = 0
    for text, packed in zip(doc.source.split(_PAGE_BREAK), doc.packed_boxes, strict=True):
        yield Page(text, packed), edits_within(edits, start, start + len(text))
        start += len(text) + len(_PAGE_BREAK)


def refuse_past(limit: int, count: float, what: str, name: str) -> None:
    if count > limit:
        raise InputError(f"{name} has {count:,.0f} {what}, and the limit is {limit:,}", "split or shrink it")


def _listed(numbers: list[int]) -> str:
    """Word some pages as "pages 1-3, 7"."""
    known = set(numbers)
    firsts, lasts = (sorted(own + 1 for own in known if own + step not in known) for step in (-1, 1))
    ranges = [
        f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)
    ]
    return f"page{'s' * (len(known) > 1)} {first_few(ranges)}"
