"""Undoing the escapes that logs, links and dumps leave in a text, so that no later step meets them."""

import binascii
import html
import json
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from onoma.doc import Doc, Piece, SourceMap

_ESCAPE = re.compile(
    r"""(?x) (?= [\\%=&\x1b] ) (?:
      (?P<colour> (?: \x1b | \\u001[bB] | \\x1[bB] | \\033 ) \[ [\d;]{0,40} [mK] )
    | (?P<kept> \\\\ (?! u[\da-fA-F]{4} ) )
    | \\? (?P<json> \\u[dD][89abAB][\da-fA-F]{2} \\u[dD][c-fC-F][\da-fA-F]{2}
                 | \\u (?![dD][89a-fA-F]) [\da-fA-F]{4} )
    | (?P<control> \\[nrt"/] )
    | (?P<bytes> %[2-7][\da-fA-F]
               | (?: % | = | \\x ) [c-fC-F][\da-fA-F] (?: (?: % | = | \\x ) [89abAB][\da-fA-F] ){1,3} )
    | (?P<entity> &\#?\w{1,32}; ) )
    """
)
# In C:\Users\tom and CORP\nsmith, a backslash is just that.
_PATH = re.compile(r"""(?:(?<![^\W_])[A-Za-z]:(?:\\[^\s"]*)?|\\\\[^\s"]*|%\w+%[^\s"]*|\b[A-Z]{3,})\Z""")
_PATH_REACH = _BASE64_REACH = 200
_BASE64_CHARACTERS = string.ascii_letters + string.digits + "+/"
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z\d][A-Z])")  # a quick test, which base64 passes
_BASE64 = re.compile(r"(?:[A-Za-z\d+/]{60,}+\r?\n)*+(?:[A-Za-z\d+/]{16,}+|(?<=\n)[A-Za-z\d+/]*+)=?=?")


def unescaped(doc: Doc, *, with_base64: bool = False) -> Doc:
    """Give the document with a character for each escape, and without a terminal's colour codes.

    With `with_base64`, each run of that is read too, if it spells text. It is then one piece of the source.
    """
    if with_base64:
        doc = _replaced(doc, _base64_pieces(doc.text))
    text = doc.text
    if "\\" in text or "%" in text or "&" in text or "=" in text or "\x1b" in text:
        doc = _replaced(doc, _escapes(text))
    return doc


def _replaced(doc: Doc, replacements: Iterator[Piece]) -> Doc:
    pieces: list[Piece] = []
    copied = 0
    for piece in replacements:
        pieces += [(doc.text[copied : piece[1]], copied, piece[1]), piece]
        copied = piece[2]
    if not pieces:
        return doc
    step = SourceMap(doc.text, [*pieces, (doc.text[copied:], copied, len(doc.text))])
    return replace(
        doc,
        text=step.text,
        maps=(step, *doc.maps),
        cells=[
            cell._replace(start=step.in_text(cell.start), end=step.in_text(cell.end)) for cell in doc.cells
        ],
        page_starts=list(map(step.in_text, doc.page_starts)),
    )


def _escapes(text: str) -> Iterator[Piece]:
    for escape in _ESCAPE.finditer(text):
        with suppress(UnicodeError):  # it only looked like one
            if (meaning := _meaning(escape)) != escape[0]:
                yield meaning, *escape.span()


def _meaning(escape: re.Match[str]) -> str:
    start, end = escape.span()
    match escape.lastgroup:
        case "colour":
            return ""
        case "control" if escape.string[end : end + 1].islower() and _PATH.search(
            escape.string, max(start - _PATH_REACH, 0), start
        ):
            return escape[0]
        case "json" | "control":
            return str(json.loads(f'"{escape[escape.lastgroup]}"'))
        case "bytes":
            return bytes.fromhex(re.sub(r"[%=\\x]", "", escape[0])).decode()
        case "entity":
            return html.unescape(escape[0])
    return escape[0]


def _base64_pieces(text: str) -> Iterator[Piece]:
    end = 0
    for capital in _INNER_CAPITAL.finditer(text):
        if capital.start() < end:
            continue
        reach = max(capital.start() - _BASE64_REACH, end)
        start = reach + len(text[reach : capital.start()].rstrip(_BASE64_CHARACTERS))
        if run := _BASE64.match(text, start):
            end = start + len(encoded := run[0].rstrip())
            with suppress(ValueError):
                decoded = binascii.a2b_base64(encoded + "==").decode()
                if " ".join(decoded.split()).isprintable():
                    yield decoded, start, end
