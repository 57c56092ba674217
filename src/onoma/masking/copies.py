"""Copies of files with some of their text replaced. They wait out of sight until all are made."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from onoma.doc import Doc, Piece, replaced
from onoma.errors import InputError, OnomaError, Option, OptionError, Remedy
from onoma.formats.cache import cache_folder
from onoma.formats.documents.blocks import PARAGRAPH_BREAK
from onoma.formats.documents.copying import COPIERS, copier
from onoma.formats.documents.folders import MAILDIR_FOLDERS, DocumentFile
from onoma.formats.documents.reading import kind_of, maildir_name
from onoma.formats.documents.sources import Documents
from onoma.formats.extensions import FORMAT_OF_INPUT, extension, is_gzip
from onoma.formats.files import STANDARD_INPUT, encode, open_input, shown_name, source_name
from onoma.formats.output import atomic_output, open_output, refuse_input_as_output

if TYPE_CHECKING:
    from onoma.formats.tables import Table

KEPT_KINDS = ("text", "markdown")
"""Their copies keep all but the names. Other documents have a `Copier`, or come out as plain text."""

Edited = Iterator[tuple[Doc, list[Piece]]]


class Copy(NamedTuple):
    file: DocumentFile
    staged: Path
    added_extension: str
    kind: str
    """One of KEPT_KINDS or COPIERS, or the format of a table."""
    encoding: str


@dataclass
class Copied:
    """What came of copying some files."""

    copies: dict[str, Path | None] = field(default_factory=dict)
    """The copy of each input, by its path. None is standard output."""
    renamed: dict[str, Path] = field(default_factory=dict)
    """Those of the copies whose own name or folder has changed."""
    failures: dict[str, OnomaError] = field(default_factory=dict)
    """Why each of the other inputs has no copy."""


class Staging:
    """Makes the copies of some documents, and delivers them."""

    def __init__(self, documents: Documents, output: str | Path | None, own_formats: Collection[str]) -> None:
        self.documents, self._output, self._stack = documents, output, ExitStack()
        self.copies: list[Copy] = []
        names_folder = output is not None and (str(output).endswith(("/", "\\")) or Path(output).is_dir())
        self.folder = (
            _checked_folder(output, documents.files) if names_folder or not documents.is_alone else None
        )
        self._own_formats = set(own_formats)
        if self.folder is None:
            path = documents.files[0].path
            refuse_input_as_output(output, [path])
            # A copier reads the original again, which a pipe does not allow.
            self._own_formats &= {kind_of(output or "")} if not _is_pipe(path) else set()
            if (documents.input_format or kind_of(path) or "email") not in self._own_formats:
                _check_extension(documents, output)
            elif extension(output or "") in (".docm", ".dotx"):
                raise OptionError("the copy is a document with no macros", "end its name in .docx")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self.documents.is_table:  # a pipe can be opened only once
                self.documents.table = stack.enter_context(
                    self.documents.open_table(self.documents.files[0].path)
                )
            if self.folder:
                self.folder.mkdir(parents=True, exist_ok=True)
            self._waiting = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix=".onoma-", dir=self.folder))
            )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def write(self, edited: Edited) -> None:
        """Make a copy of each file, given all the documents in order, each with its edits."""
        by_file = groupby(edited, lambda item: item[0].file)
        name, own = next(by_file, (None, iter(())))
        for file in self.documents.files:
            is_next = self.documents.is_alone or name == shown_name(file.path)
            try:
                if file.path not in self.documents.failures:  # a table without rows has no document
                    self.copies.append(self._copy(file, own if is_next else iter(())))
            except (OnomaError, OSError) as error:
                self.documents.fail(file.path, error)
            if is_next:
                name, own = next(by_file, (None, iter(())))

    def targets(self, rename: Callable[[Sequence[str]], Iterable[str]]) -> dict[Copy, Path]:
        """Choose the path of each copy in the folder. `rename` gives the new names of files and folders."""
        paths = _targets(self.folder, self.copies, rename) if self.folder else [Path()] * len(self.copies)
        return dict(zip(self.copies, paths, strict=True))

    def deliver(self, targets: Mapping[Copy, Path]) -> Copied:
        """Move these copies to their places."""
        copied = Copied(failures=self.documents.failures)
        if self.folder is None:
            for copy in targets:
                with copy.staged.open("rb") as staged, open_output(self._output) as stream:
                    shutil.copyfileobj(staged, stream)
                copied.copies[copy.file.path] = None if self._output is None else Path(self._output)
            return copied
        inputs = {os.path.realpath(file.path) for file in self.documents.files}
        for target in targets.values():
            if os.path.realpath(target) in inputs:
                raise InputError(f"{target} leads to an input", Remedy("{} another folder", Option("output")))
        record = _Record(self.folder)
        edited = record.edited()
        record.remove_stale(self.documents, edited)
        for copy, target in targets.items():
            if target in edited:
                cause = f"{copy.file.path}: its earlier copy {target} has been changed since, and was kept"
                self.documents.fail(copy.file.path, InputError(cause, "move or delete that to get a new one"))
                continue
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                copy.staged.replace(target)
                for folder in _maildir_folders(self.folder, target):
                    folder.mkdir(exist_ok=True)
            except OSError as error:
                self.documents.fail(
                    copy.file.path,
                    InputError(f"{copy.file.path} cannot be copied as {target}: {error.strerror}"),
                )
                continue
            copied.copies[copy.file.path] = target
            if target != self.folder / f"{copy.file.within}{copy.added_extension}" and not maildir_name(
                target
            ):
                copied.renamed[copy.file.path] = target
        record.save(copied.copies)
        return copied

    def _copy(self, file: DocumentFile, edited: Edited) -> Copy:
        staged = self._waiting / f"{len(self.copies)}{'.gz' * (bool(self.folder) and is_gzip(file.path))}"
        if self.documents.holds_table(file.path):
            with (
                nullcontext(self.documents.table)
                if self.documents.table
                else self.documents.open_table(file.path) as table
            ):
                _write_table(table, staged, edited)
            return Copy(
                file, staged, ".xlsx" * (extension(file.path) == ".xlsm"), table.format, table.encoding
            )
        doc, edits = _whole(edited)
        if doc.kind in self._own_formats:
            added = ".docx" * (doc.kind == "docx" and extension(file.path) != ".docx")  # it has no macros
            staged = staged.with_suffix("") if added else staged
            with open_input(file.path) as original, open_output(staged, is_synced=False) as stream:
                copier(doc.kind).write_copy(original, source_name(file.path), doc, edits, stream)
            return Copy(file, staged, added, doc.kind, "utf-8")
        text, (encoding, mark) = _without_markup(doc, edits), doc.saved_as
        if doc.kind in KEPT_KINDS:
            copy, data = (
                Copy(file, staged, "", doc.kind, encoding),
                encode(mark + text, source_name(file.path), encoding),
            )
        else:
            copy, data = (
                Copy(file, staged.with_suffix(""), ".txt", "text", "utf-8"),
                f"{text.rstrip()}\n".encode(errors="replace"),
            )
        with open_output(copy.staged, is_synced=False) as stream:
            stream.write(data)
        return copy


def _is_pipe(path: str) -> bool:
    return path == STANDARD_INPUT or (Path(path).exists() and not Path(path).is_file())


def _without_markup(doc: Doc, edits: Sequence[Piece]) -> str:
    outside = [own for own in edits if not any(start <= own[1] < end for start, end in doc.markup)]
    cuts = [("", start, end) for start, end in doc.markup]
    return replaced(doc.source, sorted(outside + cuts, key=lambda edit: edit[1]))


def _write_table(table: "Table", path: Path, edited: Edited) -> None:
    from onoma.formats.documents.rows import edited_cells

    with open_output(path, is_synced=False) as stream:
        table.write_texts(
            stream,
            lambda rows: [edited_cells(row, edits) for row, (_, edits) in zip(rows, edited, strict=False)],
        )


def _whole(edited: Edited) -> tuple[Doc, list[Piece]]:
    """Give the source of a file as one document, with its edits. A large mailbox comes in shares."""
    shares, edits, size = list[Doc](), list[Piece](), 0
    for doc, own in edited:
        shares.append(replace(doc, text=doc.source, maps=(), spans=[], entities=[], cells=[], guesses=()))
        edits += [(text, start + size, end + size) for text, start, end in own]
        size += len(doc.source) + len(PARAGRAPH_BREAK)
    if len(shares) == 1:
        return doc, edits
    return replace(Doc.join(shares, PARAGRAPH_BREAK), kind=doc.kind, saved_as=doc.saved_as), edits


def split_extension(name: str) -> tuple[str, str]:
    """Part a name from its extension. What follows the dot in "Ms. Ortiz" or "Lena.Ortiz" is none."""
    stem = name[: -len(".gz")] if is_gzip(name) else name
    # Thunderbird keeps the subfolders of "Inbox" in "Inbox.sbd".
    stem = stem[: -len(extension(name))] if kind_of(name) or extension(name) == ".sbd" else stem
    return stem, name[len(stem) :]


def _targets(
    folder: Path, copies: Sequence[Copy], rename: Callable[[Sequence[str]], Iterable[str]]
) -> list[Path]:
    """Give each copy a path of its own. Two people's folders stay two, even where case is ignored."""
    stems = list(
        dict.fromkeys(split_extension(part)[0] for copy in copies for part in copy.file.within.parts)
    )
    new_stems = dict(zip(stems, rename(stems), strict=True))
    subfolders, last_numbers = {Path(): folder}, dict[str, int]()

    def subfolder(within: Path) -> Path:
        return subfolders.get(within) or subfolders.setdefault(within, target(within))

    def target(within: Path, added_extension: str = "") -> Path:
        stem, ending = split_extension(within.name)
        stem, ending = new_stems[stem], ending + added_extension
        path = subfolder(within.parent) / f"{stem}{ending}"
        wanted = str(path).casefold()
        while str(path).casefold() in last_numbers:
            last_numbers[wanted] += 1
            path = path.with_name(f"{stem} {last_numbers[wanted]}{ending}")
        last_numbers[str(path).casefold()] = 1
        return path

    def in_maildir(within: Path, name: re.Match[str], number: int, added_extension: str) -> Path:
        """Keep a message's time and flags, and not the name of its host."""
        new_name = f"{name['time']}.{number}.masked{name['flags'] or ''}{added_extension}"
        return subfolder(within.parent) / new_name

    return [
        in_maildir(copy.file.within, name, number, copy.added_extension)
        if (name := maildir_name(copy.file.path))
        else target(copy.file.within, copy.added_extension)
        for number, copy in enumerate(copies, 1)
    ]


def _maildir_folders(folder: Path, copy: Path) -> list[Path]:
    """List the folders without which no client opens the Maildir that a copy lies in, if it does."""
    is_within = maildir_name(copy.relative_to(folder))
    return [copy.parent.with_name(name) for name in MAILDIR_FOLDERS if is_within]


class _Record:
    """Remembers which copy in a folder came from which input, so that a later run leaves no stale one.

    It lies in the cache, since the folder is sent to others, and holds only hashes of the inputs' paths.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._copies = folder, dict[str, list[Any]]()
        with suppress(OSError, ValueError):
            self._copies = json.loads(self._path().read_bytes())

    def edited(self) -> set[Path]:
        """Find the earlier copies that have been changed since, perhaps to hide a name that was missed."""
        statuses = ((self._folder / name, status) for name, (_, *status) in self._copies.items())
        return {path for path, status in statuses if _status(path) not in ([], status)}

    def remove_stale(self, documents: Documents, edited: set[Path]) -> None:
        """Remove the earlier copies of these inputs, but for the edited ones."""
        inputs = set(map(_hash, documents.paths))
        stale = [
            self._folder / f"{file.within}{added}"
            for file in documents.files
            for added in ("", ".txt")[: 1 + (kind_of(file.path) not in (*KEPT_KINDS, "table", None))]
        ]
        for name, (places, *status) in list(self._copies.items()):
            if not inputs.isdisjoint(places) and _status(self._folder / name) == status:
                stale.append(self._folder / name)
                del self._copies[name]
        for path in set(stale) - edited:
            with suppress(OSError):
                path.unlink()
                parents = [self._folder / parent for parent in path.relative_to(self._folder).parents[:-1]]
                for parent in filter(Path.is_dir, [*_maildir_folders(self._folder, path), *parents]):
                    parent.rmdir()  # if it is empty; its name may be a person's

    def save(self, copies: Mapping[str, Path | None]) -> None:
        for source, target in copies.items():
            if target:
                places = [Path(source).absolute(), *Path(source).absolute().parents]
                self._copies[str(target.relative_to(self._folder))] = [
                    list(map(_hash, places)),
                    *_status(target),
                ]
        with suppress(OSError, InputError):
            self._path().parent.mkdir(parents=True, exist_ok=True)
            with atomic_output(self._path(), is_secret=True) as stream:
                stream.write(json.dumps(self._copies).encode())

    def _path(self) -> Path:
        return cache_folder() / "copies" / f"{_hash(self._folder)}.json"


def _hash(path: str | Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.abspath(path))).hexdigest()[:16]  # noqa: PTH100


def _status(path: Path) -> list[int]:
    with suppress(OSError):
        return [path.stat().st_size, path.stat().st_mtime_ns]
    return []


def _checked_folder(output: str | Path | None, files: Sequence[DocumentFile]) -> Path:
    if output is None or Path(output).is_file() or any(file.path == STANDARD_INPUT for file in files):
        cause = "several files need a folder for their copies, and standard input a file"
        raise OptionError(cause, Remedy("{}", Option("output")))
    folder = Path(os.path.realpath(output))  # unlike `resolve`, it does not raise at a loop of links
    for file in files:
        # If the input is a link, neither it nor what it leads to may lie there.
        places = (os.path.realpath(file.path), os.path.realpath(Path(file.path).parent))
        if any(Path(place).is_relative_to(folder) for place in places):
            raise OptionError(
                f"{output} holds the input {file.path}", Remedy("{} a folder of its own", Option("output"))
            )
    return Path(output)


def _check_extension(documents: Documents, output: str | Path | None) -> None:
    """Refuse a name that promises a format which the copy does not have."""
    named = FORMAT_OF_INPUT.get(extension(output or "")) or kind_of(output or "")
    if documents.is_table:
        kept = documents.input_format or FORMAT_OF_INPUT.get(extension(documents.files[0].path))
        if kept in ("xlsx", "parquet") and output is None:
            raise OptionError(f"the copy is {kept}", Remedy("{} a file for it", Option("output")))
        is_alike = {named, kept} == {"json", "jsonl"} or (kept is None and named in ("csv", "tsv"))
        if named not in (None, "text", kept) and not is_alike:
            raise OptionError(f"the copy keeps the table's format, but {output} is named as {named}")
        if extension(output or "") == ".xlsm":
            raise OptionError("the copy has no macros", "end its name in .xlsx")
    elif named not in (None, *KEPT_KINDS) and documents.input_format not in KEPT_KINDS:
        own = extension(documents.files[0].path) if kind_of(documents.files[0].path) in COPIERS else ""
        endings = f"{own} or .txt" if own and own != extension(output or "") else ".txt"
        raise OptionError(f"the copy cannot be {named}, as {output} is named", f"end it in {endings}")
