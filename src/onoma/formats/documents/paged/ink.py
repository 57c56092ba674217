"""Finding the print in an image, whatever its colours, so that none escapes OCR unnoticed."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from onoma.formats.documents.paged.words import Pixels

_LEAST_CONTRAST, _MOST_NOISE = 64, 16  # grays
_SMALLEST_LETTER, _USUAL_LETTER = 8, 24  # pixels
# These lengths are in heights of a letter. The line along the top of a Hindi word is no rule.
_GROUND, _UPRIGHT_RULE, _LEVEL_RULE, _TALLEST_LINE = 3, 3.5, 12, 5


class Ink:
    """Holds an image's print as black on white, without its grounds and its rules."""

    def __init__(self, image: Image.Image) -> None:
        heights = [
            bottom - top for _, top, _, bottom in _blots(_contrast(image, _USUAL_LETTER) > _LEAST_CONTRAST)
        ]
        self._letter = int(np.median([own for own in heights if own >= _SMALLEST_LETTER] or [_USUAL_LETTER]))
        self._contrast = _contrast(image, self._letter)
        inked = self._contrast > _LEAST_CONTRAST / 2
        upright = _runs(inked, (int(_UPRIGHT_RULE * self._letter), 1))
        self._contrast[upright | _runs(inked, (1, _LEVEL_RULE * self._letter))] = 0
        self.rules = _blots(upright)

    def is_in_table(self, word: Pixels) -> bool:
        """Say whether a word has a rule on each side, and a third one that no frame has."""
        x, y = sum(word[::2]) / 2, sum(word[1::2]) / 2
        walls = [left for left, top, _, bottom in self.rules if top < y < bottom]
        return len(walls) > 2 and min(walls) < x < max(walls)

    def image(self, without: Iterable[Pixels] = ()) -> Image.Image:
        image, margin = Image.fromarray(255 - self._contrast), self._letter // 4
        for left, top, right, bottom in without:
            image.paste(255, (left - margin, top - margin, right + margin, bottom + margin))
        return image

    def words(self, without: Iterable[Pixels]) -> list[Pixels]:
        """Find what looks like writing: a row of strokes on a plain ground."""
        contrast, words = 255 - np.asarray(self.image(without)), []
        inked = contrast > _LEAST_CONTRAST
        for left, top, right, bottom in _blots(ndimage.maximum_filter(inked, (1, self._letter))):
            own, height = np.s_[top:bottom, left:right], bottom - top
            if (
                max(self._letter / 2, _SMALLEST_LETTER)
                <= height
                <= min(_TALLEST_LINE * self._letter, right - left)
            ):
                strokes = np.count_nonzero(np.diff(inked[own]), axis=1) / 2
                if np.median(strokes) >= 3 and (contrast[own] < _MOST_NOISE).mean() > 0.5:
                    words.append((left, top, right, bottom))
        return words


def _contrast(image: Image.Image, letter: int) -> np.ndarray:
    """Give each pixel's distance from the gray that is usual around it."""
    step = max(round(_GROUND * letter / 11), 1)
    small = image.resize((image.width // step + 1, image.height // step + 1), Image.Resampling.NEAREST)
    ground = small.filter(ImageFilter.MedianFilter(11))
    # The edge of a ground is known only to within a step, so either side's gray will do there.
    darkest, lightest = (
        np.asarray(ground.filter(own(3)).resize(image.size, Image.Resampling.NEAREST))
        for own in (ImageFilter.MinFilter, ImageFilter.MaxFilter)
    )
    gray = np.asarray(image)
    contrast: np.ndarray = np.maximum(gray, darkest) - np.minimum(gray, lightest)
    return contrast


def _runs(inked: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Mark the straight runs of ink that are at least of a size, with their blurred edges."""
    runs: np.ndarray = ndimage.maximum_filter(ndimage.minimum_filter(inked, size), np.add(size, 4))
    return runs


def _blots(inked: np.ndarray) -> list[Pixels]:
    found = ndimage.find_objects(ndimage.label(inked, np.ones((3, 3)))[0])
    return [(across.start, down.start, across.stop, down.stop) for down, across in found]
