"""The prose of Markdown, with the place of each piece in the file.

The parser gives only the lines of each block. So the pieces are looked for in those lines, in order.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from onoma.doc import Cell, Column, Doc, Piece, SourceMap
from onoma.formats.documents.blocks import TablePlace, cells_at
from onoma.formats.files import split_lines

# Without text_join, an entity or an escape is a token that knows its spelling.
_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("text_join")
)
_PARAGRAPH_BREAK = ("\n\n", 0, 0)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(?=[\w#])(?:.*\n){1,200}?(?:\1|\.\.\.)[ \t]*\r?$", re.M)
_FIELD = re.compile(r"""^[ \t]*(?:(\w[\w-]*)[ \t]*[:=]|-)[ \t"'\[]*(.*?)["'\]]?\r?$""", re.M)
_PROSE_FIELDS = ("title", "subtitle", "author", "authors", "description", "summary")
_LINK_END = re.compile(
    r"""(?x) \] (?: \( \s*+ (?P<target> <[^<>\n]*+> | (?: \\. | [^\s()\\] | \( [^\s()]*+ \) )*+ )
    \s*+ (?P<title> "(?: \\. | [^"\\] )*+" | '[^']*+' | \( [^()]*+ \) )? \s*+ \) | \[ [^\[\]]*+ \] )?"""
)
_FOOTNOTE = re.compile(r"\[\^[^\[\]\s]++\]:?")
_UNSEEN_HTML = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)|<(script|style)\b(?P<code>.*?)(?:</\2\s*>|\Z)"
    r"|<(?P<tag>/?\w*+)[^<>]*+>",
    re.S | re.I,
)
_ATTRIBUTE = re.compile(r"""\s(?P<name>[\w-]++)\s*+=\s*+(?P<value>"[^"]*+"|'[^']*+')""")
_WITHIN_LINE = re.compile(r"/?(?:a|b|i|u|em|strong|span|small|mark|abbr|font)", re.I)
_BLANKED = "\uffff"
_ALTERED = re.compile(rf"(\|)|{_BLANKED}+")  # the parser unescapes a table's bars


def read(source: str, *, with_code: bool = False) -> Doc:
    """Read the prose. `with_code` adds all else that may hold a name: code, comments, titles and markup."""
    pieces, places, size = [], [], 0
    for block, place in _blocks(source, with_code):
        pieces += [*block, _PARAGRAPH_BREAK]
        end = size + sum(len(text) for text, _, _ in block)
        if place and end > size:
            places.append((size, end, place))
        size = end + len(_PARAGRAPH_BREAK[0])
    cells = cells_at(places)
    if with_code and (markup := list(_unread(source, pieces))):
        pieces += markup
        cells.append(Cell(size, size + sum(len(text) for text, _, _ in markup), Column(""), is_label=True))
    step = SourceMap(source, pieces)
    return Doc(step.text, kind="markdown", cells=cells, maps=(step,))


def _unread(source: str, pieces: Sequence[Piece]) -> Iterator[Piece]:
    read_to = 0
    for start, end in sorted([*(piece[1:] for piece in pieces), (len(source), len(source))]):
        if any(map(str.isalnum, source[read_to:start])):
            yield from ((source[read_to:start], read_to, start), _PARAGRAPH_BREAK)
        read_to = max(read_to, end)


def _blocks(source: str, with_code: bool) -> Iterator[tuple[list[Piece], TablePlace | None]]:
    start = 0
    if (front := _FRONT_MATTER.match(source)) and (
        fields := list(_FIELD.finditer(source, 4, front.end() - 3))
    ):
        start = front.end()
        if with_code:
            yield [(front[0], 0, start)], None
        else:
            yield from (([field], None) for field in _prose_fields(fields))
    # A footnote's text could pass for the target of a link. The parser would replace NUL.
    source = _FOOTNOTE.sub(lambda mark: _BLANKED * len(mark[0]), source).replace("\0", _BLANKED)
    body = source[start:]
    line_starts = list(accumulate(map(len, split_lines(body)), initial=start))
    reader = _BlockReader(source, start, with_code)
    place = None
    for number, token in enumerate(_PARSER.parse(body)):
        if token.type in ("table_open", "table_close"):
            place = TablePlace(number, -1, -1) if token.nesting > 0 else None
        elif place and token.type == "tr_open":
            place = place._replace(row=place.row + 1, column=-1)
        elif place and token.type in ("th_open", "td_open"):
            place = place._replace(column=place.column + 1)
        elif token.map and token.type in ("inline", "html_block", "fence", "code_block"):
            first, end = (line_starts[min(line, len(line_starts) - 1)] for line in token.map)
            yield from reader.skip_to(first)
            yield list(reader.block(token, first, end)), place
    yield from reader.skip_to(len(source))


def _prose_fields(fields: Sequence[re.Match[str]]) -> Iterator[Piece]:
    key = ""
    for field in fields:
        key = (field[1] or key).lower()  # an item of a list has the key above it
        if key in _PROSE_FIELDS:
            yield field[2], *field.span(2)


class _BlockReader:
    def __init__(self, source: str, start: int, with_code: bool) -> None:
        self._source, self._with_code = source, with_code
        self._at = self._end = start

    def block(self, token: Token, start: int, end: int) -> Iterator[Piece]:
        self._end = end
        if token.type == "inline":
            yield from self._inline(token.children or ())
            return
        self._at = end
        if token.type == "html_block":
            yield from self._html(start, end)
        elif self._with_code:
            yield self._source[start:end], start, end

    def skip_to(self, place: int) -> Iterator[tuple[list[Piece], None]]:
        """Read what the parser passes over: the definitions of links, and cells that have no column."""
        if self._with_code and any(map(str.isalpha, self._source[self._at : place])):
            yield [self._piece(self._at, place)], None
        self._at = max(place, self._at)  # the cells of a table's row share a line

    def _inline(self, tokens: Sequence[Token]) -> Iterator[Piece]:
        is_address = False
        for token in tokens:
            match token.type:
                case "link_open" | "link_close" if token.markup == "autolink":
                    is_address = token.type == "link_open"
                    start = self._at
                    self._pass("<" if is_address else ">")
                    if not is_address:
                        yield self._source[start : self._at - 1], start, self._at - 1
                case "text" if not is_address:
                    for piece in filter(None, _ALTERED.split(token.content)):
                        yield piece, *self._pass(piece)
                case "text_special":
                    yield token.content, *self._pass(token.markup)
                case "softbreak" | "hardbreak":
                    yield "\n", 0, 0
                case "link_close" | "image":
                    yield from self._inline(token.children or ())
                    yield from self._link_end()
                case "code_inline":
                    start, end = self._pass(token.markup)[1], self._pass(token.markup)[0]
                    yield (self._source[start:end], start, end) if self._with_code else ("…", 0, 0)
                case "html_inline":
                    start = self._pass("<")[0]
                    self._at = start
                    for line in token.content.split("\n"):
                        self._pass(line.strip())
                    yield from self._html(start, self._at)

    def _link_end(self) -> Iterator[Piece]:
        if tail := _LINK_END.match(self._source, self._pass("]")[0], self._end):
            self._at = tail.end()
            if self._with_code and "@" in (tail["target"] or ""):
                yield from self._aside(*tail.span("target"))
            if self._with_code and tail["title"]:
                yield from self._aside(tail.start("title") + 1, tail.end("title") - 1)

    def _html(self, start: int, end: int) -> Iterator[Piece]:
        for unseen in _UNSEEN_HTML.finditer(self._source, start, end):
            yield self._piece(start, unseen.start())
            if self._with_code:
                yield from self._within_markup(unseen)
            if unseen["tag"] and not _WITHIN_LINE.fullmatch(unseen["tag"]):
                yield _PARAGRAPH_BREAK
            start = unseen.end()
        yield self._piece(start, end)

    def _within_markup(self, markup: re.Match[str]) -> Iterator[Piece]:
        """A comment, a script, or the attributes of a tag that have words or an e-mail address."""
        for group in ("comment", "code"):
            if markup[group]:
                yield from (_PARAGRAPH_BREAK, (markup[group], *markup.span(group)), _PARAGRAPH_BREAK)
                return
        for attribute in _ATTRIBUTE.finditer(self._source, *markup.span()):
            name, value = attribute["name"].lower(), attribute["value"]
            if name in ("alt", "title") or (
                name not in ("class", "style") and (" " in value or "@" in value)
            ):
                yield from self._aside(attribute.start("value") + 1, attribute.end("value") - 1)

    def _aside(self, start: int, end: int) -> Iterator[Piece]:
        """In brackets, so that it is no part of the words around it."""
        yield " (", 0, 0
        yield self._piece(start, end)
        yield ") ", 0, 0

    def _piece(self, start: int, end: int) -> Piece:
        return self._source[start:end], start, end

    def _pass(self, text: str) -> tuple[int, int]:
        """Move past the next such text in the block, and give its place; an empty one if there is none."""
        start = self._source.find(text, self._at, self._end)
        if start < 0:
            return self._at, self._at
        self._at = start + len(text)
        return start, self._at
