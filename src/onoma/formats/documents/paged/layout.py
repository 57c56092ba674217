"""Making a page's text of its lines, with its paragraphs apart, its words whole and its tables as cells."""

import re
import zlib
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import numpy as np

from onoma.formats.documents.blocks import PARAGRAPH_BREAK, TablePlace
from onoma.formats.documents.paged.hyphens import HYPHENS, Vocabulary
from onoma.formats.documents.paged.words import Box, Line, spelling, union
from onoma.formats.tables.header import is_usual_heading
from onoma.identifiers.labels import label_of_field

NOWHERE: Box = (0, 0, 0, 0, 0)
_STEPS_IN_A_POINT = 8
_EMAIL = re.compile(r"[a-z\d._+-]+@[a-z\d.-]+")
# These distances are in ems.
_COLUMN_GAP, _NARROW_COLUMN_GAP, _ALIGNED, _USUAL_LEADING, _WIDEST_LEADING = 1.5, 0.33, 0.05, 1.4, 3
_MOST_LINES_IN_A_CELL, _NEAR_ROWS, _MOST_WORDS_IN_A_LABEL = 6, 4, 3
_MOST_MARGINAL_ROWS = 3  # of a page's header or its footer


class Table:
    """Holds the left and right edges of a table's columns, and counts its rows."""

    def __init__(self) -> None:
        self.columns, self.rows = list[tuple[float, float]](), 0

    def place(self, cell: "_Block") -> int:
        """Give the number of a cell's column, which may be a new one."""
        if self._column_of(cell) is None:
            self.columns.append((cell.left, cell.right))
        return self._column_of(cell) or 0

    def goes_on_in(self, row: list["_Block"]) -> bool:
        """Say whether a row fits the columns, and has no headings of its own."""
        fits = len({*map(self._column_of, row)} - {None}) == len(row)
        return fits and 2 * sum(map(_is_heading, row)) < len(row)

    def _column_of(self, cell: "_Block") -> int | None:
        edges = enumerate(self.columns)
        return next((at for at, (left, right) in edges if left < cell.right and cell.left < right), None)


@dataclass
class Page:
    text: str = ""
    packed_boxes: bytes = b""
    cells: list[tuple[int, int, TablePlace]] = field(default_factory=list)
    open_table: Table | None = None
    """The table that it ends with."""


class _Block:
    """Holds lines that stand under each other: a paragraph or a cell. At first it is a part of one line."""

    def __init__(self, line: Line, ends_line: bool) -> None:
        glyphs = [glyph for word in line for glyph in word]
        middle = glyphs[len(glyphs) // 2]
        self.lines, self.ends_line = [line], ends_line
        self.left, self.right = min([own.start for own in glyphs]), max([own.end for own in glyphs])
        self.top, self.baseline, self.em = middle.baseline - middle.em, middle.baseline, middle.em
        self.angle, self.annotation = middle.box[4], middle.annotation

    def overlaps(self, other: "_Block") -> bool:
        return self.left < other.right and other.left < self.right

    def is_beside(self, other: "_Block") -> bool:
        is_level = self.top < other.baseline and other.top < self.baseline and self.angle == other.angle
        is_short = max(len(self.lines), len(other.lines)) <= _MOST_LINES_IN_A_CELL
        return is_level and is_short and not self.overlaps(other)

    def is_flush_with(self, other: "_Block") -> bool:
        return max(abs(self.left - other.left), abs(self.right - other.right)) < self.em / 4

    def distance_from(self, label: "_Block") -> float:
        """Measure the way from a label that stands to the left or above. Any other is far."""
        across, down = (
            max(self.left - label.right, label.left - self.right, 0),
            self.baseline - label.baseline,
        )
        is_before = label.left < self.right and label.top < self.baseline
        return (across / 20 + abs(down)) * (1 if is_before else 10)

    def is_label_of(self, value: "_Block") -> bool:
        """Say whether this is a form's label, such as "Surname", over a line that may be its value."""
        is_short = len(self.lines) == len(value.lines) == 1 and len(self.lines[0]) <= _MOST_WORDS_IN_A_LABEL
        is_over = self.overlaps(value) and 0 < value.baseline - self.baseline < _WIDEST_LEADING * self.em
        return is_short and is_over and _is_heading(self)

    def goes_on_in(self, part: "_Block", leading: float) -> bool:
        is_alike = (self.angle, self.annotation) == (part.angle, part.annotation)
        is_next = 0 < part.baseline - self.baseline <= leading * self.em
        return is_alike and is_next and 0.85 < part.em / self.em < 1.18 and self.overlaps(part)

    def add(self, part: "_Block") -> None:
        self.lines += part.lines
        self.left, self.right = min(self.left, part.left), max(self.right, part.right)
        self.baseline = part.baseline


def lay_out(
    lines: Sequence[Line],
    vocabulary: Vocabulary,
    rules: Sequence[Box] = (),
    comments: Sequence[str] = (),
    unread: Sequence[Box] = (),
    above: Table | None = None,
) -> Page:
    """Give a page its text. A tab parts the cells of a row, and an empty line all else that is apart."""
    vocabulary.learn(spelling(word) for line in lines for word in line)
    page, texts, boxes = Page(), list[str](), list[Box]()

    def write(text: str, box: Box = NOWHERE) -> None:
        texts.append(text)
        boxes.extend([box] * len(text))

    all_rows, done = _rows(_with_fields_in_place(list(_parts(lines, rules)))), 0
    for is_table, group in groupby(all_rows, lambda row: len(row) > 1):
        rows = list(group)
        is_first = is_table and done <= _MOST_MARGINAL_ROWS and not page.cells
        table = above if above and is_first and above.goes_on_in(rows[0]) else Table()
        has_cells, done = is_table and (len(rows) > 1 or table is above), done + len(rows)
        for number, row in enumerate(rows):
            for at, block in enumerate(row):
                is_close = number and (is_table or rows[number - 1][0].is_label_of(block))
                write("\t" if at else "\n" if is_close else PARAGRAPH_BREAK * bool(boxes))
                start = len(boxes)
                for text, box in _pieces(block.lines, " " if is_table else "\n", vocabulary):
                    write(text, box)
                if has_cells:
                    page.cells.append((start, len(boxes), TablePlace(table, table.rows, table.place(block))))
            table.rows += 1
        if has_cells and len(all_rows) - done <= _MOST_MARGINAL_ROWS:
            page.open_table = table
    for comment in comments:
        write(PARAGRAPH_BREAK * bool(boxes) + comment)
    page.text = "".join(texts).replace("\f", " ")
    steps = np.round(np.array([*boxes, *unread]).reshape(-1, 5).T * _STEPS_IN_A_POINT).astype("<i4")
    page.packed_boxes = zlib.compress(np.diff(steps, prepend=np.int32(0)).tobytes(), 1)
    return page


def unpacked_boxes(packed: bytes) -> Any:
    """Give an array with the box of each character of a page's text, and then those of unread writing."""
    return np.frombuffer(zlib.decompress(packed), "<i4").reshape(5, -1).cumsum(1).T / _STEPS_IN_A_POINT


def _is_heading(block: _Block) -> bool:
    text = " ".join(map(spelling, block.lines[0]))
    return is_usual_heading(text) or bool(label_of_field(text).kind)


def _parts(lines: Sequence[Line], rules: Sequence[Box]) -> Iterator[_Block]:
    """Cut the lines at rules, at wide gaps, and at narrow ones where a row nearby has a wide one."""
    lefts, tops, rights, bottoms, angles = np.array(rules).reshape(-1, 5).T
    wholes, gaps = [_Block(line, True) for line in lines], [list(_gaps(line)) for line in lines]
    wide = [[end for width, end in own if width > _COLUMN_GAP] for own in gaps]
    for number, (line, whole) in enumerate(zip(lines, wholes, strict=True)):
        near = range(max(number - _NEAR_ROWS, 0), min(number + _NEAR_ROWS + 1, len(lines)))
        cuts = [
            at + 1
            for at, (width, end) in enumerate(gaps[number])
            if width > _NARROW_COLUMN_GAP
            and any(abs(end - column) <= _ALIGNED * whole.em for row in near for column in wide[row])
        ]
        widths = [width for width, _ in gaps[number]]
        is_even = bool(cuts) and max(widths) < 1.4 * min(widths)
        is_justified = is_even and any(whole.is_flush_with(wholes[row]) for row in near if not wide[row])
        crosses = (
            (tops < whole.baseline - whole.em / 2) & (whole.baseline < bottoms) & (angles == whole.angle)
        )
        walls = sorted((lefts[crosses] + rights[crosses]) / 2)
        rooms = [bisect(walls, (word[0].start + word[-1].end) / 2) for word in line]
        ruled = [
            at
            for at in range(1, len(line))
            if rooms[at - 1] != rooms[at] and len(spelling(line[at - 1] + line[at])) > 2  # or a form's boxes
        ]
        cuts = [] if whole.annotation else sorted({*ruled, *([] if is_justified else cuts)})
        for start, stop in pairwise([0, *cuts, len(line)]):
            part, room = _Block(line[start:stop], stop == len(line)) if cuts else whole, rooms[start]
            if ruled and 0 < room < len(walls) and rooms.count(room) == stop - start:
                # A short value then lies under its heading, even if that is centred.
                part.left, part.right = walls[room - 1] + part.em / 4, walls[room] - part.em / 4
            yield part


def _with_fields_in_place(parts: list[_Block]) -> list[_Block]:
    """Move each field and each typed-on text, which are drawn last, to follow the label that is nearest."""
    labels = [part for part in parts if not part.annotation]
    following: dict[_Block | None, list[_Block]] = {}
    for annotation, group in groupby(parts, lambda part: part.annotation):
        if annotation:
            own = list(group)
            label = min(labels, key=own[0].distance_from, default=None)
            following.setdefault(label, []).extend(own)
            if label and label.is_beside(own[0]):
                label.ends_line = False
    return [
        *following.get(None, []),
        *(part for label in labels for part in (label, *following.get(label, []))),
    ]


def _gaps(line: Line) -> Iterator[tuple[float, float]]:
    """Give the width of each gap in ems, and the place where the next word starts."""
    for before, word in pairwise(line):
        ahead = min(word[0].start, word[-1].start) - max(before[0].end, before[-1].end)
        behind = min(before[0].start, before[-1].start) - max(word[0].end, word[-1].end)
        # Within Arabic, the words next to a Latin phrase are read from its far end.
        turns = (word[0].start > word[-1].start) != (before[0].start > before[-1].start)
        is_turn = turns and min(len(word), len(before)) > 1
        yield 0 if is_turn else max(ahead, behind) / word[0].em, word[0].start if ahead > 0 else word[0].end


def _rows(parts: list[_Block]) -> list[list[_Block]]:
    """Gather the parts of lines into blocks, and the blocks that stand side by side into rows."""
    steps = [(part.baseline - above.baseline) / above.em for above, part in pairwise(parts)]
    usual = median([_USUAL_LEADING, _USUAL_LEADING, *(step for step in steps if step > 0.5)])
    leading = min(1.3 * usual, _WIDEST_LEADING)
    blocks: list[_Block] = []
    for part in parts:
        is_in_row = len(blocks) > 1 and blocks[-1].is_beside(blocks[-2])
        opens_row = not part.ends_line and not is_in_row
        if blocks and not opens_row and blocks[-1].goes_on_in(part, leading):
            blocks[-1].add(part)
        else:
            blocks.append(part)
    rows: list[list[_Block]] = []
    for block in blocks:
        if rows and any(map(block.is_beside, rows[-1])) and not any(map(block.overlaps, rows[-1])):
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows


def _pieces(lines: list[Line], line_break: str, vocabulary: Vocabulary) -> Iterator[tuple[str, Box]]:
    """Give the text of a block, glyph by glyph, with the words whole that a hyphen breaks."""
    if all(len(line) == 1 for line in lines) and _EMAIL.fullmatch("".join(spelling(own) for (own,) in lines)):
        lines = [[[glyph for (word,) in lines for glyph in word]]]  # a narrow cell breaks it anywhere
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        last, ending = line[-1], line_break if following else ""
        if following and len(last) > 1 and last[-1].text in HYPHENS:
            words = [spelling(word) for word in line[-2:]]
            hyphen = vocabulary.hyphen_in(" ".join(words), spelling(following[0]))
            if hyphen is not None:
                ending, last[-1].text = "", hyphen
                for glyph in last[-3:-1]:  # of which one may be a soft hyphen
                    glyph.box = union([glyph.box, last[-1].box])
        for word in line:
            yield from ((glyph.text.replace("\xad", ""), glyph.box) for glyph in word)
            yield ending if word is last else " ", NOWHERE
