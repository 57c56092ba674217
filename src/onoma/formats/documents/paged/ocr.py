"""Reading the image of a page with Tesseract, in whichever script and way up it is."""

import cmath
import io
import math
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import filterfalse, groupby
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

from onoma.errors import InputError
from onoma.formats.documents.paged.words import Box, Glyph, Line, Pixels

_LANGUAGES = {
    "Latin": "eng deu spa nld hun fra por",
    "Devanagari": "hin mar",
    "Bengali": "ben",
    "Gurmukhi": "pan",
    "Gujarati": "guj",
    "Oriya": "ori",
    "Tamil": "tam",
    "Telugu": "tel",
    "Kannada": "kan",
    "Malayalam": "mal",
    "Arabic": "ara urd fas",
    "Hebrew": "heb",
    "Cyrillic": "rus ukr",
    "Greek": "ell",
    "Thai": "tha",
    "Han": "chi_sim chi_tra",
    "Japanese": "jpn",
    "Korean": "kor",
}
_SURE, _JUNK = 75, 60  # Tesseract's confidence in a word, of 100
_GOOD_SHARE, _LEAST_SHARE = 0.8, 0.5
_MOST_SPECKS, _MOST_SPECKS_IN_A_PHOTOGRAPH = 12, 150  # characters
_LINES_TRIED, _FEWEST_LETTERS = 4, 6
_LEAST_SKEW = 1.5  # degrees
_UNTYPED = re.compile("[\u200c\u200e\u200f]")  # which it adds to Tamil, Telugu and Arabic words
_OLD_CHILLU = re.compile("([ണനരലളക])\u0d4d\u200d")  # as it spells Malayalam's final consonants
_MOST_SECONDS = 300


class _Word(NamedTuple):
    text: str
    line: list[str]
    confidence: float
    edges: Pixels


class Reading(NamedTuple):
    words: list[list[_Word]]
    """Line by line, in pixels of the upright image."""
    languages: str = ""
    angle: float = 0
    is_photograph: bool = False
    lines: Sequence[Line] = ()
    rules: Sequence[Box] = ()
    unread: Sequence[Box] = ()
    """What looks like writing, and was not made out."""

    @property
    def characters(self) -> int:
        return sum(len(word.text) for line in self.words for word in line)

    @property
    def sure(self) -> int:
        """Count the characters in words of which Tesseract is sure."""
        return self.characters - sum(map(_unsure, self.words))

    @property
    def merit(self) -> int:
        return 2 * self.sure - self.characters

    @property
    def is_good(self) -> bool:
        return self.sure >= _GOOD_SHARE * self.characters

    @property
    def is_legible(self) -> bool:
        """Tell text from junk. A little junk is only specks, or the texture of a photograph."""
        specks = _MOST_SPECKS_IN_A_PHOTOGRAPH if self.is_photograph else _MOST_SPECKS
        return self.sure >= _LEAST_SHARE * self.characters or self.characters <= specks


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def how_to_install() -> str:
    command = {
        "darwin": "brew install tesseract tesseract-lang",
        "win32": "winget install UB-Mannheim.TesseractOCR",
    }
    usual = "sudo apt install tesseract-ocr, with tesseract-ocr-hin or the like for each language but English"
    return f"install Tesseract: {command.get(sys.platform, usual)}"


class Tesseract:
    """Reads the pages of one file, which messages call `name`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._installed = self._run(b"", "--list-langs").split()
        self._every_script = self._joined(" ".join(own.split()[0] for own in _LANGUAGES.values()))
        self._last: Reading | None = None

    def read(self, image: Image.Image, scale: float) -> Reading:
        """Read a page with `scale` pixels to each unit of the boxes, in more ways if that goes badly."""
        image = image.convert("L")
        if len(set(image.getextrema())) == 1:
            return Reading([])
        attempt = cache(partial(self._read, image))
        best = attempt(self._last.languages, self._last.angle) if self._last else None
        if not (best and best.is_good and best.sure):
            best = _best(best, attempt(*self._guess(image)))

        def in_all_its_scripts(reading: Reading) -> Reading:
            better = _best(reading, attempt(self._languages_for(image, reading), reading.angle))
            return reading if better is reading else in_all_its_scripts(better)

        best = in_all_its_scripts(best)
        if not best.is_legible and best.angle:
            best = _best(best, in_all_its_scripts(attempt(best.languages, 0)))
        self._last = best
        best = self._completed(best, image, scale)
        if abs(skew := _skew(best.words)) >= _LEAST_SKEW:
            level = self._completed(attempt(best.languages, best.angle + skew), image, scale)
            best = level if level.sure >= _GOOD_SHARE * best.sure else best
        return best

    def _completed(self, reading: Reading, image: Image.Image, scale: float) -> Reading:
        """Read what Tesseract passes over, as it does ruled tables and light print, and place it all."""
        from onoma.formats.documents.paged.ink import Ink  # SciPy is slow to load

        ink = Ink(upright := _turned(image, angle := reading.angle))
        # A table is read anew, row by row and without its rules.
        lines = _without(
            reading.words, lambda word: not reading.is_photograph and ink.is_in_table(word.edges)
        )
        if (unread := ink.words(without=_made_out(lines))) or lines != reading.words:
            rest = ink.image(without=_made_out(lines))
            rest = _only(rest, unread) if reading.is_photograph else rest  # or its texture would take minutes
            lines = _merged(lines, self._lines(rest, reading.languages, "--psm", "6"))
            unread = ink.words(without=_made_out(lines))
        # The axes of a box turn about the page's corner, which is then not the image's.
        corner = (complex(*upright.size) - complex(*image.size) * cmath.rect(1, -math.radians(angle))) / 2
        x, y = corner.real, corner.imag

        def placed(edges: Pixels) -> Box:
            left, top, right, bottom = edges
            return (left - x) / scale, (top - y) / scale, (right - x) / scale, (bottom - y) / scale, angle

        return reading._replace(
            words=lines,
            lines=list(_as_glyphs(lines, placed)),
            rules=list(map(placed, ink.rules)),
            unread=list(map(placed, unread)),
        )

    def _languages_for(self, image: Image.Image, reading: Reading) -> str:
        """Add the languages that make sense of the worst lines. A whole page in all of them is far slower."""
        worst = _worst_lines(_turned(image, reading.angle), reading.words)
        if not worst or set(self._every_script.split("+")) <= set(reading.languages.split("+")):
            return reading.languages
        words = self._words(worst, self._every_script, "--psm", "6")
        letters = (
            letter for word in words if word.confidence >= _SURE for letter in word.text if letter.isalpha()
        )
        scripts = Counter(unicodedata.name(letter, "?").split()[0].title() for letter in letters)
        found = [
            _LANGUAGES.get(script, "")
            for script, count in scripts.most_common()
            if count >= _FEWEST_LETTERS and script != "Latin"
        ]
        has_sense = any(3 * _unsure(line) < sum(len(word.text) for word in line) for line in reading.words)
        return self._joined(" ".join([reading.languages, *found] if has_sense else [*found, "eng"]))

    def _guess(self, image: Image.Image) -> tuple[str, int]:
        """Ask Tesseract for a page's languages and its angle. It is often wrong."""
        guess = self._run(
            _encoded(image), "-", "-", "--psm", "0", "-c", "min_characters_to_try=10", may_fail=True
        )
        found = re.search(r"Orientation in degrees: (\d+).*Script: (\w+)", guess, re.DOTALL)
        angle, script = (int(found[1]), found[2]) if found else (0, "Latin")
        return self._joined(f"{_LANGUAGES.get(script, '')} eng"), angle

    def _joined(self, languages: str) -> str:
        wanted = dict.fromkeys(re.split("[ +]", languages))
        return "+".join(own for own in wanted if own in self._installed) or "eng"

    def _read(self, image: Image.Image, languages: str, angle: float) -> Reading:
        lines = self._lines(_turned(image, angle), languages)
        return Reading(lines, languages, angle, not _is_paper(image))

    def _lines(self, image: Image.Image, languages: str, *options: str) -> list[list[_Word]]:
        words = self._words(image, languages, *options)
        return [list(line) for _, line in groupby(words, lambda word: word.line)]

    def _words(self, image: Image.Image, languages: str, *options: str) -> Iterator[_Word]:
        table = self._run(_encoded(image), "-", "-", "-l", languages, *options, "-c", "tessedit_create_tsv=1")
        for row in (line.split("\t") for line in table.split("\n")[1:]):
            if text := _UNTYPED.sub("", "".join(row[11:])).strip():
                text = _OLD_CHILLU.sub(lambda old: "ൺൻർൽൾൿ"["ണനരലളക".index(old[1])], text)
                left, top, width, height = map(int, row[6:10])
                yield _Word(text, row[2:5], float(row[10]), (left, top, left + width, top + height))

    def _run(self, image: bytes, *arguments: str, may_fail: bool = False) -> str:
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads cost more than they gain
        try:
            done = subprocess.run(
                ["tesseract", *arguments],
                input=image,
                capture_output=True,
                env=environment,
                timeout=_MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise InputError(
                f"{self._name}: Tesseract took over {_MOST_SECONDS} seconds for a page"
            ) from None
        if done.returncode and not may_fail:
            raise InputError(
                f"{self._name}: Tesseract failed: {' '.join(done.stderr.decode(errors='replace').split())}"
            )
        return done.stdout.decode(errors="replace")


def _best(first: Reading | None, second: Reading) -> Reading:
    return first if first and first.merit >= second.merit else second


def _turned(image: Image.Image, angle: float) -> Image.Image:
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def _skew(lines: list[list[_Word]]) -> float:
    """Measure the usual slope of the lines, to a quarter of a degree."""
    corners = [np.array([word.edges[2:] for word in line]).T for line in lines if len(line) > 4]
    slopes = [np.polyfit(xs, ys, 1)[0] for xs, ys in corners if np.ptp(xs)]
    return round(4 * math.degrees(math.atan(median(slopes or [0])))) / 4


def _is_paper(image: Image.Image) -> bool:
    """Say whether half of an image is of much the same gray."""
    return bool(2 * np.convolve(image.histogram(), np.ones(48)).max() > image.width * image.height)


def _unsure(words: list[_Word]) -> int:
    return sum(len(word.text) for word in words if word.confidence < _SURE)


def _worst_lines(image: Image.Image, lines: list[list[_Word]]) -> Image.Image | None:
    """Give an image of only the few lines with most characters that are in doubt."""
    worst = [line for line in sorted(lines, key=_unsure)[-_LINES_TRIED:] if _unsure(line) >= _FEWEST_LETTERS]
    sides = [zip(*(word.edges for word in line), strict=True) for line in worst]
    areas = [(min(lefts), min(tops), max(rights), max(bottoms)) for lefts, tops, rights, bottoms in sides]
    return _only(image, areas) if worst else None


def _only(image: Image.Image, areas: list[Pixels]) -> Image.Image:
    sample = Image.new("L", image.size, "white")
    for area in areas:
        sample.paste(image.crop(area), area)
    return sample


def _made_out(lines: list[list[_Word]]) -> list[Pixels]:
    return [word.edges for line in lines for word in _without_junk(line)]


def _without_junk(line: list[_Word]) -> list[_Word]:
    is_junk = median(word.confidence for word in line) < _JUNK
    return [word for word in line if word.confidence >= (_SURE if is_junk else _JUNK / 2)]


def _without(lines: list[list[_Word]], is_unwanted: Callable[[_Word], bool]) -> list[list[_Word]]:
    return [kept for line in lines if (kept := list(filterfalse(is_unwanted, line)))]


def _merged(lines: list[list[_Word]], more: list[list[_Word]]) -> list[list[_Word]]:
    """Put the words of a second reading in their places, instead of any junk that is there."""
    for new in (line for line in more if median(word.confidence for word in line) >= _SURE):
        lines, middle = _without(lines, partial(_is_under, new)), sum(new[0].edges[1::2]) / 2
        at = next((at for at, line in enumerate(lines) if line[0].edges[3] > middle), len(lines))
        if at < len(lines) and lines[at][0].edges[1] < middle:
            is_backwards = lines[at][0].edges > lines[at][-1].edges
            lines[at] = sorted(lines[at] + new, key=lambda word: word.edges, reverse=is_backwards)
        else:
            lines.insert(at, new)
    return lines


def _is_under(others: list[_Word], word: _Word) -> bool:
    left, top, right, bottom = word.edges
    edges = (other.edges for other in others if word.confidence < _SURE)
    return any(left < own[2] and own[0] < right and top < own[3] and own[1] < bottom for own in edges)


def _as_glyphs(lines: list[list[_Word]], placed: Callable[[Pixels], Box]) -> Iterator[Line]:
    """Make each word one glyph, whose box has room for the accents that Tesseract overlooks."""
    edges = [np.array([placed(word.edges) for word in line]) for line in lines]
    usual_height = median([bottom - top for own in edges for _, top, _, bottom, _ in own] or [0])
    for line, own in zip(lines, edges, strict=True):
        height, baseline = median(own[:, 3] - own[:, 1]), median(own[:, 3])
        em = 1.3 * (height if height > 1.6 * usual_height else usual_height) or 1
        yield [
            [
                Glyph(
                    word.text,
                    (left - em / 5, top - em / 4, right + em / 5, bottom + em / 8, angle),
                    left,
                    right,
                    baseline,
                    em,
                )
            ]
            for word, (left, top, right, bottom, angle) in zip(line, own, strict=True)
        ]


def _encoded(image: Image.Image) -> bytes:
    image.save(stream := io.BytesIO(), "PPM")
    return stream.getvalue()
