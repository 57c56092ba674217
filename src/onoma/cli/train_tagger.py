"""`onoma train tagger`."""

import sys
from pathlib import Path

import click

from onoma.cli import checks, corpora, options, results
from onoma.cli.progress import progress
from onoma.cli.terminal import counted
from onoma.tagging.crfpp import read_templates
from onoma.tagging.feature_sets import NAMES
from onoma.tagging.tagger import Tagger


@click.command()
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
