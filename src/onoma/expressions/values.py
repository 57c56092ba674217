"""From the named parts of a rule's match to its value. Whatever would be a guess gets none."""

import datetime
import functools
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from onoma.expressions.lexicon import Meaning, read_table
from onoma.expressions.numbers import SCALES, read_number, written

Parts = dict[str, list[list[Meaning]]]
"""For each named group of a rule, the meanings of what it matched, each time that it did."""

_LEAP_YEAR = 2000
_DURATION = re.compile(r"(PT?)(\d+)(\w)")


class Conventions(NamedTuple):
    """How a document writes numbers and dates, as far as it shows."""

    marks: dict[str, str]
    """Whether "," and "." before three digits are "group" or "decimal"."""
    day_first: bool | None
    is_continental: bool


@functools.cache
def conventions_of(languages: tuple[str, ...], day_first: bool | None) -> Conventions:
    """Take what all of a document's languages agree on."""
    own = [read_table("words")[language] for language in languages]
    marks = dict(set.intersection(*(set(table["marks"].items()) for table in own))) if own else {}
    return Conventions(marks, day_first, bool(own) and all(table.get("continental") for table in own))


def shown_order(dates: Iterable[Parts]) -> bool | None:
    """Say whether a document's dates in figures put the day first, if they show it and agree."""
    pairs = [(_whole(parts, "first"), _whole(parts, "second")) for parts in dates]
    orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


def value_of(kind: str, parts: Parts, conventions: Conventions) -> str | None:
    """Give the value of an expression of some type: ISO 8601, or a number with its unit."""
    if not parts or "vague" in parts:
        return None
    try:
        return {"DATE": _date, "TIME": _time, "DURATION": _duration}.get(kind, _amount)(parts, conventions)
    except ValueError:  # there is no such day or hour, or a part has no value
        return None


def _value(parts: Parts, name: str) -> str:
    return parts[name][-1][-1].value if name in parts else ""


def _whole(parts: Parts, name: str) -> int:
    """Give the number that a part is, or 0 if there is no such part."""
    if name not in parts:
        return 0
    if len(meanings := parts[name][0]) == 1 and meanings[0].value.isdecimal():
        return int(meanings[0].value)
    if (number := read_number(meanings, {})) is None or number % 1:
        raise ValueError(name)
    return int(number)


def _date(parts: Parts, conventions: Conventions) -> str | None:
    if parts.keys() == {"year"}:  # by far the commonest
        return _value(parts, "year").zfill(4)
    if "stamp" in parts:
        stamp = "".join({"zone": "Z", "word": "T"}.get(own.kind, own.value) for own in parts["stamp"][0])
        return datetime.datetime.fromisoformat(stamp).isoformat()
    year, month, day = _whole(parts, "year"), _whole(parts, "month"), _whole(parts, "day")
    if ("era" in parts and not _value(parts, "era")) or ("month" in parts and not month):
        return None
    if "first" in parts:
        day, month = _whole(parts, "first"), _whole(parts, "second")
        day_first = day > 12 if max(day, month) > 12 or day == month else conventions.day_first
        if day_first is None and not ("dot" in parts and conventions.is_continental):
            return None
        day, month = (month, day) if day_first is False else (day, month)
    if "decade" in parts:
        return f"{year}/{year + 9}" if year % 100 and not year % 10 else None
    if last := _whole(parts, "last_year"):
        if len(_value(parts, "last_year")) == 2:
            if last <= 12:  # 2011-12 may be two years, or a December
                return (
                    _iso(year, last, 0) if last < year % 100 and "dash" in parts and year % 100 < 90 else None
                )
            last += year - year % 100
        return f"{year}/{last}" if last == year + 1 or (year < last and "dash" in parts) else None
    if last := _whole(parts, "last_day"):
        return f"{_iso(year, month, day)}/{_iso(year, month, last)}" if day < last else None
    return _iso(year, month, day) if day or not ("day" in parts or "first" in parts) else None


def _iso(year: int, month: int, day: int) -> str:
    whole = datetime.date(year or _LEAP_YEAR, month if day else month or 1, day or 1).isoformat()
    kept = whole[: 10 if day else 7 if month else 4]
    return kept if year else f"-{kept[4:]}"


def _time(parts: Parts, conventions: Conventions) -> str | None:
    times = [_clock(parts, conventions, prefix) for prefix in ("", "last_") if f"{prefix}hour" in parts]
    return "/".join(times) if times == sorted(times) else None


def _clock(parts: Parts, conventions: Conventions, prefix: str) -> str:
    hour, minute, second = (_whole(parts, prefix + name) for name in ("hour", "minute", "seconds"))
    is_exact = f"{prefix}minute" in parts and (conventions.is_continental or "seconds" in parts)
    if "period" in parts and 0 < hour <= 12:
        # A part of the day has the hour at its middle for a value.
        middle = float(_value(parts, "period"))
        hour = min(hour % 12, hour % 12 + 12, key=lambda own: 12 - abs(abs(own - middle) - 12))
    elif 0 < hour <= 12 and not (is_exact or _value(parts, f"{prefix}hour").startswith("0")):
        raise ValueError("morning or evening")
    return datetime.time(hour, minute, second).isoformat("seconds" if "seconds" in parts else "minutes")


def _duration(parts: Parts, conventions: Conventions) -> str | None:
    if "whole" in parts:
        *number, unit = parts["whole"][0]
        if not number:
            return unit.value or None
        parts = {"number": [number], "unit": [[unit]]}
    if "last_number" in parts:
        ends = [_lasting([number], parts["unit"]) for number in _numbers(parts, conventions.marks)]
        return "..".join(ends)
    numbers = [read_number(number, conventions.marks) for number in parts["number"]]
    if "half" in parts:
        half = read_number(parts["half"][0], {})
        numbers[-1] = half and numbers[-1] and numbers[-1] + half
    return _lasting(numbers, parts["unit"])


def _lasting(numbers: Sequence[Decimal | None], units: Sequence[list[Meaning]]) -> str:
    amounts: dict[str, dict[str, str]] = {"P": {}, "PT": {}}
    for number, unit in zip(numbers, units, strict=True):
        size = _DURATION.fullmatch(unit[-1].value)
        if number is None or number < 0 or not size or size[3] in amounts[size[1]]:
            raise ValueError("no duration")
        amounts[size[1]][size[3]] = written(number * int(size[2])) + size[3]
    days, hours = (
        "".join(filter(None, map(amounts[own].get, order))) for own, order in (("P", "YMWD"), ("PT", "HMS"))
    )
    return f"P{days}T{hours}".removesuffix("T")


def _amount(parts: Parts, conventions: Conventions) -> str | None:
    marks, unit = conventions.marks, "meter" if "metre" in parts else _value(parts, "unit")
    if "unit" in parts:
        *more, last = parts["unit"][-1]  # as in "കോടിരൂപ", the unit's word may hold some of the number
        name = "last_number" if "last_number" in parts else "number"
        parts = parts | {name: [[*parts.get(name, [[]])[0], *more]]}
        if not unit:
            return None
        if last.kind.startswith("currency") and not any(own.kind in SCALES for own in parts[name][0]):
            marks = {mark: "group" for mark in ",." if marks.get(mark) != "decimal"}  # no price has mils
    numbers = "..".join(map(written, _numbers(parts, marks)))
    return f"{'-' * ('minus' in parts)}{numbers}{' ' * (unit not in ('', '%'))}{unit}"


def _numbers(parts: Parts, marks: dict[str, str]) -> list[Decimal]:
    """Read a number, or the two ends of a range. In "5 to 10 million" both are millions."""
    first = parts["number"][0]
    low = read_number(first, marks)
    if "last_number" not in parts and low is not None:
        return [low]
    last = parts.get("last_number", [[]])[0]
    if low is None or (high := read_number(last, marks)) is None:
        raise ValueError("no number")
    if not any(own.kind in SCALES for own in first):
        scaled = read_number([*first, *(own for own in last if own.kind in SCALES)], marks)
        low = scaled if scaled is not None and scaled <= high else low
    if low >= high:
        raise ValueError("no range")
    return [low, high]
