"""`onoma train`: models from the user's own data."""

import sys
from pathlib import Path

import click

from onoma.cli import checks, corpora, options, results
from onoma.cli.progress import progress
from onoma.cli.terminal import counted
from onoma.formats.layout import Layout
from onoma.names.classifier import METHODS, NameClassifier, check_method
from onoma.tagging.crfpp import read_templates
from onoma.tagging.feature_sets import NAMES
from onoma.tagging.tagger import Tagger


@click.group()
def train() -> None:
    """Train a model on your own data."""


@train.command()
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
    types has several rows. It may also be an edited output of classify, or of its --review.
    """
    from onoma.names.labelled import read_labelled_names, relabelled, types_of
    from onoma.names.review import read_corrections

    check_method(method)
    if base is not None and (dev is not None or method != "fast" or any(preprocessing.values())):
        raise click.UsageError(
            "--base keeps its model's settings: leave out --dev, --method and preprocessing"
        )
    base_path = None if base == "default" else base
    checks.writable(output, *files, dev, base_path)
    with progress() as report:
        report("Reading", 0, 0)
        untaught = None if base is None else NameClassifier.load(base_path, threads=threads)
        tables = [read_corrections(files, untaught, only_edits=untaught is not None, layout=layout)]
        if dev is not None:
            tables.append(read_labelled_names([dev], layout=layout))
        checks.hint_at_unused_rules(relabel, types_of(*tables), "the names'")
        rows = relabelled(tables[0], relabel)
        if untaught is None:
            dev_rows = None if dev is None else relabelled(tables[1], relabel)
            model = NameClassifier(method, seed=seed, threads=threads, **preprocessing)
            model.fit_table(rows, dev=dev_rows, report=report)
            summary = f"{len(model.types_):,} types, from {len(rows):,} rows"
        else:
            untaught.seed = seed
            model = untaught.teach_table(rows, report=report)
            new = sorted(set(model.types_) - set(untaught.types_))
            summary = f"taught {counted(len(rows), 'row')}; new types: {', '.join(new) or 'none'}"
    model.save(output)
    results.announce_model(output, summary)


@train.command()
@click.argument("files", nargs=-1, type=options.FILE, metavar="FILE...")
@options.model_output_option
@options.path_option("--dev", metavar="FILE", help="Other labelled text, which decides when to stop.")
@click.option(
    "--partial",
    "partial_files",
    type=options.FILE,
    multiple=True,
    metavar="CORPUS",
    help="A corpus that marks only the types which occur in it. Give the option before each one.",
)
@click.option("--features", metavar="A,B", help=f"Any of {', '.join(NAMES)}.  [default: default]")
@options.path_option(
    "--template",
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    help="CRF++ templates, in place of --features.",
)
@click.option(
    "--pos/--no-pos",
    default=None,
    help="Read the corpus's PoS tags, or induce word classes.  [default: the tags, with other --features]",
)
@corpora.epochs_option
@options.map_option
@options.seed_option
@options.threads_option
@options.encoding_option
def tagger(
    files: tuple[str, ...],
    output: str,
    dev: str | None,
    partial_files: tuple[str, ...],
    features: str | None,
    template: str | None,
    pos: bool | None,
    epochs: int,
    relabel: dict[str, str],
    seed: int,
    threads: int | None,
    encoding: str,
) -> None:
    """Train a tagger, which finds names in text.

    Each FILE is a corpus: CoNLL or CRF++ columns, GermEval, CoNLL-U Plus, SSF, or JSON Lines with spans.
    """
    if not (files or partial_files):
        raise click.UsageError("Missing argument 'FILE...'.")
    if template is not None and (features is not None or pos is not None):
        raise click.UsageError("--template takes the place of --features and --pos: give one or the other")
    features = "default" if features is None else features
    corpora.check_features(features)
    checks.writable(output, *files, *partial_files, dev, template)
    if template is not None and Path(template).is_file():  # a pipe can be read only once
        read_templates(template, column_count=sys.maxsize)

    if partial_files:
        corpus = corpora.read_with_partial(files, partial_files, relabel, encoding)
    else:
        corpus = corpora.read(files, relabel, encoding)
    dev_corpus = None if dev is None else corpora.read([dev], relabel, encoding, other_types=relabel)
    model = Tagger(features, template=template, pos=pos, epochs=epochs, seed=seed, threads=threads)
    with progress() as report:
        model.fit(corpus, dev=dev_corpus, report=report)
    model.save(output)
    summary = f"{counted(len(model.types_), 'type')}, from {counted(len(corpus.sentences), 'sentence')}"
    results.announce_model(output, summary)
