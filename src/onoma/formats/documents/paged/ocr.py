"""Reading the image of a page with Tesseract, in whichever script and way up it is."""

import io
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

from onoma.errors import InputError
from onoma.formats.documents.paged.words import Glyph, Line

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
_SURE = 75  # Tesseract's confidence in a word, of 100
_GOOD_SHARE, _LEAST_SHARE = 0.8, 0.5
_MOST_SPECKS, _MOST_SPECKS_IN_A_PHOTOGRAPH = 12, 150  # characters
_LINES_TRIED, _FEWEST_LETTERS = 4, 6
_UNTYPED = re.compile("[\u200c\u200e\u200f]")  # which it adds to Tamil, Telugu and Arabic words
_MOST_SECONDS = 300


class _Word(NamedTuple):
    text: str
    line: list[str]
    confidence: float
    edges: tuple[int, int, int, int]


class Reading(NamedTuple):
    lines: list[Line]
    sure: int
    """How many of its characters lie in words of which Tesseract is sure."""
    characters: int
    languages: str = ""
    angle: int = 0
    worst_lines: Image.Image | None = None
    is_photograph: bool = False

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
            return Reading([], 0, 0)
        attempt = cache(partial(self._read, image, scale))
        best = attempt(self._last.languages, self._last.angle) if self._last else None
        if not (best and best.is_good and best.sure):
            best = _best(best, attempt(*self._guess(image)))
        best = _best(best, attempt(self._languages_for(best), best.angle))
        if not best.is_legible:
            upright = attempt(best.languages, 0)
            best = _best(best, attempt(self._languages_for(upright), 0))
        self._last = best
        return best

    def _languages_for(self, reading: Reading) -> str:
        """Add the languages that make sense of the worst lines. A whole page in all of them is far slower."""
        if not reading.worst_lines or set(self._every_script.split("+")) <= set(reading.languages.split("+")):
            return reading.languages
        words = self._words(reading.worst_lines, self._every_script, "--psm", "6")
        letters = (
            letter for word in words if word.confidence >= _SURE for letter in word.text if letter.isalpha()
        )
        scripts = Counter(unicodedata.name(letter, "?").split()[0].title() for letter in letters)
        found = [
            _LANGUAGES.get(script, "")
            for script, count in scripts.most_common()
            if count >= _FEWEST_LETTERS and script != "Latin"
        ]
        return self._joined(" ".join([reading.languages, *found] if reading.is_legible else [*found, "eng"]))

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

    def _read(self, image: Image.Image, scale: float, languages: str, angle: int) -> Reading:
        upright = image.rotate(angle, expand=True)
        words = list(self._words(upright, languages))
        lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
        # The axes of a box turn about the page's corner, which is then not the image's.
        corner = upright.width * (angle in (180, 270)), upright.height * (angle in (90, 180))
        characters = sum(len(word.text) for word in words)
        placed = list(_placed(lines, corner, scale, angle))
        sure, worst = characters - _unsure(words), _worst_lines(upright, lines)
        return Reading(placed, sure, characters, languages, angle, worst, not _is_paper(image))

    def _words(self, image: Image.Image, languages: str, *options: str) -> Iterator[_Word]:
        table = self._run(_encoded(image), "-", "-", "-l", languages, *options, "-c", "tessedit_create_tsv=1")
        for row in (line.split("\t") for line in table.split("\n")[1:]):
            if text := _UNTYPED.sub("", "".join(row[11:])).strip():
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


def _is_paper(image: Image.Image) -> bool:
    """Say whether half of an image is of much the same gray."""
    return bool(2 * np.convolve(image.histogram(), np.ones(48)).max() > image.width * image.height)


def _unsure(words: list[_Word]) -> int:
    return sum(len(word.text) for word in words if word.confidence < _SURE)


def _worst_lines(image: Image.Image, lines: list[list[_Word]]) -> Image.Image | None:
    """Give an image of only the few lines with most characters that are in doubt."""
    worst = [line for line in sorted(lines, key=_unsure)[-_LINES_TRIED:] if _unsure(line) >= _FEWEST_LETTERS]
    sample = Image.new("L", image.size, "white")
    for line in worst:
        lefts, tops, rights, bottoms = zip(*(word.edges for word in line), strict=True)
        edges = min(lefts), min(tops), max(rights), max(bottoms)
        sample.paste(image.crop(edges), edges)
    return sample if worst else None


def _placed(lines: list[list[_Word]], corner: tuple[int, int], scale: float, angle: int) -> Iterator[Line]:
    """Make each word one glyph, whose box has room for the accents that Tesseract overlooks."""
    edges = [(np.array([word.edges for word in line]) - corner * 2) / scale for line in lines]
    usual_height = median([bottom - top for own in edges for _, top, _, bottom in own] or [0])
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
            for word, (left, top, right, bottom) in zip(line, own, strict=True)
        ]


def _encoded(image: Image.Image) -> bytes:
    image.save(stream := io.BytesIO(), "PPM")
    return stream.getvalue()
