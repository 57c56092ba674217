"""What the commands that take labelled text share."""

from collections.abc import Iterable, Mapping, Sequence

import click

from onoma.cli import checks, results
from onoma.cli.terminal import note
from onoma.errors import InputError
from onoma.formats.corpora import Corpus, read_corpus
from onoma.labels import matching_rules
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


def read_with_partial(
    files: Sequence[str], partial_files: Sequence[str], relabel: Mapping[str, str], encoding: str
) -> Corpus:
    """In a partial file, an O may be a name of any type that only the other files have."""
    if [*files, *partial_files].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    whole = read(files, {}, encoding) if files else Corpus([])
    parts = [whole, *(read([file], {}, encoding) for file in partial_files)]
    given = [kind for part in parts for kind in part.types()]
    checks.hint_at_unused_rules(relabel, sorted(set(given)), "the corpus's")
    parts = [part.relabel(matching_rules(relabel, given)) for part in parts]
    spellings: dict[str, str] = {}
    whole, *parts = [
        part.relabel({kind: spellings.setdefault(kind.casefold(), kind) for kind in part.types()})
        for part in parts
    ]
    for file, part in zip(partial_files, parts, strict=True):
        if not part.types():
            raise InputError(f"{results.file_names([file])}: it has no names, so it marks no type")
        note(f"{results.file_names([file])} marks only {', '.join(part.types())}.")
        whole.sentences += part.not_marking(set(spellings.values()).difference(part.types())).sentences
    if files:
        note(f"{results.file_names(files)}: taken to mark every type.")
    return whole
