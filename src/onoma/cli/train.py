"""`onoma train`: models from the user's own data."""

import click

from onoma.cli import train_names, train_tagger


@click.group(commands=[train_names.names, train_tagger.tagger])
def train() -> None:
    """Train a model on your own data."""
