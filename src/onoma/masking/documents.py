"""Masking a document from a file: its prose, its markup, and the name of the file itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from onoma.errors import InputError
from onoma.formats.documents import Content
from onoma.formats.documents.prose import Prose, with_entities
from onoma.masking.hits import Hit, KnownNames, identified
from onoma.masking.masker import BLOCK, Masker, known_names
from onoma.text.endings import any_endings

KEPT_KINDS = ("text", "markdown")
"""Their copies keep all but the names. Other documents come out as plain text."""


class Marked(NamedTuple):
    """A document with what to hide. Labels come later, since their numbers depend on the documents before."""

    content: Content
    hits: list[Hit]
    path_hits: list[list[Hit]]
    """For each part of its path."""


def mark(masker: Masker, documents: Iterable[tuple[Content, Path]]) -> Iterator[Marked]:
    ahead, behind = tee((content, content.prose(with_code=True), path) for content, path in documents)
    found = masker.findings([prose.text] for _, prose, _ in ahead)
    for (findings,), (content, prose, path) in zip(found, behind, strict=True):
        known = known_names([findings])
        markup = Prose(with_entities(content.text, 0, len(content.text)) if content.has_markup else ())
        in_path = [known.in_file_name(part) for part in _without_extension(path)]
        stretches = [findings.stretches([known]), known.in_markup(markup.text), *in_path]
        in_prose, in_markup, *path_hits = identified(stretches, findings.words.endings)
        yield Marked(content, _merged(_placed(in_prose, prose), _placed(in_markup, markup)), path_hits)


def path_hits(known: KnownNames, path: Path) -> list[list[Hit]]:
    return identified([known.in_file_name(part) for part in _without_extension(path)], any_endings())


def masked_bytes(masker: Masker, marked: Marked) -> bytes:
    content = marked.content
    text = masker.replace(content.text, marked.hits, block=block_in(content.encoding))
    if content.kind not in KEPT_KINDS:
        return f"{text.rstrip()}\n".encode(errors="replace")
    try:
        return (content.byte_order_mark + text).encode(content.encoding)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise InputError(f"{content.encoding} cannot hold {character!r}: save the file as UTF-8") from None


def block_in(encoding: str) -> str:
    return BLOCK if BLOCK.encode(encoding, "ignore") else "#"


def _without_extension(path: Path) -> list[str]:
    return [*path.parent.parts, Path(path.name.removesuffix(".gz")).stem] if path.name else []


def _placed(hits: Iterable[Hit], prose: Prose) -> Iterator[Hit]:
    return (Hit(*place, hit.type, hit.who) for hit in hits for place in prose.in_source(hit.start, hit.end))


def _merged(in_prose: Iterable[Hit], in_markup: Iterable[Hit]) -> list[Hit]:
    """Where both have a name, the prose knows which of it is markup."""
    hits = list(in_prose)
    starts, ends = [hit.start for hit in hits], [hit.end for hit in hits]
    others = (hit for hit in in_markup if bisect_right(ends, hit.start) >= bisect_left(starts, hit.end))
    return sorted([*hits, *others])
