"""`onoma patterns`: the contexts of a corpus's names, and their clusters."""

from typing import Any

import click

from onoma.cli import checks, corpora, options, results
from onoma.evaluation.patterns import display
from onoma.evaluation.patterns.survey import CLUSTERS, survey_patterns
from onoma.tagging.patterns import FEWEST


@click.command()
@options.files_argument
@options.number_option("--top", default=10, help="Patterns shown of a kind.")
@options.number_option(
    "--min-count", "fewest", default=FEWEST, help="A pattern is frequent if it is at N names."
)
@options.number_option(
    "--clusters", least=2, most=100, default=CLUSTERS, metavar="K", help="Clusters for each kind of pattern."
)
@corpora.pos_option
@options.map_option
@options.json_option
@options.report_option
@options.seed_option
@options.encoding_option
def patterns(
    files: tuple[str, ...],
    top: int,
    relabel: dict[str, str],
    as_json: bool,
    report_folder: str | None,
    encoding: str,
    **settings: Any,
) -> None:
    """List the contexts in which the names of a corpus often stand.

    These are the patterns that a tagger with the paper's features mines. --report draws the clusters.
    """
    checks.report_folder(report_folder)
    survey = survey_patterns(corpora.read(files, relabel, encoding), **settings)
    source = (
        "PoS tags are the corpus's." if survey.classes is None else "Induced classes stand in for PoS tags."
    )
    notes = [f"{survey.names:,} names in {survey.tokens:,} tokens of {results.file_names(files)}. {source}"]
    results.show(survey.as_dict(), display.all_tables(survey, top), notes, as_json=as_json)
    if report_folder is not None:
        results.write_report(
            report_folder, "Context patterns of names", notes, display.survey_page(survey, top)
        )
