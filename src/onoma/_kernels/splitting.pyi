from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

TRAITS: tuple[str, ...]

class Rules:
    def __init__(
        self,
        *,
        traits_of: Callable[[str], Mapping[str, bool]],
        piece_end: Callable[[str, int], int],
        split_piece: Callable[[str, int, int], Iterable[tuple[int, int, str]]],
        apostrophe_cuts: Callable[[str], Iterable[int]],
        compound_cuts: Callable[[str], Iterable[int]],
        keeps_stop: Callable[[str, int, int], bool],
        breaks_sentence: Callable[[str, int, int, bool], bool],
        before_stops: frozenset[str],
        longest_piece: int,
        longest_sentence: int,
    ) -> None: ...

class Splitter:
    size: int
    sentences: int
    def __init__(self, rules: Rules, splits_items: bool) -> None: ...
    def open(self, text: str) -> None: ...
    def read(self, least: int) -> bool: ...
    def take(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
