"""Running onoma in a process group of its own, which is stopped at a chosen point."""

import signal
import subprocess
import sys

from processes import capped

STOPS = [signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
_SIGNAL_AFTER_CALL = """
import itertools, os, pkgutil, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
place, _, name = {function!r}.rpartition(".")
owner, calls = pkgutil.resolve_name(place), itertools.count(1)
original = getattr(owner, name)
def stopping(*arguments, **options):
    result = original(*arguments, **options)
    if next(calls) == {call}:
        os.killpg(0, {stop:d})
        time.sleep(60)
    return result
setattr(owner, name, stopping)
"""


def run_after(setup, *arguments, **options):
    """It returns only when every worker has gone too, since they share the pipe for standard error."""
    command = [
        sys.executable,
        "-c",
        f"{setup}\nfrom onoma.cli.main import main\nmain()",
        *map(str, arguments),
    ]
    result = subprocess.run(command, capture_output=True, start_new_session=True, timeout=120, **options)
    result.stderr = result.stderr.decode()
    assert "Traceback" not in result.stderr
    return result


def run_until(function, stop, *arguments, call=1, setup=""):
    """Signal the whole group, as a terminal does, after a call of the function with this full name."""
    result = run_after(setup + _SIGNAL_AFTER_CALL.format(function=function, call=call, stop=stop), *arguments)
    assert result.returncode == (-stop if stop == signal.SIGKILL else 128 + stop), result.stderr


def error_on_full_disk(file_bytes, *arguments, **options):
    result = run_after(capped(FSIZE=file_bytes), *arguments, **options)
    last_line = result.stderr.splitlines()[-1]
    assert result.returncode == 1 and "File too large" in last_line
    return last_line
