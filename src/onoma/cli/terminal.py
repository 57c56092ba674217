"""Messages for the user, on standard error."""

import click

from onoma.text.showing import aligned, printable

__all__ = ["aligned", "counted", "note", "note_lines", "printable"]


def note(line: str) -> None:
    """Write one line to standard error."""
    click.echo(printable(line), err=True)


def note_lines(text: str) -> None:
    for line in text.split("\n"):
        note(line)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
