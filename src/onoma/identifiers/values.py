"""Find the names, logins and addresses that only their label gives away."""

from collections.abc import Iterator

from onoma.identifiers.labels import Label, label_before, label_of_field
from onoma.identifiers.logins import is_somebody
from onoma.identifiers.words import BLOCK, Found, pattern, word_key, word_keys

_LONGEST_ADDRESS = 150


def find_values(text: str) -> Iterator[Found]:
    """Yield the values that follow a label and its colon or equals sign, or a label on a form's line."""
    done = 0
    for sign in pattern("$SIGN").finditer(text):
        label = label_before(text, sign.start() + 1, done)
        if label.kind and (found := _value(text, sign.start(), sign.end(), label)):
            done = found[1]
            yield found
    for label_in_sentence in pattern("$PASSWORD_IS").finditer(text):
        yield from filter(None, [_secret(text, label_in_sentence.end())])
    yield from find_form_line(text, 0)
    for line in pattern(r"\n(?=[^\n]{5,80}+(?:\n|\Z))").finditer(text):
        yield from find_form_line(text, line.end())


def find_form_line(text: str, start: int) -> list[Found]:
    """Give the name on a line such as "Vorname Hope", if one starts here."""
    line = pattern("$FORM_LINE").match(text, start)
    if not line:
        return []
    kind = label_of_field(line[1]).kind
    is_spaced = line.end() - line.end(1) > 1 or text[line.end(1)] == "\t"
    if kind != "PER" and not (kind == "name" and is_spaced):
        return []
    name = _name_to_end_of_line(text, line.end(), is_sure=kind == "PER")
    return [name] if name else []


def whole_value(text: str, field: Label) -> Found | None:
    """Give all of a cell, if it can be what its heading announces."""
    value = text.strip()
    start, digits = len(text) - len(text.lstrip()), sum(map(str.isdigit, value))
    if not value or BLOCK in value or not is_somebody(value):
        return None
    if (field := field.of_value(value)).kind == "ID-SECRET":
        fits = len(value) < 300
    elif field.kind == "USER" or (field.kind == "user" and value.islower() and " " not in value):
        start, value = start + value.startswith("@"), value.removeprefix("@")
        fits = bool(pattern(r"[^\s@/:]{1,64}(?:\ [^\s@/]{1,30})?").fullmatch(value))
    elif field.kind in ("ADDRESS", "postcode"):
        fits = len(value) < 300 and not pattern("$NO_ADDRESS").search(value) and any(map(str.isalnum, value))
    elif field.kind == "PHONE":
        fits = digits > 2 and bool(pattern(r"[-+\d(). /xX]{3,24}").fullmatch(value))
    else:
        is_code = pattern(r"[\w./:-]{1,64}(?:\ [-0-9A-Z./]{1,12}){0,8}").fullmatch(value)
        fewest = 1 if field.is_firm else 5
        fits = field.kind.startswith(("ID", "numbered")) and bool(is_code) and digits >= fewest
    return (start, start + len(value), field.fine_type) if fits else None


def _value(text: str, sign: int, start: int, label: Label) -> Found | None:
    if label.kind in ("ADDRESS", "resides"):
        return _address(text, start, needs_number=label.kind == "resides")
    if label.kind == "ID-SECRET":
        return _secret(text, start)
    if label.fine_type == "USER" and (login := _login(text, sign, start, is_sure=label.kind == "USER")):
        return login
    if label.kind == "PER":
        gap = pattern(r"\r?\n[ \t]*").match(text, start)
        return (
            _name_to_end_of_line(text, gap.end(), is_sure=False) if gap else _name(text, start, is_sure=True)
        )
    name = _name(text, start, is_sure=False) if label.kind in ("name", "person", "user") else None
    if not name or " " in text[name[0] : name[1]]:
        return name
    # One word is a thing's name after the key "name", and a reply after "Patient:".
    is_key = text[max(sign - 5, 0) : sign].strip("\"' \n").endswith("name")
    is_reply = label.kind != "name" and pattern(r"[.,]|\ \d").match(text, name[1])
    return None if is_key or is_reply else name


def _secret(text: str, start: int) -> Found | None:
    """Give the password that starts here. A plain word must stand alone, or it may open a sentence."""
    secret = pattern("$QUOTED_SECRET | $QUOTE ($SECRET)").match(text, start)
    if not secret or BLOCK in (value := secret[secret.lastindex or 0]) or not is_somebody(value):
        return None
    is_plain = pattern(r"[A-Z]?[a-z]+").fullmatch(value) and not pattern("$VALUE_END").match(
        text, secret.end()
    )
    return None if is_plain else (*secret.span(secret.lastindex or 0), "ID-SECRET")


def _login(text: str, sign: int, start: int, *, is_sure: bool) -> Found | None:
    """Give the login that starts here, but not the first word of a sentence, as after "User:" in a chat."""
    login = pattern("$LABELLED_LOGIN").match(text, start)
    if not login or not is_somebody(login[1]):
        return None
    is_odd = text[sign] == "=" or not login[1].isalpha() or (is_sure and login[1].islower())
    is_alone = pattern("$VALUE_END").match(text, login.end()) and (is_sure or not login[1].istitle())
    return (*login.span(1), "USER") if is_odd or is_alone else None


def _name_to_end_of_line(text: str, start: int, *, is_sure: bool) -> Found | None:
    name = _name(text, start, is_sure=is_sure)
    if not name or label_of_field(text[name[0] : name[1]]).kind in ("PER", "name", "ADDRESS", "PHONE"):
        return None
    return name if pattern(r"[ \t|\r]*(?:\n|\Z)").match(text, name[1]) else None


def _name(text: str, start: int, *, is_sure: bool) -> Found | None:
    """Give the name that starts here. Unless the label is sure, it must have a capital and stand alone."""
    if not (name := pattern("$PERSON").match(text, start)):
        return None
    words = name["name"].replace(",", "").split()
    signs = [not words[0].islower(), pattern("$VALUE_END").match(text, name.end())]
    if is_sure:
        is_name = any(signs) and word_key(words[0]) not in word_keys("blank")
    else:
        is_name = all(signs) and is_somebody(words[0]) and is_somebody(words[-1])
    return (*name.span("name"), "PER") if is_name else None


def _address(text: str, start: int, *, needs_number: bool) -> Found | None:
    if not (value := pattern("$LABELLED_ADDRESS").match(text, start)):
        return None
    start, address = value.start(str(value.lastgroup)), value[str(value.lastgroup)].rstrip(" .,-")
    if address.isdigit() or len(address) > _LONGEST_ADDRESS or pattern("$NO_ADDRESS").search(address):
        return None
    is_place = not address.islower() and len(address.split()) < (9 if "," in address else 5)
    fits = any(map(str.isdigit, address)) or (is_place and is_somebody(address) and not needs_number)
    return (start, start + len(address), "ADDRESS") if fits and address[:1].strip() else None
