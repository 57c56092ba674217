"""The glyphs, pictures and comments of a PDF's page, as PDFium gives them."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from onoma.formats.documents.paged.words import RIGHT_TO_LEFT, Box, Glyph

Edges = tuple[float, float, float, float]

_PRESENTATION_FORM = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
_LIGATURE_BACKWARDS = re.compile("^([\u0622\u0623\u0625\u0627])\u0644$")  # one glyph is always lam, then alef
_SMALL_CAPITALS = {
    0xF700 + code: code for code in range(0x21, 0x100)
}  # and old-style digits, as Adobe has them
_DRAWS = re.compile(r"\b(?:Tf|Do)\b")  # PDFium gives a malformed note no font, and so no ink
_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
# In ems: how far a box reaches above and below the baseline, and past each end. The text that an OCR program
# has laid over a scan says only roughly where the ink is, which may reach under the space after a word.
_REACH, _REACH_OF_INVISIBLE = (0.8, 0.2, 0.0), (1.05, 0.5, 0.15)
_USUAL_EM, _MOST_SKEW = 10.0, 2  # points and degrees
_THICKEST_RULE, _SEGMENTS_OF_A_FRAME = 3, 5


class _Drawn(NamedTuple):
    """A glyph in the page's own coordinates."""

    text: str
    origin: tuple[float, float]
    ink: Edges
    advance: Edges
    may_follow_space: bool = False


@dataclass
class Layer:
    glyphs: list[Glyph] = field(default_factory=list)
    picture_areas: list[float] = field(default_factory=list)
    """In square points."""
    most_pixels: int = 0
    """Of any picture."""
    path_segments: int = 0
    rules: list[Box] = field(default_factory=list)
    """Those that run across the lines of text, as between a table's columns."""


def comments_on(page: pdfium.PdfPage) -> Iterator[str]:
    """Give the text of the annotations that do not draw it on the page."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        look = partial(raw.FPDFAnnot_GetAP, annotation, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
        is_drawn = kind == raw.FPDF_ANNOT_FREETEXT and _DRAWS.search(_string(look))
        text = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        raw.FPDFPage_CloseAnnot(annotation)
        if text and kind not in _NOT_COMMENTS and not is_drawn:
            yield " ".join(text.split())


def _string(get: Callable[[Any, int], int]) -> str:
    get(text := (raw.FPDF_WCHAR * (get(None, 0) // 2))(), 2 * len(text))
    return bytes(text)[:-2].decode("utf-16-le", "replace")


def read_layer(page: pdfium.PdfPage, is_flattened: bool) -> Layer:
    """Read what a page draws. If it `is_flattened`, its last object holds one for each annotation."""
    layer, drawn, styles = Layer(), list[_Drawn](), list[tuple[float, ...]]()
    traits: list[tuple[str, int, bool, bool]] = []
    characters, spelt_out, fonts = _characters(page), _ActualTexts(), dict[int, str]()
    matrix, size, last_mark = raw.FS_MATRIX(), ctypes.c_float(), 0
    strokes: list[Edges] = []
    for item, outer, annotation in _text_objects(page, layer, strokes, is_flattened):
        raw.FPDFPageObj_GetMatrix(item, matrix)
        raw.FPDFTextObj_GetFontSize(item, size)
        a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        if outer:
            a, b, c, d, e, f = pdfium.PdfMatrix(a, b, c, d, e, f).multiply(outer).get()
        mark, text = spelt_out.of(item)
        own = characters.get(_address(item))
        if mark or not own:
            ink = _bounds(item, outer)
            is_blank = ink[0] == ink[2] or ink[1] == ink[3]
            if mark and mark == last_mark:  # PDFium skips all but the first glyph of a cluster
                if not is_blank:
                    lefts, bottoms, rights, tops = zip(drawn[-1].ink, ink, strict=True)
                    ink = min(lefts), min(bottoms), max(rights), max(tops)
                    drawn[-1] = drawn[-1]._replace(ink=ink, advance=ink)
                continue
            if not mark and max(ink[2] - ink[0], ink[3] - ink[1]) > 1.5 * abs(size.value) * math.hypot(c, d):
                continue  # the same text again, to look bold
            own = [_Drawn(text or " " * is_blank, (e, f), ink, ink)]
        last_mark = mark
        is_invisible = raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        if (address := _address(raw.FPDFTextObj_GetFont(item))) not in fonts:
            fonts[address] = _font_name(item)
        scale, reach = size.value, _REACH_OF_INVISIBLE if is_invisible else _REACH
        drawn += own
        styles += [(a * scale, b * scale, abs(scale) * math.hypot(c, d), *reach)] * len(own)
        traits += [(fonts[address], annotation, bool(mark), is_invisible)] * len(own)
    if drawn:
        for glyph, place, trait in zip(drawn, _places(page, drawn, styles), traits, strict=True):
            left, top, right, bottom, angle, start, end, baseline, em = place
            box, text = (left, top, right, bottom, angle), _plain(glyph.text)
            layer.glyphs.append(Glyph(text, box, start, end, baseline, em, *trait, glyph.may_follow_space))
    if drawn and strokes:
        shapes, style = [_Drawn("", edges[:2], edges, edges) for edges in strokes], styles[len(styles) // 2]
        for left, top, right, bottom, angle, *_ in _places(
            page, shapes, [(*style[:3], 0, 0, 0)] * len(shapes)
        ):
            if bottom - top > _THICKEST_RULE:
                layer.rules += [(x, top, x, bottom, angle) for x in (left, right)]
    return layer


def _text_objects(
    page: pdfium.PdfPage, layer: Layer, strokes: list[Edges], is_flattened: bool
) -> Iterator[tuple[Any, pdfium.PdfMatrix | None, int]]:
    """Give each text object with its container's matrix and its annotation, and note the rest."""
    items = [raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page))]
    waiting: list[tuple[Any, pdfium.PdfMatrix | None, int]] = [(item, None, 0) for item in reversed(items)]
    matrix, width, height = raw.FS_MATRIX(), ctypes.c_uint(), ctypes.c_uint()
    while waiting:
        item, outer, annotation = waiting.pop()
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            yield item, outer, annotation
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            layer.path_segments += (segments := raw.FPDFPath_CountSegments(item))
            left, bottom, right, top = edges = _bounds(item, outer)
            raw.FPDFPath_GetDrawMode(item, ctypes.c_int(), is_stroked := ctypes.c_int())
            is_thin = min(right - left, top - bottom) < _THICKEST_RULE
            if is_thin or (is_stroked.value and segments == _SEGMENTS_OF_A_FRAME):
                strokes.append(edges)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _bounds(item, outer)
            layer.picture_areas.append((right - left) * (top - bottom))
            raw.FPDFImageObj_GetImagePixelSize(item, width, height)
            layer.most_pixels = max(layer.most_pixels, width.value * height.value)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(item, matrix)
            inner = pdfium.PdfMatrix.from_raw(matrix).multiply(outer or pdfium.PdfMatrix())
            holds_annotations = is_flattened and item is items[-1]
            waiting += [
                (raw.FPDFFormObj_GetObject(item, at), inner, at + 1 if holds_annotations else annotation)
                for at in reversed(range(raw.FPDFFormObj_CountObjects(item)))
            ]


def _characters(page: pdfium.PdfPage) -> dict[int, list[_Drawn]]:
    """Give the glyphs of each text object. One that stands for no character gets U+FFFD."""
    by_object: defaultdict[int, list[_Drawn]] = defaultdict(list)
    x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
    loose, may_follow_space = raw.FS_RECTF(), False
    with closing(page.get_textpage()) as text_page:
        texts = text_page.raw
        for at in range(text_page.count_chars()):
            code = raw.FPDFText_GetUnicode(texts, at)
            if code <= ord(" ") and raw.FPDFText_IsGenerated(texts, at):
                may_follow_space = code == ord(" ")
                continue
            item = raw.FPDFText_GetTextObject(texts, at)
            if code == 2 and raw.FPDFText_IsHyphen(texts, at):
                code = ord("-")
            elif code > 0x10FFFF or (code < ord(" ") and not chr(code).isspace()):
                code = 0xFFFD
            elif code != ord(" ") and raw.FPDFText_HasUnicodeMapError(texts, at):
                # The nameless fonts of old TeX files have no map, and their codes are ASCII.
                code = code if code < 0x7F and not _font_name(item) else 0xFFFD
            raw.FPDFText_GetCharOrigin(texts, at, x, y)
            own, origin = by_object[_address(item)], (x.value, y.value)
            raw.FPDFText_GetCharBox(texts, at, left, right, bottom, top)
            ink = left.value, bottom.value, right.value, top.value
            if own and own[-1].origin == origin and own[-1].ink == ink:  # a ligature
                own[-1] = own[-1]._replace(text=own[-1].text + chr(code))
                continue
            raw.FPDFText_GetLooseCharBox(texts, at, loose)
            advance = loose.left, loose.bottom, loose.right, loose.top
            own.append(_Drawn(chr(code), origin, ink, advance, may_follow_space))
            may_follow_space = False
    _turn_ligatures(list(by_object.values()))
    return by_object


def _turn_ligatures(objects: list[list[_Drawn]]) -> None:
    """Where PDFium has reversed the glyphs of a word, it has also reversed the letters within each."""
    if not RIGHT_TO_LEFT.search("".join([glyph.text for own in objects for glyph in own])):
        return
    starts = [glyph.origin[0] for own in objects for glyph in own if RIGHT_TO_LEFT.match(glyph.text)]
    is_reversed = 2 * sum(after < before for before, after in pairwise(starts)) > len(starts)
    for own in objects:
        for at, glyph in enumerate(own):
            if len(glyph.text) > 1 and RIGHT_TO_LEFT.search(glyph.text):
                text = glyph.text[::-1] if is_reversed else glyph.text
                own[at] = glyph._replace(text=_LIGATURE_BACKWARDS.sub("\u0644\\1", text))


class _ActualTexts:
    """Reads the text that a file gives for a cluster of glyphs."""

    def __init__(self) -> None:
        self._of_mark: dict[int, str] = {}

    def of(self, item: Any) -> tuple[int, str]:
        """Give what identifies an object's cluster, or 0, and its text."""
        for at in range(raw.FPDFPageObj_CountMarks(item)):
            if (address := _address(mark := raw.FPDFPageObj_GetMark(item, at))) not in self._of_mark:
                size = ctypes.c_ulong()
                raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, size)
                value = (ctypes.c_ubyte * size.value)()
                raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", value, len(value), size)
                data = bytes(value)
                codec = {b"\xfe\xff": "utf-16", b"\xff\xfe": "utf-16", b"\xef\xbb": "utf-8-sig"}.get(data[:2])
                self._of_mark[address] = data.decode(codec or "latin-1", "replace")
            if text := self._of_mark[address]:
                return address, text
        return 0, ""


def _places(page: pdfium.PdfPage, drawn: list[_Drawn], styles: list[tuple[float, ...]]) -> list[list[float]]:
    """Give each glyph's box, start, end, baseline and em, on the page as it is shown, along its own line."""
    left, bottom, right, top = page.get_bbox()
    rotation = page.get_rotation()
    corner = {0: (left, top), 90: (left, bottom), 180: (right, bottom), 270: (right, top)}[rotation]
    run, rise, size, above, below, beside = np.array(styles).T
    exact = np.degrees(np.arctan2(rise, run))
    square = np.round(exact / 90) * 90
    angle = np.where(abs(exact - square) <= _MOST_SKEW, square, np.round(exact))
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))

    def turned(points: Any) -> tuple[Any, Any]:
        x, y = points[:, 0::2, None] - corner[0], points[:, None, 1::2] - corner[1]
        along, down = (x.T * cos + y.T * sin).T, (x.T * sin - y.T * cos).T
        return along.reshape(len(points), -1), down.reshape(len(points), -1)

    _, origins, inks, advances, _ = zip(*drawn, strict=True)
    baseline = turned(np.array(origins))[1][:, 0]
    (ink_along, ink_down), along = turned(np.array(inks)), turned(np.array(advances))[0]
    em = np.where(np.ptp(ink_down, axis=1) >= 4 * size, _USUAL_EM, size)  # a Type 3 font may have any scale
    start, end = along.min(1), along.max(1)
    box = [
        np.minimum(ink_along.min(1), start) - beside * em,
        np.minimum(ink_down.min(1), baseline - above * em),
        np.maximum(ink_along.max(1), end) + beside * em + (beside > 0) * (end - start),
        np.maximum(ink_down.max(1), baseline + below * em),
        (rotation - angle) % 360,
    ]
    places: list[list[float]] = np.nan_to_num([*box, start, end, baseline, em]).T.clip(-1e6, 1e6).tolist()
    return places


def _bounds(item: Any, outer: pdfium.PdfMatrix | None) -> Edges:
    raw.FPDFPageObj_GetBounds(item, *(edges := [ctypes.c_float() for _ in range(4)]))
    left, bottom, right, top = (edge.value for edge in edges)
    return outer.on_rect(left, bottom, right, top) if outer else (left, bottom, right, top)


def _font_name(item: Any) -> str:
    name = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(item), name, len(name))
    return name.value.decode(errors="replace")


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents) if pointer else 0


def _plain(text: str) -> str:
    """Spell out ligatures and the shapes of Arabic letters, and join the halves of surrogate pairs."""
    if text.isascii():
        return text
    text = _PRESENTATION_FORM.sub(
        lambda form: unicodedata.normalize("NFKC", form[0]), text.translate(_SMALL_CAPITALS)
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
