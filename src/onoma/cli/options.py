"""Options and argument types that several commands share."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from onoma.cli.terminal import printable
from onoma.errors import InputError

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def text(value: str) -> str:
    """An argument that is text and not a path. Under an ASCII locale Python leaves UTF-8 undecoded."""
    try:
        return value.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise click.BadParameter(f"{value!a} is not UTF-8 text") from None


def comma_separated(value: str) -> list[str]:
    items = [item.strip() for item in text(value).split(",") if item.strip()]
    if not items:
        raise click.BadParameter("give one or more, separated by commas")
    return items


def _one_path(context: click.Context, parameter: click.Parameter, paths: tuple[Any, ...]) -> Any:
    if len(paths) > 1:
        raise click.UsageError(f"{parameter.opts[0]} takes one path, but was given {len(paths)} times")
    return paths[0] if paths else None


def _one_model(context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]) -> str | None:
    path = _one_path(context, parameter, paths)
    return None if path == "default" else path


def path_option(*declarations: str, **settings: Any) -> Decorator:
    """An option for one file or folder. Of several, click would keep the last and say nothing."""
    return click.option(*declarations, multiple=True, callback=_one_path, **settings)


def model_option(description: str, flag: str = "--model", name: str = "model_path") -> Decorator:
    """A model's path, or None for the shipped model."""
    return click.option(
        flag,
        name,
        type=click.Path(readable=False),
        multiple=True,
        callback=_one_model,
        metavar="MODEL|default",
        help=f"{description}  [default: the shipped one]",
    )


def _added_up(context: click.Context, parameter: click.Parameter, lists: tuple[str, ...]) -> list[str] | None:
    return list(dict.fromkeys(item for given in lists for item in comma_separated(given))) or None


def list_option(*names: str, **settings: Any) -> Decorator:
    """A list with commas, to which a repeat of the option adds. None if it is not given."""
    return click.option(*names, multiple=True, callback=_added_up, metavar="A,B", **settings)


encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Encoding of the input, such as cp1252 or utf-16."
)
sheet_option = click.option("--sheet", type=text, metavar="NAME", help="Sheet of an xlsx input.")
input_format_option = click.option(
    "--input-format",
    type=click.Choice(["lines", "csv", "tsv", "jsonl", "parquet", "xlsx"], case_sensitive=False),
    help="For an input with no known extension.  [default: csv with --column, else lines]",
)


@contextmanager
def bad_usage() -> Iterator[None]:
    """For library calls that check an option's value, so that a refusal has the status of bad usage."""
    try:
        yield
    except InputError as error:
        raise click.UsageError(str(error)) from None


def refuse_table_options(input_format: str | None, column: str | None, sheet: str | None) -> None:
    if input_format in ("text", "lines") and (column is not None or sheet is not None):
        raise click.UsageError(f"--column and --sheet describe a table, but --input-format is {input_format}")


def hint_at_files(arguments: Iterable[str], doing: str, do: str) -> None:
    """An argument that names a file is still taken as text, which is seldom what was meant."""
    for file in filter(os.path.isfile, arguments):
        click.echo(printable(f"{doing} the words {file!r}. To {do} that file, put -i before it."), err=True)


def warn_of_unused_rules(
    relabel: Mapping[str, str], types: Sequence[str], whose: str, other_types: Iterable[str] = ()
) -> None:
    known = {kind.casefold() for kind in (*types, *other_types)}
    if unused := [old for old in relabel if old.casefold() not in known]:
        line = f"--map does nothing for {', '.join(unused)}: {whose} types are {', '.join(types)}."
        click.echo(printable(line), err=True)


def refuse_to_overwrite(output: str | Path | None, *inputs: str | Path | None) -> None:
    """Stop if the output is one of the inputs under any name; "-" is standard input."""
    if output is None or not Path(output).is_file():
        return
    for source in filter(None, inputs):
        try:
            status = os.fstat(0) if str(source) == "-" else Path(source).stat()
        except OSError:  # reading it will say what is wrong
            continue
        if os.path.samestat(status, Path(output).stat()):
            raise click.UsageError(f"{output} is also an input: give -o another path")


def _relabelling(
    context: click.Context, parameter: click.Parameter, rules: tuple[str, ...]
) -> dict[str, str]:
    mapping = {}
    for rule in (part for given in rules for part in comma_separated(given)):
        old, equals, new = rule.partition("=")
        if not (equals and old.strip()):
            raise click.BadParameter(f"{rule!r} is not of the form OLD=NEW, or OLD= to drop a label")
        mapping[old.strip()] = new.strip()
    return mapping


map_option = click.option(
    "--map",
    "relabel",
    multiple=True,
    callback=_relabelling,
    metavar="OLD=NEW",
    help="Rename or merge a label; OLD= drops it. May be repeated.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed gives the same result."
)
threads_option = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="Use at most N cores.  [default: all]"
)
