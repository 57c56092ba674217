"""Find phone numbers, IDs and addresses, by looking around each number of a text."""

import re
from collections.abc import Iterator

from onoma.identifiers.addresses import address_at
from onoma.identifiers.labels import NO_LABEL, Label, label_before
from onoma.identifiers.words import Found, ending_at, pattern, word_keys

# By the label's type, and whether it is firm.
_FEWEST_DIGITS = {("PHONE", True): 4, ("PHONE", False): 6, ("ID", True): 3, ("ID", False): 5}


def find_numbers(text: str, field: Label) -> Iterator[Found]:
    """Yield the identifiers that have a digit. `field` is the label of the text's first number."""
    search = pattern("$TOKEN").search
    at = done = 0
    listed = NO_LABEL
    while token := search(text, at):
        start, end = token.span()
        if start > at and text[start - 1] != " ":
            start = _token_start(text, start, at)
        is_short = end - start < 5 and token[1] is None and text[start:end].isdigit()
        is_tiny = is_short and end - start < 3 and text[start - 2 : start - 1] != "."
        label = NO_LABEL if is_tiny else label_before(text, start, done)
        if field.kind and not label.kind and (field.kind == "quantity" or not done):
            label = field
        if listed.kind and pattern("$LIST_GAP").fullmatch(text, done, start):
            label = listed
        label = label.of_value(text, start)
        if is_short and not label.kind:
            found = address_at(text, start, end, done)
        else:
            found = _number_or_address(text, start, end, label, done)
        at = max(end, found[1]) if found else end
        if found and found[2]:
            yield found
            done, listed = found[1], Label(found[2]) if label.kind and found[2] != "ADDRESS" else NO_LABEL


def _token_start(text: str, digit: int, earliest: int) -> int:
    """Go back from a digit over the letters of a code, or over what opens a phone number."""
    if text[digit - 1] in "(+":
        head = pattern(r"\(\+?\d{1,5}\)|\+\d").search(text, max(digit - 2, earliest), digit + 6)
    else:
        head = pattern("$TOKEN_HEAD").search(text, max(digit - 16, earliest), digit)
    return min(head.start(), digit) if head else digit


def _number_or_address(text: str, start: int, end: int, label: Label, done: int) -> Found | None:
    """Give the identifier that has this token, or a span without a type for a quantity that stays."""
    if label.kind == "numbered":  # "No." stands before house numbers too.
        return address_at(text, start, end, done) or _number(text, start, end, label, done)
    found = _number(text, start, end, label, done)
    is_open = found and (not found[2] or (found[2] == "ID" and not label.kind))
    may_be_house = not found or (is_open and pattern(r"[\d/-]+[a-z]?").fullmatch(text, start, end))
    return (may_be_house and label.kind != "quantity" and address_at(text, start, end, done)) or found


def _number(text: str, start: int, end: int, label: Label, done: int) -> Found | None:
    if clear := pattern("$CLEAR").match(text, start):
        is_version = clear.lastgroup == "ID_IP" and label.kind == "quantity"
        return start, clear.end(), "" if is_version else _kind(clear)
    if never := pattern("$NEVER").match(text, start):
        return start, never.end(), ""
    prefix = pattern(r"(?<!\w)(?:[A-Z]{1,4}\ ){1,2}\Z").search(text, max(start - 10, done), start)
    if prefix and not label.kind:  # Passport: AB 1234567
        label = label_before(text, prefix.start(), done)
        start = prefix.start() if label.kind.startswith("ID") else start
    labelled = _labelled(text, start, label)
    if labelled and label.is_firm:
        return labelled
    quantity = pattern("$QUANTITY").match(text, start)
    is_announced = label.kind.startswith(("PHONE", "ID", "postcode"))
    if quantity and (not is_announced or pattern(r",|000\Z|\A$YEAR\D").search(quantity[0])):
        return start, quantity.end(), ""
    shape = _by_shape(text, start, end)
    if label.kind == "quantity":
        # No quantity is written as a phone number or a card is.
        is_grouped = shape and shape[2] != "ID" and pattern(r"[+(0]|\d+[- ]\d+[- ]\d").match(text, start)
        return shape if is_grouped else (start, end, "")
    says_more = shape and labelled and label.kind == "numbered" and shape[1] >= labelled[1]
    return shape if says_more else labelled or shape


def _labelled(text: str, start: int, label: Label) -> Found | None:
    if label.kind == "postcode":
        code = pattern("$POSTCODE").match(text, start)
        return (start, code.end(), "ADDRESS") if code else None
    if label.kind == "ID-SECRET":
        code = pattern("$SECRET").match(text, start)
        return (
            (*code.span(), label.kind) if code and len(code[0]) > 2 and not _is_measure(text, code) else None
        )
    kind = "ID" if label.fine_type == "USER" else label.fine_type
    if not (fewest := _FEWEST_DIGITS.get((kind.partition("-")[0], label.is_firm))):
        return None
    start += kind != "PHONE" and text[start] == "("
    value = pattern("$LABELLED_PHONE" if kind == "PHONE" else "$LABELLED_ID").match(text, start)
    if not value or sum(map(str.isdigit, value[0])) < fewest or _is_measure(text, value):
        return None
    return start, value.end(), kind


def _by_shape(text: str, start: int, end: int) -> Found | None:
    if shape := pattern("$SHAPE").match(text, start):
        prefix = re.split("[^A-Z]", shape[0])[0].lower()
        is_standard = prefix != "v" and prefix in word_keys("quantity")  # CVE-2021-44228
        return None if is_standard or _is_measure(text, shape) else (start, shape.end(), _kind(shape))
    # A student's or a member's number follows the name at the end of a letter.
    is_last = pattern(r"\d{7}\)?\ {0,3}(?:[\r\n]|\Z)").match(text, start)
    return (start, end, "ID") if is_last and ending_at("$SIGNATURE", text, start) else None


def _is_measure(text: str, value: re.Match[str]) -> bool:
    """Tell whether a currency comes before a number, or a unit after it."""
    if value[0][0] in "+0(" and len(value[0]) > 9:
        return False
    before = text[max(value.start() - 2, 0) : value.start()].rstrip()
    return before.endswith(("$", "€", "£", "₹", "¥")) or bool(pattern("$UNIT").match(text, value.end()))


def _kind(shape: re.Match[str]) -> str:
    return str(shape.lastgroup).replace("_", "-")
