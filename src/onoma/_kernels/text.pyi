from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

class Strings:
    count: int
    def __init__(self, strings: Iterable[str | None]) -> None: ...

def longer_than(cells: list[Any], limit: int) -> list[int]: ...

class Folding:
    def __init__(self, **tables: NDArray[Any]) -> None: ...
    def apply(self, strings: Strings, romanised: bool = False) -> list[str]: ...
