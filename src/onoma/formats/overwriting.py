"""Refusing to write over a file that is still needed."""

import os
from contextlib import suppress
from pathlib import Path

from onoma.errors import InputError, Option, Remedy


def refuse_overwriting(option: str, output: str | Path | None, *inputs: object) -> None:
    """Refuse an output that is an input under any name. Inputs that are no paths are passed over."""
    if output is None or not Path(output).is_file():
        return
    for source in inputs:
        with suppress(OSError):  # reading it will say what is wrong
            if isinstance(source, str | os.PathLike) and Path(output).samefile(source):
                raise InputError(f"{output} is also an input", Remedy("{} with another path", Option(option)))
