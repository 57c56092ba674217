"""Write the reference of the commands and of Python from the code: python docs/make_reference.py"""

import inspect
import re
import textwrap
from pathlib import Path

import click
import griffe

from onoma.cli.main import main

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Made by docs/make_reference.py from the help texts and docstrings: change those. -->"

COMMANDS_OPENING = """# Commands

`--help` prints the same for each command. The [tutorial](../tutorial.md) shows the commands at work, and the
[glossary](glossary.md) explains their words. The files in the examples stand for your own.

- Results go to standard output, and progress and messages to standard error. The exit status is 0, or
  [tells what failed](limits.md#failures).
- An option that takes a list may be repeated: `--types PER --types ORG` is `--types PER,ORG`. One that takes
  one file or folder is refused if it is repeated.
- `default` is the shipped model. A file of that name is `./default`.
- An argument that is a name or a text is taken as such even if a file has that name, with a hint to use `-i`.
"""
PYTHON_OPENING = """# Python

The [tutorial](../tutorial.md#8-do-the-same-in-python) has a first example. Some arguments recur:

| Argument | Takes |
|---|---|
| `names`, `texts` | A list, an array or a [data frame's column](../how-to/use-data-frames.md), with nulls |
| `types` | A list of [types](types.md), such as `["PER", "ORG"]`. In training, the type of each name. |
| `model` | A loaded model or its path; by default the shipped one |
| `name_list` | A [`NameList`](#onomanamelist) |
| `corpus`, any `Source` | A path, a `Corpus`, or sentences as pairs of tokens and [tags](corpora.md) |
| `large` | Whether to use [the large model](../how-to/use-the-large-model.md) too |
| `report` | A function that is told of progress: the stage, the work done, and the total or 0 |
"""
# What users need, besides all that `onoma` exports.
SECTIONS = {
    "Names by themselves": """classify Prediction NameClassifier names.ranking.Ranking names.adapting.TypeMix
        NameList""",
    "Tables of names": """classify_file names.tables.FileSummary classify_frame names_to_review profile
        names.profiling.ColumnProfile Layout""",
    "Matching names": """match Match Matcher match_score match_frame match_file dedupe Group dedupe_frame
        dedupe_file""",
    "Names in text": """tag tag_file Span Tagger mentions write_mentions write_pairs Entity doc.Passage""",
    "Masking": "mask mask_file masking.copies.Copied Masker Key unmask unmask_file",
    "The pipeline": "read formats.documents.sources.Documents Doc Pipeline pipeline.Run finders.Finder",
    "Labelled text": "read_corpus formats.corpora.Corpus formats.corpora.Sentence",
    "Spark": """integrations.spark.classify integrations.spark.match integrations.spark.tag
        integrations.spark.mask""",
    "Errors": """OnomaError InputError ModelError NotAModelError DamagedModelError ModelTooNewError
        DownloadError LargeModelMissingError InputWarning SkippedFileWarning""",
}
# Other parts of onoma call these, and users have no need to.
INTERNAL = {
    "Corpus": "warn_of_losses reads_pos",
    "Sentence": "left_out",
    "Layout": "describes_table",
    "Masker": "edited edits",
    "Key": "numbering types",
    "Doc": "cells maps saved_as given guesses spared endings in_text join",
    "Documents": """paths files is_alone is_table columns input_format layout everything rows_read
        share_read table parts holds_table open_table fail title""",
    "Pipeline": "tagger levels hides_listed",
    "NameClassifier": "fit_table teach_table using_large",
    "NameList": "find",
    "Ranking": "headings overrule columns series",
    "Tagger": "levels_ person_types_ sentences weigh_tokens",
}


def table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def help_as_markdown(text: str) -> str:
    """Options, and words in which Markdown would see markup, become code."""
    return re.sub(r"(?<![\w-])(--?[a-z][a-z-]*|\[PER\w*\]|\w+_\w+)", r"`\1`", " ".join(text.split()))


def option_row(option: click.Option, context: click.Context) -> list[str]:
    flags = ", ".join(option.opts + option.secondary_opts)
    meaning, _, default = option.help.partition("  [default: ")
    default = default.removesuffix("]") or option.get_help_extra(context).get("default", "")
    meaning = help_as_markdown(meaning) + " Required." * option.required
    if isinstance(option.type, click.Choice):
        meaning = f"{', '.join(f'`{choice}`' for choice in option.type.choices)}. {meaning}"
    elif not option.is_flag:
        flags += " " + option.make_metavar(context).replace("|", " or ")
    return [f"`{flags}`", meaning, help_as_markdown(default)]


def describe_command(context: click.Context) -> list[str]:
    command = context.command
    if isinstance(command, click.Group):
        names = command.list_commands(context)
        inner = (click.Context(command.get_command(context, name), context, name) for name in names)
        return [part for own in inner for part in describe_command(own)]
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    summary, *paragraphs = inspect.cleandoc(command.help).split("\n\n")
    parts = [f"## {context.command_path}", summary, f"`{usage}`"]
    for paragraph in paragraphs:
        examples = textwrap.dedent(paragraph.removeprefix("\b\n"))
        parts.append(f"```sh\n{examples}\n```" if "\b" in paragraph else help_as_markdown(paragraph))
    rows = [option_row(own, context) for own in command.params if isinstance(own, click.Option)]
    return [*parts, table(["Option", "Meaning", "Default"], rows)]


def signature(name: str, parameters: griffe.Parameters, returns: object = None) -> str:
    shown = []
    for own in parameters:
        if own.name in ("self", "cls"):
            continue
        if own.kind == griffe.ParameterKind.keyword_only and not any(done[0] == "*" for done in shown):
            shown.append("*")
        if own.kind == griffe.ParameterKind.var_positional:
            shown.append(f"*{own.name}: {own.annotation}")
        else:
            shown.append(f"{own.name}: {own.annotation}" + f" = {own.default}" * (own.default is not None))
    end = f") -> {returns}" if returns else ")"
    line = f"{name}({', '.join(shown)}{end}"
    if len(line) > 80:
        line = "\n".join([f"{name}(", *(f"    {own}," for own in shown), end])
    return f"```pyi\n{line}\n```"


def docstring(thing: griffe.Object) -> str:
    if thing.docstring is None:
        raise SystemExit(f"{thing.path} is public: give it a docstring, or list it in INTERNAL")
    return thing.docstring.value


def describe(thing: griffe.Object, name: str, heading: str = "###") -> list[str]:
    parts = [f"{heading} {name}"]
    if thing.is_function:
        return [*parts, signature(thing.name, thing.parameters, thing.returns), docstring(thing)]
    if thing.is_attribute:
        return [*parts, f"`{thing.annotation}`. {docstring(thing)}"]
    hidden = INTERNAL.get(thing.name, "").split()
    members = [own for own in thing.members.values() if not (own.name.startswith("_") or own.name in hidden)]
    methods = [own for own in members if own.is_function or "property" in own.labels]
    is_record = "dataclass" in thing.labels or "NamedTuple" in map(str, thing.bases)
    if "__init__" in thing.members and not is_record:
        parts.append(signature(thing.name, thing.parameters))
    parts.append(docstring(thing))
    if is_record:
        parts.append("\n".join(field_line(own) for own in members if own not in methods))
    elif bases := [f"`{base}`" for base in thing.bases if str(base).endswith(("Error", "Warning"))]:
        parts.append(f"A kind of {' and '.join(bases)}.")
    return parts + [part for own in methods for part in describe(own, f"{thing.name}.{own.name}", "####")]


def field_line(field: griffe.Attribute) -> str:
    return f"- `{field.name}: {field.annotation}`" + (f". {field.docstring.value}" if field.docstring else "")


def describe_package() -> list[str]:
    package = griffe.load("onoma", search_paths=[ROOT / "src"], allow_inspection=False)
    if missing := set(package.exports).difference(*map(str.split, SECTIONS.values())):
        raise SystemExit(f"onoma exports {', '.join(missing)}: add to SECTIONS")
    parts = []
    for title, paths in SECTIONS.items():
        parts.append(f"## {title}")
        for path in paths.split():
            thing = package[path].final_target if package[path].is_alias else package[path]
            if "." in path and thing.is_class:
                heading, *rest = describe(thing, thing.name)
                parts += [heading, f"`onoma.{path}`", *rest]
            else:
                parts += describe(thing, f"onoma.{path}")
    return parts


def pages() -> dict[Path, str]:
    contents = {
        "commands.md": [COMMANDS_OPENING.strip(), *describe_command(click.Context(main, info_name="onoma"))],
        "python.md": [PYTHON_OPENING.strip(), *describe_package()],
    }
    return {
        ROOT / "docs/reference" / name: "\n\n".join([*parts, NOTICE]) + "\n"
        for name, parts in contents.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
