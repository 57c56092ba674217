"""An adapter: what onoma adds to a base model, and which files that base model must be."""

import functools
import hashlib
import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.formats.model_file import SHIPPED, Contents, load_model
from onoma.large.layers import MATRICES, NORMS

KIND = "adapter"
WEIGHTS_FILE, SUBWORDS_FILE = "model.safetensors", "sentencepiece.bpe.model"
_MATRIX_PARTS = ("a", "a_scales", "b", "b_scales", "bias", "smooth")
_NORM_ARRAYS = [f"{norm}_{part}" for norm in NORMS for part in ("scale", "shift")]
_LAYER_ARRAYS = [*_NORM_ARRAYS, *(f"{name}_{part}" for name in MATRICES for part in _MATRIX_PARTS)]


class Base(NamedTuple):
    """A model on the Hugging Face hub, at one revision, with the SHA-256 of each file that is needed."""

    repository: str
    revision: str
    checksums: dict[str, str]


class Adapter:
    """Holds low-rank changes to the base's first layers, and the heads that read them.

    After each of the layers in `exits`, a head scores every subword for the BIOES labels of `types` and for
    the `classes` of bare names. `projection` makes a short vector of the last states. recipes/large.py writes
    the file.
    """

    def __init__(self, contents: Contents) -> None:
        settings, array = contents.settings, contents.array
        contents.refuse_unknown(
            *("base", "attention_heads", "exits", "types", "classes", "layers", "marks"),
            *("heads", "head_biases", "projection", "projection_bias"),
        )
        contents.part("base").refuse_unknown(*Base._fields)
        contents.part("base").part("checksums").refuse_unknown(WEIGHTS_FILE, SUBWORDS_FILE)
        self.contents, self.base = contents, Base(**settings["base"])
        self.attention_heads, self.exits = int(settings["attention_heads"]), list(map(int, settings["exits"]))
        self.types, self.classes = contents.labels("types"), contents.labels("classes")
        self.label_count = 1 + 4 * len(self.types)
        self.marks = array("marks", np.float32, None, None)
        exits, width, outputs = len(self.exits), self.marks.shape[1], self.label_count + len(self.classes)
        self.heads = array("heads", np.float32, exits, width, outputs)
        self.head_biases = array("head_biases", np.float32, exits, outputs)
        self.projection_bias = array("projection_bias", np.float32, None)
        self.projection = array("projection", np.float32, width, len(self.projection_bias))
        layers = contents.part("layers")
        if len(layers.arrays) < len(_LAYER_ARRAYS) * self.exits[-1] or len(self.base.checksums) < 2:
            raise ValueError("its adapter lacks a part")
        layers.refuse_unknown(*(f"{at}.{name}" for at in range(self.exits[-1]) for name in _LAYER_ARRAYS))

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest that tells this adapter from every other."""
        digest = hashlib.sha256(json.dumps(self.contents.settings, sort_keys=True).encode())
        for _, values in sorted(self.contents.arrays.items()):
            digest.update(values.tobytes())
        return digest.hexdigest()[:16]

    def merged(self, number: int, base: dict[str, NDArray[np.float32]]) -> dict[str, NDArray[Any]]:
        """Give a layer of the base with this adapter's changes, and with its matrices in bytes.

        XLM-R has a few very large channels. `smooth` moves their size from a matrix's input into its
        weights, so that one scale for each token and one for each output are enough. The weights take seven
        bits, since on x86 without VNNI a sum of two products of eight bits can saturate.
        """

        def read(name: str) -> NDArray[np.float32]:
            return np.asarray(self.contents.arrays[f"layers.{number}.{name}"], np.float32)

        layer: dict[str, NDArray[Any]] = {name: read(name) for name in _NORM_ARRAYS}
        for name in MATRICES:
            # A product of bytes is exact in any order, so every machine makes the same cache.
            change = read(f"{name}_b") @ read(f"{name}_a")
            change *= read(f"{name}_b_scales")[:, None] * read(f"{name}_a_scales")
            weights, scales = in_bytes(np.asarray((base[name] + change) / read(f"{name}_smooth")), 63)
            layer |= {name: weights.T.copy(), f"{name}_scales": scales}
            layer |= {f"{name}_{part}": read(f"{name}_{part}") for part in ("bias", "smooth")}
        return layer


def in_bytes(rows: NDArray[np.float32], largest: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round each row to whole multiples of a scale, and give those and the scales."""
    scales = np.maximum(np.abs(rows).max(axis=-1), np.float32(1e-20)) / np.float32(largest)
    return np.rint(rows / scales[..., None]).astype(np.int8), scales


@functools.cache
def shipped_adapter() -> Adapter:
    return load_model(SHIPPED / "large.model", KIND, Adapter)
