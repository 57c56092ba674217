"""Options and argument types that several commands share."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from onoma.cli.terminal import note
from onoma.errors import EncodingError, InputError, MissingColumnError
from onoma.formats.files import in_its_encoding
from onoma.formats.layout import Layout
from onoma.labels import is_standard
from onoma.text.showing import first_few

if TYPE_CHECKING:
    from onoma.names.classifier import NameClassifier
    from onoma.names.name_list import NameList

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

# Reading a file says what is wrong with it, with the status of bad input.
FILE = click.Path(allow_dash=True, readable=False)
NEW_FILE = click.Path(dir_okay=False, readable=False)
FOLDER = click.Path(file_okay=False)
TABLE_FORMATS = ("lines", "csv", "tsv", "json", "jsonl", "parquet", "xlsx")


def text(value: str) -> str:
    """An argument that is text and not a path. Under an ASCII locale Python leaves UTF-8 undecoded."""
    try:
        return value.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise click.BadParameter(f"{value!a} is not UTF-8 text") from None


def comma_separated(value: str) -> list[str]:
    items = [item.strip() for item in text(value).split(",") if item.strip()]
    if not items:
        raise click.BadParameter("give one or more, separated by commas")
    return items


def path_option(*declarations: str, for_none: str | None = None, **settings: Any) -> Decorator:
    """Declare an option for one path, by default a file's. The word `for_none` is the same as giving none."""

    def one_path(context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]) -> str | None:
        if len(paths) > 1:  # click would keep the last and say nothing
            raise click.UsageError(f"{parameter.opts[0]} takes one path, but was given {len(paths)} times")
        return paths[0] if paths and paths[0] != for_none else None

    settings = {"type": FILE, "metavar": "DIR" if settings.get("type") is FOLDER else "FILE"} | settings
    return click.option(*declarations, multiple=True, callback=one_path, **settings)


def output_path_option(metavar: str, description: str) -> Decorator:
    return path_option("-o", "--output", for_none="-", metavar=metavar, help=description)


def model_option(description: str, flag: str = "--model", name: str = "model_path") -> Decorator:
    """Declare an option for a model's path, which is None for the shipped model."""
    description += "  [default: the shipped one]"
    return path_option(flag, name, for_none="default", metavar="MODEL|default", help=description)


def number_option(
    *declarations: str, least: int = 1, most: int | None = None, metavar: str = "N", **settings: Any
) -> Decorator:
    """Declare an option for a whole number."""
    limits = click.IntRange(least, most)
    return click.option(*declarations, type=limits, metavar=metavar, show_default=True, **settings)


def choice_option(*declarations: str, choices: Sequence[str], help: str) -> Decorator:
    """Declare an option for one of some words, of which the first is the default."""
    choice = click.Choice(choices)
    return click.option(*declarations, type=choice, default=choices[0], show_default=True, help=help)


def column_option(description: str) -> Decorator:
    return click.option("--column", "columns", type=text, multiple=True, metavar="C", help=description)


def format_option(formats: Sequence[str], description: str) -> Decorator:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "output_format", type=choice, help=description)


def input_format_option(formats: Sequence[str], description: str) -> Decorator:
    return click.option("--input-format", type=click.Choice(formats, case_sensitive=False), help=description)


def min_confidence_option(description: str, default: float | None = 0.0) -> Decorator:
    return click.option(
        "--min-confidence", type=click.FloatRange(0, 1), default=default, metavar="P", help=description
    )


def _added_up(context: click.Context, parameter: click.Parameter, lists: tuple[str, ...]) -> list[str] | None:
    return list(dict.fromkeys(item for given in lists for item in comma_separated(given))) or None


def list_option(*names: str, **settings: Any) -> Decorator:
    """A list with commas, to which a repeat of the option adds. None if it is not given."""
    return click.option(*names, multiple=True, callback=_added_up, metavar="A,B", **settings)


def _relabelling(
    context: click.Context, parameter: click.Parameter, rules: tuple[str, ...]
) -> dict[str, str]:
    mapping = {}
    for rule in (part for given in rules for part in comma_separated(given)):
        old, equals, new = rule.partition("=")
        if not (equals and old.strip()):
            raise click.BadParameter(f"{rule!r} is not of the form OLD=NEW, or OLD= to drop a label")
        mapping[old.strip()] = new.strip()
    return mapping


def preprocessing_options(command: Callable[..., None]) -> Callable[..., None]:
    """The papers' preprocessing. Each has the name of a setting of NameClassifier."""
    for flag, description in [
        ("--zero-digits", "Read every digit as 0."),
        ("--deduplicate", "Leave out the repeats of a name with the same type."),
        ("--multiword", "Use only names of several words, as the research papers do."),
    ]:
        command = click.option(flag, is_flag=True, help=description)(command)
    return command


def read_names(path: str | None, encoding: str, model: "NameClassifier | None" = None) -> "NameList | None":
    """The file of --names: in UTF-8, or else in the `encoding` of the input, as an edited output is."""
    if path is None:
        return None
    from onoma.names.name_list import NameList

    def read(encoding: str) -> NameList:
        return NameList.read(path, model=model, layout=Layout(encoding))

    try:
        names = in_its_encoding(read, ["utf-8", encoding])
    except EncodingError as error:
        raise EncodingError(error.cause, "save the names as CSV in UTF-8, or as xlsx") from None
    except MissingColumnError:
        raise InputError(f"{path} needs the headings name and type, and a type for each name") from None
    known = model.types_ if model else ()
    if new := [label for label in names.types if not is_standard(label) and label not in known]:
        note(f"{path} has labels of its own: {first_few(new, 20)}")
    return names


def _separator(value: str) -> str:
    return "\t" if value.lower() in ("tab", r"\t") else value


def gathered(name: str, kind: type[Any], options: Sequence[Decorator]) -> Decorator:
    """Declare options, and give the command those that are fields of the dataclass `kind` as one, `name`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_gathered(**arguments: Any) -> None:
            given = kind(**{field.name: arguments.pop(field.name) for field in fields(kind)})
            command(**arguments, **{name: given})

        decorated: Callable[..., None] = with_gathered
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


files_argument = click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
output_option = output_path_option("FILE", "File to write, in the format of its extension.")
table_format_option = input_format_option(
    TABLE_FORMATS, "For an input with no known extension.  [default: csv with --column, else lines]"
)
model_output_option = path_option(
    "-o", "--output", required=True, type=NEW_FILE, metavar="MODEL", help="File to write."
)
encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Encoding of the input, such as cp1252 or utf-16."
)
_LAYOUT_OPTIONS = (
    encoding_option,
    click.option("--sheet", type=text, metavar="NAME", help="Sheet of an xlsx input."),
    click.option(
        "--separator",
        type=_separator,
        metavar="S",
        help="What parts the cells of a CSV input, such as ';' or tab.",
    ),
    number_option("--header-row", help="Line or row of a table's header."),
    click.option("--no-header", is_flag=True, help="Every row of a table is data; its columns are 1, 2, ..."),
)
layout_options = gathered("layout", Layout, _LAYOUT_OPTIONS)
names_option = path_option(
    "--names",
    "names_path",
    help="A table with the columns name and type, and perhaps id and alias. Each name always gets its type.",
)
map_option = click.option(
    "--map",
    "relabel",
    multiple=True,
    callback=_relabelling,
    metavar="OLD=NEW",
    help="Rename or merge a label; OLD= drops it. May be repeated.",
)
seed_option = number_option(
    "--seed", least=0, most=2**32 - 1, default=0, help="The same seed gives the same result."
)
threads_option = number_option("--threads", help="Use at most N cores.  [default: all]")
large_option = click.option(
    "--large",
    is_flag=True,
    help="Use the large model too, which is right more often and far slower. It is downloaded once.",
)
party_option = click.option(
    "--type",
    type=click.Choice(["PER", "ORG"], case_sensitive=False),
    metavar="PER|ORG",
    help="What all the names are.  [default: the classifier tells for each]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
report_option = path_option(
    "--report", "report_folder", type=FOLDER, help="Write a report to DIR/index.html."
)
work_option = path_option(
    "--work",
    type=FOLDER,
    help="Keep finished steps here for later runs.  [default: in the cache, until the run ends]",
)
types_option = list_option("--types", help="Only these types, such as PER,ORG or ORG-CO.")
languages_option = list_option("--languages", help="Only the rows with these values in the column lang.")
min_cases_option = number_option(
    "--min-cases", default=100, help="Test names that a language needs to count in the mean over languages."
)
