"""Telling a line that was wrapped from one that ends a heading, an item or a paragraph."""

import re
from itertools import takewhile

from onoma.text.abbreviations import is_abbreviation

_BREAK = re.compile(r"\r{0,2}\n|[\r\v\x85\u2028]|([\f\u2029])")
_BULLET = re.compile(r"[•◦▪‣●#|]|(?:[-*+–]|\d{1,2}[.)]|[a-z]\))\s")
_STOP = re.compile(r"[!?।॥۔؟。！？։።។။]|\.(?![^\s\"'”’»)])")

_NEIGHBOURS = 3
_WIDEST_WRAP = 160
_WIDEST_ITEM = 50
_WORDS_IN_TITLE = 6


def breaks_sentence(text: str, gap_start: int, gap_end: int, splits_items: bool) -> bool:
    """Whether the space between two tokens ends a sentence, going by the layout of the lines around it."""
    first = _BREAK.search(text, gap_start, gap_end)
    if not first:
        return False
    if first[1] or _BREAK.search(text, first.end(), gap_end):
        return True
    reach = 2 * _WIDEST_WRAP
    above = _paragraph(text[max(0, gap_start - reach) : gap_start].splitlines()[: -_NEIGHBOURS - 1 : -1])
    below = _paragraph(text[gap_end : gap_end + reach].splitlines()[:_NEIGHBOURS])
    return not _is_wrapped(above, below)


def _paragraph(lines: list[str]) -> list[str]:
    return list(takewhile(bool, map(str.strip, lines)))


def _is_wrapped(above: list[str], below: list[str]) -> bool:
    """Both lists start at the break and run away from it."""
    line, following = above[0], below[0]
    if _BULLET.match(following) or line[0] == "#" or "\t" in line:
        return False
    if line[-1] in ",-‐":
        return True
    width = max(map(len, above + below))
    # A wrapped line is full: the next word would not have fitted on it.
    fullness = (len(line) + 1 + len(following.partition(" ")[0])) / width
    is_title = _is_title(line)
    if not any(map(_has_sentence_end, below)):
        if width <= _WIDEST_ITEM:
            if len(above + below) == 2:
                return not is_title and len(line.split()) > 2
            # Items differ in length, and the lines of a narrow column hardly do.
            return len(line.split()) > 3 and min(map(len, above + below[:-1])) >= 0.65 * width
        if fullness < 0.8:
            return False
    if following[0].islower() and not line.islower():
        return True
    if _is_item(line) and any(map(_is_item, [following, *above[1:2]])):
        return False
    if width > _WIDEST_WRAP:
        return False
    # A short line among short ones says little, unless it also looks like a heading.
    return fullness >= 0.5 or width < (30 if is_title else 70)


def _is_title(line: str) -> bool:
    words = line.split(maxsplit=_WORDS_IN_TITLE)
    return len(words) <= _WORDS_IN_TITLE and not any(word.islower() for word in words)


def _is_item(line: str) -> bool:
    return _is_title(line) and line.istitle() and line[-1] != "," and not _has_sentence_end(line)


def _has_sentence_end(line: str) -> bool:
    return any(
        stop[0] != "." or not is_abbreviation(line[: stop.start()].rpartition(" ")[2].rpartition(".")[2])
        for stop in _STOP.finditer(line)
    )
