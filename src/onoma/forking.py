"""Polars waits for ever in a forked process, whose copy of its thread pool has no threads."""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from onoma.errors import OnomaError

Result = TypeVar("Result")

_has_forked_polars = False


def _note_fork() -> None:
    global _has_forked_polars
    _has_forked_polars = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def has_forked_polars() -> bool:
    return _has_forked_polars


def in_new_process(work: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
    """Not by multiprocessing, whose workers may have no children, and which runs the main script again."""
    import pickle
    import subprocess

    done = subprocess.run(
        [sys.executable, "-P", "-c", "from onoma.forking import _serve; _serve()"],
        input=pickle.dumps((work, arguments, keywords)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
    )
    outcome: Result | OnomaError = pickle.loads(done.stdout)
    if isinstance(outcome, OnomaError):
        raise outcome
    return outcome


def _serve() -> None:
    import pickle

    work, arguments, keywords = pickle.load(sys.stdin.buffer)
    try:
        outcome = work(*arguments, **keywords)
    except OnomaError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)
