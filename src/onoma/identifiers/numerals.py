"""Find phone numbers, IDs and addresses, by looking around each number of a text."""

import re
import string
from collections.abc import Iterator

from onoma.identifiers.addresses import POSTCODE, address_at
from onoma.identifiers.labels import NO_LABEL, Label, label_before
from onoma.identifiers.words import Found, pattern, word_keys

# From a token's first digit to its end. The group is set if more digits follow closely.
_TOKEN = r"[0-9][0-9A-Za-z]*+ (?:[-./_][0-9A-Za-z]++)* (?=(\)?\ ?[-/(:,]?\ ?(?:[A-Z][A-Za-z]{0,3}\ )?[0-9]|:[:a-fA-F]))?"
_END = r"(?![0-9A-Za-z]|[-./]\d)"
_YEAR, _MONTH, _DAY = r"(?:1[5-9]|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:[0-2]?\d|3[01])"
_BYTE, _HEX = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)", "[0-9A-Fa-f]"
_UNIT = r"\ ?$unit(?![$letters]|[-.:]\w|:)"
_EXTENSION = r"(?:,?\ ?(?i:x|ext\.?|extension)\ ?\d{1,5})?"
_DATE = rf"""(?: {_DAY}(?P<mark>[-./]){_DAY}(?P=mark)(?:{_YEAR}|\d\d)(?:-\d\d?(?P=mark)\d\d?(?P=mark)\d{{2,4}})?
    | {_YEAR}[-./]{_MONTH}[-./]{_DAY}(?:T[\d:.]+Z?)?
    | \d\d?(?::\d\d){{1,2}}(?:[.,]\d+)?(?:\ ?[-+]\d\d:?\d\d)?Z? )(?![-./:]?\w)"""

# These stay, whatever the label.
_NEVER = rf"{_DATE} | {_MONTH}[./]{_YEAR}(?:\ ?-\ ?{_MONTH}[./]{_YEAR}){_END} | \d+\.\d\d?{_END}(?!\ \d\d) | \d{{1,4}}-?[a-z]{{1,12}}{_END}"
# These are what they look like, whatever the label.
_CLEAR = rf"""(?:
    (?P<ID_IP> (?!127\.|0\.|255\.|\d\.\d\.\d\.\d\d?\b){_BYTE}(?:\.{_BYTE}){{3}}(?!\.\d) | (?:{_HEX}{{1,4}}:){{7}}{_HEX}{{1,4}}
        | (?=[\w:]{{7}})(?:{_HEX}{{1,4}}:){{1,6}}(?::{_HEX}{{1,4}}){{1,6}} )
  | (?P<ID_MAC> {_HEX}{{2}}(?:[:-]{_HEX}{{2}}){{5}} | (?=[\d.]{{0,12}}[A-Fa-f]){_HEX}{{4}}(?:\.{_HEX}{{4}}){{2}} )
  | (?P<ID_IBAN> [A-Za-z]{{2}}\d\d (?=(?:[ -]?[A-Za-z]){{0,5}}(?:[ -]?\d){{6}})
        (?: [0-9A-Za-z]{{11,30}} | (?:[ -][0-9A-Z]{{4}}|[ -][a-z]{{4}}(?=[ -]\d{{4}})){{2,7}}(?:[ -](?=[A-Z]?\d)[0-9A-Z]{{1,3}})? ) )
  | (?P<ID_PAN> [A-Z]{{5}}\d{{4}}[A-Z] )
  | (?P<ID_CASE> \d:\d\d-[a-z]{{2}}-\d{{3,6}}(?:-[A-Z]{{2,4}})* | (?:\d{{1,3}})\ [A-Z][A-Za-z]{{0,3}}\ \d{{1,5}}/\d\d )
)(?![0-9A-Za-z])"""

# These stay, unless a firm label says otherwise.
_QUANTITY = rf"""(?: \d{{1,3}}(?:,\d\d\d?)*,\d{{3}}(?:\.\d+)? | [1-9]\d{{0,2}}(?:\.\d{{3}})+(?:,\d\d?)? | (?:0|[1-9]\d*)\.\d+ | \+\d+\.\d{{1,7}} | 0,\d{{1,8}}
  | [1-9]\d\d?-\d{{2,3}}(?!\ \d) | \d{{1,3}}(?:\.\d{{1,3}}){{3}}
  | (?![6-9]\d\d\ \d{{3}}\ (?!000)\d{{3}}(?!\ ?\d))[1-9]\d{{0,2}}(?:\ \d{{3}}){{1,4}}(?!\ \d) 
  | [1-9]\d{{0,5}}000 | [1-9]\d{{0,2}}0{{6,9}} | [1-9]\d{{0,4}}00-[1-9]\d{{0,4}}00 | {_MONTH}[./]{_YEAR} | [0-3]\d[0-3]\d(?:19|20)\d\d
  | {_YEAR}(?:(?:\ ?[-/]?\ ?{_YEAR}){{1,20}}|\ ?[-/]\ ?\d\d) | (?=[-\dX]{{13}}(?![-\d]))\d\d?-\d+-\d+-[\dX] | \d\d?[.:]\d\d\ ?-\ ?\d\d?[.:]\d\d
  | {_YEAR}(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[-_T]?[0-2]\d[0-5]\d(?:[0-5]\d)?Z?)?
  | 1[2-9]\d{{8}}(?:\d{{3}})? | 97[89](?:-?\d){{10}} | 10\.\d{{4,5}}/\S+ ){_END}"""

_SHAPE = rf"""(?:
    (?P<ID_CASE> \d{{5}}/\d\d | (?<=[A-Z.)]\ )\d{{3,6}}/{_YEAR}(?!/) )
  | (?P<ID_CARD> \d{{4}}(?P<gap>[ -])(?:\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{1,5}}(?:(?P=gap)\d{{3}})?|\d{{6}}(?P=gap)\d{{4,5}})
        | [2-6]\d{{12,18}} )
  | (?P<ID_AADHAAR> [2-9]\d{{3}}[ -]\d{{4}}[ -]\d{{4}} )
  | (?P<ID_SSN> \d{{3}}-\d\d-\d{{4}} )
  | (?P<PHONE> (?: \(?\+\ ?[1-9](?:[-./ ()]{{0,3}}\d){{7,14}} | (?<![\d.,])\(?0(?!000|[ .])(?:(?:\)?\ ?[-/]\ ?|\)\ ?|[ .])?\d){{8,14}}
        | (?:1[-. ])?(?:\(\d{{2,5}}\)[ -]?\d{{3,5}}[-. ]?\d{{3,4}}|\(\d{{2,5}}\)(?:[ -]?\d{{2,3}}){{3}}|\d{{3}}[-./ ]\d{{3}}[-. ]\d{{4}})
        | (?:91[- ]?)?[6-9]\d{{4}}[- ]?\d{{5}} | [6-9]\d(?:\d(?:[ -]\d{{3}}){{2}}|(?:[ .-]\d{{3}}|\d[ .-]\d\d)(?:[ .-]\d\d){{2}})
        | (?!{_YEAR})\d{{2,4}}[ /]\d{{5,7}}[1-9] | \d\d[ /]\d{{3,5}}[- ](?!{_YEAR})\d{{4}}
        | \d{{3}}[ -]\d{{3}}(?:[ -]\d\d){{2}}(?!\ \d) | \d\d(?:-\d\d){{3}} | x\d-?\d{{4}} | 1-?8[0-8]\d-[0-9A-Z-]{{7,9}} | (?<!\()(?![6-9]\d\d-1[0-4])[2-9]\d\d-(?!{_YEAR})\d{{3}}[1-9] ){_EXTENSION} )
  | (?P<ID> \d{{8,30}}(?:-?[A-Z])? | (?=(?:[-.]?\d){{9}})\d{{1,8}}(?:-\d{{1,10}}){{1,5}}(?<!00) | \d{{2,3}}\.\d{{3}}\.\d{{3}}-[0-9A-Z]{{1,2}}
        | (?=[-/0-9A-Z]{{0,24}}\d{{5}})(?=[-/\d]{{0,24}}[A-Z])(?=.{{7}})[0-9A-Z]{{1,20}}(?:[-/][0-9A-Z]{{1,12}}){{0,5}}
        | [A-Z]{{2}}\d\d[A-Z]{{1,3}}\d{{4}} | [A-Z]{{6}}\d\d[A-Z]\d\d[A-Z]\d{{3}}[A-Z] | \d\d[A-Z]{{5}}\d{{4}}[A-Z]\w{{3}} )
){_END}"""

# After a label, a value goes on over the groups that are no date and no measure.
_GROUP = r"[0-9A-Za-z]{1,40}+(?:[-./_][0-9A-Za-z]{1,40}+){0,8}"
_GOES_ON = rf"(?!{_DATE}|[\d.,]{{1,12}}(?:{_UNIT}|\.?\ $month\b|-?[a-z]{{2}}))"
_LABELLED_PHONE = rf"""\(?\+?\d (?: (?:\)?[-/.]|\)?\ ?[-/]\ ?(?!\d{{9}})|\)\ ?|(?<!\d{{5}})\ ?\(|\ {_GOES_ON}(?!(?<=\d{{6}}\ )\d{{9}}))?\d ){{2,16}}
    (?!\d) {_EXTENSION}"""
_LABELLED_ID = rf"""(?:[A-Z]{{1,4}}\ ){{0,2}}{_GROUP} (?:\ {_GOES_ON}(?:[A-Z]{{1,2}}\ (?=\d))?(?=\d)(?!\d\d/\d\d\b){_GROUP}){{0,7}}
    (?:\ of\ {_YEAR}|(?<=\d\d)\ [A-D](?![\w'’]|\.\w|\ [a-z]))?"""
_LIST_GAP = r"\ ?[,;/&]\ ?|,?\ (?:and|or|und|oder|en|of|y|o|és|vagy)\ "
_HOUSE_CHARACTERS = frozenset("0123456789-/abcdefgh")
_FEWEST_DIGITS = {("PHONE", True): 4, ("PHONE", False): 6, ("ID", True): 3, ("ID", False): 5}


def find_numbers(text: str, field: Label) -> Iterator[Found]:
    """Yield the identifiers that have a digit. `field` is the label of the text's first number."""
    search = pattern(_TOKEN).search
    at = done = 0
    listed = NO_LABEL
    while token := search(text, at):
        start, end = token.span()
        if start > at and text[start - 1] != " ":
            start = _token_start(text, start, at)
        is_short = end - start < 5 and token[1] is None and text[start:end].isdigit()
        label = (
            NO_LABEL
            if is_short and end - start < 3 and text[start - 2 : start - 1] != "."
            else label_before(text, start, done)
        )
        if field.kind and (field.kind == "quantity" or not done):
            label = label if label.kind else field
        if listed.kind and pattern(_LIST_GAP).fullmatch(text, done, start):
            label = listed
        # "No." stands before house numbers too.
        found = address_at(text, start, end, done) if label.kind == "numbered" else None
        if not found and (label.kind or not is_short):
            found = _number_at(text, start, end, label, done)
        is_open = found and (not found[2] or (found[2] == "ID" and not label.kind))
        may_be_house = not found or (is_open and _HOUSE_CHARACTERS.issuperset(text[start:end]))
        if may_be_house and label.kind not in ("quantity", "numbered"):
            found = address_at(text, start, end, done) or found
        at = max(end, found[1]) if found else end
        if found and found[2]:
            yield found
            done, listed = found[1], Label(found[2]) if label.kind and found[2] != "ADDRESS" else NO_LABEL


def _token_start(text: str, digit: int, earliest: int) -> int:
    """Go back from a digit over the letters of a code, or over what opens a phone number."""
    before = text[max(digit - 16, earliest) : digit]
    if before[-1] in "(+":
        opening = pattern(r"\(\+?\d{1,5}\)|\+\d").search(text, max(digit - 2, earliest), digit + 6)
        return opening.start() if opening and opening.start() < digit else digit
    if before[-1] not in string.ascii_letters + "-/:":
        return digit
    head = pattern(
        r"(?<![A-Za-z])(?:(?:[A-Z]{1,6}[-/](?:[a-z]{1,4}/)?)*[A-Za-z]*|(?:[a-fA-F]{2,4}::?)+[a-fA-F]*)\Z"
    ).search(before)
    return digit - len(head[0]) if head else digit


def _number_at(text: str, start: int, end: int, label: Label, done: int) -> Found | None:
    """Give the identifier that starts here, or a span without a type for a quantity that stays."""
    if clear := pattern(_CLEAR).match(text, start):
        is_version = clear.lastgroup == "ID_IP" and label.kind == "quantity"
        return start, clear.end(), "" if is_version else _kind(clear)
    if date := pattern(_NEVER).match(text, start):
        return start, date.end(), ""
    if not label.kind and (
        prefix := pattern(r"(?<!\w)(?:[A-Z]{1,4}\ ){1,2}\Z").search(text, max(start - 10, done), start)
    ):
        label = label_before(text, prefix.start(), done)
        start = prefix.start() if label.kind.startswith("ID") else start
    if label.is_firm and (found := _labelled(text, start, label)):
        return found
    if quantity := pattern(_QUANTITY).match(text, start):
        if not label.kind.startswith(("PHONE", "ID", "postcode")) or pattern(rf",|000\Z|\A{_YEAR}\D").search(
            quantity[0]
        ):
            return start, quantity.end(), ""
    labelled, shape = _labelled(text, start, label), _by_shape(text, start)
    if label.kind == "quantity":
        # No quantity is written in groups as a phone number or a card is.
        is_grouped = shape and shape[2] != "ID" and pattern(r"[+(0]|\d+[- ]\d+[- ]\d").match(text, start)
        return shape if is_grouped else (start, end, "")
    return (
        shape
        if not labelled or (shape and label.kind == "numbered" and shape[1] >= labelled[1])
        else labelled
    )


def _labelled(text: str, start: int, label: Label) -> Found | None:
    if label.kind == "postcode":
        value = pattern(POSTCODE).match(text, start)
        return (start, value.end(), "ADDRESS") if value else None
    kind = "ID" if label.kind in ("USER", "user") else label.fine_type
    fewest = _FEWEST_DIGITS.get((kind.partition("-")[0], label.is_firm))
    start += kind != "PHONE" and text[start] == "("
    value = (
        pattern(_LABELLED_PHONE if kind == "PHONE" else _LABELLED_ID).match(text, start) if fewest else None
    )
    if not fewest or not value or sum(map(str.isdigit, value[0])) < fewest or _is_measure(text, value):
        return None
    return start, value.end(), kind


def _by_shape(text: str, start: int) -> Found | None:
    shape = pattern(_SHAPE).match(text, start)
    if not shape or _is_measure(text, shape):
        return None
    if pattern("[A-Z]*").findall(shape[0])[0].lower() in word_keys("quantity") - {"v"}:
        return None
    return start, shape.end(), _kind(shape)


def _is_measure(text: str, value: re.Match[str]) -> bool:
    """Tell whether a currency comes before a number, or a unit after it."""
    if value[0][0] in "+0(" and len(value[0]) > 9:
        return False
    before = text[max(value.start() - 2, 0) : value.start()].rstrip()
    return before.endswith(("$", "€", "£", "₹", "¥")) or bool(pattern(_UNIT).match(text, value.end()))


def _kind(shape: re.Match[str]) -> str:
    return str(shape.lastgroup).replace("_", "-")
