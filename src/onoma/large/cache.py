"""The user's cache of the large model: one file for each adapter, with the merged layers in bytes.

The file appears whole or not at all, has a checksum, and is the same on every machine, so it can be copied.
"""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import safe_open

from onoma.errors import (
    DamagedModelError,
    DownloadError,
    LargeModelMissingError,
    NotAModelError,
    Option,
    Remedy,
)
from onoma.formats.cache import cache_folder
from onoma.formats.model_file import FORMAT_VERSIONS, Contents, load_model, save_model
from onoma.large.adapter import SUBWORDS_FILE, WEIGHTS_FILE, Adapter, in_bytes
from onoma.large.download import base_files
from onoma.large.layers import base_layer
from onoma.large.subwords import LONGEST_PASSAGE
from onoma.running import Report

_KIND = "merged"
_FIRST_POSITION = 2  # as RoBERTa counts
_ROWS_AT_ONCE = 10_000


def cache_path(adapter: Adapter) -> Path:
    return cache_folder() / f"large-{FORMAT_VERSIONS[_KIND]}-{adapter.fingerprint}.model"


def merged_model(adapter: Adapter, *, may_download: bool, report: Report) -> Contents:
    """Open the cached model. With `may_download`, one that is missing or damaged is made anew."""
    path = cache_path(adapter)
    with suppress(FileNotFoundError, DamagedModelError, NotAModelError):
        return _opened(path)
    if not may_download:
        raise LargeModelMissingError(
            f"the large model is needed, but {path} is missing or damaged",
            Remedy("{} to download it", Option("large", True)),
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    report("Preparing the large model", 0, 0)
    with FileLock(path.with_name("large.lock")):
        with suppress(FileNotFoundError, DamagedModelError, NotAModelError):  # another process was first
            return _opened(path)
        # Whole files stay until the model is made, so a failure after the download does not repeat it.
        downloads = path.with_name("large-download")
        for leftover in downloads.rglob("*.incomplete"):  # of a process that was killed
            leftover.unlink()
        try:
            files = base_files(adapter.base, downloads, report)
        except DownloadError as error:
            if not path.exists():
                raise
            raise DownloadError(f"{path} is damaged, so copy it again; or else: {error}") from error
        save_model(path, _KIND, _merged(adapter, files, report))
        shutil.rmtree(downloads, ignore_errors=True)
    return _opened(path)


def _opened(path: Path) -> Contents:
    return load_model(path, _KIND, lambda contents: contents, mapped=True)


def _merged(adapter: Adapter, files: dict[str, Path], report: Report) -> Contents:
    depth = adapter.exits[-1]
    with safe_open(files[WEIGHTS_FILE], "np") as weights:
        merged = Contents({}, _embeddings(weights))
        for number in range(depth):
            report("Merging the adapter into the large model", number, depth)
            merged.add(
                f"layer{number}", Contents({}, adapter.merged(number, base_layer(weights.get_tensor, number)))
            )
    merged.arrays["subwords"] = np.fromfile(files[SUBWORDS_FILE], np.uint8)
    return merged


def _embeddings(weights: Any) -> dict[str, NDArray[Any]]:
    def read(name: str) -> NDArray[np.float32]:
        return np.asarray(weights.get_tensor(f"roberta.embeddings.{name}"))

    words = weights.get_slice("roberta.embeddings.word_embeddings.weight")
    count = words.get_shape()[0]
    parts = [in_bytes(words[at : min(at + _ROWS_AT_ONCE, count)]) for at in range(0, count, _ROWS_AT_ONCE)]
    rows, scales = map(np.concatenate, zip(*parts, strict=True))
    positions = read("position_embeddings.weight")[_FIRST_POSITION:][:LONGEST_PASSAGE]
    return {
        "words": rows,
        "word_scales": scales,
        "positions": positions + read("token_type_embeddings.weight"),
        "norm_scale": read("LayerNorm.weight"),
        "norm_shift": read("LayerNorm.bias"),
    }
