"""Tell what kind of thing a name is, and find names in text, in any language, offline."""

import ast
import importlib
from pathlib import Path
from typing import Any

from onoma import forking  # noqa: F401  (it must be there before any fork)

# Loaded at first use, so that neither half waits for the other, and the command takes Ctrl-C from its start.
_STUB = ast.parse(Path(__file__).with_suffix(".pyi").read_text("utf-8"))
_MODULE_OF = {alias.name: line.module for line in _STUB.body for alias in line.names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    return globals().setdefault(name, getattr(importlib.import_module(_MODULE_OF[name]), name))


def __dir__() -> list[str]:
    return __all__
