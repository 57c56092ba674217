"""`onoma train`: models from the user's own data."""

import click

from onoma.cli import model_output, options, train_tagger
from onoma.cli.preprocessing import preprocessing_options
from onoma.cli.progress import progress
from onoma.names.classifier import METHODS, NameClassifier, check_method

_FILE = click.Path(allow_dash=True, readable=False)
_files_argument = click.argument("files", nargs=-1, required=True, type=_FILE, metavar="FILE...")


@click.group(commands=[train_tagger.tagger])
def train() -> None:
    """Train a model on your own data."""


@train.command()
@_files_argument
@model_output.option
@options.path_option("--dev", type=_FILE, metavar="FILE", help="Other labelled names, to calibrate on.")
@click.option("--method", type=click.Choice(METHODS), default="fast", show_default=True)
@options.path_option(
    "--base", metavar="MODEL|default", help="Teach this model, or the shipped one, and do not start afresh."
)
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
    base: str | None,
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
    from onoma.names.labelled import read_labelled_names, relabelled, types_of

    check_method(method)
    if base is not None and (dev is not None or method != "fast" or any(preprocessing.values())):
        raise click.UsageError(
            "--base keeps its model's settings: leave out --dev, --method and preprocessing"
        )
    base_path = None if base == "default" else base
    model_output.check(output, *files, dev, base_path)
    with progress() as report:
        report("Reading", 0, 0)
        tables = [read_labelled_names(files, encoding=encoding)]
        if dev is not None:
            tables.append(read_labelled_names([dev], encoding=encoding))
        options.warn_of_unused_rules(relabel, types_of(*tables), "the names'")
        rows = relabelled(tables[0], relabel)
        if base is None:
            dev_rows = None if dev is None else relabelled(tables[1], relabel)
            model = NameClassifier(method, seed=seed, threads=threads, **preprocessing)
            model.fit_table(rows, dev=dev_rows, report=report)
            summary = f"{len(model.classes_):,} types, from {len(rows):,} rows"
        else:
            untaught = NameClassifier.load(base_path, threads=threads)
            untaught.seed = seed
            model = untaught.teach_table(rows, report=report)
            new = sorted(set(model.classes_) - set(untaught.classes_))
            summary = f"taught {len(rows):,} rows; new types: {', '.join(new) or 'none'}"
    model.save(output)
    model_output.announce(output, summary)
