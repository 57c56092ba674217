"""Read what a label such as "Tel.", "patient_id" or "my account number is" says of the value after it."""

import functools
from collections import defaultdict
from typing import NamedTuple

from onoma.identifiers.words import pattern, word_key, word_keys, word_lists

_REACH = 60
_LONGEST_PHRASE, _MOST_WORDS = 3, 8
_DECISIVE = ("PHONE", "USER", "ADDRESS", "PER", "ID", "postcode", "resides", "quantity")
_SUPPORTING = "numbered person user relative no_address name number count filler link".split()


class Label(NamedTuple):
    """A label announces a fine type, or one of the other kinds that words.toml lists, such as "quantity".

    It is firm if it leaves no doubt that a number after it is of that kind, however short the number is.
    """

    kind: str
    is_firm: bool = False

    @property
    def fine_type(self) -> str:
        """Give the type of a number that follows the label."""
        return {"postcode": "ADDRESS", "numbered": "ID", "person": "ID", "user": "USER"}.get(
            self.kind, self.kind
        )

    def of_value(self, text: str, start: int = 0) -> "Label":
        """Settle what a PIN is by the value that starts here: six digits are an Indian postcode."""
        if self.kind != "ID-PIN":
            return self
        is_postcode = pattern(r"[1-8]\d\d\ ?\d{3}(?!\d)").match(text, start)
        return Label("postcode" if is_postcode else "ID-SECRET", self.is_firm)


NO_LABEL = Label("")


def label_before(text: str, start: int, earliest: int = 0) -> Label:
    """Read the label that ends at `start`, and does not begin before `earliest`."""
    window = text[max(start - _REACH, earliest) : start].rstrip()
    # Most numbers have no label, which the last word or two show.
    for token in reversed(window.split()):
        if (is_label := _is_label(token)) is False:
            return NO_LABEL
        if is_label:
            break
    phrase = pattern(r"\n | \t | \ \ (?![ :=])").split(window)[-1]
    label = _read(phrase, is_key=phrase.rstrip("\"' *").endswith((":", "=", ":-", ">")))
    # The number after "Rose Price" is no price.
    is_surname = label.kind == "quantity" and pattern(r"[A-Z][a-z.]+\ [A-Z][a-z]+[ (-]*\Z").search(phrase)
    return NO_LABEL if is_surname else label


@functools.lru_cache(1024)
def label_of_field(field: str) -> Label:
    """Read a column's heading or a key, leaving out a remark in brackets."""
    label = _read(pattern(r"\ \(.*").sub("", field[-_REACH:]).strip() + ":", is_key=True)
    return NO_LABEL if label.kind == "numbered" and len(_words(field[-_REACH:] + ":")) == 1 else label


@functools.lru_cache(1 << 12)
def nested_field(above: str | int | None, key: str) -> str:
    """Choose the key that speaks for a value within an object: its own, unless the object's says more."""
    outer, own = label_of_field(str(above)).kind, label_of_field(key).kind
    if key.lower() in ("name", "id") and not word_keys("holder").isdisjoint(_words(str(above))[-1:]):
        return "user"
    if outer == "ADDRESS" and pattern(r"line_?\d|number").fullmatch(key):
        return "address"
    is_its_number = outer.startswith("ID") and key.lower() in ("number", "no", "id")
    return str(above) if is_its_number or (outer == "PHONE" and not own) else key


def _read(phrase: str, *, is_key: bool) -> Label:
    tokens = phrase.split()[-_MOST_WORDS:]
    words = [word for token in tokens for word in _words(token)][-_MOST_WORDS:]
    roles: list[str] = []
    is_numbered = False
    while known := next((n for n in range(_LONGEST_PHRASE, 0, -1) if tuple(words[-n:]) in _roles()), 0):
        roles += _roles()[tuple(words[-known:])]
        is_numbered |= words[-1] in word_keys("number") or "count" in roles
        del words[-known:]
    is_numbered |= "number" in roles
    if "no_address" in roles and "ADDRESS" in roles:
        return NO_LABEL
    for role in roles:
        if role.startswith(_DECISIVE) and not (role == "quantity" and "link" in roles):
            return Label(role, is_key or is_numbered)
    if "name" in roles:
        # In "File name", but not in "aged 70 years Name", an unknown word says whose name it is.
        opens = not words or not words[-1][0].isalpha()
        follows = len(tokens) > 1 and tokens[-1].istitle() and tokens[-2].islower()
        return Label("name") if opens or follows or "person" in roles or "relative" in roles else NO_LABEL
    if "person" in roles and not is_numbered:
        return Label("user" if "user" in roles else "person")
    if "person" in roles or "numbered" in roles:
        return Label("ID", True) if is_numbered else Label("numbered")
    return Label("numbered") if "number" in roles else NO_LABEL


@functools.lru_cache(1 << 14)
def _is_label(token: str) -> bool | None:
    """Tell whether a token has a label's main word. Give None if it has only words that may follow one."""
    main_words, all_words = _label_words()
    for word in reversed(_words(token)):
        if word in main_words or word not in all_words:
            return word in main_words
    return None


@functools.lru_cache(1 << 14)
def _words(token: str) -> tuple[str, ...]:
    """Split a token such as "customerNumber:" or "Kundennummer" into the keys of its words."""
    if token.isalpha() and not token.isupper() and token.lower() in word_keys("doubtful"):
        return ("?",)
    words: list[str] = []
    for word in pattern("$PIECE").findall(token):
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
    """Give the longest word of each label, and all that stand in one."""
    main_words = frozenset(
        max(phrase[::-1], key=len) for phrase, roles in _roles().items() if {*roles} - {"filler", "link"}
    )
    return main_words, frozenset(word for phrase in _roles() for word in phrase)
