"""The text of an HTML page, without its markup."""

import codecs
import re
from html.parser import HTMLParser

from onoma.doc import Doc
from onoma.formats.documents.blocks import TablePlace, from_blocks

_UNSEEN = ("script", "style", "template", "iframe", "noembed", "noframes", "rt", "rp")
_BLOCKS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section
    summary svg table td text textarea th title tr ul
    """.split()
)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_DECLARATION = re.compile(
    rb"""<(?:meta\b[^<>]*charset|\?xml\b[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
_DECLARATION_REACH = 1 << 16
_WIDER = {
    **{"iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030", "shift_jis": "cp932"},
    **{"euc_kr": "cp949", "windows-874": "cp874", "iso-8859-8-i": "iso8859-8"},
}
_ENDLESS_ENTITY = re.compile(r"&#\d{100,};?")  # Python refuses to convert so many digits
_PAGE_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+)?html[\s>]", re.IGNORECASE)


def starts_as_page(text: str) -> bool:
    """A page that comes through a pipe has no name to tell by."""
    return bool(_PAGE_START.match(text))


def page_codec(data: bytes) -> str | None:
    declared = _DECLARATION.search(data, 0, _DECLARATION_REACH)
    return declared_codec(declared[1].decode()) if declared else None


def declared_codec(charset: str) -> str | None:
    """What browsers and mail programs mean by a charset's name. None for ASCII, which says nothing."""
    try:
        "".encode(name := _WIDER.get(charset.lower(), charset))
        codec = codecs.lookup(name).name
    except (LookupError, ValueError):
        return None
    return None if codec == "ascii" else _WIDER.get(codec, codec)


def read(markup: str) -> Doc:
    """Read the text that a browser shows."""
    parser = _TextParser()
    parser.feed(_ENDLESS_ENTITY.sub("\ufffd", markup))
    parser.close()
    return from_blocks((("".join(pieces), place) for pieces, place in parser.blocks), "html")


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[tuple[list[str], TablePlace | None]] = [([], None)]
        self._tables: list[TablePlace] = []  # the open cell of each open table
        self._next_column = 0
        self._unseen: list[str] = []
        self._keeps_spaces = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            if tag == "template" or tag not in self._unseen:  # the others do not nest
                self._unseen.append(tag)
        elif tag == "br":
            self.blocks[-1][0].append("\n")
        elif tag in _BLOCKS and not self._unseen:
            self._follow_table(tag, dict(attrs).get("colspan") or "")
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
        if data and not self._unseen:
            # A style sheet parts "Baker" from "2 hours ago", though no space stands between them.
            if pieces and pieces[-1][-1:].islower() and (data[0].isupper() or data[0].isdigit()):
                pieces.append(" ")
            pieces.append(data.replace("\xad", ""))  # a soft hyphen is not shown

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
