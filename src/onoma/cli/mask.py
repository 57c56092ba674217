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
from onoma.cli.errors import explained
from onoma.cli.progress import progress, shows_results
from onoma.cli.terminal import counted, note
from onoma.errors import OnomaError
from onoma.formats.documents import Content, DocumentFile, kind_of
from onoma.formats.extensions import FORMAT_OF_INPUT, extension
from onoma.formats.files import STANDARD_INPUT
from onoma.formats.layout import Layout
from onoma.formats.output import open_output
from onoma.masking.documents import KEPT_KINDS, Marked, mark, masked_bytes, path_hits
from onoma.masking.folders import Copies, copies_in
from onoma.masking.hits import KnownNames
from onoma.masking.masker import STYLES, Masker
from onoma.running import Report
from onoma.tagging.tagger import Tagger


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.input_option
@options.column_option("Column to mask; may be repeated.  [default: all the text of a table]")
@options.output_path_option("PATH", "File to write, or the folder for several copies.")
@options.list_option("--types", help="Mask names of these types.  [default: PER, and all of --names]")
@click.option(
    "--style",
    type=click.Choice(STYLES, case_sensitive=False),
    default="label",
    show_default=True,
    help="[PER]; [PER_1] for each mention of one person; or a block for each letter.",
)
@options.names_option
@options.model_option("A tagger's file.")
@documents.input_format_option
@options.layout_options
def mask(
    arguments: tuple[str, ...],
    sources: tuple[str, ...],
    columns: tuple[str, ...],
    output: str | None,
    types: list[str] | None,
    style: str,
    names_path: str | None,
    model_path: str | None,
    input_format: str | None,
    layout: Layout,
) -> None:
    """Hide the names in a text, a table or a folder.

    \b
      onoma mask "Ask Lena Ortiz."
      onoma mask -i letters -o masked --style numbered
      onoma mask -i tickets.csv --column body -o masked.csv

    Text, Markdown and tables keep all but the names. Other documents come out as plain text. Some names are
    missed, and other facts can tell who is meant: this does not make a text anonymous.
    """
    paths = documents.given_paths(arguments, sources)
    is_table = documents.is_one_table(paths, input_format, columns, layout)
    files = documents.Files.of(paths, input_format, layout, None)
    checks.not_an_input(output, *paths, model_path, names_path)
    if not paths and all(map(os.path.exists, arguments)):  # the user would think it masked
        raise click.UsageError(f"{arguments[0]} is a file or a folder: put -i before it")
    into_folder = bool(paths) and (not files.is_alone or _names_folder(output))
    if into_folder:
        folder = _checked_folder(output, files.files)
    elif paths:
        _check_file(paths[0], output, input_format, is_table)

    tagger, names = Tagger.load(model_path) if model_path else None, options.read_names(names_path)
    with checks.bad_usage():
        masker = Masker(tagger, types=types, style=style, name_list=names)
    with progress(bar=bool(paths) and not shows_results(output), plain_lines=False) as report:
        mask_table = partial(_mask_table, masker, columns, input_format, layout, report)
        if into_folder:
            with copies_in(folder, masker) as copies:
                _mask_files(masker, files, mask_table, is_table, copies, report)
        elif is_table:
            mask_table(paths[0], partial(open_output, output), layout.encoding)
        else:
            texts = (f"{text}\n".encode() for text in masker.mask_many(map(options.text, arguments)))
            marked = files.results(partial(_mark_files, masker), report)
            pieces = [masked_bytes(masker, own) for _, own in marked] if paths else list(texts)
            with open_output(output) as stream:
                stream.writelines(pieces)
    if into_folder:
        for path, target in copies.renamed:
            note(f"{path} is copied as {target}")
        note(f"Masked {counted(len(copies), 'file')} into {output}")
    files.raise_if_any_failed("and got no copy")


def _mask_table(
    masker: Masker,
    columns: Sequence[str],
    input_format: str | None,
    layout: Layout,
    report: Report,
    path: str,
    output: Callable[[], AbstractContextManager[BinaryIO]],
    encoding: str,
) -> KnownNames:
    from onoma.formats.tables.editing import open_editor
    from onoma.masking.rows import mask_table

    layout = replace(layout, encoding=encoding)
    with open_editor(path, columns, input_format=input_format, layout=layout) as table, output() as stream:
        return mask_table(masker, table, stream, report)


def _mask_files(
    masker: Masker,
    files: documents.Files,
    mask_table: Callable[..., KnownNames],
    is_table: bool,
    copies: Copies,
    report: Report,
) -> None:
    as_tables = {file for file in files.files if is_table or (files.kind or kind_of(file.path)) == "table"}
    others = replace(files, files=[file for file in files.files if file not in as_tables])
    for file, marked in others.results(partial(_mark_files, masker), report):
        with copies.open(file, "" if marked.content.kind in KEPT_KINDS else ".txt") as stream:
            stream.write(masked_bytes(masker, marked))
        copies.hide_in_path(file, marked.path_hits)
    for file in sorted(as_tables):
        try:
            copy = partial(copies.open, file, ".xlsx" * (extension(file.path) == ".xlsm"))
            known = documents.in_its_encoding(partial(mask_table, file.path, copy), files.encodings)
            copies.hide_in_path(file, path_hits(known, file.within))
        except (OnomaError, OSError) as error:
            files.fail(explained(error))


def _mark_files(masker: Masker, read: Iterable[tuple[DocumentFile, Content]]) -> Iterator[Marked]:
    return mark(masker, ((content, file.within) for file, content in read))


def _names_folder(output: str | None) -> bool:
    return output is not None and (output.endswith(("/", "\\")) or Path(output).is_dir())


def _checked_folder(output: str | None, files: Sequence[DocumentFile]) -> Path:
    if output is None or Path(output).is_file() or any(file.path == STANDARD_INPUT for file in files):
        raise click.UsageError(
            "several files need a folder for their copies, and standard input a file: give -o"
        )
    folder = Path(output).resolve()
    for file in files:
        if any(
            folder in own.parents
            for own in (Path(file.path).resolve(), Path(file.path).parent.resolve() / "_")
        ):
            raise click.UsageError(f"{output} holds the input {file.path}: give -o a folder of its own")
    return Path(output)


def _check_file(path: str, output: str | None, input_format: str | None, is_table: bool) -> None:
    """The copy's name must not promise a format that it does not have."""
    named = FORMAT_OF_INPUT.get(extension(output or "")) or kind_of(output or "")
    if is_table:
        own = input_format or FORMAT_OF_INPUT.get(extension(path))
        if own in ("xlsx", "parquet") and output is None:
            raise click.UsageError(f"the copy is {own}: give -o a file for it")
        if named not in (None, "text", own) and (own or named not in ("csv", "tsv")):
            raise click.UsageError(f"the copy keeps the table's format, but {output} is named as {named}")
        if extension(output or "") == ".xlsm":
            raise click.UsageError("the copy has no macros: end its name in .xlsx")
    elif named not in (None, *KEPT_KINDS) and input_format not in KEPT_KINDS:
        raise click.UsageError(f"the copy is plain text, but {output} is named as {named}: end it in .txt")
