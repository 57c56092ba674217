"""Wording the library's messages with flags, and ending a command with one line and an exit status."""

import os
import shlex
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from onoma.cli.signals import Stopped, signals_raised
from onoma.cli.terminal import note
from onoma.errors import InputWarning, OnomaError, Option, OptionError, Problem, SkippedFileWarning

# A shell reports death by a signal as 128 plus its number.
_SIGNALLED = 128
_CLOSED_PIPE = _SIGNALLED + 13

# By their names in Python. Click's context would not do: other threads lack it, and an error outlives it.
_options: dict[str | None, click.Option] = {}


def offer_options_of(command: click.Command | None) -> None:
    """Let remedies name this command's options, and no others."""
    _options.clear()
    for option in command.params if command else ():
        if isinstance(option, click.Option):
            names = (flag.lstrip("-").replace("-", "_") for flag in option.opts)
            _options.update(dict.fromkeys([option.name, *names], option))
    if "names" in _options:
        _options["name_list"] = _options["names"]


def with_flag(option: Option) -> str | None:
    """Word the instruction to give an option, or give None if the running command lacks it."""
    if (own := _options.get(option.name)) is None:
        return None
    flag, value = own.opts[0], option.value
    if value is False and own.secondary_opts:
        return f"give {own.secondary_opts[0]}"
    if value is None or value is False:
        return f"leave out {flag}"
    return f"give {flag}" if value is ... or value is True else f"give {flag} {_as_argument(value)}"


def _as_argument(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{old}={new}" for old, new in value.items()]
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return "tab" if value == "\t" else shlex.quote(str(value))


@contextmanager
def errors_explained() -> Iterator[None]:
    try:
        with signals_raised(), _warnings_as_notes():
            yield
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        _exit(_CLOSED_PIPE)
    except KeyboardInterrupt as stop:
        number = stop.signal_number if isinstance(stop, Stopped) else signal.SIGINT
        _exit(_SIGNALLED + number, "Interrupted." if number == signal.SIGINT else "Terminated.")
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        _exit(error.exit_code, "Error: " + error.format_message().replace("\n\t", " "))
    except (OnomaError, OSError) as error:
        _exit(2 if isinstance(error, OptionError) else 1, f"Error: {explained(error)}")
    except MemoryError:
        _exit(1, "Error: out of memory")


def explained(error: Problem | OSError) -> str:
    """Word an error or a warning for the command line."""
    if isinstance(error, OSError):
        reason = str(error.strerror or error)
        return f"{error.filename}: {reason}" if error.filename else reason
    return error.worded(with_flag)


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if isinstance(message, SkippedFileWarning):
            note(f"Error: {explained(message)}")
        elif isinstance(message, InputWarning):
            note(explained(message))
        else:
            usual(message, category, *place)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def _exit(status: int, message: str | None = None) -> NoReturn:
    if message:
        with suppress(OSError):
            note(message)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and print a complaint of its own
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
