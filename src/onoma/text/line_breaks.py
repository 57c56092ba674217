"""Telling a wrapped line or a wide space from the end of a heading, an item, a cell or a paragraph."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

import regex

from onoma.text.abbreviations import is_abbreviation

_BREAK = re.compile(r"\r{0,2}\n|[\r\v\x85\u2028]|([\f\u2029])")
_BULLET = re.compile(r"[•◦▪‣●#|]|(?:[-*+–]|\d{1,2}[.)]|[a-z]\))\s")
_STOP = re.compile(r"[!?।॥۔؟。！？։።។။]|\.(?![^\s\"'”’»)])")
_ANY_BULLET = regex.compile(
    r"[•◦‣·→⇒\p{So}\p{Co}]|[-*+–—][\s\p{Lu}]|\(\w{1,3}\)\s|\d{1,3}[.)](?!\d)|[a-z]\)\s"
)
_FIELD = regex.compile(r"[\w.'/()-]+(?: [\w.'/()-]+){0,2} ?[:：](?:\s|$)")
_CONTACT = re.compile(r"\S+@\S+|(?:https?://|www\.)\S+|[+(\d][\d ()/.-]{6,}\d")
_SMALL_WORD_BELOW = regex.compile(r" ?\r?\n *\p{Ll}+,? \w")
_SPACES = re.compile(r"(?<=\S) +(?=\S)")
PARTICLES = frozenset(
    """
    de del della dei degli di da das do dos du des la las le les los y e et van von der den ten ter te het
    't zu zur und am an op aan af av al el bin binti bint ibn ben of the and for on upon
    """.split()
)

_NEIGHBOURS = 3
_FAR_NEIGHBOURS = 12
_NARROWEST_WRAP = 30
_WORDS_IN_ITEM = 7
_LONE_COLUMN_GAP = 4
_WIDEST_WRAP = 160
_WIDEST_ITEM = 50
_WORDS_IN_TITLE = 6
_REACH = 2 * _WIDEST_WRAP


def breaks_sentence(text: str, gap_start: int, gap_end: int, splits_items: bool) -> bool:
    """Whether the space between two tokens ends a sentence, going by the layout of the lines around it."""
    if splits_items and text.find("\t", gap_start, gap_end) >= 0:
        return True
    if splits_items and _is_plainly_wrapped(text, gap_start):
        return False
    first = _BREAK.search(text, gap_start, gap_end)
    if not first:
        return splits_items and gap_end - gap_start > 1 and _parts_columns(text, gap_start, gap_end)
    if first[1] or _BREAK.search(text, first.end(), gap_end):
        return True
    above = _paragraph(text[max(0, gap_start - _REACH) : gap_start].splitlines()[: -_NEIGHBOURS - 1 : -1])
    below = _paragraph(text[gap_end : gap_end + _REACH].splitlines()[:_FAR_NEIGHBOURS])
    if not _is_wrapped(above, below[:_NEIGHBOURS]):
        return True
    return splits_items and (_is_row(above[0], below[0]) or _is_listed(above, below))


def _is_plainly_wrapped(text: str, gap_start: int) -> bool:
    """A quick answer for most breaks in prose: a long line with a capital goes on with a small letter."""
    if not _SMALL_WORD_BELOW.match(text, gap_start):
        return False
    line = text[max(0, gap_start - _REACH) : gap_start].rpartition("\n")[2]
    return _WIDEST_ITEM < len(line) <= _WIDEST_WRAP and line != line.lower() and _is_plain(line)


def _is_plain(line: str) -> bool:
    return line[0] != "#" and line[-1] != ":" and line.isprintable() and "   " not in line.lstrip()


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


def _is_listed(above: list[str], below: list[str]) -> bool:
    """The lists that `_is_wrapped` misses. That stays as it is, because format 1 depends on it."""
    line, following = above[0], below[0]
    lines, at = above[::-1] + below[:_NEIGHBOURS], len(above) - 1
    width = max((len(item) for item in lines if " " in item), default=1)
    # How full each line but the last would be with the next word.
    fullness = [(len(item) + 1 + len(after.partition(" ")[0])) / width for item, after in pairwise(lines)]
    if _is_marked_off(line, following, has_room=fullness[at] < 0.8):
        return True
    if len(line.split(maxsplit=_WORDS_IN_ITEM)) > _WORDS_IN_ITEM:
        return len(lines) > 2 and _open_alike(lines) and not any(map(_has_sentence_end, below))
    # Prose has one short line at most, so this line is an item even if it is the longest.
    is_short = [
        share < 0.8 and len(item) <= _WIDEST_ITEM and not _has_sentence_end(item)
        for share, item in zip(fullness, lines, strict=False)
    ]
    if sum(is_short[max(at - 1, 0) : at + 3]) > 1 and any(is_short[at : at + 2]):
        return True
    if not any(map(_has_sentence_end, below)):
        return _is_unpunctuated_list(lines, at, fullness)
    if _is_caseless(line):
        is_narrow = width < _NARROWEST_WRAP and len(lines) > 2
        return is_narrow and not any(map(_has_sentence_end, above + below[:-1]))
    leads_list = [_is_name(item) or item[-1] == ":" or bool(_FIELD.match(item)) for item in above]
    is_column = len(lines) > 2 and min(fullness) > 0.9 and not all(leads_list)
    precedes_item = _is_name(following) and not _has_sentence_end(following)
    return not is_column and _is_name(line) and (any(leads_list[1:2]) or precedes_item)


def _is_marked_off(line: str, following: str, has_room: bool) -> bool:
    """By bullets, labels or punctuation. `has_room` says that the next word would have fitted on the line."""
    bullets = _ANY_BULLET.match(line), _ANY_BULLET.match(following)
    fields = _FIELD.match(line), _FIELD.match(following)
    if all(bullets) or all(fields) or (line[-1] == ":" and _is_name(following)):
        return True
    return has_room and any([*bullets, *fields, line[-1] in ",;:", _CONTACT.fullmatch(following)])


def _is_unpunctuated_list(lines: list[str], at: int, fullness: list[float]) -> bool:
    """No sentence ends for a long way, so only evenly filled lines speak for prose."""
    line, following = lines[at : at + 2]
    if _is_name(line) and (_is_name(following) or _CONTACT.fullmatch(following)):
        return True
    if len(lines) == 2:
        return _is_caseless(line) and len(line) <= _WIDEST_ITEM and len(line.split()) < _WORDS_IN_TITLE
    if _open_alike(lines):
        return True
    items = [
        (item, share) for item, share in zip(lines, fullness, strict=False) if not _has_sentence_end(item)
    ]
    if any(share <= 0.9 or item[-1] == ":" for item, share in items):
        return True
    return _is_caseless(line) and max(len(item.split()) for item in lines) < _WORDS_IN_TITLE


def _open_alike(lines: list[str]) -> bool:
    return all(line[0].isupper() and not line.isupper() for line in lines)


def _is_caseless(line: str) -> bool:
    return line == line.lower() or line.isupper()


def _is_name(line: str) -> bool:
    """Whether a line is a few capitalised words, with any particles between them."""
    words = line.split(maxsplit=_WORDS_IN_ITEM)
    if len(words) > _WORDS_IN_ITEM or _is_caseless(line) or words[-1].islower():
        return False
    return all(word in PARTICLES for word in words if word.islower())


class _Row(NamedTuple):
    starts: frozenset[int]
    """The columns at which a word follows several spaces, other than after the end of a sentence."""
    is_even: bool
    """Whether its spaces differ no more than in justified text."""


@lru_cache(maxsize=64)
def _row(line: str) -> _Row:
    gaps = [gap for gap in _SPACES.finditer(line) if line[gap.start() - 1] not in ".!?।"]
    widths = [len(gap[0]) for gap in gaps]
    starts = frozenset(gap.end() for gap in gaps if len(gap[0]) > 1 and line[gap.end()].isalpha())
    return _Row(starts, max(widths, default=0) - min(widths, default=0) < 2)


def _parts_columns(text: str, gap_start: int, gap_end: int) -> bool:
    """Whether spaces within a line stand between the cells of a table."""
    *above, before = text[max(0, gap_start - _REACH) : gap_start].splitlines()
    after, *below = text[gap_end : gap_end + _REACH].splitlines()
    line = before + " " * (gap_end - gap_start) + after
    if len(line) > _WIDEST_WRAP:
        return False
    if any(_are_aligned(line, other, len(line) - len(after)) for other in above[-2:] + below[:2]):
        return True
    if gap_end - gap_start < _LONE_COLUMN_GAP or _row(line).is_even or _has_sentence_end(line):
        return False
    # One word on either side may be half of a name in badly spaced text.
    cells = before.rpartition("  ")[2], after.partition("  ")[0]
    return all(1 < len(cell.split()) <= _WORDS_IN_ITEM for cell in cells) or _FIELD.match(after) is not None


def _are_aligned(line: str, other: str, column: int) -> bool:
    """Whether both lines are rows of one table, with a cell at this column. A row may have empty cells."""
    if other[max(column - 2, 0) : column] != "  " or not other[column : column + 1].strip():
        return False
    row, theirs = _row(line), _row(other)
    if row.is_even and theirs.is_even and not all(map(_is_name, (line, other))):
        return False
    return bool(theirs.starts) and (row.starts <= theirs.starts or theirs.starts <= row.starts)


def _is_row(line: str, following: str) -> bool:
    """Whether the following line is a row of a table, so that nothing was wrapped on to it."""
    if "  " not in following:
        return "\t" in following
    return "\t" in following or any(_are_aligned(line, following, column) for column in _row(line).starts)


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
