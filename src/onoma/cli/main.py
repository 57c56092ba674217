"""The `onoma` command: finds the subcommand, and turns errors into one line and an exit status."""

import importlib
from typing import Any

import click

from onoma.cli.errors import errors_explained, offer_options_of

# Imported on use, so that one command never pays for another's libraries.
COMMANDS = (
    "classify",
    "profile",
    "match",
    "dedupe",
    "tag",
    "mentions",
    "mask",
    "unmask",
    "train",
    "evaluate",
    "compare",
    "patterns",
    "harvest",
    "audit",
    "serve",
)


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"onoma.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        offer_options_of(
            command.get_command(ctx, rest[0]) if isinstance(command, click.Group) and rest else command
        )
        return name, command, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with errors_explained():  # --help imports every command, and prints
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with errors_explained():
            return super().invoke(ctx)


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="onoma")
def main() -> None:
    """Tell what kind of thing a name is, and find names in text, in any language, offline.

    \b
      onoma classify "Siemens AG" "Lena Ortiz"
      onoma tag "Lena Ortiz lives in Oslo."

    Give a command --help for its options and examples.
    """
