"""Run all the patterns over a text, and tell when two identifiers are the same."""

import re
import unicodedata

from onoma.identifiers.labels import NO_LABEL, label_of_field
from onoma.identifiers.logins import CUES, find_logins
from onoma.identifiers.numerals import find_numbers
from onoma.identifiers.values import find_form_line, find_values, whole_value
from onoma.identifiers.words import BLOCK, Found, pattern
from onoma.labels import IDENTIFIER_TYPES as TYPES

_KINDS_OF_ID = "IBAN CARD AADHAAR PAN PASSPORT TAX SSN LICENCE PATIENT CASE ACCOUNT IP MAC SECRET".split()
FINE_TYPES = (*TYPES, *(f"ID-{kind}" for kind in _KINDS_OF_ID))

_LONG_ID, _WHOLE_PHONE, _REACH = 9, 11, 60
_GROUPED = ("PHONE", "ID-IBAN", "ID-CARD", "ID-AADHAAR", "ID-ACCOUNT")
_ANCHOR = r"[\d@:=/\\\n(\[：＠ः]"
_LOOKALIKES = {
    **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict(zip("＠：＋", "@:+", strict=True)),
}
_ZEROS = "٠۰०০੦૦୦௦౦೦൦๐０"
_PLAIN = _LOOKALIKES | {chr(ord(zero) + digit): str(digit) for zero in _ZEROS for digit in range(10)}
_UNUSUAL = f"[{''.join(_PLAIN)}]"
_MASK = r"\[[A-Z]{2,20}(?:-[A-Z]{2,20})?(?:\\?_\d{1,9})?\\?\]"


def find_identifiers(text: str, field: str = "") -> list[Found]:
    """Find the identifiers in a text, as the start, the end and the fine type of each, in order.

    The value after a label such as "Surname:" is given too, as "PER". `field` is the heading or the key of
    the cell that the text is, and speaks for it as a label would.
    """
    label = label_of_field(field) if field else NO_LABEL
    if not (label.kind or pattern(_ANCHOR).search(text) or any(map(text.__contains__, CUES))):
        return find_form_line(text, 0)
    text = _plain(text)
    if "[" in text:
        text = pattern(_MASK).sub(
            lambda mask: mask[0] if mask[0] in ("[AT]", "[DOT]") else BLOCK * len(mask[0]), text
        )
    # In Spanish, "s/n" stands where a house number would.
    found = [
        *find_logins(text),
        *find_numbers(text.replace(" s/n", " 0/n").replace(" S/N", " 0/N"), label),
        *find_values(text),
    ]
    found += _wrapped_numbers(text, found) if "\n" in text else []
    if label.kind and (whole := whole_value(text, label)):
        found.append(whole)
    return _without_overlaps(text, found)


def _wrapped_numbers(text: str, found: list[Found]) -> list[Found]:
    """Find the phone and account numbers that a line break cuts in two, within prose and not in a list."""
    wrapped, starts = [], {start for start, _, _ in found}
    for gap in pattern("$BREAK_IN_NUMBER").finditer(text):
        before = text[max(gap.start() - _REACH, 0) : gap.start()].rpartition("\n")[2]
        if gap.end() in starts or not pattern(r"[$letters+]").search(before):
            continue
        after = text[gap.end() : gap.end() + _REACH].partition("\n")[0]
        for start, end, kind in find_numbers(f"{before} {after}", NO_LABEL):
            is_whole = kind == "PHONE" and sum(map(str.isdigit, before[start:])) >= _WHOLE_PHONE
            if start < len(before) < end - 1 and kind in _GROUPED and not is_whole:
                wrapped.append((gap.start() - len(before) + start, gap.end() + end - len(before) - 1, kind))
    return wrapped


def identifier_key(text: str, kind: str) -> str:
    """Give a key that the spellings of one identifier share. `kind` is its type or its fine type."""
    text = unicodedata.normalize("NFC", _plain(text).strip().lower())
    match kind.partition("-")[0]:
        case "EMAIL" | "USER":
            # Here a dash or a dot tells two people apart.
            return "".join(text.split()).removeprefix("@")
        case "PHONE":
            return re.sub(r"[^\w+]", "", re.sub(r"(?<=\d) ?\(0\)", "", text))
        case "ID":
            is_mac = re.fullmatch(r"\w\w(:\w\w){5}", text)
            joined = re.sub(r"[\s:-]" if is_mac else r"[\s-]", "", text)
            # A long number is grouped in many ways, but 12-3456 is not 123-456.
            return joined if len(joined) >= _LONG_ID else re.sub(r"[\s-]+", "-", text)
    if re.fullmatch(r"\d{3}\s\d{2,3}", text):
        return re.sub(r"\D", "", text)
    # House 1, flat 23 is not house 12, flat 3.
    return re.sub(r"[\s,.-]+", "", re.sub(r"(?<=\d)[\s,.-]+(?=\d)", "|", text.casefold()))


def _plain(text: str) -> str:
    """Put ASCII in place of other digits, dashes and spaces, character for character."""
    return text if text.isascii() else pattern(_UNUSUAL).sub(lambda unusual: _PLAIN[unusual[0]], text)


def _without_overlaps(text: str, found: list[Found]) -> list[Found]:
    """Keep the outermost spans, and the rest of one that overlaps its neighbour."""
    kept: list[Found] = []
    for start, end, kind in sorted(found, key=lambda span: (span[0], -span[1])):
        if kept and start < kept[-1][1]:
            if kind == kept[-1][2]:
                kept[-1] = (kept[-1][0], max(end, kept[-1][1]), kind)
                continue
            start = next((at for at in range(kept[-1][1], end) if text[at].isalnum()), end)
        if start < end:
            kept.append((start, end, kind))
    return kept
