"""`onoma evaluate`: how good a model is on labelled data."""

from typing import Any

import click

from onoma.cli import checks, corpora, models, options, results
from onoma.cli.errors import with_flag
from onoma.cli.terminal import counted
from onoma.formats.layout import Layout
from onoma.names.classifier import NameClassifier
from onoma.tagging.tagger import Tagger

_WITH_LARGE = ", with the large model,"


@click.group()
def evaluate() -> None:
    """Measure a model on labelled data."""


@evaluate.command()
@options.files_argument
@options.model_option("A name model.")
@options.large_option
@options.types_option
@options.languages_option
@click.option(
    "--multiword", is_flag=True, help="Score only names of several words, as the research papers do."
)
@click.option(
    "--scheme",
    type=click.Choice(["fine", "coarse", "outside"]),
    help="Score the model's types, their coarse types, or multi-word names as PER, ORG and MISC.  "
    "[default: for a corpus or coarse labels outside, or coarse with --types; else fine]",
)
@click.option("--corpus", "as_corpus", is_flag=True, help="Read a pipe as a tagged corpus, not as a table.")
@options.map_option
@options.min_cases_option
@options.json_option
@options.report_option
@options.threads_option
@options.layout_options
def names(
    files: tuple[str, ...],
    model_path: str | None,
    large: bool,
    as_corpus: bool,
    relabel: dict[str, str],
    as_json: bool,
    report_folder: str | None,
    threads: int | None,
    layout: Layout,
    **settings: Any,
) -> None:
    """Measure how often a classifier gives names the right type.

    \b
      onoma evaluate names labelled.csv --report report

    Each FILE is a table with the columns name and type, and optionally lang, or a tagged corpus.
    """
    from onoma.evaluation.names import display, evaluate_names
    from onoma.evaluation.names.sources import read_test_names
    from onoma.names.labelled import types_of

    classifier = models.load(NameClassifier, model_path, large, threads, files)
    checks.report_folder(report_folder)
    rows, has_corpus = read_test_names(files, layout=layout, as_corpus=as_corpus)
    checks.hint_at_unused_rules(relabel, types_of(rows), "the names'")
    with models.waiting(large):
        summary = evaluate_names(classifier, rows, relabel=relabel, from_corpus=has_corpus, **settings)
    shown = [*display.percentile_tables(summary), display.type_table(summary)]
    if display.has_languages(summary):
        shown.append(display.language_table(summary))
    notes = display.notes(summary, with_flag)
    results.show(summary, shown, notes, as_json=as_json)
    if report_folder is not None:
        name = "The shipped model" if model_path is None else results.file_names([model_path])
        scope = f"{name} ({classifier.method}){_WITH_LARGE * large} on {results.file_names(files)}."
        results.write_report(
            report_folder,
            "Evaluation of a name classifier",
            [scope, *notes],
            display.evaluation_page(summary),
        )


@evaluate.command()
@options.files_argument
@options.model_option("A tagger.")
@options.large_option
@options.types_option
@options.map_option
@options.json_option
@options.report_option
@options.encoding_option
def tagger(
    files: tuple[str, ...],
    model_path: str | None,
    large: bool,
    types: list[str] | None,
    relabel: dict[str, str],
    as_json: bool,
    report_folder: str | None,
    encoding: str,
) -> None:
    """Measure how many names a tagger finds, and how many are right.

    \b
      onoma evaluate tagger test.conll --types PER,ORG,LOC

    Each FILE is a corpus, which is text with its names marked. With --types, a name of any other type counts
    as no name, in the corpus and in the answers.
    """
    from onoma.evaluation.tagger import display
    from onoma.evaluation.tagger.evaluation import evaluate_tagger

    model = models.load(Tagger, model_path, large, inputs=files)
    checks.report_folder(report_folder)
    corpus = corpora.read(files, relabel, encoding, other_types=model.types_)
    with models.waiting(model.large):
        evaluation = evaluate_tagger(model, corpus, types=types, relabel=relabel)
    notes = display.type_notes(evaluation, with_flag) if types is None else []
    results.show(evaluation.as_dict(), display.score_tables(evaluation), notes, as_json=as_json)
    if report_folder is not None:
        name = "The shipped tagger" if model_path is None else results.file_names([model_path])
        name += _WITH_LARGE * model.large
        scope = f"{name} on {counted(evaluation.sentences, 'sentence')} of {results.file_names(files)}."
        results.write_report(
            report_folder, "Evaluation of a tagger", [scope, *notes], display.evaluation_page(evaluation)
        )
