"""Telling a hyphen that only breaks a word at a line's end from one that belongs to it.

The lists are model-written.
"""

from collections.abc import Iterable

import regex

HYPHENS = ("-", "\u2010", "\xad")
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_FIRST_PARTS = frozenset("al el ul abu anti cross half non post self vice well".split())
_LAST_PARTS = frozenset(
    """
    backed based born bound built controlled designed directed dominated driven educated era free friendly
    funded headed held inspired known led linked listed made managed operated owned related run speaking
    specific sponsored style supported themed trained written
    """.split()
)
# The two syllables of a Korean or Chinese given name have a hyphen between them.
_SYLLABLE = regex.compile(r"[^\Waeiou]{0,2}[aeiou]{1,3}(?:ng|[klmn])?")
_SURNAME_AND_SYLLABLE = regex.compile(
    r"\b(?:Ahn|Bae|Ban|Chang|Chen|Chiang|Cho|Choi|Chun|Chung|Han|Hong|Hwang|Jang|Jeong|Jung|Kang|Kim|Kwon"
    rf"|Lai|Lee|Lim|Ma|Moon|Oh|Park|Roh|Seo|Shin|Son|Song|Tsai|Yoo|Yoon) (?i:{_SYLLABLE.pattern})$"
)
_MOST_WORDS = 200_000


class Vocabulary:
    """Remembers how a document spells its words where no line breaks them."""

    def __init__(self) -> None:
        self._words: set[str] = set()

    def learn(self, words: Iterable[str]) -> None:
        if len(self._words) < _MOST_WORDS:
            self._words.update(_WORD.findall(" ".join(set(words)).replace("\u2010", "-").lower()))

    def hyphen_in(self, line_end: str, following: str) -> str | None:
        """Give what stands between the halves of a broken word, or None if they are two words."""
        before = line_end[:-1]
        heads, tail = _WORD.findall(before), _WORD.match(following)
        if "\xad" in line_end[-2:]:
            return ""
        if "@" in line_end.split()[-1] + following:
            return "-"
        if not (heads and tail and before.endswith(heads[-1])):
            return "-" if before[-1].isalnum() and following[0].isalnum() else None
        head, rest = heads[-1], tail[0]
        if rest in ("and", "or", "und", "oder", "en", "és") and f"{head}{rest}".lower() not in self._words:
            return None if following == rest else ""  # as in "pre- and post-war"
        if f"{head}-{rest}".lower() in self._words:
            return "-"
        if f"{head}{rest}".lower() in self._words:
            return ""
        is_own = (
            (rest[0].isupper() and not (head + rest).isupper())
            or head.lower() in _FIRST_PARTS
            or (rest in _LAST_PARTS and len(head) > 3)
            or (_SURNAME_AND_SYLLABLE.search(before) and _SYLLABLE.fullmatch(rest))
        )
        return "-" if is_own else ""
