"""`onoma evaluate`: how good a model is on labelled data."""

import click

from onoma.cli import evaluate_names


@click.group(commands=[evaluate_names.names])
def evaluate() -> None:
    """Measure a model on labelled data."""
