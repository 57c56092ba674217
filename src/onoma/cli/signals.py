"""Turning a request to stop into an exception, so that `finally` blocks run."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType, TracebackType

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_RETRY_SECONDS = 0.05


class Stopped(KeyboardInterrupt):
    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


@contextmanager
def signals_raised() -> Iterator[None]:
    received: list[int] = []
    usual_hook, usual_printer = sys.unraisablehook, sys.excepthook

    def stop(signal_number: int, frame: FrameType | None) -> None:
        received.append(signal_number)
        # A second signal must not cut the clean-up short.
        if not isinstance(sys.exception(), KeyboardInterrupt):
            raise Stopped(signal_number)

    def stop_again(ignored: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised within a finaliser, and would carry on."""
        if isinstance(ignored.exc_value, Stopped):
            threading.Timer(_RETRY_SECONDS, signal.raise_signal, [received[0]]).start()
        else:
            usual_hook(ignored)

    def print_unless_stopped(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """A compiled library prints what interrupts its import."""
        if not received:
            usual_printer(kind, error, trace)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(setattr, sys, "unraisablehook", usual_hook)
            stack.callback(setattr, sys, "excepthook", usual_printer)
            sys.unraisablehook, sys.excepthook = stop_again, print_unless_stopped
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup means what it says
                    stack.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except BaseException:
            if received:  # libraries pass it on as other errors, such as a failed import
                raise Stopped(received[0]) from None
            raise
