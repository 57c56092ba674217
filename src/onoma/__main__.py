"""Starts the `onoma` command."""

import gc
import signal


def run() -> None:
    # Until the command takes over, there is nothing to clean up, and Ctrl-C should print no traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(200_000, 20, 20)  # the jobs make millions of objects, and hardly a cycle
    from onoma.cli.main import main

    try:
        main(prog_name="onoma")
    finally:
        gc.freeze()  # or Python would search them all once more as it exits


if __name__ == "__main__":
    run()
