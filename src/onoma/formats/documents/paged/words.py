"""Making words, as they were typed, of the glyphs that a page draws.

PDFium's own spaces and order are wrong for Indian scripts and Arabic, and change between its releases. So the
places of the glyphs decide.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

import regex

Box = tuple[float, float, float, float, float]
"""Left, top, right and bottom, and the degrees by which the axes turn clockwise to follow the text."""
Pixels = tuple[int, int, int, int]
"""Left, top, right and bottom in an image."""

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT_RUN = regex.compile(r"[LD](?:[LDN]*L)?(?:N?D)*")
_GROUPED_NUMBER = regex.compile(r"\+?\d+(?:[ .,:/-]\d+)*\+?")
_BRACKETS = regex.compile(r"(?<!\S)([)\]])(?=\w)|(?<=\w)([(\[])(?!\w)")
_ACCENTS = {
    **{accent: unicodedata.normalize("NFKD", accent)[1] for accent in "´˜¯˘˙¨˚˝¸˛"},
    **{"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "~": "\u0303", "ˇ": "\u030c"},
}
# These distances are in ems.
_TOUCHING, _SPACE, _SPACE_BETWEEN_INK, _WIDEST_SPACING, _OTHER_LINE = 0.05, 0.14, 0.3, 2, 0.6
_SPACE_BESIDE_INK, _SMALLEST_INITIAL = 0.22, 1.7
_FEWEST_SPACED_LETTERS = 3


@dataclass(slots=True)
class Glyph:
    """Some characters that are drawn as one. It lies from `start` to `end` along its line."""

    text: str
    box: Box
    start: float
    end: float
    baseline: float
    em: float
    font: str = ""
    annotation: int = 0
    """The number of the field or the typed-on text that it belongs to."""
    is_spelt_out: bool = False
    """Whether the file gives its text apart from the font's. Only the width of its ink is then known."""
    is_invisible: bool = False
    may_follow_space: bool = False

    def take_in(self, other: "Glyph") -> None:
        self.box, self.end = union([self.box, other.box]), max(self.end, other.end)


Word = list[Glyph]
Line = list[Word]


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms, angles = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms), angles[0]


def spelling(word: Word) -> str:
    return "".join([glyph.text for glyph in word])


def lines_of(glyphs: Iterable[Glyph]) -> list[Line]:
    """Group glyphs, which come in the order of their drawing, into lines of words in the order of reading."""
    lines: list[Line] = []
    for drawn in _on_baselines(glyphs):
        has_right_to_left = RIGHT_TO_LEFT.search(spelling(drawn))
        if has_right_to_left:
            drawn.sort(key=lambda glyph: glyph.start + glyph.end)
        spaced = _with_spaces(_with_accents(drawn))
        ordered = _in_reading_order(spaced) if has_right_to_left else spaced
        lines.append([list(word) for is_space, word in groupby(ordered, _is_space) if not is_space])
    _join_initials(lines)
    return list(filter(None, lines))


def _join_initials(lines: list[Line]) -> None:
    """Put each drop capital at the start of its word, wherever it was drawn."""
    ends = [(line, end) for line in lines for end in line[:1] + line[1:][-1:]]
    openings = [word for line in lines for word in line[:2]]
    for line, (initial,) in [(line, end) for line, end in ends if len(end) == 1 and end[0].text.isupper()]:
        beside = [word for word in openings if _is_beside(initial, word[0])]
        word = min(beside, key=lambda word: word[0].baseline, default=None)
        if word and not spelling(word).istitle():
            line.remove([initial])
            word.insert(0, replace(initial, baseline=word[0].baseline, em=word[0].em))


def _is_beside(initial: Glyph, glyph: Glyph) -> bool:
    is_level = -glyph.em < initial.baseline - glyph.baseline < 0.8 * initial.em
    return (
        initial.em > _SMALLEST_INITIAL * glyph.em and is_level and abs(glyph.start - initial.end) < glyph.em
    )


def _is_space(glyph: Glyph) -> bool:
    return glyph.text.isspace()


def _on_baselines(glyphs: Iterable[Glyph]) -> Iterator[list[Glyph]]:
    line: list[Glyph] = []
    for glyph in glyphs:
        if line and (
            abs(glyph.baseline - line[-1].baseline) > _OTHER_LINE * max(glyph.em, line[-1].em)
            or (glyph.annotation, glyph.box[4]) != (line[-1].annotation, line[-1].box[4])
        ):
            yield line
            line = []
        line.append(glyph)
    yield line


def _with_accents(line: list[Glyph]) -> list[Glyph]:
    """Put each accent, and any ink that has no text, into the letter that it is drawn over."""
    loose = [
        at
        for at, glyph in enumerate(line)
        if glyph.text in _ACCENTS or not glyph.text or unicodedata.category(glyph.text[0]) == "Mn"
    ]
    for at in loose:
        accent = line[at]
        middle = (accent.box[0] + accent.box[2]) / 2
        letters = [own for own in line[max(at - 2, 0) : at + 3] if own.text[:1].isalpha()]
        letter = min(letters, key=lambda own: abs((own.start + own.end) / 2 - middle), default=None)
        if letter and accent.text in _ACCENTS and letter.start < middle < letter.end:
            letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[accent.text])
        elif letter and (not accent.text or RIGHT_TO_LEFT.match(letter.text)) and accent.text not in _ACCENTS:
            letter.text += accent.text
        else:
            continue
        letter.take_in(accent)
        accent.text = ""
    return [glyph for glyph in line if glyph.text]


def _with_spaces(line: list[Glyph]) -> list[Glyph]:
    """Put a space in each gap between words, and none between the letters of a word that is spaced out."""
    inked = [glyph for glyph in line if not _is_space(glyph)]
    typed = [_is_space(before) for before, glyph in pairwise(line) if not _is_space(glyph)]
    gaps, spaces, reach = list[float](), list[bool](), inked[0].end if inked else 0
    for (before, glyph), is_typed in zip(pairwise(inked), typed[len(typed) - len(inked) + 1 :], strict=False):
        em = max(before.em, glyph.em) or 1
        gap, is_back = (glyph.start - reach) / em, glyph.end < before.start - em
        reach = glyph.end if is_back else max(reach, glyph.end)
        if before.is_spelt_out or glyph.is_spelt_out:
            least = _SPACE_BETWEEN_INK if before.is_spelt_out and glyph.is_spelt_out else _SPACE_BESIDE_INK
        else:
            least = _TOUCHING if glyph.may_follow_space else _SPACE
        gaps.append(gap)
        spaces.append(
            is_typed or is_back or gap > least or _is_note_on(before, glyph) or _is_note_on(glyph, before)
        )
    for run in _spaced_out(inked, gaps):
        widest = 1.5 * median(gaps[at] for at in run) + 0.1
        for at in run:
            spaces[at] = gaps[at] > widest
    spaced = inked[:1]
    for glyph, is_parted in zip(inked[1:], spaces, strict=True):
        if is_parted:
            spaced.append(Glyph(" ", glyph.box, glyph.start, glyph.start, glyph.baseline, glyph.em))
        spaced.append(glyph)
    return spaced


def _is_note_on(letter: Glyph, glyph: Glyph) -> bool:
    """Say whether a glyph is raised and small, as the number of a footnote is."""
    return (
        glyph.em < 0.9 * letter.em
        and glyph.baseline < letter.baseline - letter.em / 5
        and letter.text.isalpha()
    )


def _spaced_out(glyphs: list[Glyph], gaps: list[float]) -> Iterator[list[int]]:
    """Find the runs of gaps between letters that touch no other letter, as in L E N A or a form's boxes."""
    padded = [1.0, *gaps, 1.0]

    def is_lone(at: int) -> bool:
        text = glyphs[at].text
        if min(padded[at], padded[at + 1]) > _TOUCHING:
            return text.lower() != text.upper() or text in "-'’" or bool(glyphs[at].annotation)
        return False

    candidates = [at for at, gap in enumerate(gaps) if _TOUCHING < gap < _WIDEST_SPACING]
    between = [at for at in candidates if is_lone(at) and is_lone(at + 1)]
    for _, numbered in groupby(enumerate(between), lambda pair: pair[1] - pair[0]):
        if len(run := [at for _, at in numbered]) >= _FEWEST_SPACED_LETTERS:
            yield run


def _runs_leftwards(number: str, neighbours: str) -> bool:
    """Say whether a number's groups stand from right to left. They do unless its writer has prevented it."""
    if "+" in number:
        return number.endswith("+")
    opens_on_the_left = number.startswith("0") and not number.split()[-1].startswith("0")
    return " " in number and "L" not in neighbours and not opens_on_the_left


def _in_reading_order(line: list[Glyph]) -> list[Glyph]:
    """Undo the bidirectional algorithm, for a line that is given from left to right."""
    kinds = "".join(
        "R" if RIGHT_TO_LEFT.match(first) else "L" if first.isalpha() else "D" if first.isdigit() else "N"
        for first in (glyph.text[0] for glyph in line)
    )
    is_right_to_left = kinds.count("R") >= kinds.count("L")
    for number in _GROUPED_NUMBER.finditer("".join(glyph.text[0] for glyph in line)):
        start, end = number.span()
        if _runs_leftwards(number[0], kinds[:start].rstrip("DN")[-1:] + kinds[end:].lstrip("DN")[:1]):
            for group in regex.finditer(r"[^ +-]+", number.string, pos=start, endpos=end):
                line[group.start() : group.end()] = line[group.start() : group.end()][::-1]
            kinds = kinds[:start] + "R" * (end - start) + kinds[end:]
        else:
            kinds = kinds[:start] + "D" * (end - start) + kinds[end:]
    for part in regex.finditer(".+" if is_right_to_left else "R(?:[RDN]*R)?", kinds):
        for run in _LEFT_TO_RIGHT_RUN.finditer(kinds, *part.span()):
            line[run.start() : run.end()] = line[run.start() : run.end()][::-1]
        line[part.start() : part.end()] = line[part.start() : part.end()][::-1]
    # Files differ in whether a bracket stands for its shape or for its meaning.
    for bracket in _BRACKETS.finditer("".join(glyph.text[0] for glyph in line)):
        line[bracket.start()].text = bracket[0].translate(str.maketrans("()[]", ")(]["))
    return line
