"""Parting a name from the article, ending or word that an apostrophe or a hyphen joins to it."""

import regex

_ELISION = regex.compile(
    r"""(?x)
      (?i: l | un | (?:d[ae]|[an]|ne|su|co|que)ll | quest | (?:jus|lors|puis|quoi)?qu ) ['’] (?!(?i:s)$)
    # With a capital on both sides these are names: D'Angelo, M'Hamed.
    | (?! \p{Lu} ['’] \p{Lu} \p{Ll} ) (?i: [cdjmnst] ['’] (?= [aeiouyhàâéèêîôœáíóú] ) )
    | d ['’] (?= \p{Lu} )
    """
)
_ENDING = regex.compile(
    r"""(?xi)
      (?<= \w ) (?: n ['’] t | ['’] (?: s | re | ve | ll | d | m ) ) $
    # Turkish endings. Those that open with a vowel follow a consonant, unlike Hawai'i and Xi'an.
    | (?<= \w\w | \d ) ['’] (?: n?[dt] | [nylscçm] ) [aeıiuü] \w* $
    | (?<= \w\w | \d ) ['’] y[dlm] \w+ $
    | (?<= \w[^aeıioöuü] | \d ) ['’] (?: [ae] | [ıiuü] (?: [nm] \w* )? ) $
    """
)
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


def apostrophe_cuts(word: str) -> list[int]:
    """Where to cut a word, in order: l'|Italie, Obama|'s and Ankara|'da, but not O'Brien."""
    elision = _ELISION.match(word)
    stem = elision.end() if elision else 0
    ending = _ENDING.search(word[stem:])
    cuts = (stem, stem + ending.start() if ending else 0)
    return [cut for cut in cuts if 0 < cut < len(word)]


def compound_cuts(word: str) -> list[int]:
    """Where to cut a word, in order: Boston|-|based and ex|-|Google, but not Rolls-Royce or Ki-moon."""
    return [cut for hyphen in _HYPHEN.finditer(word) for cut in hyphen.span()]
