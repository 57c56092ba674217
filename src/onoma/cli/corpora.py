"""What the commands that take labelled text share."""

from collections.abc import Iterable, Mapping, Sequence

import click

from onoma.cli import checks, options, results
from onoma.cli.terminal import note
from onoma.formats.corpora import Corpus, read_corpora, read_corpus
from onoma.labels import matching_rules
from onoma.tagging.training import EPOCHS

epochs_option = options.number_option(
    "--epochs", default=EPOCHS, help="The most passes over the training text."
)
pos_option = click.option(
    "--pos/--no-pos",
    default=None,
    help="Use the corpus's parts of speech, or learn word classes.  [default: use them, if it has them]",
)


def read(
    files: Sequence[str], relabel: Mapping[str, str], encoding: str, *, other_types: Iterable[str] = ()
) -> Corpus:
    """Say what was mended, and which rules of `--map` match neither the corpus's types nor `other_types`."""
    corpus = read_corpus(*files, encoding=encoding)
    if relabel:
        checks.hint_at_unused_rules(relabel, corpus.types(), "the corpus's", other_types)
        corpus = corpus.relabel(relabel)
    return _reported(corpus, files)


def read_each(
    files: Sequence[str], partial_files: Sequence[str], relabel: Mapping[str, str], encoding: str
) -> list[Corpus]:
    """A corpus for each file. In a partial one, an O may be a name of any type that only the others have."""
    paths = [*files, *partial_files]
    if paths.count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    parts = read_corpora(*paths, encoding=encoding)
    if relabel:
        given = Corpus.joined(parts).types()
        checks.hint_at_unused_rules(relabel, given, "the corpus's")
        parts = [part.relabel(matching_rules(relabel, given)) for part in parts]
    parts = [_reported(part, [path]) for part, path in zip(parts, paths, strict=True)]
    types = Corpus.joined(parts).types()
    for at, file in enumerate(partial_files, start=len(files)):
        name = results.file_names([file])
        parts[at] = parts[at].as_partial(types, name)
        note(f"{name} marks only {', '.join(parts[at].types())}.")
    return parts


def _reported(corpus: Corpus, files: Sequence[str]) -> Corpus:
    for repair, count in corpus.mended.most_common():
        note(f"Mended in {results.file_names(files)}: {count:,} {repair}.")
    return Corpus(corpus.sentences)  # or training would say it again
