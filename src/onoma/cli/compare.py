"""`onoma compare`: the papers' experiments, on any data."""

import click

from onoma.cli import compare_names


@click.group(commands=[compare_names.names])
def compare() -> None:
    """Compare methods by cross-validation."""
