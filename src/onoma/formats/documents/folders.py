"""Finding the documents in folders."""

import os
import stat
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from onoma.errors import InputError, InputWarning
from onoma.formats.documents.reading import is_document
from onoma.formats.extensions import extension
from onoma.text.showing import first_few

MAILDIR_FOLDERS = ("cur", "new", "tmp")
_MAILDIR_INDEXES = ("dovecot", "courier", "maildirsize", "maildirfolder", "subscriptions")


class DocumentFile(NamedTuple):
    path: str
    within: Path
    """Its path from the folder that was given, or its name if it was given itself."""


def list_documents(paths: Iterable[str]) -> list[DocumentFile]:
    """The files among `paths`, and the documents at any depth in the folders, each once.

    A folder that cannot be opened is listed, so that reading it says what is wrong.
    """
    files, passed_over = [], Counter[str]()
    for path in paths:
        if not Path(path).is_dir():
            files.append(DocumentFile(path, Path(Path(path).name)))
            continue
        inside = list(_walk(Path(path), set()))
        passed_over.update(extension(file) for file in inside if not is_document(file))
        if not (documents := list(filter(is_document, inside))):
            raise InputError(
                f"{path} has no documents: no text, Markdown, HTML, e-mail, docx, PDF, image or table"
            )
        files += (DocumentFile(str(file), file.relative_to(path)) for file in documents)
    if passed_over:
        kinds = first_few([f"{count:,} {kind}" for kind, count in passed_over.most_common()])
        warnings.warn(f"Passed over files that are not documents: {kinds}", InputWarning, stacklevel=2)
    distinct: dict[str, DocumentFile] = {}
    for file in files:
        distinct.setdefault(os.path.abspath(file.path), file)  # noqa: PTH100
    return list(distinct.values())


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    """List files by name, without hidden ones, lock files and indexes of mail. A link may lead back up."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    above = above | {folder.resolve()}
    for entry in entries:
        if entry.name.startswith((".", "~$")) and not _is_maildir(entry):  # Maildir++ has ".Sent"
            continue
        if entry.name.startswith(_MAILDIR_INDEXES) and _is_maildir(folder) and not _is_maildir(entry):
            continue
        try:
            mode = entry.stat().st_mode
        except OSError:  # reading it will say what is wrong
            yield entry
            continue
        if stat.S_ISDIR(mode) and entry.resolve() not in above:
            yield from _walk(entry, above)
        elif stat.S_ISREG(mode):  # a pipe would wait for ever
            yield entry


def _is_maildir(path: Path) -> bool:
    return any(os.path.exists(path / own) for own in ("cur", "maildirfolder"))  # noqa: PTH110
