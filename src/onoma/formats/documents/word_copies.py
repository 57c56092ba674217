"""Writing a Word document again with some of its text replaced, and reading such a copy back."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from onoma.doc import Doc, Piece, edits_within, replaced
from onoma.errors import InputError, InputWarning
from onoma.formats.documents.reading import read_stream
from onoma.formats.documents.word import NOT_IN_XML, Walk, damage_explained
from onoma.formats.documents.word_cleaning import set_text
from onoma.formats.documents.word_markup import RUN_TEXTS, SIGNS, STYLE_REFERENCES, Slot, markup_slots
from onoma.formats.documents.word_package import Element, Image, Package, W, etree, open_archive, parse


def write_copy(
    original: io.BufferedReader, name: str, doc: Doc, edits: Sequence[Piece], target: BinaryIO
) -> None:
    """Write the document as docx. A label takes the style of the first letter that it replaces."""
    # The reader has said what it passes over.
    with damage_explained(name), warnings.catch_warnings(action="ignore"):
        walk = Walk(package := Package(original, name), read_stream, everything=True)
        if walk.doc.text != doc.source:
            raise InputError(f"{name} has changed since it was read")
        _rename_styles(package, _edit(walk.slots, edits))
        data, kept, lost = package.packed()
    target.write(data)
    notes = [
        f"its copy keeps {kept:,} picture{'s' * (kept > 1)}, which may show a name" * bool(kept),
        f"its copy lacks {lost:,} picture{'s' * (lost > 1)} that could not be cleaned" * bool(lost),
        "inserted files are copied as plain paragraphs" * walk.has_chunks,
    ]
    if any(notes):
        warnings.warn(f"{name}: {'; '.join(filter(None, notes))}", InputWarning, stacklevel=2)


def texts_of_copy(copy: io.BufferedReader, name: str) -> Iterator[str]:
    """Give the text of every file in the archive, whatever refers to it, and whether or not it is shown."""
    with open_archive(copy, name) as archive:
        for path in archive.namelist():
            if path.endswith((".xml", ".rels")):
                root = parse(archive.read(path))
                yield "".join(
                    own.text or "" if own.tag in RUN_TEXTS else SIGNS.get(own.tag, "\t")
                    for _, own in etree.iterwalk(root, ("start",), tag=(*RUN_TEXTS, *SIGNS, "{*}p"))
                )
                yield "\t".join(slot.text for slot, _ in markup_slots(root))
            elif not path.endswith(".odttf"):
                with Image.open(archive.open(path)) as picture:
                    yield from map(str, [*picture.info.values(), *picture.getexif().values()])


def _edit(slots: Sequence[tuple[int, Slot]], edits: Sequence[Piece]) -> list[Element]:
    """Make the edits, and list the elements that they changed."""
    by_value: defaultdict[tuple[Element, str | None], list[Piece]] = defaultdict(list)
    for at, (element, key, offset, text) in slots:
        for new, start, end in edits_within(edits, at, at + len(text)):
            by_value[element, key].append((NOT_IN_XML.sub("", new), offset + start, offset + end))
    for (element, key), own in by_value.items():
        if key:
            element.set(key, replaced(element.get(key), own))
        else:
            element.tag = W + "t" if element.tag in SIGNS else element.tag
            set_text(element, replaced(element.text or "", own))
    return [element for element, _ in by_value]


def _rename_styles(package: Package, edited: Sequence[Element]) -> None:
    """Replace the id of each style whose name was edited, since it is that name without its spaces."""
    ids: dict[str, str] = {}
    for name in edited:
        if name.tag == W + "name" and (style := name.getparent()).tag == W + "style":
            new_id = f"Renamed{style.getparent().index(style)}"
            style.set(W + "styleId", ids.setdefault(style.get(W + "styleId"), new_id))
    for part in (part for part in package.parts() if ids and part.root is not None):
        for reference in part.root.iter(*(W + tag for tag in STYLE_REFERENCES)):
            if new_id := ids.get(reference.get(W + "val"), ""):
                reference.set(W + "val", new_id)
