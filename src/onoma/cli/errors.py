"""Ending a command cleanly: one line and an exit status, after temporary files have been removed."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from onoma.cli.signals import Stopped, signals_raised
from onoma.cli.terminal import note
from onoma.errors import InputWarning, OnomaError

# A shell reports death by a signal as 128 plus its number.
_SIGNALLED = 128
_CLOSED_PIPE = _SIGNALLED + 13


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
        _exit(1, f"Error: {explained(error)}")
    except MemoryError:
        _exit(1, "Error: out of memory")


def explained(error: OnomaError | OSError) -> str:
    if isinstance(error, OSError):
        reason = str(error.strerror or error)
        return f"{error.filename}: {reason}" if error.filename else reason
    return str(error)


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is InputWarning:
            note(str(message))
        else:
            usual(message, category, *place)

    with warnings.catch_warnings(action="default", category=InputWarning):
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
