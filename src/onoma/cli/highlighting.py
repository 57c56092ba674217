"""Names marked in text for a terminal, as [Gent|LOC-GP], which reads as well without colour."""

import re
from collections.abc import Iterable, Iterator

import click

from onoma.cli.terminal import printable
from onoma.tagging.display.documents import Document, colour_of, highlight
from onoma.tagging.spans import Span

_COLOURS = ("bright_blue", "yellow", "green", "magenta", "red", "cyan")
_LINE_END = re.compile(r"\r\n?")
_WITHIN_LAYOUT = re.compile(r"[^\n\t]+")
_RESET = "\x1b[0m"


def highlighted(documents: Iterable[Document], *, colour: bool) -> Iterator[str]:
    for number, document in enumerate(documents):
        if document.title:
            heading = f"== {printable(document.title)}"
            if number > 0:
                yield "\n"
            yield (click.style(heading, dim=True) if colour else heading) + "\n"
        text = highlight(document.text, document.spans, _escape, _coloured if colour else _bracketed)
        yield text.removesuffix("\n") + "\n"


def _escape(text: str) -> str:
    return _WITHIN_LAYOUT.sub(lambda match: printable(match[0]), _LINE_END.sub("\n", text))


def _bracketed(span: Span, inside: str) -> str:
    return f"[{inside}|{printable(span.fine_type)}]"


def _coloured(span: Span, inside: str) -> str:
    plain = click.style("", fg=_COLOURS[colour_of(span.type)], reset=False)
    bold = plain + click.style("", bold=True, reset=False)
    # An inner name ends by resetting the style, so the outer one's is set again after it.
    return plain + _bracketed(span, bold + inside.replace(_RESET, _RESET + bold) + _RESET + plain) + _RESET
