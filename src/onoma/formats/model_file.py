"""Model files: arrays and JSON in the safetensors layout, checked before use.

The safetensors library opens these files, but neither maps arrays nor aligns them to cache lines, so the few
lines of the layout are written here.
"""

import io
import json
import math
import mmap
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.memory import page_aligned, page_aligned_empty
from onoma.errors import DamagedModelError, ModelTooNewError, NotAModelError
from onoma.formats.output import atomic_output

# By kind. Raise one when its models gain a part, since onoma 0.2 looks at nothing else. A loader goes by the
# parts that it finds and never by the number, so an old model may be saved again under the latest.
FORMAT_VERSIONS = {
    "names": 3,
    "tagger": 4,
    "knowledge": 1,
    "encoder": 1,
    "adapter": 1,
    "merged": 1,
    "matcher": 1,
}
SHIPPED = Path(__file__).parents[1] / "models"

_OPENING = b'{"__metadata__":{"format":"onoma",'
_LENGTH_BYTES = 8
_CACHE_LINE = 64
_LABEL_BLOCK = 24  # as in _kernels/vectors.h
_DTYPES = {"U8": "u1", "I8": "i1", "I16": "<i2", "I32": "<i4", "U32": "<u4", "U64": "<u8", "F32": "<f4"}
_DTYPE_NAMES = {np.dtype(dtype): name for name, dtype in _DTYPES.items()}

Model = TypeVar("Model")


def padded_width(outputs: int) -> int:
    """Give the number of columns that weights for `add_products` have, in memory and in a file."""
    return outputs + -outputs % _LABEL_BLOCK


class UnknownPartError(Exception):
    """Names something in a sound file that only a later release can have put there."""


@dataclass
class Contents:
    """What a model, or a part of one, consists of."""

    settings: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def refuse_unknown(self, *known: str) -> None:
        """`known` is every setting, array and part that a loader reads. Others could change answers."""
        parts = tuple(f"{name}." for name in known if isinstance(self.settings.get(name), dict))
        for name in (*self.settings, *self.arrays):
            if name not in known and not name.startswith(parts):
                raise UnknownPartError(f"the part {name!r}")

    def array(self, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
        """An array that is fit for a kernel to read. None in the shape stands for any size but 0."""
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            size > 0 if wanted is None else size == wanted
            for size, wanted in zip(array.shape, shape, strict=True)
        )
        if array.dtype != dtype or not fits:
            raise ValueError(f"array {name} has the wrong type or shape")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"array {name} is not finite")
        return array

    def labels(self, name: str) -> list[str]:
        labels = self.settings[name]
        if not (isinstance(labels, list) and all(isinstance(label, str) for label in labels)):
            raise ValueError(f"{name} is not a list of strings")
        return labels

    def add(self, name: str, part: "Contents") -> None:
        self.settings[name] = part.settings
        self.arrays.update({f"{name}.{key}": array for key, array in part.arrays.items()})

    def part(self, name: str) -> "Contents":
        prefix = f"{name}."
        arrays = {key.removeprefix(prefix): a for key, a in self.arrays.items() if key.startswith(prefix)}
        return Contents(dict(self.settings[name]), arrays)


def save_model(path: str | Path, kind: str, contents: Contents) -> None:
    # Arrays that fill whole cache lines go first and so start on one; the rest follow by item size.
    ordered = sorted(
        ((name, np.ascontiguousarray(array)) for name, array in contents.arrays.items()),
        key=lambda item: (item[1].nbytes % _CACHE_LINE != 0, -item[1].itemsize, item[0]),
    )
    settings = json.dumps(contents.settings, allow_nan=False)
    layout, end = {}, 0
    for name, array in ordered:
        offsets = [end, end := end + array.nbytes]
        layout[name] = {"dtype": _DTYPE_NAMES[array.dtype], "shape": array.shape, "data_offsets": offsets}
    checksum = _header_checksum(kind, settings, layout)
    for _, array in ordered:
        checksum = zlib.crc32(array.data, checksum)
    metadata = {
        "format": "onoma",
        "version": str(FORMAT_VERSIONS[kind]),
        "kind": kind,
        "crc32": str(checksum),
        "settings": settings,
    }
    header = json.dumps({"__metadata__": metadata, **layout}, separators=(",", ":")).encode()
    header += b" " * (-(len(header) + _LENGTH_BYTES) % _CACHE_LINE)
    with atomic_output(path) as file:
        file.write(len(header).to_bytes(_LENGTH_BYTES, "little") + header)
        for _, array in ordered:
            file.write(array.data)


def load_model(
    path: str | Path, kind: str, build: Callable[[Contents], Model], *, mapped: bool = False
) -> Model:
    """Open a model of this kind. Whatever `build` finds missing or misshapen is reported as damage.

    A shipped or `mapped` file is not read into memory, but shared between processes.
    """
    with Path(path).open("rb") as file:
        opening = file.read(_LENGTH_BYTES + len(_OPENING))
        if opening[_LENGTH_BYTES:] != _OPENING:
            raise NotAModelError(f"{path} is not a model of onoma's; `onoma train` makes one")
        if mapped or Path(path).parent == SHIPPED:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        else:  # a mapping would crash the program if someone copied a newer model over the file
            whole = _read_whole(file, opening)
    try:
        data_start = _LENGTH_BYTES + int.from_bytes(opening[:_LENGTH_BYTES], "little")
        if data_start > len(whole):
            raise ValueError("it is cut off")
        layout = json.loads(bytes(whole[_LENGTH_BYTES:data_start]))
        metadata = layout.pop("__metadata__")
        if metadata["kind"] == kind and int(metadata["version"]) > FORMAT_VERSIONS[kind]:
            raise UnknownPartError(f"{kind} format {metadata['version']}")
        contents = _verified(whole[data_start:], metadata, layout)
        if metadata["kind"] != kind:
            raise NotAModelError(f"{path} is not a {kind} model but a {metadata['kind']} model")
        return build(contents)
    except UnknownPartError as error:
        raise ModelTooNewError(
            f"{path} is too new: this onoma does not know {error}; upgrade onoma"
        ) from None
    except NotAModelError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise DamagedModelError(f"{path} is damaged ({error}); copy or train it again") from error


def _read_whole(file: io.BufferedReader, opening: bytes) -> memoryview:
    if not file.seekable():
        return page_aligned(np.frombuffer(opening + file.read(), np.uint8)).data.toreadonly()
    whole = page_aligned_empty((file.seek(0, io.SEEK_END),), np.uint8).data
    file.seek(0)
    return whole[: file.readinto(whole)].toreadonly()


def _header_checksum(kind: str, settings: str, layout: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps([kind, settings, layout]).encode())


def _verified(data: memoryview, metadata: Mapping[str, str], layout: Mapping[str, Any]) -> Contents:
    if any(entry["data_offsets"][1] > len(data) for entry in layout.values()):
        raise ValueError("it is cut off")
    checksum = zlib.crc32(data, _header_checksum(metadata["kind"], metadata["settings"], layout))
    if str(checksum) != metadata["crc32"] or int(metadata["version"]) < 1:
        raise ValueError("its checksum is wrong")
    arrays = {}
    for name, entry in layout.items():
        shape, start = entry["shape"], entry["data_offsets"][0]
        if entry["dtype"] not in _DTYPES:
            raise UnknownPartError(f"arrays of type {entry['dtype']!r}")
        array = np.frombuffer(data, _DTYPES[entry["dtype"]], math.prod(shape), start).reshape(shape)
        if not array.flags.aligned:
            raise ValueError(f"array {name} is not aligned")
        arrays[name] = array
    return Contents(json.loads(metadata["settings"]), arrays)
