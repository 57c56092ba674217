"""Painting names out of the image of a page."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from onoma.doc import Piece
from onoma.formats.documents.paged.layout import Page, unpacked_boxes
from onoma.formats.documents.paged.words import Box, union

_WORD = re.compile(r"\S+\s?")
_MARGIN, _SMALLEST_LETTERS, _LARGEST_LETTERS = 2, 9, 200  # pixels
_NARROWEST_LETTERS = 0.6  # of their own width


def paint_out(image: Image.Image, scale: float, page: Page, edits: Sequence[Piece]) -> list[tuple[str, Box]]:
    """Put a black box with its label over each edit, and give the masked text's words with their boxes."""
    boxes, draw = unpacked_boxes(page.packed_boxes).tolist(), ImageDraw.Draw(image)
    words, labels, copied = list[tuple[str, Box]](), [], 0
    for label, start, end in [*edits, ("", len(page.text), len(page.text))]:
        for word in _WORD.finditer(page.text, copied, start):
            if box := next(_runs(boxes[word.start() : word.end()]), None):
                words.append((word[0], box))
        runs = list(_runs(boxes[start:end]))
        for box in runs:
            draw.polygon(corners(box, scale, _MARGIN), "black")
        if runs and label:
            labels.append((label, max(runs, key=lambda box: box[2] - box[0])))
            words.append((label + " " * page.text[end : end + 1].isspace(), runs[0]))
        copied = end
    for box in boxes[len(page.text) :]:
        draw.polygon(corners(box, scale, _MARGIN), "black")
    for label, box in labels:  # only now, since boxes may overlap
        _write_label(image, scale, label, box)
    return words


def corners(box: Box, scale: float, margin: float = 0) -> list[tuple[float, float]]:
    """Give the pixels of a box's corners, clockwise from the one above the start of its text."""
    left, top = box[0] * scale - margin, box[1] * scale - margin
    right, bottom = box[2] * scale + margin, box[3] * scale + margin
    cos, sin = math.cos(math.radians(box[4])), math.sin(math.radians(box[4]))
    points = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return [(x * cos - y * sin, x * sin + y * cos) for x, y in points]


def _runs(boxes: list[Any]) -> Iterator[Box]:
    """Join the boxes of characters for as long as they stay on a line."""
    run: list[Box] = []
    for box in filter(any, boxes):
        if run and not (_is_within(box, run[-1]) and _is_within(run[-1], box)):
            yield union(run)
            run = []
        run.append(box)
    if run:
        yield union(run)


def _is_within(box: Box, line: Box) -> bool:
    return line[1] < (box[1] + box[3]) / 2 < line[3] and box[4] == line[4]


def _write_label(image: Image.Image, scale: float, label: str, box: Box) -> None:
    width, height = (box[2] - box[0]) * scale, (box[3] - box[1]) * scale
    if any(map(str.isalnum, label)) and (letters := _letters(label, int(width), int(height))):
        letters = letters.rotate(-box[4], Image.Resampling.BICUBIC, expand=True)
        x, y = (sum(values) / 4 for values in zip(*corners(box, scale), strict=True))
        image.paste("white", (round(x - letters.width / 2), round(y - letters.height / 2)), letters)


@lru_cache(256)
def _letters(label: str, width: int, height: int) -> Image.Image | None:
    """Draw a label to fit a box: narrower if need be, then smaller, and not at all if illegible."""
    widest = _font(100).getlength(label) / 100 * _NARROWEST_LETTERS
    if (size := int(min(0.8 * height, width / widest, _LARGEST_LETTERS))) < _SMALLEST_LETTERS:
        return None
    letters = Image.new("L", (math.ceil(_font(size).getlength(label)), int(1.25 * size)))
    ImageDraw.Draw(letters).text((0, letters.height / 2), label, "white", _font(size), "lm")
    return letters.resize((min(letters.width, width), letters.height), Image.Resampling.LANCZOS)


_font = lru_cache(64)(ImageFont.load_default)
