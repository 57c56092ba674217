"""Names marked in text for a terminal, as [Gent|LOC-GP], which reads as well without colour."""

import re
from collections.abc import Iterable, Iterator

from onoma.doc import Doc, Span
from onoma.tagging.display.highlighting import colour_of, highlight
from onoma.text.showing import printable

_COLOURS = (94, 33, 32, 35, 31, 36)  # blue, yellow, green, magenta, red and cyan
_LINE_END = re.compile(r"\r\n?")
_WITHIN_LAYOUT = re.compile(r"[^\n\t]+")
_RESET, _BOLD, _DIM = "\x1b[0m", "\x1b[1m", "\x1b[2m"


def highlighted(docs: Iterable[Doc], *, colour: bool) -> Iterator[str]:
    for number, doc in enumerate(docs):
        if doc.name:
            heading = f"== {printable(doc.name)}"
            if number > 0:
                yield "\n"
            yield (_DIM + heading + _RESET if colour else heading) + "\n"
        text = highlight(doc.text, doc.spans, _escape, _coloured if colour else _bracketed)
        yield text.removesuffix("\n") + "\n"


def _escape(text: str) -> str:
    return _WITHIN_LAYOUT.sub(lambda match: printable(match[0]), _LINE_END.sub("\n", text))


def _bracketed(span: Span, inside: str) -> str:
    return f"[{inside}|{printable(span.fine_type)}]"


def _coloured(span: Span, inside: str) -> str:
    plain = f"\x1b[{_COLOURS[colour_of(span.type)]}m"
    bold = plain + _BOLD
    # An inner name ends by resetting the style, so the outer one's is set again after it.
    return plain + _bracketed(span, bold + inside.replace(_RESET, _RESET + bold) + _RESET + plain) + _RESET
