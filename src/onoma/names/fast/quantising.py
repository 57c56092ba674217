"""A trained network as the integers that the scoring kernel reads. name_vectors.h has their layout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma.names.fast.model import LANES

Floats = NDArray[np.float32]

SCALES = np.array([0, 1, 2, 3, 4, 5, 7, 9, 12, 15, 19, 24, 31, 39, 50, 63], np.float32)
_CENTRE = 7.5
_STEP_PER_RMS = 0.33  # the best step of a 16-level quantiser for normally distributed weights
_SUM_PARTS = 4  # the kernel gives sums of rows in quarters
_LARGEST_WEIGHT = 2047  # which leaves room to add the products in 32 bits
_BLOCK = 1 << 16


def quantise(
    table: Floats, hidden_weights: Floats, hidden_bias: Floats, output_weights: Floats, output_bias: Floats
) -> dict[str, NDArray[Any]]:
    rows, row_unit = _pack(table)
    hidden_weights = hidden_weights.copy()
    hidden_weights[LANES - 1 :: LANES] = 0
    weight_unit = float(np.abs(hidden_weights).max()) / _LARGEST_WEIGHT
    hidden_unit = row_unit / _SUM_PARTS * weight_unit
    return {
        "rows": rows,
        "hidden_weights": np.rint(hidden_weights / weight_unit).astype(np.int16),
        "hidden_bias": np.rint(hidden_bias / hidden_unit).astype(np.int32),
        "output_weights": output_weights * hidden_unit,
        "output_bias": output_bias,
    }


def _pack(table: Floats) -> tuple[NDArray[np.uint8], float]:
    """Rows of 16 bytes, four bits a weight and four for the row's scale; and the weight that 1 stands for."""
    weights = table[:, :-1]
    steps = np.sqrt(np.einsum("ij,ij->i", weights, weights) / (LANES - 1)) * _STEP_PER_RMS
    unit = max(float(steps.max()), 1e-3) / float(SCALES[-1])
    choices = np.searchsorted([0.15, *np.sqrt(SCALES[2:] * SCALES[1:-1])], steps / unit)
    packed = np.empty((len(table), LANES // 2), np.uint8)
    for start in range(0, len(table), _BLOCK):
        block = slice(start, start + _BLOCK)
        scale = SCALES[np.maximum(choices[block], 1), None] * unit
        levels = np.rint(table[block] / scale + _CENTRE).clip(0, 15).astype(np.uint8)
        levels[:, -1] = choices[block]
        packed[block] = levels[:, : LANES // 2] | levels[:, LANES // 2 :] << 4
    return packed, unit
