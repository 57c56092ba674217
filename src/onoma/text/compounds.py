"""Parting a name from the English word that a hyphen joins to it."""

import regex

_AFTER_NAME = """
    administered aligned allied backed based born bound brokered built controlled educated era flagged funded
    headquartered held led linked listed made occupied owned registered ruled run sponsored style supported
""".split()
_HYPHEN = regex.compile(
    r"""(?x)
      (?<= ^ (?i: ex | anti | pro ) ) - (?= \p{Lu} \p{L} )
    | - (?= (?i: \L<words> ) $ ) (?<= \p{Lu} [\w.]+ - )
    """,
    words=_AFTER_NAME,
)


def compound_cuts(word: str) -> list[int]:
    """Where to cut a word, in order: Boston|-|based and ex|-|Google, but not Rolls-Royce or Ki-moon."""
    return [cut for hyphen in _HYPHEN.finditer(word) for cut in hyphen.span()]
