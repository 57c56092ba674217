"""Read what a label such as "Tel.", "patient_id" or "my account number is" says of the value after it."""

import functools
from collections import defaultdict
from typing import NamedTuple

from onoma.identifiers.words import pattern, word_key, word_keys, word_lists

REACH = 60
_LONGEST_PHRASE = 3
_DECISIVE = ("PHONE", "USER", "ADDRESS", "PER", "ID", "postcode", "resides", "quantity")
_SUPPORTING = ("numbered", "person", "name", "number", "count", "filler")
# A word, or a mark that ends a phrase. The full stop of a short word may belong to an abbreviation.
_PIECE = r"[A-Z]+(?![$letters]) | [$letters](?:(?![A-Z])[$letters])* | [\#§৳,;!?।█{}&] | (?<=[$letters]{6})\.$"


class Label(NamedTuple):
    """A label announces a fine type, or a "postcode", "quantity", "resides", "name" or "person".

    It is firm if it leaves no doubt that a number after it is of that kind, however short the number is.
    """

    kind: str
    is_firm: bool = False


NO_LABEL = Label("")


def label_before(text: str, start: int, earliest: int = 0) -> Label:
    """Read the label that ends at `start`, and does not begin before `earliest`."""
    window = text[max(start - REACH, earliest) : start].rstrip()
    if not window or not _may_end_label(window.rsplit(None, 1)[-1]):
        return NO_LABEL
    phrase = pattern(r"\n | \t | \ \ (?![ :=])").split(window)[-1]
    return _read(phrase, is_key=phrase.rstrip("\"' *").endswith((":", "=", ":-")))


@functools.lru_cache(1024)
def label_of_field(field: str) -> Label:
    """Read a column's heading or a key, leaving out a remark in brackets."""
    label = _read(pattern(r"\ \(.*").sub("", field[-REACH:]), is_key=True)
    return NO_LABEL if label == Label("ID") and len(_words(field)) == 1 else label


def _read(phrase: str, *, is_key: bool) -> Label:
    tokens = phrase.split()
    words = [word for token in tokens for word in _words(token)]
    roles: list[str] = []
    while known := next((n for n in range(_LONGEST_PHRASE, 0, -1) if tuple(words[-n:]) in _roles()), 0):
        roles += _roles()[tuple(words[-known:])]
        del words[-known:]
    is_numbered = "number" in roles or "count" in roles
    for role in roles:
        if role.startswith(_DECISIVE):
            return Label(role, is_key or is_numbered)
    if "name" in roles:
        # In "File name", but not in "aged 70 years Name", an unknown word says whose name it is.
        opens = not words or not words[-1][0].isalpha()
        follows = len(tokens) > 1 and tokens[-1].istitle() and tokens[-2].islower()
        return Label("name") if opens or follows or "person" in roles else NO_LABEL
    if "person" in roles and not is_numbered:
        return Label("person")
    if "person" in roles or "numbered" in roles:
        return Label("ID", is_numbered)
    return Label("ID") if "number" in roles else NO_LABEL


@functools.lru_cache(1 << 14)
def _may_end_label(token: str) -> bool:
    words = _words(token)
    return not words or words[-1] in _last_words()


@functools.lru_cache(1 << 14)
def _words(token: str) -> tuple[str, ...]:
    """Split a token such as "customerNumber:" or "Kundennummer" into the keys of its words."""
    words: list[str] = []
    for word in map(word_key, pattern(_PIECE).findall(token)):
        ending = next((own for own in word_keys("compound") if word[3:].endswith(own)), "")
        words += [word.removesuffix(ending), ending] if ending else [word]
    return tuple(filter(None, words))


@functools.cache
def _roles() -> dict[tuple[str, ...], list[str]]:
    roles = defaultdict(list)
    for role, phrases in word_lists().items():
        if role.startswith(_DECISIVE) or role in _SUPPORTING:
            for phrase in phrases:
                roles[_words(phrase)].append(role)
    return dict(roles)


@functools.cache
def _last_words() -> frozenset[str]:
    return frozenset(phrase[-1] for phrase in _roles())
