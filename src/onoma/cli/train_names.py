"""`onoma train names`."""

import click

from onoma.cli import checks, options, results
from onoma.cli.progress import progress
from onoma.cli.terminal import counted
from onoma.formats.layout import Layout
from onoma.names.classifier import METHODS, NameClassifier, check_method


@click.command()
@options.files_argument
@options.model_output_option
@options.path_option(
    "--dev", type=options.FILE, metavar="FILE", help="Other labelled names, to calibrate on."
)
@click.option("--method", type=click.Choice(METHODS), default="fast", show_default=True)
@options.path_option(
    "--base", metavar="MODEL|default", help="Teach this model, or the shipped one, and do not start afresh."
)
@options.preprocessing_options
@options.map_option
@options.seed_option
@options.threads_option
@options.layout_options
def names(
    files: tuple[str, ...],
    output: str,
    dev: str | None,
    method: str,
    base: str | None,
    relabel: dict[str, str],
    seed: int,
    threads: int | None,
    layout: Layout,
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
    checks.writable(output, *files, dev, base_path)
    with progress() as report:
        report("Reading", 0, 0)
        tables = [read_labelled_names(files, layout=layout)]
        if dev is not None:
            tables.append(read_labelled_names([dev], layout=layout))
        checks.hint_at_unused_rules(relabel, types_of(*tables), "the names'")
        rows = relabelled(tables[0], relabel)
        if base is None:
            dev_rows = None if dev is None else relabelled(tables[1], relabel)
            model = NameClassifier(method, seed=seed, threads=threads, **preprocessing)
            model.fit_table(rows, dev=dev_rows, report=report)
            summary = f"{len(model.types_):,} types, from {len(rows):,} rows"
        else:
            untaught = NameClassifier.load(base_path, threads=threads)
            untaught.seed = seed
            model = untaught.teach_table(rows, report=report)
            new = sorted(set(model.types_) - set(untaught.types_))
            summary = f"taught {counted(len(rows), 'row')}; new types: {', '.join(new) or 'none'}"
    model.save(output)
    results.announce_model(output, summary)
