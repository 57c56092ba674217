"""Where onoma keeps what it can make again."""

import os
from pathlib import Path

from onoma.errors import InputError, Remedy

CACHE_VARIABLE = "ONOMA_CACHE"


def cache_folder(*remedies: Remedy) -> Path:
    """Give the user's cache for onoma, which may not exist yet. `remedies` are for a user who has none."""
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen)
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onoma"
    except RuntimeError:
        raise InputError(
            f"there is no home folder to keep a cache in: set {CACHE_VARIABLE} to a folder", *remedies
        ) from None
