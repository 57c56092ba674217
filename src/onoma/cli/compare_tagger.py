"""`onoma compare tagger`."""

from typing import Any

import click

from onoma.cli import checks, corpora, options, results
from onoma.cli.progress import progress
from onoma.evaluation.tagger import pages, tables
from onoma.evaluation.tagger.folds import PROTOCOLS


@click.command()
@options.files_argument
@click.option(
    "--features",
    "feature_sets",
    multiple=True,
    metavar="A,B",
    help="A set of features to run; may be repeated.  [default: the paper's four, then two with knowledge]",
)
@click.option("--folds", type=click.IntRange(min=2), default=10, show_default=True, metavar="N")
@click.option("--sample", type=click.IntRange(min=2), metavar="N", help="Use N sentences, by documents.")
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    default="distinct",
    show_default=True,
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
    from onoma.evaluation.tagger.comparison import ABLATION, Experiment, compare_taggers

    with checks.bad_usage():
        experiment = Experiment(feature_sets or ABLATION, **settings)
    checks.report_folder(report_folder)
    corpus = corpora.read(files, relabel, encoding)
    checks.known_types(experiment.types, corpus.types())
    with progress() as report:
        result = compare_taggers(corpus, experiment, work=work, threads=threads, report=report)
    runs, resumed = result["runs"], result["steps_resumed"]
    notes = [f"Steps taken from an earlier run: {resumed:,}."] if resumed else []
    results.show(result, [tables.ablation_table(runs), tables.ablation_by_type(runs)], notes, as_json=as_json)
    if report_folder is not None:
        scope = (
            f"{result['sentences']:,} sentences of {results.file_names(files)}, in {experiment.folds} folds "
            f"by the {experiment.protocol} protocol."
        )
        results.write_report(
            report_folder, "Comparison of a tagger's features", [scope], pages.comparison_page(runs)
        )
