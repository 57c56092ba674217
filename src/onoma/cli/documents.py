"""The options that `tag`, `mentions` and `mask` share."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import click

from onoma.cli import checks, models, options
from onoma.cli.terminal import counted
from onoma.errors import InputError
from onoma.formats.documents.reading import KINDS
from onoma.formats.documents.sources import Documents, read
from onoma.formats.layout import Layout
from onoma.formats.output import refuse_input_as_output
from onoma.names.name_list import NameList
from onoma.pipeline import Pipeline
from onoma.tagging.tagger import Tagger

min_confidence_option = options.min_confidence_option("Leave out the names whose confidence is under P.")
input_option = click.option(
    "-i",
    "--input",
    "sources",
    type=options.FILE,
    multiple=True,
    metavar="PATH...",
    help="Documents and folders of them, or one table; - is standard input.",
)
input_format_option = options.input_format_option(
    [*KINDS, *options.TABLE_FORMATS],
    "With lines, each line is a document.  [default: by extension, else csv with --column, else text]",
)


def input_paths(sources: Sequence[str], arguments: Sequence[str]) -> list[str]:
    """Give no paths if the arguments are texts. The shell makes `-i *.txt` an option and more arguments."""
    if arguments and not sources:
        return []
    if not (sources and all(map(os.path.exists, arguments))):
        raise click.UsageError("give either a text, or files with -i")
    return [*sources, *arguments]


def raise_if_any_failed(failures: Mapping[str, object], outcome: str) -> None:
    if failures:
        raise InputError(f"{counted(len(failures), 'file')} {outcome}")


@dataclass(frozen=True)
class SharedOptions:
    """What `shared_options` gives a command."""

    sources: Sequence[str]
    columns: Sequence[str]
    output: str | None
    types: list[str] | None
    names_path: str | None
    model_path: str | None
    large: bool
    threads: int | None
    input_format: str | None
    layout: Layout

    def paths(self, arguments: Sequence[str]) -> list[str]:
        paths = input_paths(self.sources, arguments)
        checks.table_options(
            has_file=bool(paths), input_format=self.input_format, columns=self.columns, layout=self.layout
        )
        refuse_input_as_output(self.output, [self.model_path, self.names_path])
        return paths

    def read(self, paths: Sequence[str]) -> Documents:
        return read(paths, columns=self.columns, input_format=self.input_format, layout=self.layout)

    def pipeline_options(self) -> dict[str, Any]:
        """Open the tagger and the list of names, and check the types against them."""
        tagger: Tagger | None = None
        if self.model_path or self.large:
            tagger = models.load(Tagger, self.model_path, self.large, self.threads, self.sources)
        name_list: NameList | None = options.read_names(self.names_path, self.layout.encoding)
        if self.types is not None:
            Pipeline(tagger, types=self.types, name_list=name_list)
        return {"model": tagger, "types": self.types, "name_list": name_list, "threads": self.threads}


def shared_options(*others: options.Decorator, column_help: str, types_help: str) -> options.Decorator:
    """Declare the options that the command gets as `given`. `others` must include -o."""
    declared = [
        input_option,
        options.column_option(column_help),
        *others,
        options.list_option("--types", help=types_help),
        options.names_option,
        options.model_option("A tagger."),
        options.large_option,
        options.threads_option,
        input_format_option,
        options.layout_options,
    ]
    return options.gathered("given", SharedOptions, declared)
