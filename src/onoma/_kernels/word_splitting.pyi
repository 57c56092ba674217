from collections.abc import Callable, Sequence

KINDS: tuple[str, ...]

class WordSplitter:
    def __init__(self, kind_of: Callable[[str], str], keeps_stop: Callable[[str], bool]) -> None: ...
    def split(self, text: str) -> tuple[list[str], Sequence[int]]: ...
