"""`onoma train`: models from the user's own data."""

import os
from pathlib import Path

import click

from onoma.cli import options, train_tagger
from onoma.cli.preprocessing import preprocessing_options
from onoma.cli.progress import progress
from onoma.errors import InputError
from onoma.names.classifier import METHODS, NameClassifier, check_method

_FILE = click.Path(allow_dash=True, readable=False)
_files_argument = click.argument("files", nargs=-1, required=True, type=_FILE, metavar="FILE...")
_output_option = click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False), metavar="MODEL", help="File to write."
)


@click.group(commands=[train_tagger.tagger])
def train() -> None:
    """Train a model on your own data."""


@train.command()
@_files_argument
@_output_option
@click.option("--dev", type=_FILE, metavar="FILE", help="Other labelled names, to calibrate on.")
@click.option("--method", type=click.Choice(METHODS), default="fast", show_default=True)
@preprocessing_options
@options.map_option
@options.seed_option
@options.threads_option
@options.encoding_option
def names(
    files: tuple[str, ...],
    output: str,
    dev: str | None,
    method: str,
    relabel: dict[str, str],
    seed: int,
    threads: int | None,
    encoding: str,
    **preprocessing: bool,
) -> None:
    """Train a name classifier.

    Each FILE is a table with the columns name and type, and optionally lang and entity. A name with several
    types has several rows.
    """
    from onoma.names.labelled import read_labelled_names

    check_method(method)
    _check_output(output, *files, dev)
    with progress() as report:
        report("Reading", 0, 0)
        rows = read_labelled_names(files, relabel=relabel, encoding=encoding)
        dev_rows = None if dev is None else read_labelled_names([dev], relabel=relabel, encoding=encoding)
        model = NameClassifier(method, seed=seed, threads=threads, **preprocessing).fit_table(
            rows, dev=dev_rows, report=report
        )
    model.save(output)
    _announce(output, f"{len(model.classes_):,} types, from {len(rows):,} rows")


def _check_output(output: str, *inputs: str | None) -> None:
    """Now, and not after minutes of training."""
    options.refuse_to_overwrite(output, *inputs)
    folder = Path(output).parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {output}: {folder} is not a folder that you can write to")


def _announce(output: str, summary: str) -> None:
    click.echo(f"Wrote {output} ({Path(output).stat().st_size / 1e6:.1f} MB): {summary}", err=True)
