"""Writing a PDF of images with invisible text, a page at a time. PDFium would hold all pages in memory."""

import io
import math
import zlib
from collections.abc import Iterable
from importlib.resources import files
from typing import BinaryIO

import numpy as np
from PIL import Image

from onoma.formats.documents.paged.painting import corners
from onoma.formats.documents.paged.words import RIGHT_TO_LEFT, Box

# Each character's code is its UTF-16, and each is drawn as the one empty glyph, which is half an em wide.
_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def /CMapName /Adobe-Identity-UCS def
/CMapType 2 def 1 begincodespacerange <0000> <FFFF> endcodespacerange
{} endcmap CMapName currentdict /CMap defineresource pop end end""".format(
    "\n".join(f"1 beginbfrange <{row:02x}00> <{row:02x}ff> <{row:02x}00> endbfrange" for row in range(256))
)
FONT_OF_COPIES = "OnomaGlyphless"
_PAGE_TREE = 1
_LEAST_CONTRAST, _BASELINE = 24, 0.2


class PdfWriter:
    def __init__(self, target: BinaryIO) -> None:
        self._target, self._size, self._offsets, self._pages = target, 0, [0], list[str]()
        self._write(b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n")
        program = (files(__package__) / "glyphless.ttf").read_bytes()
        font_file = self._add(f"/Length1 {len(program)}", program)
        descriptor = self._add(
            f"/Type /FontDescriptor /FontName /{FONT_OF_COPIES} /Flags 5 /FontBBox [0 -200 500 800] "
            f"/ItalicAngle 0 /Ascent 800 /Descent -200 /CapHeight 800 /StemV 80 /FontFile2 {font_file}"
        )
        to_glyphs = self._add_deflated(b"\0\1" * 0x10000)
        glyphs = self._add(
            f"/Type /Font /Subtype /CIDFontType2 /BaseFont /{FONT_OF_COPIES} /FontDescriptor {descriptor} "
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> "
            f"/DW 500 /CIDToGIDMap {to_glyphs}"
        )
        self._font = self._add(
            f"/Type /Font /Subtype /Type0 /BaseFont /{FONT_OF_COPIES} /Encoding /Identity-H "
            f"/DescendantFonts [{glyphs}] /ToUnicode {self._add_deflated(_TO_UNICODE.encode())}"
        )

    def add_page(
        self, image: Image.Image, size: tuple[float, float], words: Iterable[tuple[str, Box]]
    ) -> None:
        """Add a page of a size in points. Words that the image does not show are left out of its text."""
        gray, (width, height) = np.asarray(image.convert("L")), size
        text = "\n".join(
            _drawn(word, box, height) for word, box in words if _shows(gray, image.width / width, box)
        )
        content = f"q {width:.3f} 0 0 {height:.3f} 0 0 cm /Page Do Q BT 3 Tr /Text 1 Tf\n{text}\nET"
        coding, data = _encoded(image, gray)
        picture = self._add(f"/Subtype /Image /Width {image.width} /Height {image.height} {coding}", data)
        contents = self._add_deflated(content.encode())
        page = self._add(
            f"/Type /Page /Parent {_PAGE_TREE} 0 R /MediaBox [0 0 {width:.3f} {height:.3f}] "
            f"/Contents {contents} /Resources << /XObject << /Page {picture} >> "
            f"/Font << /Text {self._font} >> >>"
        )
        self._pages.append(page)

    def finish(self) -> None:
        root = self._add(f"/Type /Catalog /Pages {_PAGE_TREE} 0 R")
        self._offsets[_PAGE_TREE - 1] = self._size
        tree = f"<< /Type /Pages /Count {len(self._pages)} /Kids [{' '.join(self._pages)}] >>"
        self._write(f"{_PAGE_TREE} 0 obj\n{tree}\nendobj\n".encode())
        count, table = len(self._offsets) + 1, "".join(f"{offset:010} 00000 n \n" for offset in self._offsets)
        trailer = f"trailer\n<< /Size {count} /Root {root} >>\nstartxref\n{self._size}\n%%EOF\n"
        self._write(f"xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}".encode())

    def _add(self, entries: str, stream: bytes | None = None) -> str:
        """Write a dictionary or a stream, and give a reference to it."""
        self._offsets.append(self._size)
        self._write(f"{len(self._offsets)} 0 obj\n<< {entries}".encode())
        self._write(
            b" >>" if stream is None else b" /Length %d >>\nstream\n%b\nendstream" % (len(stream), stream)
        )
        self._write(b"\nendobj\n")
        return f"{len(self._offsets)} 0 R"

    def _add_deflated(self, stream: bytes) -> str:
        return self._add("/Filter /FlateDecode", zlib.compress(stream))

    def _write(self, data: bytes) -> None:
        self._target.write(data)
        self._size += len(data)


def _shows(gray: np.ndarray, scale: float, box: Box) -> bool:
    """Say whether there is ink in a box. There is none for text that is white, covered or cropped off."""
    xs, ys = zip(*corners(box, scale), strict=True)
    left, top, right, bottom = (max(round(edge), 0) for edge in (min(xs), min(ys), max(xs), max(ys)))
    # The middle only, since a box that was drawn over a word is seldom as tall as its line.
    across, down = (right - left) // 4, (bottom - top) // 4
    pixels = (
        gray[top + down : bottom - down, left:right]
        if box[4] % 180 == 0
        else gray[top:bottom, left + across : right - across]
    )
    return pixels.size > 0 and pixels.max() - pixels.min() >= _LEAST_CONTRAST


def _drawn(word: str, box: Box, page_height: float) -> str:
    """Give the operators that stretch a word over its box. A space at its end lies outside."""
    left, top, right, bottom, angle = box
    letters = word.rstrip()
    codes = (letters[::-1] if RIGHT_TO_LEFT.search(word) else letters).encode("utf-16-be", "replace")
    x, y = corners((left, top, right, bottom - _BASELINE * (bottom - top), angle), 1)[3]
    stretch, size = 4 * (right - left) / len(codes), bottom - top
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    matrix = (stretch * cos, -stretch * sin, size * sin, size * cos, x, page_height - y)
    return f"{' '.join(f'{value:.2f}' for value in matrix)} Tm <{codes.hex()}{'0020' * (letters != word)}> Tj"


def _encoded(image: Image.Image, gray: np.ndarray) -> tuple[str, bytes]:
    """Keep black on white sharp and small, in sixteen grays. Other pages become JPEG."""
    sample = np.asarray(image.reduce(4), np.int16)
    is_gray = np.abs(np.diff(sample)).max() < 8
    if is_gray and (gray[::4, ::4] == 255).mean() > 0.7:
        even = np.pad(gray, ((0, 0), (0, gray.shape[1] % 2)))
        data = zlib.compress((even[:, ::2] & 0xF0 | even[:, 1::2] >> 4).tobytes(), 3)
        return "/ColorSpace /DeviceGray /BitsPerComponent 4 /Filter /FlateDecode", data
    (Image.fromarray(gray) if is_gray else image).save(stream := io.BytesIO(), "JPEG", quality=75)
    return (
        f"/ColorSpace /Device{'Gray' if is_gray else 'RGB'} /BitsPerComponent 8 /Filter /DCTDecode",
        stream.getvalue(),
    )
