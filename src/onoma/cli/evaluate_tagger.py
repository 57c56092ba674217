"""`onoma evaluate tagger`."""

import click

from onoma.cli import checks, corpora, options, results
from onoma.cli.terminal import counted
from onoma.evaluation.tagger import pages, tables
from onoma.evaluation.tagger.evaluation import evaluate_tagger
from onoma.labels import matching_rules
from onoma.tagging.tagger import Tagger
from onoma.text.tags import OUTSIDE


@click.command()
@options.files_argument
@options.model_option("A tagger's file.")
@options.types_option
@options.map_option
@options.json_option
@options.report_option
@options.encoding_option
def tagger(
    files: tuple[str, ...],
    model_path: str | None,
    types: list[str] | None,
    relabel: dict[str, str],
    as_json: bool,
    report_folder: str | None,
    encoding: str,
) -> None:
    """Measure a tagger: precision, recall and F1 of exact spans.

    Each FILE is a corpus. With --types, every other type counts as O in the corpus and in the answers.
    """
    model = Tagger.load(model_path)
    checks.report_folder(report_folder)
    corpus = corpora.read(files, relabel, encoding, other_types=model.types_)
    rules = matching_rules(relabel, set(model.types_) - set(relabel.values()))
    answers = {rules.get(kind, kind) for kind in model.types_} - {"", OUTSIDE}
    checks.known_types(types, sorted(answers.union(corpus.types())))
    evaluation = evaluate_tagger(model, corpus, types=types, relabel=relabel)
    notes = tables.type_notes(evaluation) if types is None else []
    results.show(evaluation.as_dict(), tables.score_tables(evaluation), notes, as_json=as_json)
    if report_folder is not None:
        name = "The shipped tagger" if model_path is None else results.file_names([model_path])
        lines = [
            f"{name} on {counted(evaluation.sentences, 'sentence')} of {results.file_names(files)}.",
            *notes,
        ]
        results.write_report(
            report_folder, "Evaluation of a tagger", lines, pages.evaluation_page(evaluation)
        )
