"""`onoma unmask`: the names back in a text that has a masked copy's labels."""

import click

from onoma.cli import documents, options
from onoma.cli.mask import announce, refuse_paths_as_text, write_texts
from onoma.formats.layout import Layout
from onoma.formats.output import refuse_input_as_output
from onoma.masking.files import unmask_file
from onoma.masking.key import Key


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT]...")
@documents.input_option
@options.path_option(
    "--key", required=True, type=click.Path(readable=False), metavar="FILE", help="The key that mask wrote."
)
@options.output_path_option("PATH", "File to write, or the folder for several copies.")
@documents.input_format_option
@options.layout_options
def unmask(
    arguments: tuple[str, ...],
    sources: tuple[str, ...],
    key: str,
    output: str | None,
    input_format: str | None,
    layout: Layout,
) -> None:
    """Bring the names back into a text, a table or a folder.

    \b
      onoma unmask "[PER_1] agrees." --key key.json
      onoma unmask -i answer.txt --key key.json

    Each label becomes the fullest spelling of its name. Labels that the key does not have stay, and are
    named.
    """
    if paths := documents.input_paths(sources, arguments):
        announce(
            unmask_file(paths, output, key, input_format=input_format, layout=layout), "Unmasked", output
        )
        return
    refuse_paths_as_text(arguments)
    refuse_input_as_output(output, [key])
    write_texts(list(map(Key.load(key).unmask, map(options.text, arguments))), output)
