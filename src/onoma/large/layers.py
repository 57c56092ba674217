"""The parts of one layer of XLM-R, under the short names that adapters use."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

MATRICES = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
}
NORMS = ("attention_norm", "output_norm")


def base_layer(read: Callable[[str], NDArray[np.float32]], number: int) -> dict[str, NDArray[np.float32]]:
    """Read a layer's matrices, each with a row for each output, and its biases and norms."""

    def joined(parts: tuple[str, ...], kind: str) -> NDArray[np.float32]:
        return np.concatenate([read(f"roberta.encoder.layer.{number}.{part}.{kind}") for part in parts])

    layer = {}
    for name, parts in MATRICES.items():
        layer[name], layer[f"{name}_bias"] = joined(parts, "weight"), joined(parts, "bias")
    for name, part in zip(NORMS, ("attention.output.LayerNorm", "output.LayerNorm"), strict=True):
        layer[f"{name}_scale"], layer[f"{name}_shift"] = joined((part,), "weight"), joined((part,), "bias")
    return layer
