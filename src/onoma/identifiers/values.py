"""Find the names, logins and addresses that only their label gives away."""

from collections.abc import Iterator

from onoma.identifiers.labels import Label, label_before, label_of_field
from onoma.identifiers.logins import LOGIN, is_somebody
from onoma.identifiers.words import BLOCK, Found, pattern

_SIGN = r"[:=ः>](?<![:=!<>][:=])(?<![^$letters]>)(?<!\d\d:)(?![:=]|//)[->]?\**[ \t]*"
_QUOTE = r"""["'“„«]?"""
_VALUE_END = r"""\ ?(?:[\r\n\t,;|()<"'”“»}&/।]|\.(?!\w)|\Z|\ \ |-\ |\d|$next_label\ |[$letters._º°]{1,20}(?:\ [$letters]{1,12})?\ ?[:=])"""
_NAME_WORD = r"(?!$next_label\ [\w ]{2,16}:)(?:[$capitals]\.|[$letters]{1,30}+(?:['’-][$letters]{1,30}+){0,3})(?![\d_@(=]|\.[a-z]|\ ?:|[º°])"
_NAME = rf"""{_QUOTE}(?:$title(?:\.\ ?|\ )){{0,3}}(?!$title\.?\ █)(?P<name>(?:[A-Z][$letters-]{{1,30}},\ (?=[A-Z][$letters]{{1,30}}+(?:\ [A-Z]\.?)?{_VALUE_END}))?
    {_NAME_WORD}(?:(?:\ |(?<=\.))(?:$particle\ ){{0,2}}(?=[$capitals]){_NAME_WORD}){{0,5}})"""
_FORM_LINE = (
    r"[ \t|*]{0,12}([$letters]{2,20}(?:\ [$letters]{3,8})??)\**[ \t|]+(?=[$capitals][^\n]{1,50}(?:\n|\Z))"
)
_ADDRESS = r"""(?:\r?\n[ \t]*)?(?: "(?P<double>[^"\n]{3,200})" | '(?P<single>[^'\n]{3,200})'
    | (?P<bare>(?:(?![ ,.]+(?:[$capitals][$letters.-]{0,20}(?:\ [a-z.]{2,8})?\ ?:|[\w.-]{1,40}[=@])|(?:(?<=[$letters]{4})|(?<=\d{4}))\.\ [$capitals])[^\r\n\t;|"<{}&।]){3,200}) )"""
_NO_ADDRESS = r"[@█]|://|www\.|\A(?:0x|[\d.:]{7,}\Z|[\w-]+(?:\.[\w-]+)+(?::\d+)?\Z|[0-9a-fA-F:]{12})"


def find_values(text: str) -> Iterator[Found]:
    """Yield the values that follow a label and its colon or equals sign, or a label on a form's line."""
    done = 0
    for sign in pattern(_SIGN).finditer(text):
        label = label_before(text, sign.start() + 1, done)
        if label.kind and (found := _value(text, sign.start(), sign.end(), label)):
            done = found[1]
            yield found
    yield from find_form_line(text, 0)
    for line in pattern(r"\n(?=[^\n]{5,80}+(?:\n|\Z))").finditer(text):
        yield from find_form_line(text, line.end())


def find_form_line(text: str, start: int) -> list[Found]:
    """Give the name on a line such as "Vorname Hope", if one starts here."""
    line = pattern(_FORM_LINE).match(text, start)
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
    if field.kind == "USER" or (field.kind == "user" and value.islower() and " " not in value):
        start, value = start + value.startswith("@"), value.removeprefix("@")
        fits = bool(pattern(r"[^\s@/:]{1,64}(?:\ [^\s@/]{1,30})?").fullmatch(value))
    elif field.kind in ("ADDRESS", "postcode"):
        fits = len(value) < 300 and not pattern(_NO_ADDRESS).search(value) and any(map(str.isalnum, value))
    elif field.kind == "PHONE":
        fits = digits > 2 and bool(pattern(r"[-+\d(). /xX]{3,24}").fullmatch(value))
    else:
        is_code = pattern(r"[\w./:-]{1,64}(?:\ [-0-9A-Z./]{1,12}){0,8}").fullmatch(value)
        fits = (
            field.kind.startswith(("ID", "numbered"))
            and bool(is_code)
            and digits > (0 if field.is_firm else 4)
        )
    return (start, start + len(value), field.fine_type) if fits else None


def _value(text: str, sign: int, start: int, label: Label) -> Found | None:
    if label.kind in ("ADDRESS", "resides"):
        return _address(text, start, needs_number=label.kind == "resides")
    is_user = label.kind == "user"
    if label.kind == "USER" or is_user:
        login = pattern(rf"{_QUOTE}@?(?:[A-Z]+\\)?({LOGIN})(?![@(]|://|/\w)").match(text, start)
        if login and is_somebody(login[1]) and not pattern(r"[\d.-]{10}|\d\d?\Z").match(login[1]):
            is_alone = pattern(_VALUE_END).match(text, login.end()) and not (
                is_user and login[1].istitle() and text[sign] == ":"
            )
            if (
                is_alone
                or text[sign] == "="
                or not login[1].isalpha()
                or (not is_user and login[1].islower())
            ):
                return (*login.span(1), "USER")
    if label.kind not in ("PER", "name", "person", "user"):
        return None
    if label.kind == "PER" and (gap := pattern(r"\r?\n[ \t]*").match(text, start)):
        return _name_to_end_of_line(text, gap.end(), is_sure=False)
    name = _name(text, start, is_sure=label.kind == "PER")
    if name and label.kind != "PER" and " " not in text[name[0] : name[1]]:
        # One word is a thing's name after the key "name", and a reply after "Patient:".
        is_key = text[max(sign - 5, 0) : sign].strip("\"' \n").endswith("name")
        return (
            None if is_key or (label.kind != "name" and pattern(r"[.,]|\ \d").match(text, name[1])) else name
        )
    return name


def _name_to_end_of_line(text: str, start: int, *, is_sure: bool) -> Found | None:
    name = _name(text, start, is_sure=is_sure)
    if not name or label_of_field(text[name[0] : name[1]]).kind in ("PER", "name", "ADDRESS", "PHONE"):
        return None
    return name if pattern(r"[ \t|\r]*(?:\n|\Z)").match(text, name[1]) else None


def _name(text: str, start: int, *, is_sure: bool) -> Found | None:
    """Give the name that starts here. Unless the label is sure, it must have a capital and be all the value."""
    name = pattern(_NAME).match(text, start)
    if not name:
        return None
    words, is_whole = name["name"].replace(",", "").split(), pattern(_VALUE_END).match(text, name.end())
    has_capital = not words[0].islower()
    if not ((has_capital or is_whole) if is_sure else (has_capital and is_whole)):
        return None
    if (
        not is_somebody(words[0])
        and not (is_sure and words[0] == "Will")
        or not (is_sure or is_somebody(words[-1]))
    ):
        return None
    return (*name.span("name"), "PER")


def _address(text: str, start: int, *, needs_number: bool) -> Found | None:
    value = pattern(_ADDRESS).match(text, start)
    if not value or not value.lastgroup:
        return None
    address = value[value.lastgroup].rstrip(" .,-")
    if address.isdigit() or (value["bare"] and address[:1].islower()):
        return None
    has_number = any(map(str.isdigit, address))
    is_place = (
        not needs_number and not address.islower() and len(address.split()) < (9 if "," in address else 5)
    )
    if (
        not (has_number or is_place)
        or len(address) > 180
        or pattern(_NO_ADDRESS).search(address)
        or not is_somebody(address)
    ):
        return None
    start = value.start(value.lastgroup)
    return start, start + len(address), "ADDRESS"
