"""`onoma audit`: what a resource of labelled names holds, and how far people agree with it."""

from contextlib import suppress
from itertools import combinations
from pathlib import Path

import click

from onoma.cli import options, results
from onoma.cli.progress import progress
from onoma.cli.terminal import note
from onoma.errors import InputError
from onoma.formats.layout import Layout
from onoma.names.classifier import NameClassifier


@click.group()
def audit() -> None:
    """Check the labels in a table of labelled names."""


@audit.command()
@options.files_argument
@options.json_option
@options.layout_options
def stats(files: tuple[str, ...], as_json: bool, layout: Layout) -> None:
    """Count names by type, language and ambiguity."""
    from onoma.harvest.audit.display import statistics_tables
    from onoma.harvest.resource import describe, read_resource

    with progress(plain_lines=False) as report:
        statistics = describe(read_resource(files, layout, report))
    results.show(vars(statistics), statistics_tables(statistics), [], as_json=as_json)


@audit.command()
@options.files_argument
@options.path_option("-o", "--output", required=True, type=options.FOLDER, help="Folder to create.")
@options.number_option("--size", default=200, help="Names to draw for each language.")
@options.languages_option
@click.option(
    "--multiword", is_flag=True, help="Draw only names of several words, as the research papers do."
)
@options.choice_option("--format", "sheet_format", choices=["xlsx", "csv"], help="Format of the sheets.")
@options.seed_option
@options.layout_options
def draw(
    files: tuple[str, ...],
    output: str,
    size: int,
    languages: list[str] | None,
    multiword: bool,
    sheet_format: str,
    seed: int,
    layout: Layout,
) -> None:
    """Draw a blind sample of each language, for people to label.

    Hand out the files in DIR/sheets. The resource's types stay behind, in DIR/key.json.
    """
    from onoma.harvest.audit.sample import draw_sample
    from onoma.harvest.audit.sheets import SHEETS_FOLDER, write_audit
    from onoma.harvest.resource import read_resource
    from onoma.names.papers.preprocessing import multiword_rows

    folder = Path(output)
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{output} is not empty, and may hold people's answers: give -o a new folder")
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with progress(plain_lines=False) as report:
        frames = read_resource(files, layout, report)
        sample = draw_sample(
            map(multiword_rows, frames) if multiword else frames, size, seed, languages or ()
        )
    write_audit(sample, folder, sheet_format)
    sheets = len({case.lang for case in sample.cases.values()})
    note(f"Wrote {folder / SHEETS_FOLDER}. Sheets: {sheets}; names: {len(sample.cases):,}")


@audit.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.argument("sheets", nargs=-1, required=True, type=click.Path(readable=False), metavar="SHEET...")
@options.model_option("A name model.")
@options.json_option
@options.layout_options
def score(
    folder: Path, sheets: tuple[str, ...], model_path: str | None, as_json: bool, layout: Layout
) -> None:
    """Score returned sheets, and a model, against the resource.

    DIR is the folder that draw made. Each SHEET is one labeller's copy.
    """
    from onoma.harvest.audit.display import audit_tables
    from onoma.harvest.audit.sample import Sample
    from onoma.harvest.audit.scoring import score_audit
    from onoma.harvest.audit.sheets import read_answers

    _refuse_repeats(sheets)
    sample = Sample.load(folder)
    answers = [labeller for path in sheets for labeller in read_answers(path, sample, layout)]
    model = NameClassifier.load(model_path)
    unknown = sorted(set(sample.types) - set(model.types_))
    notes = [f"The model cannot answer {', '.join(unknown)}: see --model."] if unknown else []
    result = score_audit(sample, answers, model)
    results.show(result, audit_tables(result), notes, as_json=as_json)


def _refuse_repeats(sheets: tuple[str, ...]) -> None:
    """A sheet agrees with itself, which would pass for agreement between labellers."""
    for first, second in combinations(sheets, 2):
        with suppress(OSError):  # reading it will say what is wrong
            if first == second or Path(first).samefile(second):
                raise click.UsageError(f"{first} and {second} are the same file: give each sheet once")
