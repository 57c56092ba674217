"""Options and argument types that several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from onoma.errors import InputError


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
