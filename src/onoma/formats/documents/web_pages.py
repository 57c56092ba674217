"""The text of an HTML page, without its markup."""

import re
import warnings
from collections.abc import Callable
from html import escape
from html.parser import HTMLParser

from onoma.doc import Doc
from onoma.errors import InputWarning
from onoma.formats.documents.blocks import TablePlace, from_blocks
from onoma.formats.documents.charsets import decode_declared
from onoma.formats.files import decode, refuse_nul

_UNSEEN = ("script", "style", "template", "iframe", "noembed", "noframes", "rt", "rp")
_BLOCKS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section
    summary svg table td text textarea th title tr ul
    """.split()
)
# The tags of a copy. With no attributes but a cell's size, they can load nothing and hide nothing.
_KEPT_TAGS = frozenset(
    """
    b blockquote br caption center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i li ol p pre s small strong
    sub sup table td th title tr u ul
    """.split()
)
_SPANS = ("colspan", "rowspan")
_FRAMES = ("iframe", "frame", "object", "embed")
_FIELDS_WITHOUT_TEXT = ("hidden", "password", "checkbox", "radio", "range", "color")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_DECLARATION = re.compile(
    rb"""<(?:meta\b[^<>]*charset|\?xml\b[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
_DECLARATION_REACH = 1 << 16
_ENDLESS_ENTITY = re.compile(r"&#\d{100,};?")  # Python refuses to convert so many digits
_PAGE_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+)?html[\s>]", re.IGNORECASE)


def starts_as_page(text: str) -> bool:
    """A page that comes through a pipe has no name to tell by."""
    return bool(_PAGE_START.match(text))


def markup_of(data: bytes, name: str, encoding: str, charset: str = "") -> str:
    """Decode a page by the `charset` of its mail, or else by its own declaration."""
    if not charset and (declared := _DECLARATION.search(data, 0, _DECLARATION_REACH)):
        charset = re.sub("(?i)utf-16.*", "utf-8", declared[1].decode())  # or this could not have been found
    markup = decode_declared(data, charset, name, encoding) if charset else decode(data, name, encoding)
    refuse_nul(markup, name, encoding)
    return markup


def read(markup: str, name: str) -> Doc:
    """Read the text that a browser shows, and warn of any that it would fetch or build."""
    parser = _TextParser(markup)
    doc = from_blocks((("".join(pieces), place) for pieces, place in parser.blocks), "html")
    if passed_over := sorted(parser.passed_over - ({"scripts"} if doc.text else set())):
        cause = f"{name}: any text in its {' and '.join(passed_over)} was passed over"
        warnings.warn(InputWarning(cause), stacklevel=1)
    return doc


def rewritten(markup: str, text: str, edited: Callable[[int, int], str]) -> str:
    """Build a page anew from bare tags and its `text`, each stretch of which is given by `edited`."""
    written, end = ['<!DOCTYPE html>\n<meta charset="utf-8">\n'], 0
    for piece, is_tag in _TextParser(markup).shown:
        if not is_tag and (words := piece.strip()):
            start = text.index(words, end)
            end = start + len(words)
            piece = piece.replace(words, escape(edited(start, end), quote=False), 1)
        written.append(piece)
    return "".join(written)


class _TextParser(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.shown: list[
            tuple[str, bool]
        ] = []  # the pieces of text and the tags of a copy, and which each is
        self.passed_over: set[str] = set()
        self.blocks: list[tuple[list[str], TablePlace | None]] = [([], None)]
        self._tables: list[TablePlace] = []  # the open cell of each open table
        self._next_column = 0
        self._unseen: list[str] = []
        self._keeps_spaces = False
        self.feed(_ENDLESS_ENTITY.sub("\ufffd", markup))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: value or "" for key, value in attrs}
        self._keep_tag(
            "<", tag, "".join(f" {key}={given[key][:3]}" for key in _SPANS if given.get(key, "").isdecimal())
        )
        if tag in _FRAMES and not self._unseen:
            self.passed_over.add("frames")
        if tag in ("img", "input") and given.get("type", "").lower() not in _FIELDS_WITHOUT_TEXT:
            if (text := given.get("value") or given.get("alt")) and not self._unseen:
                self._open_block()
                self.handle_data(f" {text} ")
                self._open_block()
        elif tag in _UNSEEN:
            if tag == "template" or tag not in self._unseen:  # the others do not nest
                self._unseen.append(tag)
        elif tag == "br":
            self.blocks[-1][0].append("\n")
        elif tag in _BLOCKS and not self._unseen:
            self._follow_table(tag, given.get("colspan", ""))
            self._open_block()
            if tag == "pre":
                self._keeps_spaces = True

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN and tag in self._unseen:
            while self._unseen.pop() != tag:
                pass
        elif tag == "ruby" or tag in _BLOCKS:  # a reading aid need not be closed
            while self._unseen and self._unseen[-1] in ("rt", "rp"):
                self._unseen.pop()
        if tag != "br":
            self._keep_tag("</", tag)
        if tag in _BLOCKS and not self._unseen:
            if tag == "table" and self._tables:
                self._tables.pop()
                self._next_column = self._tables[-1].column + 1 if self._tables else 0
            self._open_block()
            if tag == "pre":
                self._keeps_spaces = False

    def handle_data(self, data: str) -> None:
        pieces = self.blocks[-1][0]
        if not self._keeps_spaces:
            data = _SPACES.sub(" ", data)
            if pieces and pieces[-1].endswith((" ", "\n")):
                data = data.lstrip(" ")
        if self._unseen and data.strip() and self._unseen[0] in ("script", "template"):
            self.passed_over.add(f"{self._unseen[0]}s")
        elif data and not self._unseen:
            # A style sheet parts "Baker" from "2 hours ago", though no space stands between them.
            if pieces and pieces[-1][-1:].islower() and (data[0].isupper() or data[0].isdigit()):
                data = f" {data}"
            pieces.append(data.replace("\xad", ""))  # a soft hyphen is not shown
            self.shown.append((pieces[-1], False))

    def _keep_tag(self, opening: str, tag: str, attributes: str = "") -> None:
        if not self._unseen and tag != "body" and (tag in _KEPT_TAGS or tag in _BLOCKS):
            self.shown.append((f"{opening}{tag if tag in _KEPT_TAGS else 'div'}{attributes}>", True))

    def _follow_table(self, tag: str, width: str) -> None:
        if tag == "table":
            self._tables.append(TablePlace(len(self.blocks), -1, -1))
        elif tag == "tr" and self._tables:
            self._tables[-1], self._next_column = self._tables[-1]._replace(row=self._tables[-1].row + 1), 0
        elif tag in ("td", "th") and self._tables:
            self._tables[-1] = self._tables[-1]._replace(column=self._next_column)
            self._next_column += int(width[:4]) if width.isdecimal() else 1

    def _open_block(self) -> None:
        self.blocks.append(([], self._tables[-1] if self._tables and self._tables[-1].column >= 0 else None))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers do. The standard library's own raises an AssertionError at "<![ if"."""
        return self.parse_bogus_comment(i)
