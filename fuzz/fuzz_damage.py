"""Damaging a model in ways that its checksum does not give away."""

import numpy as np

_NUMBERS = [0, 1, -1, 2, 15, 127, 255, 256, 1000, 65535, 2**31 - 1, -(2**31), 2**32 - 1]
_VALUES = [*_NUMBERS, 2**70, 0.5, None, True, "", "x9", "outer", "pos", "fast", "\ud800", [], {}, [[]], ["O"]]


class Choices:
    """Decisions drawn from the fuzzer's bytes; 0 once they run out."""

    def __init__(self, data):
        self._data = iter(data)

    def below(self, limit):
        size = ((limit - 1).bit_length() + 7) // 8
        return int.from_bytes(bytes(next(self._data, 0) for _ in range(size))) % max(limit, 1)

    def among(self, items):
        return items[self.below(len(items))]


def damage(contents, choices):
    for _ in range(1 + choices.below(4)):
        if choices.below(3):
            name = choices.among(sorted(contents.arrays))
            contents.arrays[name] = _damaged_array(contents.arrays[name].copy(), choices)
        else:
            contents.settings = _damaged_value(contents.settings, choices, depth=0)


def _damaged_array(array, choices):
    if not array.size:
        return array
    cells, place = array.reshape(-1), choices.below(array.size)
    match choices.below(6):
        case 0:
            return array[: choices.below(len(array))]
        case 1:
            return np.concatenate([array, array])
        case 2:
            cells[place] = np.array(choices.among(_NUMBERS)).astype(array.dtype)
        case 3:
            cells[place:] = np.array(choices.among(_NUMBERS)).astype(array.dtype)
        case 4:
            cells.view(np.uint8)[choices.below(array.nbytes)] = choices.below(256)
        case 5:
            cells[place:] = cells[place:][::-1].copy() if array.dtype.kind != "f" else 3e38
    return array


def _damaged_value(value, choices, depth):
    if not (isinstance(value, dict | list) and value) or (depth and not choices.below(8)):
        return choices.among(_VALUES)
    value = value.copy()
    key = choices.among(list(value)) if isinstance(value, dict) else choices.below(len(value))
    match choices.below(10):
        case 0:
            del value[key]
        case 1 if isinstance(value, list):
            value.append(value[key])
        case _:
            value[key] = _damaged_value(value[key], choices, depth + 1)
    return value
