"""Starts the `onoma` command."""

import signal


def run() -> None:
    # Until the command takes over, there is nothing to clean up, and Ctrl-C should print no traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from onoma.cli.main import main

    main(prog_name="onoma")


if __name__ == "__main__":
    run()
