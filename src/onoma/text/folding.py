"""Folding: the form of a text in which case, accents, width and spacing no longer differ."""

import functools
from collections.abc import Iterable
from pathlib import Path

from safetensors.numpy import load_file

from onoma._kernels.text import Folding, Strings


@functools.cache
def folding() -> Folding:
    """The tables are data, so that no Unicode or library release can change a saved model's answers."""
    return Folding(**load_file(Path(__file__).with_name("folding-1.safetensors")))


def fold(texts: Iterable[str | None], *, romanised: bool = False) -> list[str]:
    """Each text as the models see it, cut to 256 characters."""
    return folding().apply(Strings(texts), romanised)
