"""`onoma compare`: the papers' experiments, on any data."""

import click

from onoma.cli import compare_names, compare_tagger


@click.group(commands=[compare_names.names, compare_tagger.tagger])
def compare() -> None:
    """Compare methods by cross-validation."""
