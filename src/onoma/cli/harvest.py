"""`onoma harvest`: typed names from a knowledge base."""

import errno
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.cli.progress import progress
from onoma.cli.terminal import counted, note, note_lines
from onoma.errors import MissingExtraError
from onoma.formats.layout import Layout
from onoma.formats.output import check_output
from onoma.text.showing import aligned, printable

if TYPE_CHECKING:
    from onoma.harvest.harvester import Summary

_UNCLAIMED_SHOWN = 10


def _print_types(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        from onoma.harvest import SHIPPED_TYPES

        click.echo(SHIPPED_TYPES.read_bytes(), nl=False)
        context.exit()


@click.command()
@click.argument("dumps", nargs=-1, required=True, type=options.FILE, metavar="DUMP...")
@options.path_option("-o", "--output", required=True, type=options.NEW_FILE, help="Table to write.")
@options.path_option(
    "--types",
    "definitions",
    metavar="TOML",
    help="Your own types, as lists of hypernyms (classes, such as university).",
)
@click.option(
    "--print-types",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_types,
    help="Print the TOML of onoma's 17 types, and exit.",
)
@options.path_option("--subclasses", help="A table of class and superclass.")
@options.choice_option(
    "--policy",
    choices=["veto", "keep-all"],
    help="Negative hypernyms veto a type, or an entity keeps all its types.",
)
@options.list_option("--languages", help="Only these languages, such as en,de.  [default: all]")
@click.option("--keep-variants", is_flag=True, help="Keep pt-br apart from pt, and so on.")
@click.option("--aliases/--no-aliases", default=True, help="Take aliases as well as labels.  [default: yes]")
@click.option("--multiword", is_flag=True, help="Only the multi-word names that the papers keep.")
@click.option("--unique", is_flag=True, help="One row for a name, language and type, whatever the entity.")
@options.number_option("--per-type", help="Sample about N entities a type.")
@options.path_option(
    "--hold-out", type=options.NEW_FILE, help="Put up to a tenth of the entities here, to test on."
)
@options.path_option("--unclaimed", type=options.NEW_FILE, help="List the hypernyms that no type claims.")
@options.path_option(
    "--work",
    type=options.FOLDER,
    help="Keep what was read here, to try other types without reading the dump again.",
)
@click.option("--partial", is_flag=True, help="Use a dump that is cut off, as far as it goes.")
@options.seed_option
@options.threads_option
@options.layout_options
def harvest(
    dumps: tuple[str, ...],
    output: str,
    definitions: str | None,
    subclasses: str | None,
    policy: str,
    languages: list[str] | None,
    keep_variants: bool,
    aliases: bool,
    hold_out: str | None,
    unclaimed: str | None,
    work: str | None,
    partial: bool,
    threads: int | None,
    layout: Layout,
    **selection: Any,
) -> None:
    """Build labelled names from a knowledge base, such as Wikidata.

    Each DUMP is a Wikidata JSON dump, or JSON Lines of id, hypernyms and names: plain, gzip, bzip2, or - for
    standard input. After an interruption, the same command resumes.

    Dumps are UTF-8. The options of a table are for --subclasses, and --encoding also for --types.
    """
    if threads:
        os.environ.setdefault("POLARS_MAX_THREADS", str(threads))
    try:
        from onoma.harvest import harvester
        from onoma.harvest.definitions import read_definitions
        from onoma.harvest.hierarchy import EDGES, read_subclasses
        from onoma.harvest.languages import NameChoice
    except ModuleNotFoundError:
        raise MissingExtraError("onoma harvest", "harvest") from None

    _check_paths(
        [*dumps, *filter(None, (definitions, subclasses))],
        [output, *filter(None, (hold_out, unclaimed))],
        work,
    )
    settings = harvester.Settings(
        read_definitions(definitions, layout.encoding) if definitions else read_definitions(),
        read_subclasses(subclasses, layout) if subclasses else EDGES.to_frame(),
        veto=policy == "veto",
        names=NameChoice(tuple(languages or ()), aliases, keep_variants),
        **selection,
    )
    with progress() as report:
        summary = harvester.harvest(
            dumps,
            output,
            settings,
            hold_out=hold_out,
            unclaimed=unclaimed,
            work=work,
            partial=partial,
            threads=threads,
            report=report,
            warn=note,
        )
    note_lines(_summary_text(summary, output))
    if hold_out:
        note(f"Wrote {hold_out}: {counted(summary.held_out_rows, 'row')}")


def _check_paths(inputs: list[str], outputs: list[str], work: str | None) -> None:
    """Now, and not after hours of reading."""
    from onoma.formats.tables import choose_output_format

    for source in inputs:
        if source != "-" and not Path(source).exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), source)
    written = [Path(path).resolve() for path in filter(None, (*outputs, work))]
    if len(set(written)) < len(written):
        raise click.UsageError("-o, --hold-out, --unclaimed and --work must be different files")
    for path in outputs:
        check_output(path, *inputs)
        choose_output_format(path)


def _summary_text(summary: "Summary", output: str) -> str:
    counts = summary.entity_counts
    types = [
        (label, f"{count:,}", f"{summary.rows[label]:,}") for label, count in sorted(counts.by_type.items())
    ]
    sections = [aligned([("type", "entities", "rows"), *types])]
    if len(counts.unclaimed):
        commonest = [
            (hypernym, label or "", f"{entities:,}", f"{untyped:,}", (example or "")[:50])
            for hypernym, label, entities, untyped, example in counts.unclaimed.head(_UNCLAIMED_SHOWN).rows()
        ]
        sections.append(aligned([("unclaimed", "label", "entities", "untyped", "example"), *commonest]))
    sections.append(
        f"Wrote {printable(output)}: {counted(summary.rows.total(), 'row')}."
        f" Entities read: {summary.entities:,}; with a type: {counts.typed:,};"
        f" bad lines: {summary.bad_lines:,}"
    )
    return "\n\n".join(sections)
