"""Mistakes in a command's options, found before any long work."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from onoma.cli.errors import explained
from onoma.cli.terminal import note
from onoma.errors import InputError
from onoma.formats.documents.reading import KINDS
from onoma.formats.layout import Layout
from onoma.formats.output import refuse_input_as_output
from onoma.labels import matching_rules, select


@contextmanager
def bad_usage() -> Iterator[None]:
    """For library calls that check an option's value, so that a refusal has the status of bad usage."""
    try:
        yield
    except InputError as error:
        raise click.UsageError(explained(error)) from None


def table_options(
    *, has_file: bool, input_format: str | None, columns: Sequence[str], layout: Layout
) -> None:
    describes_table = bool(columns) or layout.describes_table
    named = "--column, --sheet, --separator and --header-row"
    if not has_file and (describes_table or input_format or layout.no_header):
        raise click.UsageError("--column, --input-format and the like describe a file: give it with -i")
    if describes_table and input_format in (*KINDS, "lines"):
        raise click.UsageError(f"{named} describe a table, but --input-format is {input_format}")


def known_types(wanted: Sequence[str] | None, known: Iterable[str]) -> None:
    if wanted is not None:
        with bad_usage():
            select(list(dict.fromkeys(known)), wanted)


def not_an_input(output: str | None, *inputs: str | None) -> None:
    refuse_input_as_output(output, inputs)


def writable(output: str, *inputs: str | None, option: str = "output") -> None:
    refuse_input_as_output(output, inputs, option)
    folder = Path(output).parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {output}: {folder} is not a folder that you can write to")


def report_folder(folder: str | None) -> None:
    if folder is not None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write a report in {folder}: choose a folder that you can write to")


def hint_at_files(arguments: Iterable[str], doing: str, do: str) -> None:
    """An argument that names a file is still taken as text, which is seldom what was meant."""
    for file in filter(os.path.exists, arguments):
        note(f"{doing} the words {file!r}. To {do} that file, put -i before it.")


def hint_at_unused_rules(
    relabel: Mapping[str, str], types: Sequence[str], whose: str, other_types: Iterable[str] = ()
) -> None:
    known = [*types, *other_types]
    if unused := [old for old, new in relabel.items() if not matching_rules({old: new}, known)]:
        note(f"--map does nothing for {', '.join(unused)}: {whose} types are {', '.join(types)}.")
