"""Read what a label such as "Tel.", "patient_id" or "my account number is" says of the value after it."""

import functools
from collections import defaultdict
from typing import NamedTuple

from onoma.identifiers.words import pattern, word_key, word_keys, word_lists

REACH = 60
_LONGEST_PHRASE, _MOST_TOKENS = 3, 7
_DECISIVE = ("PHONE", "USER", "ADDRESS", "PER", "ID", "postcode", "resides", "quantity")
_SUPPORTING = ("numbered", "person", "name", "number", "count", "filler")
# A word, or a mark that ends a phrase. The full stop of a short word may belong to an abbreviation.
_PIECE = (
    r"[A-Z]+(?![$letters]) | [$letters](?:(?![A-Z])[$letters])* | [\#§৳,;!?।█{}&] | (?<=[$letters]{6})\.$"
)


class Label(NamedTuple):
    """A label announces a fine type, or a "postcode", "quantity", "resides", "name", "person" or "numbered" thing.

    It is firm if it leaves no doubt that a number after it is of that kind, however short the number is.
    """

    kind: str
    is_firm: bool = False

    @property
    def fine_type(self) -> str:
        """Give the type of a number that follows the label."""
        return {"postcode": "ADDRESS", "numbered": "ID", "person": "ID"}.get(self.kind, self.kind)


NO_LABEL = Label("")


def label_before(text: str, start: int, earliest: int = 0) -> Label:
    """Read the label that ends at `start`, and does not begin before `earliest`."""
    window = text[max(start - REACH, earliest) : start].rstrip()
    # Most numbers have no label, which the last word or two show.
    for token in reversed(window.split()):
        if (opens := _opens_label(token)) is not None:
            break
    else:
        opens = False
    if not opens:
        return NO_LABEL
    phrase = pattern(r"\n | \t | \ \ (?![ :=])").split(window)[-1]
    return _read(phrase, is_key=phrase.rstrip("\"' *").endswith((":", "=", ":-")))


@functools.lru_cache(1024)
def label_of_field(field: str) -> Label:
    """Read a column's heading or a key, leaving out a remark in brackets."""
    label = _read(pattern(r"\ \(.*").sub("", field[-REACH:]).strip() + ":", is_key=True)
    return NO_LABEL if label.kind == "numbered" and len(_words(field[-REACH:])) == 1 else label


def _read(phrase: str, *, is_key: bool) -> Label:
    tokens = phrase.split()[-_MOST_TOKENS:]
    words = [word for token in tokens for word in _words(token)]
    roles: list[str] = []
    is_numbered = False
    while known := next((n for n in range(_LONGEST_PHRASE, 0, -1) if tuple(words[-n:]) in _roles()), 0):
        roles += _roles()[tuple(words[-known:])]
        is_numbered |= words[-1] in word_keys("number") or "count" in roles
        del words[-known:]
    is_numbered |= "number" in roles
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
        return Label("ID", True) if is_numbered else Label("numbered")
    return Label("numbered") if "number" in roles else NO_LABEL


@functools.lru_cache(1 << 14)
def _opens_label(token: str) -> bool | None:
    """Tell whether a label may open in this token. Give None if one may go on through it."""
    first_words, all_words = _label_words()
    for word in reversed(_words(token)):
        if word in first_words or word not in all_words:
            return word in first_words
    return None


@functools.lru_cache(1 << 14)
def _words(token: str) -> tuple[str, ...]:
    """Split a token such as "customerNumber:" or "Kundennummer" into the keys of its words."""
    if token.isalpha() and not token.isupper() and token.lower() in word_keys("doubtful"):
        return ("?",)
    words: list[str] = []
    for word in pattern(_PIECE).findall(token):
        compound = pattern(r"(?<=...)$compound\Z").search(word)
        words += [word[: compound.start()], compound[0]] if compound else [word]
    return tuple(filter(None, map(word_key, words)))


@functools.cache
def _roles() -> dict[tuple[str, ...], list[str]]:
    roles = defaultdict(list)
    for role, phrases in word_lists().items():
        if role.startswith(_DECISIVE) or role in _SUPPORTING:
            for phrase in phrases:
                roles[_words(phrase.upper() if phrase in word_keys("doubtful") else phrase)].append(role)
    return dict(roles)


@functools.cache
def _label_words() -> tuple[frozenset[str], frozenset[str]]:
    """Give the words that open a label, and all that stand in one."""
    first_words = frozenset(
        phrase[0] for phrase, roles in _roles().items() if roles.count("filler") < len(roles)
    )
    return first_words, frozenset(word for phrase in _roles() for word in phrase)
