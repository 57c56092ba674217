"""Polars waits for ever in a forked process, whose copy of its thread pool has no threads."""

import inspect
import os
import sys
from collections.abc import Callable
from functools import partial, wraps
from operator import call
from typing import ParamSpec, TypeVar

from onoma.errors import InputError

Result = TypeVar("Result")
Parameters = ParamSpec("Parameters")

_has_forked_polars = False


def _note_fork() -> None:
    global _has_forked_polars
    _has_forked_polars = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def has_forked_polars() -> bool:
    return _has_forked_polars


def fork_safe(work: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a function that may use Polars do its work in a new process if this one is such a fork."""

    @wraps(work)
    def safely(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if not has_forked_polars():
            return work(*arguments, **keywords)
        given = inspect.signature(work).bind(*arguments, **keywords)
        given.apply_defaults()
        if given.arguments.get("output", "") is None or given.arguments.get("source") == "-":
            raise InputError("a forked process cannot use standard input or output here", "give files")
        keywords.pop("report", None)  # which cannot cross to another process
        from onoma.processes import ProcessPool

        with ProcessPool(1) as pool:
            return next(pool.results(call, [partial(safely, *arguments, **keywords)]))

    return safely
