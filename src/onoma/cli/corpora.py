"""What the commands that take labelled text share."""

from collections.abc import Iterable, Mapping, Sequence

import click

from onoma.cli import checks, results
from onoma.cli.terminal import note
from onoma.formats.corpora import Corpus, read_corpus
from onoma.names.labels import matching_rules
from onoma.tagging.crf.design import Settings
from onoma.tagging.feature_sets import groups_of

epochs_option = click.option(
    "--epochs",
    type=click.IntRange(min=1),
    default=Settings.epochs,
    show_default=True,
    metavar="N",
    help="The most passes over the training text.",
)
pos_option = click.option(
    "--pos/--no-pos",
    default=None,
    help="Read the corpus's PoS tags, or induce word classes.  [default: the tags, if it has them]",
)


def check_features(*sets: str) -> None:
    with checks.bad_usage():
        for features in sets:
            groups_of(features)


def read(
    files: Sequence[str], relabel: Mapping[str, str], encoding: str, *, other_types: Iterable[str] = ()
) -> Corpus:
    """Say what was mended, and which rules of `--map` match neither the corpus's types nor `other_types`."""
    corpus = read_corpus(*files, encoding=encoding)
    if relabel:
        types = corpus.types()
        checks.hint_at_unused_rules(relabel, types, "the corpus's", other_types)
        corpus = corpus.relabel(matching_rules(relabel, types))
    for repair, count in corpus.mended.most_common():
        note(f"Mended in {results.file_names(files)}: {count:,} {repair}.")
    return Corpus(corpus.sentences)  # or training would say it again
