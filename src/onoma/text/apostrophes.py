"""Parting a name from the article or ending that an apostrophe joins to it."""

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


def apostrophe_cuts(word: str) -> list[int]:
    """Where to cut a word, in order: l'|Italie, Obama|'s and Ankara|'da, but not O'Brien."""
    elision = _ELISION.match(word)
    stem = elision.end() if elision else 0
    ending = _ENDING.search(word[stem:])
    cuts = (stem, stem + ending.start() if ending else 0)
    return [cut for cut in cuts if 0 < cut < len(word)]
