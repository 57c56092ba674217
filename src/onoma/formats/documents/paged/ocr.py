"""Reading the image of a page with Tesseract, in whichever script and way up it is."""

import io
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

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
_SURE = 60  # Tesseract's confidence in a word, of 100
_GOOD_SHARE, _LEAST_SHARE, _FEWEST_CHARACTERS = 0.9, 0.6, 12
_MOST_SECONDS = 300


class Reading(NamedTuple):
    lines: list[Line]
    sure: int
    """How many of its characters lie in words of which Tesseract is sure."""
    characters: int

    @property
    def is_good(self) -> bool:
        return self.sure >= _GOOD_SHARE * self.characters

    @property
    def is_legible(self) -> bool:
        """Tell text from junk. A photograph gives a few specks, and counts as having no text."""
        return self.sure >= _LEAST_SHARE * self.characters or self.characters < _FEWEST_CHARACTERS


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
        self._last: tuple[str, int] | None = None

    def read(self, image: Image.Image, scale: float) -> Reading:
        """Read a page that has `scale` pixels to each unit of the boxes."""
        image, readings = image.convert("L"), dict[tuple[str, int], Reading]()
        darkest, lightest = image.getextrema()
        if darkest == lightest:
            return Reading([], 0, 0)
        for setting in self._settings(image):
            if setting not in readings:
                readings[setting] = reading = self._read(image, scale, *setting)
                if reading.is_good and reading.sure:
                    break
        self._last = max(readings, key=lambda own: 2 * readings[own].sure - readings[own].characters)
        return readings[self._last]

    def _settings(self, image: Image.Image) -> Iterator[tuple[str, int]]:
        """Give languages and angles to try, the cheapest first. Tesseract's guess at a script is often wrong."""
        if self._last:
            yield self._last
        guess = self._run(
            _encoded(image), "-", "-", "--psm", "0", "-c", "min_characters_to_try=10", may_fail=True
        )
        found = re.search(r"Orientation in degrees: (\d+).*Script: (\w+)", guess, re.DOTALL)
        angle, script = (int(found[1]), found[2]) if found else (0, "Latin")
        yield self._joined(f"{_LANGUAGES.get(script, '')} eng"), angle
        one_of_each = self._joined(" ".join(own.split()[0] for own in _LANGUAGES.values()) + " mar")
        yield one_of_each, angle
        yield one_of_each, 0

    def _joined(self, languages: str) -> str:
        return "+".join(own for own in dict.fromkeys(languages.split()) if own in self._installed) or "eng"

    def _read(self, image: Image.Image, scale: float, languages: str, angle: int) -> Reading:
        upright = image.rotate(angle, expand=True)
        table = self._run(_encoded(upright), "-", "-", "-l", languages, "-c", "tessedit_create_tsv=1")
        rows = [
            row for line in table.splitlines()[1:] if len(row := line.split("\t")) == 12 and row[11].strip()
        ]
        # The axes of a box turn about the page's corner, which is then not the image's.
        x, y = upright.width * (angle in (180, 270)), upright.height * (angle in (90, 180))
        usual_height, lines = median([int(row[9]) for row in rows] or [0]) / scale, []
        for _, line in groupby(rows, lambda row: row[2:5]):
            words = [
                (
                    row[11].replace("\u200c", "") or "?",
                    (int(row[6]) - x) / scale,
                    (int(row[7]) - y) / scale,
                    int(row[8]) / scale,
                    int(row[9]) / scale,
                )
                for row in line
            ]
            own_height = median(height for *_, height in words)
            em = 1.3 * (own_height if own_height > 1.6 * usual_height else usual_height)
            baseline = median(top + height for _, _, top, _, height in words)
            lines.append(
                [
                    [
                        Glyph(
                            text,
                            (
                                left - em / 8,
                                top - em / 8,
                                left + width + em / 8,
                                top + height + em / 8,
                                angle,
                            ),
                            left,
                            left + width,
                            baseline,
                            em,
                        )
                    ]
                    for text, left, top, width, height in words
                ]
            )
        sure = sum(len(row[11]) for row in rows if float(row[10]) >= _SURE)
        return Reading(lines, sure, sum(len(row[11]) for row in rows))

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


def _encoded(image: Image.Image) -> bytes:
    image.save(stream := io.BytesIO(), "PPM")
    return stream.getvalue()
