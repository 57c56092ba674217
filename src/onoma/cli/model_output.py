"""The model file that a `train` command writes."""

import math
import os
from pathlib import Path

import click

from onoma.cli import options
from onoma.cli.terminal import printable
from onoma.errors import InputError

option = options.path_option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False), metavar="MODEL", help="File to write."
)


def check(output: str, *inputs: str | None) -> None:
    """Now, and not after minutes of training."""
    options.refuse_to_overwrite(output, *inputs)
    folder = Path(output).parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {output}: {folder} is not a folder that you can write to")


def announce(output: str, summary: str) -> None:
    kilobytes = math.ceil(Path(output).stat().st_size / 1000)
    size = f"{kilobytes} kB" if kilobytes < 1000 else f"{kilobytes / 1000:.1f} MB"
    click.echo(printable(f"Wrote {output} ({size}): {summary}"), err=True)
