"""`onoma evaluate`: how good a model is on labelled data."""

import click

from onoma.cli import evaluate_names, evaluate_tagger


@click.group(commands=[evaluate_names.names, evaluate_tagger.tagger])
def evaluate() -> None:
    """Measure a model on labelled data."""
