"""The command as a process of its own, for the faults that only a process can meet."""

import os
import subprocess
import sys

# A shell ignores Ctrl-C for a job in the background, and so would the command under such a test run.
_PRELUDE = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def capped(**limits):
    """A prelude that sets resource limits, such as FSIZE for a small disk."""
    calls = (f"resource.setrlimit(resource.RLIMIT_{name}, ({most}, {most}))" for name, most in limits.items())
    return "; ".join(["import resource, sys", "sys.dont_write_bytecode = True", *calls])


def start(folder, *arguments, env=(), prelude="", **options):
    """It works in `folder`, where its temporary files also go."""
    code = f"{_PRELUDE}\n{prelude}\nfrom onoma.__main__ import run; run()"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)} | dict(env),
        **pipes | options,
    )


def finish(process, stdin=None):
    """The status, the output, and the lines on standard error."""
    try:
        output, errors = process.communicate(stdin, timeout=120)
    finally:
        process.kill()
    return process.returncode, output, errors.decode().splitlines()


def contents(folder):
    return {path.name: path.read_bytes() if path.is_file() else None for path in folder.iterdir()}
