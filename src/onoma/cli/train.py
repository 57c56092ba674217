"""`onoma train`: models from the user's own data."""

from collections.abc import Callable, Sequence
from functools import partial

import click

from onoma.cli import checks, corpora, models, options, results
from onoma.cli.progress import progress
from onoma.cli.terminal import counted, note
from onoma.evaluation.spans import SpanScores
from onoma.evaluation.tagger.evaluation import evaluate_tagger
from onoma.evaluation.tagger.folds import trial_split
from onoma.formats.corpora import Corpus
from onoma.formats.layout import Layout
from onoma.formats.output import check_output
from onoma.names.classifier import METHODS, NameClassifier, check_method
from onoma.tagging.crfpp import check_templates
from onoma.tagging.feature_sets import NAMES, groups_of
from onoma.tagging.tagger import Tagger


@click.group()
def train() -> None:
    """Train a model on your own data."""


@train.command()
@options.files_argument
@options.model_output_option
@options.path_option("--dev", help="Other labelled names, on which to tune the confidences.")
@options.choice_option(
    "--method",
    choices=METHODS,
    help="How to learn. All but fast are from research papers, and need the papers extra.",
)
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
    """Train or teach a classifier, which types names by themselves.

    \b
      onoma train names corrections.csv --base default -o my-names.model
      onoma train names names.csv -o new.model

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
    check_output(output, *files, dev, base_path)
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
@options.path_option("--dev", help="Other labelled text, which decides when to stop and gives the score.")
@options.path_option(
    "--base", metavar="MODEL|default", help="Teach this tagger, or the shipped one, and do not start afresh."
)
@options.list_option(
    "--marks",
    help="With --base: types of which the text really has no names, or all. "
    "Others that it never labels are left as they are.",
)
@click.option(
    "--partial",
    "partial_files",
    type=options.FILE,
    multiple=True,
    metavar="CORPUS",
    help="A corpus in which only some types were labelled. Give the option before each one.",
)
@click.option(
    "--features",
    metavar="A,B",
    help=f"What the tagger looks at: any of {', '.join(NAMES)}.  [default: default]",
)
@options.path_option(
    "--template",
    type=click.Path(exists=True, dir_okay=False),
    help="CRF++ templates, in place of --features.",
)
@click.option(
    "--pos/--no-pos",
    default=None,
    help="Use the corpus's parts of speech, or learn word classes.  "
    "[default: use them, with other --features]",
)
@options.large_option
@click.option("--no-score", is_flag=True, help="Print no score, which without --dev takes a trial run.")
@corpora.epochs_option
@options.map_option
@options.seed_option
@options.threads_option
@options.encoding_option
def tagger(
    files: tuple[str, ...],
    output: str,
    dev: str | None,
    base: str | None,
    marks: list[str] | None,
    partial_files: tuple[str, ...],
    features: str | None,
    template: str | None,
    pos: bool | None,
    large: bool,
    no_score: bool,
    epochs: int,
    relabel: dict[str, str],
    seed: int,
    threads: int | None,
    encoding: str,
) -> None:
    """Train or teach a tagger, which finds names in text.

    \b
      onoma train tagger drugs.jsonl --base default -o drugs.model

    Each FILE is a corpus, which is text with its names marked: JSON Lines with spans, Label Studio's JSON, a
    .spacy file, CoNLL or CRF++ columns, GermEval, CoNLL-U Plus or SSF. With --base default, a few hundred
    sentences are enough; without it, give thousands.
    """
    if not (files or partial_files):
        raise click.UsageError("Missing argument 'FILE...'.")
    if template is not None and (features is not None or pos is not None):
        raise click.UsageError("--template takes the place of --features and --pos: give one or the other")
    if base is not None and (features, template, pos) != (None, None, None):
        raise click.UsageError(
            "--base keeps its tagger's features: leave out --features, --template and --pos"
        )
    if marks and base is None:
        raise click.UsageError("--marks is about the types of the tagger that is taught: give --base too")
    features = "default" if features is None else features
    groups_of(features)  # refuses unknown ones before any text is read
    base_path = None if base == "default" else base
    check_output(output, *files, *partial_files, dev, template, base_path)
    if template is not None:
        check_templates(template)

    untaught = None if base is None else models.load(Tagger, base_path, large, threads)
    parts = corpora.read_each(files, partial_files, relabel, encoding)
    dev_corpus = None if dev is None else corpora.read([dev], relabel, encoding, other_types=relabel)
    learn: Callable[..., Tagger]
    if untaught is None:
        if files and partial_files:
            note(f"{results.file_names(files)}: taken to mark every type.")
        corpus = Corpus.joined(parts)
        if large:
            models.fetch_large()
        learn = Tagger(
            features, template=template, pos=pos, epochs=epochs, seed=seed, threads=threads, large=large
        ).fit
    else:
        untaught.epochs, untaught.seed = epochs, seed
        corpus = _matched(untaught, parts, [*files, *partial_files], marks or [])
        learn = partial(untaught.teach, marks="all")  # the sentences now say what they leave out
    with progress() as report:
        model = learn(corpus, dev=dev_corpus, report=report)
    model.save(output)
    sentences = counted(len(corpus.sentences), "sentence")
    if untaught is None:
        results.announce_model(output, f"{counted(len(model.types_), 'type')}, from {sentences}")
    else:
        results.announce_model(output, f"taught {sentences}; its types are {', '.join(model.types_)}")

    if no_score:
        return
    if dev is not None and dev_corpus is not None:
        _print_score(model, untaught, dev_corpus, f"of {results.file_names([dev])}")
    elif split := trial_split(corpus, seed):
        training, held_out = split
        with progress() as report:
            trial = learn(
                training, report=lambda _, done, total: report("Trial run for a score", done, total)
            )
        where = f"held out from a trial run on {counted(len(training.sentences), 'sentence')}"
        _print_score(trial, untaught, held_out, where)
    else:
        note("The tagger is ready. To get a score for it, give more sentences, or other text with --dev.")


def _matched(untaught: Tagger, parts: Sequence[Corpus], files: Sequence[str], marks: Sequence[str]) -> Corpus:
    """Say how the files' labels will be taken, and join the files."""
    matched = untaught.match_types(parts, "all" if marks == ["all"] else marks)
    for old, new in matched.names.items():
        if old != new:
            note(f"The tagger's {old} is now called {new}. To keep its name, give --map {new}={old}.")
    if matched.parents:
        note(f"New types: {', '.join(f'{new} starts from {old}' for new, old in matched.parents.items())}.")
    for types in dict.fromkeys(map(tuple, filter(None, matched.left_out))):
        own = [
            file for file, left_out in zip(files, matched.left_out, strict=True) if tuple(left_out) == types
        ]
        note(
            f"{results.file_names(own)} labels no {', '.join(types)}, so the tagger keeps finding those. "
            "To teach that there are none, give --marks all."
        )
    return matched.corpus


def _print_score(model: Tagger, untaught: Tagger | None, dev: Corpus, where: str) -> None:
    """Over the types that the dev text has."""
    if not (types := dev.types()):
        note(f"There is no dev score, for want of names {where}.")
        return

    def scores_of(tagger: Tagger) -> SpanScores:
        return evaluate_tagger(tagger, dev, types=types).levels[0]

    scores = scores_of(model)
    note(f"F1 by type: {', '.join(f'{kind} {100 * own.f1:.1f}' for kind, own in scores.by_type.items())}")
    own = scores.overall
    before = "" if untaught is None else f"; before teaching, {100 * scores_of(untaught).overall.f1:.1f}"
    note(
        f"Dev F1 {100 * own.f1:.1f} (precision {100 * own.precision:.1f}, recall {100 * own.recall:.1f}) "
        f"on {counted(own.support, 'name')} {where}{before}"
    )
