"""Read a number from digits and words, such as "1,20,000", "2,5 Millionen" or "साढ़े तीन लाख"."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from onoma.expressions.lexicon import Meaning

SCALES = ("hundred", "scale", "money_scale", "metre")
_DIGITS = re.compile(r"(\d{1,3}(?:([., '])\d{2,3}(?=\2))*(?:([., '])\d{3})|\d*)(?:(?!\3)[.,](\d+))?")
_GROUPED_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def read_number(meanings: Sequence[Meaning], marks: dict[str, str]) -> Decimal | None:
    """Give None if the parts make no one number. `marks` says whether "," and "." group or start decimals."""
    if len(meanings) == 1 and meanings[0].value.isdecimal() and meanings[0].kind != "scale":
        return Decimal(meanings[0].value)
    terms: list[Decimal] = []
    shift, last_kind = Decimal(0), ""
    for kind, number in _terms(meanings, marks):
        if number is None or (kind == "scale" and not (terms or shift)):
            return None
        if kind == "shift":
            shift = number
        elif kind in SCALES:
            smaller = [terms.pop() for term in terms[::-1] if term < number]
            # A hundred after "2,500" still multiplies it.
            count = sum(smaller) if smaller else terms.pop() if last_kind == "digits" else 1 + shift
            terms.append(count * number)
        elif last_kind in SCALES and number % 1 and kind != "digits":  # a million and a half
            return None
        else:
            terms.append(number + shift)
        shift, last_kind = shift if kind == "shift" else Decimal(0), kind
        if len(terms) > 1 and terms[-1] >= 10 ** int(terms[-2].normalize().as_tuple().exponent):
            return None  # as in "nineteen eighty" or "two-three"
    total = sum(terms, Decimal(0)) if terms else None
    return -total if total and meanings[0].value == "-" else total


def _terms(meanings: Sequence[Meaning], marks: dict[str, str]) -> Iterator[tuple[str, Decimal | None]]:
    for is_written, run in groupby(meanings, lambda own: own.language == "" or own.kind == "sign"):
        if is_written:
            if digits := "".join(own.value for own in run).lstrip("- \n").rstrip("-. \n"):
                yield "digits", _read_digits(digits, marks)
        else:
            for kind, value, _ in run:
                if kind not in ("and", "of", "minus"):
                    yield kind, Decimal(value) if value else None


def _read_digits(digits: str, marks: dict[str, str]) -> Decimal | None:
    if doubtful := _GROUPED_OR_DECIMAL.fullmatch(digits):
        role = marks.get(doubtful[1])
        return Decimal(digits.replace(doubtful[1], "." if role == "decimal" else "")) if role else None
    if re.fullmatch(r"\d*[.,]\d+", digits):
        return Decimal(digits.replace(",", "."))
    parts = _DIGITS.fullmatch(digits)
    return Decimal(re.sub(r"\D", "", parts[1]) + f".{parts[4] or 0}") if parts else None


def written(number: Decimal) -> str:
    """Write a number in plain digits."""
    return f"{number.normalize():f}"
