"""The papers' preprocessing as options. Each has the name of a setting of NameClassifier."""

from collections.abc import Callable

import click

_HELP = {
    "--zero-digits": "Read every digit as 0.",
    "--deduplicate": "Train on each name once a type.",
    "--multiword": "Use multi-word names only, by the papers' filter.",
}


def preprocessing_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, text in _HELP.items():
        command = click.option(flag, is_flag=True, help=text)(command)
    return command
