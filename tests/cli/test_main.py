import errno

import click
import pytest
from click.testing import CliRunner

from onoma.cli.main import COMMANDS, LazyCommands, main
from onoma.cli.progress import progress
from onoma.errors import InputError


def test_help_lists_every_command():
    listed = CliRunner().invoke(main, ["--help"]).stdout.partition("Commands:")[2]
    assert set(COMMANDS) <= set(listed.split())


def test_an_unknown_command_is_bad_usage():
    assert CliRunner().invoke(main, ["clasify"]).exit_code == 2


@pytest.mark.parametrize(
    ("fault", "status", "line"),
    [
        (InputError("bad\x1b[2J\ncell"), 1, r"Error: bad\x1b[2J\ncell"),
        (OSError(errno.ENOSPC, "No space left", "out.csv"), 1, "Error: out.csv: No space left"),
        (MemoryError(), 1, "Error: out of memory"),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_a_fault_becomes_one_line(monkeypatch, fault, status, line):
    @click.command()
    def failing():
        raise fault

    monkeypatch.setattr(LazyCommands, "get_command", lambda *_: failing)
    result = CliRunner().invoke(main, ["failing"])
    assert (result.exit_code, result.stderr) == (status, line + "\n")


def test_progress_off_a_terminal_is_an_occasional_line(capsys):
    with progress() as report:
        for done in range(25, 100):
            report("Training", done, 100)
    assert capsys.readouterr() == ("", "Training: 25%\n")
