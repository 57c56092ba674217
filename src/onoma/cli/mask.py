"""`onoma mask`: copies of texts, documents and tables with their names hidden."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from onoma.cli import checks, documents, options
from onoma.cli.progress import progress, shows_results
from onoma.cli.terminal import counted, note
from onoma.errors import InputError, OnomaError
from onoma.formats.documents import Content, DocumentFile, kind_of
from onoma.formats.extensions import FORMAT_OF_INPUT, extension
from onoma.formats.files import STANDARD_INPUT, in_its_encoding, source_name
from onoma.formats.output import open_output
from onoma.masking.documents import KEPT_KINDS, Marked, mark, masked_bytes, path_hits
from onoma.masking.folders import Copies, copies_in
from onoma.masking.hits import KnownNames
from onoma.masking.masker import STYLES, Masker
from onoma.running import Report


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.shared_options(
    options.output_path_option("PATH", "File to write, or the folder for several copies."),
    click.option(
        "--style",
        type=click.Choice(STYLES, case_sensitive=False),
        default="label",
        show_default=True,
        help="[PER]; [PER_1] for each mention of one person; or a block for each letter.",
    ),
    column_help="Column to mask; may be repeated.  [default: all the text of a table]",
    types_help="Mask names of these types.  [default: PER, and all of --names]",
)
def mask(arguments: tuple[str, ...], given: documents.SharedOptions, style: str) -> None:
    """Hide the names in a text, a table or a folder.

    \b
      onoma mask "Ask Lena Ortiz."
      onoma mask -i letters -o masked --style numbered
      onoma mask -i tickets.csv --column body -o masked.csv

    Text, Markdown and tables keep all but the names. Other documents come out as plain text. Some names are
    missed, and other facts can tell who is meant: this does not make a text anonymous.
    """
    paths, output = given.paths(arguments), given.output
    is_table, files = given.is_one_table(paths), given.files(paths)
    if not paths and all(map(os.path.exists, arguments)):  # the user would think it masked
        raise click.UsageError(f"{arguments[0]} is a file or a folder: put -i before it")
    into_folder = bool(paths) and (not files.is_alone or _names_folder(output))
    if into_folder:
        folder = _checked_folder(output, files.files)
    elif paths:
        _check_file(paths[0], output, given.input_format, is_table)

    tagger, names = given.tagger(), given.name_list()
    with checks.bad_usage():
        masker = Masker(tagger, types=given.types, style=style, name_list=names)
    with progress(bar=bool(paths) and not shows_results(output), plain_lines=False) as report:
        if into_folder:
            with copies_in(folder, masker) as copies:
                tables = {
                    file for file in files.files if is_table or (files.kind or kind_of(file.path)) == "table"
                }
                others = [file for file in files.files if file not in tables]
                _copy_documents(masker, replace(files, files=others), copies, report)
                _copy_tables(masker, replace(files, files=sorted(tables)), given, copies, report)
        elif is_table:
            _mask_table(masker, given, report, paths[0], partial(open_output, output), given.layout.encoding)
        elif paths:
            results = files.results(partial(_mark_files, masker), masker.tagger, report)
            _write([masked_bytes(masker, marked, source_name(file.path)) for file, marked in results], output)
        else:
            _write([f"{text}\n".encode() for text in masker.mask_many(map(options.text, arguments))], output)
    if into_folder:
        for path, target in copies.renamed:
            note(f"{path} is copied as {target}")
        for failure in copies.failures:
            files.fail(failure)
        note(f"Masked {counted(len(copies), 'file')} into {output}")
    files.raise_if_any_failed("and got no copy")


def _write(pieces: Sequence[bytes], output: str | None) -> None:
    with open_output(output) as stream:
        stream.writelines(pieces)


def _mask_table(
    masker: Masker,
    given: documents.SharedOptions,
    report: Report,
    path: str,
    open_copy: Callable[[], AbstractContextManager[BinaryIO]],
    encoding: str,
) -> KnownNames:
    from onoma.formats.tables import open_table
    from onoma.masking.rows import mask_table

    layout = replace(given.layout, encoding=encoding)
    editor = open_table(path, given.columns, input_format=given.input_format, layout=layout, whole=True)
    with editor as table, open_copy() as stream:
        return mask_table(masker, table, stream, report)


def _copy_documents(masker: Masker, files: documents.Files, copies: Copies, report: Report) -> None:
    for file, marked in files.results(partial(_mark_files, masker), masker.tagger, report):
        try:
            data = masked_bytes(masker, marked, file.path)
        except InputError as error:
            files.fail(str(error))
            continue
        with copies.open(file, "" if marked.content.kind in KEPT_KINDS else ".txt") as stream:
            stream.write(data)
        copies.hide_in_path(file, marked.path_hits)


def _copy_tables(
    masker: Masker, files: documents.Files, given: documents.SharedOptions, copies: Copies, report: Report
) -> None:
    for file in files.files:
        open_copy = partial(copies.open, file, ".xlsx" if extension(file.path) == ".xlsm" else "")
        mask_table = partial(_mask_table, masker, given, report, file.path, open_copy)
        try:
            known = in_its_encoding(mask_table, files.encodings)
        except (OnomaError, OSError) as error:
            files.fail(documents.failure_message(file, error))
            continue
        copies.hide_in_path(file, path_hits(known, file.within))


def _mark_files(masker: Masker, read: Iterable[tuple[DocumentFile, Content]]) -> Iterator[Marked]:
    return mark(masker, ((content, file.within) for file, content in read))


def _names_folder(output: str | None) -> bool:
    return output is not None and (output.endswith(("/", "\\")) or Path(output).is_dir())


def _checked_folder(output: str | None, files: Sequence[DocumentFile]) -> Path:
    if output is None or Path(output).is_file() or any(file.path == STANDARD_INPUT for file in files):
        raise click.UsageError(
            "several files need a folder for their copies, and standard input a file: give -o"
        )
    folder = Path(os.path.realpath(output))  # unlike `resolve`, it does not raise at a loop of links
    for file in files:
        # If the input is a link, neither it nor what it leads to may lie there.
        places = (os.path.realpath(file.path), os.path.realpath(Path(file.path).parent))
        if any(Path(place).is_relative_to(folder) for place in places):
            raise click.UsageError(f"{output} holds the input {file.path}: give -o a folder of its own")
    return Path(output)


def _check_file(path: str, output: str | None, input_format: str | None, is_table: bool) -> None:
    """The copy's name must not promise a format that it does not have."""
    named = FORMAT_OF_INPUT.get(extension(output or "")) or kind_of(output or "")
    if is_table:
        kept = input_format or FORMAT_OF_INPUT.get(extension(path))
        if kept in ("xlsx", "parquet") and output is None:
            raise click.UsageError(f"the copy is {kept}: give -o a file for it")
        if named not in (None, "text", kept) and (kept or named not in ("csv", "tsv")):
            raise click.UsageError(f"the copy keeps the table's format, but {output} is named as {named}")
        if extension(output or "") == ".xlsm":
            raise click.UsageError("the copy has no macros: end its name in .xlsx")
    elif named not in (None, *KEPT_KINDS) and input_format not in KEPT_KINDS:
        raise click.UsageError(f"the copy is plain text, but {output} is named as {named}: end it in .txt")
