"""`onoma compare`: the papers' experiments, on any data."""

from typing import Any

import click

from onoma.cli import checks, corpora, options, results
from onoma.cli.errors import with_flag
from onoma.cli.progress import progress
from onoma.cli.terminal import note
from onoma.evaluation.tagger.folds import PROTOCOLS
from onoma.formats.layout import Layout
from onoma.names.classifier import METHODS


def _list_option(flag: str, name: str, default: str, text: str) -> options.Decorator:
    return options.list_option(flag, name, default=[default], show_default=True, help=text)


@click.group()
def compare() -> None:
    """Compare ways of training, by cross-validation."""


@compare.command()
@options.files_argument
@_list_option("--methods", "methods", "svm-token,svm-char", f"Any of {', '.join(METHODS)}.")
@_list_option(
    "--training",
    "trainings",
    "dependent,independent",
    "dependent trains a model for each language; independent one for all.",
)
@_list_option(
    "--protocol", "protocols", "entity", "entity keeps an entity's names together; papers splits them."
)
@options.number_option(
    "--folds", default=10, help="How many times to train on three quarters and test on the rest."
)
@options.number_option("--sample", help="Use whole entities with about N rows.")
@options.types_option
@options.languages_option
@options.preprocessing_options
@options.map_option
@options.min_cases_option
@options.json_option
@options.report_option
@options.work_option
@options.seed_option
@options.threads_option
@options.layout_options
def names(
    files: tuple[str, ...],
    relabel: dict[str, str],
    as_json: bool,
    report_folder: str | None,
    work: str | None,
    threads: int | None,
    layout: Layout,
    **settings: Any,
) -> None:
    """Compare methods of typing names.

    Each FILE is a table with the columns name and type, and optionally lang and entity. After an
    interruption, the same command carries on where it stopped.
    """
    from onoma.evaluation.names import Experiment, compare_names, display
    from onoma.names.labelled import read_labelled_names, relabelled, types_of

    experiment = Experiment(**settings)
    checks.report_folder(report_folder)
    with progress() as report:
        report("Reading", 0, 0)
        rows = read_labelled_names(files, layout=layout)
        checks.hint_at_unused_rules(relabel, types_of(rows), "the names'")
        rows = relabelled(rows, relabel)
        result = compare_names(rows, experiment, work=work, threads=threads, report=report)
    if result["steps_resumed"]:
        note(f"Steps taken from an earlier run: {result['steps_resumed']:,}.")
    notes = display.notes(result, with_flag)
    results.show(result, [display.comparison_table(result["runs"])], notes, as_json=as_json)
    if report_folder is not None:
        scope = (
            f"{result['rows']:,} rows of {results.file_names(files)}. Splits of 75/25: {experiment.folds}."
        )
        results.write_report(
            report_folder, "Comparison of name classifiers", [scope, *notes], display.comparison_page(result)
        )


@compare.command()
@options.files_argument
@click.option(
    "--features",
    "feature_sets",
    multiple=True,
    metavar="A,B",
    help="A set of features to run; may be repeated.  [default: six sets, from words alone to default]",
)
@options.number_option(
    "--folds", least=2, default=10, help="How many parts to cut the text into. Each is tested on once."
)
@options.number_option("--sample", least=2, help="Use N sentences, by documents.")
@options.choice_option(
    "--protocol",
    choices=PROTOCOLS,
    help="distinct keeps the repeats of a sentence on one side; papers lets them fall on both.",
)
@corpora.epochs_option
@corpora.pos_option
@options.types_option
@options.map_option
@options.json_option
@options.report_option
@options.work_option
@options.seed_option
@options.threads_option
@options.encoding_option
def tagger(
    files: tuple[str, ...],
    feature_sets: tuple[str, ...],
    relabel: dict[str, str],
    as_json: bool,
    report_folder: str | None,
    work: str | None,
    threads: int | None,
    encoding: str,
    **settings: Any,
) -> None:
    """Compare a tagger's sets of features.

    The FILEs are pooled into one corpus and cut into folds between documents. After an interruption, the same
    command carries on where it stopped.
    """
    from onoma.evaluation.tagger import display
    from onoma.evaluation.tagger.comparison import ABLATION, Experiment, compare_taggers

    experiment = Experiment(feature_sets or ABLATION, **settings)
    checks.report_folder(report_folder)
    corpus = corpora.read(files, relabel, encoding)
    with progress() as report:
        result = compare_taggers(corpus, experiment, work=work, threads=threads, report=report)
    runs, resumed = result["runs"], result["steps_resumed"]
    notes = [f"Steps taken from an earlier run: {resumed:,}."] if resumed else []
    results.show(
        result, [display.ablation_table(runs), display.ablation_by_type(runs)], notes, as_json=as_json
    )
    if report_folder is not None:
        scope = (
            f"{result['sentences']:,} sentences of {results.file_names(files)}, in {experiment.folds} folds "
            f"by the {experiment.protocol} protocol."
        )
        results.write_report(
            report_folder, "Comparison of a tagger's features", [scope], display.comparison_page(runs)
        )
