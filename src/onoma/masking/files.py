"""Masking files, folders and tables, and bringing their names back."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from onoma.doc import Doc, replaced
from onoma.errors import InputError, Option, OptionError, Remedy
from onoma.forking import fork_safe
from onoma.formats.documents.copying import COPIERS, copier
from onoma.formats.documents.reading import PAGED_KINDS, read_stream
from onoma.formats.documents.sources import Documents, Paths, read
from onoma.formats.files import stream_of
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.output import refuse_input_as_output
from onoma.masking.checking import (
    LeakFinder,
    texts_of_copy,
    texts_of_document,
    texts_of_own_format,
    texts_of_table,
)
from onoma.masking.copies import KEPT_KINDS, Copied, Copy, Staging, split_extension
from onoma.masking.key import Key, Restorer
from onoma.masking.masker import Masker
from onoma.masking.paths import path_docs
from onoma.names.name_list import NameList
from onoma.running import Report, no_report
from onoma.tagging.tagger import Tagger


@fork_safe
def mask_file(
    source: Paths,
    output: str | Path | None,
    *,
    columns: Sequence[str] = (),
    input_format: str | None = None,
    layout: Layout = DETECTED,
    model: Tagger | str | Path | None = None,
    types: Sequence[str] | None = None,
    style: str | None = None,
    name_list: NameList | None = None,
    key: str | Path | None = None,
    plain_text: bool = False,
    large: bool = False,
    threads: int | None = None,
    report: Report = no_report,
) -> Copied:
    """Write a masked copy of a file, or into the folder `output` those of several. None is standard output.

    The input is taken as by `read`, with all of a table's text unless you name `columns`. `key` is the path
    of a `Key`, which is made or added to before any copy appears. The other options are those of `Masker`.

    Word files, PDFs and mail keep their format in a folder, or if `output` has its extension, unless you ask
    for `plain_text`. Each copy is read back, and is not delivered if it shows a name that is sure or listed.
    """
    if isinstance(key, Key):
        raise TypeError("key takes the path of a key here, since that must be saved before any copy appears")
    documents = read(source, columns=columns, input_format=input_format, layout=layout, everything=True)
    if key is not None and not documents.is_alone:
        documents.files = [
            file for file in documents.files if os.path.realpath(file.path) != os.path.realpath(key)
        ]
    staging = Staging(documents, output, () if plain_text else COPIERS)
    if key is not None:
        check_key_path(key, output, documents)
    opened = None if key is None else Key.load(key, missing_ok=True)
    masker = Masker(
        model, types=types, style=style, name_list=name_list, key=opened, large=large, threads=threads
    )
    with staging:
        if staging.folder:
            stems = {split_extension(part)[0] for file in documents.files for part in file.within.parts}
            masker.run.known.learn(own for own in path_docs(sorted(stems), masker.pipeline) if own.spans)
        staging.write(masker.edited(documents, report))
        leaks, made, staging.copies = LeakFinder(masker), staging.copies, []
        for done, copy in enumerate(made):
            report("Checking the copies", done, len(made))
            if name := leaks.first_in(_texts_of(copy, documents)):
                documents.fail(copy.file.path, _leak(copy, name))
            else:
                staging.copies.append(copy)

        def rename(stems: Sequence[str]) -> list[str]:
            docs = masker.pipeline.pipe(path_docs(stems, masker.pipeline), run=masker.run)
            return [replaced(doc.source, masker.edits(doc, block="_"))[:-1] for doc in docs]

        targets = staging.targets(rename)
        for copy, target in list(targets.items()):
            if staging.folder and (name := leaks.first_in([str(target.relative_to(staging.folder))])):
                documents.fail(copy.file.path, _leak(copy, name))
                del targets[copy]
        if opened and key:
            opened.save(key)
        return staging.deliver(targets)


def masked_copy(masker: Masker, file: bytes, name: str, kind: str, encoding: str) -> tuple[bytes, Doc]:
    """Mask in memory a file that is one of COPIERS, and check its copy. The document has what was hidden."""
    original = stream_of(file)
    whole = read_stream(original, name, name, kind=kind, encoding=encoding, everything=True)
    [(doc, edits)] = masker.edited([whole])
    copier(kind).write_copy(stream_of(file), name, doc, edits, copy := io.BytesIO())
    leaks = LeakFinder(masker, (span.text for span in doc.given if not masker.pipeline.hides_listed(span)))
    if leak := leaks.first_in(texts_of_copy(stream_of(copy.getvalue()), name, kind)):
        raise InputError(f"{name}: its copy would still show {leak[:60]!r}", "take the masked text instead")
    return copy.getvalue(), doc


def check_key_path(key: str | Path, output: str | Path | None, documents: Documents | None = None) -> None:
    """Refuse a key that would lie among the copies, or take the place of another file."""
    place = Path(os.path.realpath(key))
    if output is not None and place.is_relative_to(os.path.realpath(output)):
        cause = f"the key {key} would be among the copies, and lists their names"
        raise OptionError(cause, Remedy("{} a path of its own", Option("key")))
    refuse_input_as_output(key, [file.path for file in documents.files] if documents else [], option="key")
    if not os.access(place.parent, os.W_OK):
        raise InputError(f"cannot write {key}: {place.parent} is not a folder that you can write to")


def _texts_of(copy: Copy, documents: Documents) -> Iterator[str]:
    if copy.kind in COPIERS:
        return texts_of_own_format(copy.staged, copy.kind)
    if copy.kind in KEPT_KINDS:
        return texts_of_document(copy.staged, copy.kind, copy.encoding)
    layout = replace(documents.layout, encoding=copy.encoding, sheet=None)
    return texts_of_table(copy.staged, copy.kind, documents.columns, layout)


def _leak(copy: Copy, name: str) -> InputError:
    cause = f"{copy.file.path}: its copy would still show {name[:60]!r}, and was not delivered"
    return InputError(cause, "mask its text apart, or list that name as OTHER if it may stay")


@fork_safe
def unmask_file(
    source: Paths,
    output: str | Path | None,
    key: Key | str | Path,
    *,
    input_format: str | None = None,
    layout: Layout = DETECTED,
) -> Copied:
    """Write copies of files with their names brought back, as `mask_file` writes masked ones."""
    documents = read(source, input_format=input_format, layout=layout, everything=True)
    staging = Staging(documents, output, COPIERS.keys() - PAGED_KINDS)  # whose pages are pictures by then
    if not isinstance(key, Key):
        refuse_input_as_output(output, [str(key)])
        key = Key.load(key)
    restorer = Restorer(key)

    def rename(stems: Sequence[str]) -> list[str]:
        """Restore the names of files, without the signs that would lead to another folder."""
        return [re.sub(r"^\.(?=\.|$)|[/\\\0]", "_", restorer.restored(stem)) for stem in stems]

    with staging:
        staging.write((doc, restorer.edits(doc.source)) for doc in documents)
        copied = staging.deliver(staging.targets(rename))
    restorer.warn_of_unknown()
    return copied
