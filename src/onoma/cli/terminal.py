"""What a command prints: messages on standard error, and results on standard output."""

from collections.abc import Iterable

import click

from onoma.formats.output import standard_output
from onoma.text.showing import printable


def print_lines(lines: Iterable[str]) -> None:
    """Write a result to standard output, in UTF-8 whatever the locale."""
    with standard_output() as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))


def note(line: str) -> None:
    """Write one line to standard error."""
    click.echo(printable(line), err=True)


def note_lines(text: str) -> None:
    for line in text.split("\n"):
        note(line)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
