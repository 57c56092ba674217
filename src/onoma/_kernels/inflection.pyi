from collections.abc import Iterable, Mapping

class Stemmer:
    def __init__(
        self, replaced: Mapping[str, Iterable[str]], prefixes: Iterable[str], shortest_latin: int
    ) -> None: ...
    def forms(self, word: str) -> tuple[str, ...]: ...
