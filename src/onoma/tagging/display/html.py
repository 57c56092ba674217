"""Names marked in HTML: a fragment for any page, or a page that needs no script and no network."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from html import escape
from pathlib import Path
from string import Template

import regex

from onoma.doc import Doc, Span
from onoma.tagging.display.highlighting import colour_of, highlight

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_GOES_ON_LEFT_TO_RIGHT = regex.compile(r"[^\p{L}\r\n]*+\p{Bidi_Class=L}")
STYLESHEET = r"""
/* With plaintext, each paragraph and each name runs in the direction of its own script. */
.tagged { line-height: 2.15; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
mark[data-type] {
  padding: .2em .35em; border-radius: .35em; color: inherit; unicode-bidi: plaintext;
  background: color-mix(in srgb, var(--hue) 17%, Canvas);
  box-shadow: 0 0 0 1px color-mix(in srgb, var(--hue) 45%, Canvas);
}
/* Not isolated like the others, so that it gives its line a direction. */
mark[data-type][data-turns-line] { unicode-bidi: normal; }
mark[data-type] mark { padding-block: .03em; }
/* The word joiner keeps a label on the line of its name. */
mark[data-type]::after {
  content: "\2060" attr(data-type); padding-inline: .45em;
  font: 700 .64em/1 system-ui, sans-serif; letter-spacing: .03em; vertical-align: .12em;
  color: color-mix(in srgb, var(--hue) 70%, CanvasText); white-space: nowrap; unicode-bidi: isolate;
}
mark.c0 { --hue: #2f7bd9; }
mark.c1 { --hue: #e0701a; }
mark.c2 { --hue: #149c74; }
mark.c3 { --hue: #b055c4; }
mark.c4 { --hue: #d6455d; }
mark.c5 { --hue: #a08c10; }
"""


def marked_text(text: str, spans: Sequence[Span]) -> str:
    """An element whose text content is the text: the types are drawn by STYLESHEET."""
    return f'<div class="tagged">{highlight(text, spans, escape, partial(_mark, text))}</div>'


def page(docs: Iterable[Doc], title: str) -> Iterator[str]:
    """A standalone page in pieces. The counts come last, and the page's style moves them to the top."""
    opening, closing = map(Template, Path(__file__).with_name("page.html").read_text("utf-8").split("$texts"))
    yield opening.substitute(title=escape(title), marks=STYLESHEET)
    counts: Counter[str] = Counter()
    for doc in docs:
        counts.update(span.type for span in doc.spans)
        heading = f"<h2>{escape(doc.name)}</h2>" if doc.name else ""
        yield f"<article>{heading}{marked_text(doc.text, doc.spans)}</article>\n"
    keys = (
        f'<mark class="c{colour_of(kind)}" data-type="{escape(kind)}">{count:,}</mark>'
        for kind, count in counts.most_common()
    )
    yield closing.substitute(legend=" ".join(keys) or "No names were found.")


def _mark(text: str, span: Span, inside: str) -> str:
    label = escape(span.fine_type)
    hover = f"{escape(span.type)}, confidence {span.confidence:.0%}"
    place = " data-turns-line" if _turns_line(text, span) else ""
    return f'<mark class="c{colour_of(span.type)}" data-type="{label}" title="{hover}"{place}>{inside}</mark>'


def _turns_line(text: str, span: Span) -> bool:
    """Whether a name opens a line and makes it run from the right. Else the line's other words decide."""
    opens_line = span.start == 0 or text[span.start - 1] in "\r\n"
    is_arabic_or_like = opens_line and _RIGHT_TO_LEFT.search(span.text) is not None
    return is_arabic_or_like and not _GOES_ON_LEFT_TO_RIGHT.match(text, span.end)
