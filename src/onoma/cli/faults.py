"""Ending a command cleanly: one line and an exit status, after temporary files have been removed."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import NoReturn

import click

from onoma.cli.terminal import printable
from onoma.errors import OnomaError

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# A shell reports death by a signal as 128 plus its number.
_SIGNALLED = 128
_CLOSED_PIPE = _SIGNALLED + 13


class _Stopped(KeyboardInterrupt):
    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


@contextmanager
def faults_explained() -> Iterator[None]:
    try:
        with _signals_raised():
            yield
            sys.stdout.flush()
    except BrokenPipeError:
        _exit(_CLOSED_PIPE)
    except KeyboardInterrupt as stop:
        number = stop.signal_number if isinstance(stop, _Stopped) else signal.SIGINT
        _exit(_SIGNALLED + number, "Interrupted." if number == signal.SIGINT else "Terminated.")
    except OnomaError as error:
        _exit(1, f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _exit(1, f"Error: {place}{error.strerror or error}")
    except MemoryError:
        _exit(1, "Error: out of memory")


@contextmanager
def _signals_raised() -> Iterator[None]:
    """Turn a request to stop into an exception, so that `finally` blocks run."""

    def stop(signal_number: int, frame: FrameType | None) -> None:
        # A second signal must not cut the clean-up short.
        if not isinstance(sys.exception(), KeyboardInterrupt):
            raise _Stopped(signal_number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup means what it says
                    stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _exit(status: int, message: str | None = None) -> NoReturn:
    if message:
        click.echo(printable(message), err=True)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and print a complaint of its own
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
