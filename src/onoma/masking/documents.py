"""Masking a document from a file: its prose, its markup, and the name of the file itself."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from onoma.formats.documents import Content
from onoma.formats.documents.prose import Prose, with_entities
from onoma.formats.files import encode
from onoma.masking.hits import Hit, KnownNames, link_matches
from onoma.masking.masker import BLOCK, Masker, known_names
from onoma.text.endings import any_endings
from onoma.text.overlaps import SpanIndex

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
        matches = [findings.matches([known]), known.in_markup(markup.text), *in_path]
        in_prose, in_markup, *hits_in_path = link_matches(matches, findings.words.endings)
        yield Marked(
            content, _merged(_in_source(in_prose, prose), _in_source(in_markup, markup)), hits_in_path
        )


def path_hits(known: KnownNames, path: Path) -> list[list[Hit]]:
    return link_matches([known.in_file_name(part) for part in _without_extension(path)], any_endings())


def masked_bytes(masker: Masker, marked: Marked, name: str) -> bytes:
    """`name` is what messages call the document."""
    content = marked.content
    text = masker.replace(content.text, marked.hits, block=block_in(content.encoding))
    if content.kind not in KEPT_KINDS:
        return f"{text.rstrip()}\n".encode(errors="replace")
    return encode(content.byte_order_mark + text, name, content.encoding)


def block_in(encoding: str) -> str:
    return BLOCK if BLOCK.encode(encoding, "ignore") else "#"


def _without_extension(path: Path) -> list[str]:
    return [*path.parent.parts, Path(path.name.removesuffix(".gz")).stem] if path.name else []


def _in_source(hits: Iterable[Hit], prose: Prose) -> list[Hit]:
    return [
        hit._replace(start=start, end=end)
        for hit in hits
        for start, end in prose.in_source(hit.start, hit.end)
    ]


def _merged(in_prose: list[Hit], in_markup: list[Hit]) -> list[Hit]:
    """Where both have a name, the prose knows which of it is markup."""
    taken = SpanIndex(in_prose)
    return sorted([*in_prose, *(hit for hit in in_markup if not taken.overlapping(hit.start, hit.end))])
