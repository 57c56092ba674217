"""Mistakes in a command's options, found before any long work."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click

from onoma.cli.terminal import note
from onoma.errors import InputError
from onoma.formats.layout import Layout
from onoma.labels import matching_rules


def table_options(
    *, has_file: bool, input_format: str | None, columns: Sequence[str], layout: Layout
) -> None:
    describes_table = bool(columns) or layout.describes_table
    if not has_file and (describes_table or input_format or layout.no_header):
        raise click.UsageError("--column, --input-format and the like describe a file: give it with -i")
    if describes_table and input_format == "lines":
        named = "--column, --sheet, --separator and --header-row"
        raise click.UsageError(f"{named} describe a table, but --input-format is lines")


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
