"""Write the reference of the commands and of Python from the code: python docs/make_reference.py"""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click
import griffe

from onoma.cli.main import main

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Made by docs/make_reference.py from the help texts and docstrings: change those. -->"

COMMANDS_OPENING = """# Commands

`--help` prints the same for each command, and the [glossary](glossary.md) explains their words. The files in
the examples stand for your own. Options that several commands share are explained
[once, at the end](#shared-options).

- Results go to standard output, and progress and messages to standard error. The exit status is 0, or
  [tells what failed](limits.md#failures).
- An option that takes a list may be repeated: `--types PER --types ORG` is `--types PER,ORG`. One that takes
  one file or folder is refused if it is repeated.
- As a MODEL, `default` is the shipped one. A file of that name is `./default`.
- An argument that is a name or a text is taken as such even if a file has that name, with a hint to use `-i`.
"""
# Options that go together, as the command that is named has them. Other shared options are found by counting.
OPTION_GROUPS = {
    "For columns": ("classify", "--input --column --format --input-format"),
    "For documents": ("tag", "--input --input-format"),
    "For tables": ("classify", "--encoding --sheet --separator --header-row --no-header"),
}
PYTHON_OPENING = """# Python

The [tutorial](../tutorial.md#8-do-the-same-in-python) has a first example. The package has type annotations,
which your editor shows. Some arguments recur:

| Argument | Takes |
|---|---|
| `names`, `texts` | A list, an array or a [data frame's column](../how-to/use-data-frames.md), with nulls |
| `types` | A list of [types](types.md), such as `["PER", "ORG"]`. In training, the type of each name. |
| `model` | A loaded model or its path; by default the shipped one |
| `name_list` | A [`NameList`](#onomanamelist) |
| `source`, `output` | Paths |
| `input_format`, `output_format` | A format's name, as for [the commands](commands.md#shared-options) |
| `corpus`, a tagger's `dev` | A path, a `Corpus`, or sentences as pairs of tokens and [tags](corpora.md) |
| `large` | Whether to use [the large model](../how-to/use-the-large-model.md) too |
| `threads` | The most cores to use; by default all |
| `report` | A function that is told of progress: the stage, the work done, and the total or 0 |
"""
ERRORS_OPENING = """Each error has its `cause` apart from its `remedies`, and can be pickled. A remedy names a
keyword in Python, an option on the command line and a control on the page. Base classes are in brackets."""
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
}
ERRORS = """OnomaError InputError ModelError NotAModelError DamagedModelError ModelTooNewError DownloadError
    LargeModelMissingError InputWarning SkippedFileWarning""".split()
# Other parts of onoma call these, and users have no need to.
INTERNAL = {
    "Corpus": "warn_of_losses reads_pos joined as_partial",
    "Sentence": "left_out unmarked is_corrected",
    "Layout": "describes_table",
    "Masker": "edited edits",
    "TypeMix": "attested",
    "Key": "numbering types unmask as_dict from_dict",
    "Doc": """cells maps saved_as given guesses spared endings in_text join packed_boxes markup as_source
        passage page_starts""",
    "Documents": """paths files is_alone is_table columns input_format layout everything rows_read
        share_read table parts holds_table open_table fail title""",
    "Entity": "is_valued",
    "Pipeline": "tagger levels hides_listed gives_values pipe_each",
    "NameClassifier": "fit_table teach_table using_large large",
    "NameList": "find party_of",
    "Ranking": "headings overrule columns series",
    "Tagger": "levels_ person_types_ sentences weigh_tokens match_types",
}


def help_as_markdown(text: str) -> str:
    """Make code of options, and of words in which Markdown would see markup."""
    return re.sub(r"(?<![\w-])(--?[a-z][a-z-]*|\[PER\w*\]|\w+_\w+)", r"`\1`", " ".join(text.split()))


def option_line(option: click.Option, context: click.Context) -> str:
    flags = ", ".join(option.opts + option.secondary_opts)
    meaning, _, default = option.help.partition("  [default: ")
    default = default.removesuffix("]") or option.get_help_extra(context).get("default", "")
    meaning += f" Default: {default}." * bool(default) + " Required." * option.required
    if isinstance(option.type, click.Choice):
        usage = f"`{flags}` ({', '.join(option.type.choices)})"
    elif option.is_flag:
        usage = f"`{flags}`"
    else:
        usage = f"`{flags} {option.make_metavar(context).removesuffix('|default')}`"
    return f"- {usage}: {help_as_markdown(meaning)}"


def option_lines(context: click.Context) -> dict[str, str]:
    """Give the line of each option, by its long flag."""
    options = (own for own in context.command.params if isinstance(own, click.Option))
    return {own.opts[-1]: option_line(own, context) for own in options}


def commands_in(context: click.Context) -> Iterator[click.Context]:
    if not isinstance(group := context.command, click.Group):
        yield context
        return
    for name in group.list_commands(context):
        yield from commands_in(click.Context(group.get_command(context, name), context, name))


def shared_options(commands: list[click.Context]) -> dict[str, dict[str, str]]:
    """Give the groups of options, and last the commonest line of each other flag, if two commands have it."""
    lines = {own.command_path: option_lines(own) for own in commands}
    groups = {
        title: {flag: lines[f"onoma {command}"][flag] for flag in flags.split()}
        for title, (command, flags) in OPTION_GROUPS.items()
    }
    grouped, others = {flag for group in groups.values() for flag in group}, {}
    for (flag, line), count in Counter(pair for own in lines.values() for pair in own.items()).most_common():
        if count > 1 and flag not in grouped:
            others.setdefault(flag, line)
    return groups | {"Others": dict(sorted(others.items()))}


def describe_command(context: click.Context, shared: dict[str, dict[str, str]]) -> list[str]:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    summary, *paragraphs = inspect.cleandoc(command.help).split("\n\n")
    parts = [f"## {context.command_path}", summary, f"`{usage}`"]
    for paragraph in paragraphs:
        examples = textwrap.dedent(paragraph.removeprefix("\b\n"))
        parts.append(f"```sh\n{examples}\n```" if "\b" in paragraph else help_as_markdown(paragraph))
    lines, links = option_lines(context), []
    for title, group in shared.items():
        flags = [flag for flag, line in group.items() if lines.get(flag) == line]
        lines = {flag: line for flag, line in lines.items() if flag not in flags}
        labels = [f"those {title.lower()}"] if len(flags) == len(group) else [f"`{flag}`" for flag in flags]
        links += [f"[{label}](#{title.lower().replace(' ', '-')})" for label in labels]
    if lines:
        parts.append("\n".join(lines.values()))
    return [*parts, f"Shared options: {', '.join(links)}."]


def describe_commands() -> list[str]:
    commands = list(commands_in(click.Context(main, info_name="onoma")))
    shared = shared_options(commands)
    parts = [part for own in commands for part in describe_command(own, shared)] + ["## Shared options"]
    for title, group in shared.items():
        parts += [f"### {title}", "\n".join(group.values())]
    return parts


def default_value(parameter: griffe.Parameter, package: griffe.Module) -> object:
    """Give a constant's value in place of its name."""
    path = getattr(parameter.default, "canonical_path", "")
    named = package[path.removeprefix("onoma.")] if path.startswith("onoma.") else None
    return named.value if named is not None and named.is_attribute else parameter.default


def signature(thing: griffe.Function | griffe.Class) -> str:
    shown = []
    for own in thing.parameters:
        if own.kind == griffe.ParameterKind.keyword_only and not any(done[0] == "*" for done in shown):
            shown.append("*")
        if own.kind == griffe.ParameterKind.var_positional:
            shown.append(f"*{own.name}")
        elif own.name not in ("self", "cls"):
            shown.append(own.name + f"={default_value(own, thing.package)}" * (own.default is not None))
    returns = str(thing.returns) if thing.is_function else "None"
    lines = textwrap.fill(f"{thing.name}({', '.join(shown)})", 72, subsequent_indent="    ")
    result = f" -> {returns}" * (returns != "None")
    return f"```pyi\n{lines}{result}\n```"


def docstring(thing: griffe.Object) -> str:
    if thing.docstring is None:
        raise SystemExit(f"{thing.path} is public: give it a docstring, or list it in INTERNAL")
    return thing.docstring.value


def describe(thing: griffe.Object, name: str, heading: str = "###") -> list[str]:
    parts = [f"{heading} {name}"]
    if thing.is_function:
        return [*parts, signature(thing), docstring(thing)]
    if thing.is_attribute:
        return [*parts, f"`{thing.annotation}`. {docstring(thing)}"]
    hidden = INTERNAL.get(thing.name, "").split()
    members = [own for own in thing.members.values() if not (own.name.startswith("_") or own.name in hidden)]
    methods = [own for own in members if own.is_function or "property" in own.labels]
    is_record = "dataclass" in thing.labels or "NamedTuple" in map(str, thing.bases)
    if "__init__" in thing.members and len(thing.parameters) > 1 and not is_record:
        parts.append(signature(thing))
    parts.append(docstring(thing))
    if is_record:
        parts.append(describe_fields([own for own in members if own not in methods]))
    return parts + [part for own in methods for part in describe(own, f"{thing.name}.{own.name}", "####")]


def describe_fields(fields: list[griffe.Attribute]) -> str:
    """Give a list, in which a field with no docstring shares the line of its like neighbours."""
    lines = []
    for is_explained, run in groupby(fields, lambda own: own.docstring is not None):
        if is_explained:
            lines += [f"- `{own.name}`: {docstring(own)}" for own in run]
        else:
            lines.append("- " + ", ".join(f"`{own.name}`" for own in run))
    return "\n".join(lines)


def error_line(error: griffe.Class) -> str:
    bases = ", ".join(str(base) for base in error.bases if str(base).endswith(("Error", "Warning")))
    return f"- `onoma.{error.name}" + f"({bases})" * bool(bases) + f"`: {docstring(error)}"


def describe_package() -> list[str]:
    package = griffe.load("onoma", search_paths=[ROOT / "src"], allow_inspection=False)
    if missing := set(package.exports).difference(ERRORS, *map(str.split, SECTIONS.values())):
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
    errors = "\n".join(error_line(package[name].final_target) for name in ERRORS)
    return [*parts, "## Errors", ERRORS_OPENING, errors]


def pages() -> dict[Path, str]:
    contents = {
        "commands.md": [COMMANDS_OPENING.strip(), *describe_commands()],
        "python.md": [PYTHON_OPENING.strip(), *describe_package()],
    }
    return {
        ROOT / "docs/reference" / name: "\n\n".join([*parts, NOTICE]) + "\n"
        for name, parts in contents.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
