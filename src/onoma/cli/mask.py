"""`onoma mask`: copies of texts, documents and tables with their names hidden."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from onoma.cli import documents, options
from onoma.cli.progress import progress
from onoma.cli.terminal import counted, note
from onoma.formats.output import is_terminal, open_output
from onoma.masking.copies import Copied
from onoma.masking.files import check_key_path, mask_file
from onoma.masking.key import Key
from onoma.masking.masker import STYLES, Masker


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.shared_options(
    options.output_path_option("PATH", "File to write, or the folder for several copies."),
    click.option(
        "--style",
        type=click.Choice(STYLES, case_sensitive=False),
        help="[PER]; [PER_1] for each mention of one person; or a block for each letter.  [default: label]",
    ),
    options.path_option(
        "--key",
        type=click.Path(readable=False, dir_okay=False),
        metavar="FILE",
        help="Number the labels, and keep what they stand for here, for unmask. An existing key is added to.",
    ),
    click.option("--plain-text", is_flag=True, help="Write Word, PDF, images and mail as plain text."),
    column_help="Column to mask; may be repeated.  [default: all the text of a table]",
    types_help="Mask only these types, such as PER,DATE, or all.  "
    "[default: PER,EMAIL,PHONE,USER,ID,ADDRESS, and all of --names]",
)
def mask(
    arguments: tuple[str, ...],
    given: documents.SharedOptions,
    style: str | None,
    key: str | None,
    plain_text: bool,
) -> None:
    """Hide the names in a text, a table or a folder.

    \b
      onoma mask "Ask Lena Ortiz."
      onoma mask -i letters -o masked --key key.json
      onoma mask -i tickets.csv --column body -o masked.csv

    It hides people, e-mail addresses, phone numbers, logins, IDs and street addresses. A copy keeps its
    format. Web pages, standard output and .txt outputs are plain text. Some names are missed, and other
    facts can tell who is meant: this does not make a text anonymous.
    """
    paths, output = given.paths(arguments), given.output
    if not paths:
        refuse_paths_as_text(arguments)
        if key:
            check_key_path(key, output)
        opened = Key.load(key, missing_ok=True) if key else None
        masker = Masker(style=style, key=opened, **given.pipeline_options())
        texts = list(masker.mask_many(list(map(options.text, arguments))))
        if opened and key:
            opened.save(key)
        write_texts(texts, output)
        return
    chosen = given.pipeline_options()
    with progress(bar=not is_terminal(output), plain_lines=False) as report:
        copied = mask_file(
            paths,
            output,
            columns=given.columns,
            input_format=given.input_format,
            layout=given.layout,
            style=style,
            key=key,
            plain_text=plain_text,
            report=report,
            **chosen,
        )
    announce(copied, "Masked", output)


def refuse_paths_as_text(arguments: Sequence[str]) -> None:
    if all(map(os.path.exists, arguments)):  # the user would think the file done
        raise click.UsageError(f"{arguments[0]} is a file or a folder: put -i before it")


def write_texts(texts: Sequence[str], output: str | None) -> None:
    with open_output(output) as stream:
        stream.writelines(f"{text}\n".encode() for text in texts)


def announce(copied: Copied, verb: str, output: str | None) -> None:
    for path, target in copied.renamed.items():
        note(f"{path} is copied as {target}")
    if output and Path(output).is_dir():
        note(f"{verb} {counted(len(copied.copies), 'file')} into {output}")
    documents.raise_if_any_failed(copied.failures, "got no copy")
