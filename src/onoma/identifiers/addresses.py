"""Find a postal address from one of its numbers.

A street with its house number, a flat or a postcode is the seed. From it the address grows over further such
parts, and over the names of places between them. A seed that is as often something else must grow to count.
"""

import functools
import re
from typing import NamedTuple

from onoma.identifiers.labels import label_before
from onoma.identifiers.words import Found, ending_at, pattern

_MOST_PARTS, _MOST_LOOSE_WORDS = 30, 8
_FIRST_CASELESS = "\u0900"


class _Seed(NamedTuple):
    start: int
    end: int
    is_clear: bool


def address_at(text: str, start: int, end: int, earliest: int) -> Found | None:
    """Give the address that has the number from `start` to `end`, and that begins at `earliest` or later."""
    is_year = end - start == 4 and "1700" < text[start:end] < "2040"
    seed = _street_after(text, start, is_year)
    if not (seed and seed.is_clear):
        seed = _street_before(text, start, earliest, is_year) or seed
    if seed:
        end, has_more = _grow(text, seed)
        if seed.is_clear or has_more or _is_announced(text, seed.start, earliest):
            leading = ending_at("$LEADING", text, seed.start, earliest)
            return leading.start() if leading else seed.start, end, "ADDRESS"
    return _postcode(text, start, earliest)


def _street_after(text: str, start: int, is_year: bool) -> _Seed | None:
    """Give a street such as "12 Baker Street"."""
    street = pattern("$STREET_AFTER").match(text, start)
    if not street or pattern("$NO_STREET").search(street[0]):
        return None
    is_placed = ending_at(r"(?:\A|\n|:\ |\b(?:at|to|is)\ )\Z", text, start)
    if street[0][-1] >= _FIRST_CASELESS:
        # Without capitals, a street's name is told from other words by what follows it.
        is_clear = street["clear"] and pattern(r"[,\n]|\Z|.{1,20}$lives").match(text, street.end())
    elif street["clear"] or street["french"]:
        is_clear = True
    else:
        is_whole = pattern(r"$SET_OFF|\ $nobody\b").match(text, street.end())
        signs = [is_placed, is_whole, pattern(r"\d{3,5}(?<!00)\ ").match(text, start)]
        is_clear = sum(map(bool, signs)) > 1 and not (is_year or street["informal"])
    return _Seed(start, street.end(), bool(is_clear and (is_placed or not is_year)))


def _street_before(text: str, start: int, earliest: int, is_year: bool) -> _Seed | None:
    """Give a street such as "Hauptstraße 5", or a flat."""
    tokens = text[max(start - 70, earliest) : start].split()
    is_prose = tokens and tokens[-1].isalpha() and tokens[-1].islower() and not _cue(tokens[-1])
    cues = list(map(_cue, tokens[-1 if is_year else -3 if is_prose else -7 :]))
    if not any(cues) or not (house := pattern("$HOUSE_OR_MILESTONE").match(text, start)):
        return None
    is_likely = "opens" in cues or "ends" in cues[-2:]
    street = ending_at("$STREET_BEFORE", text, start, earliest) if is_likely else None
    if not street:
        return _announced_street(text, start, house.end(), earliest) if "label" in cues else None
    if street["home"]:
        # "A flat 5 per cent" and "the suite 2 days ago" are no homes.
        is_home = not street["home"].islower() or len(house[0]) > 1
        return _Seed(_with_street(text, street.start(), earliest), house.end(), is_home)
    is_clear = street["ending"] or (street["clear"] and not street["informal"])
    if street["phrase"]:
        # "Im Kapitel 3" has its capital only at the start of a sentence, and no town after it.
        in_sentence = ending_at(r"[a-zß]\ \Z", text, street.start())
        is_clear = in_sentence or pattern("$LAST_TOWNS").match(text, house.end())
        shorter = _street_before(text, start, street.start() + 1, is_year)  # "Am Haus Bergstraße 47"
        if pattern(r"\d{4}").match(house[0]) or (shorter and not is_clear):
            return shorter
    return _Seed(street.start(), house.end(), bool(is_clear) and not is_year)


def _announced_street(text: str, start: int, end: int, earliest: int) -> _Seed | None:
    """Give a name and a number, in either order, that follow words such as "lives at"."""
    if before := ending_at(r"(?<![$letters])$NAME,?\ \Z", text, start, earliest):
        start = before.start()
    elif after := pattern(r",?\ $NAME$EDGE(?!\.?\ \d{1,4}\b)").match(text, end):
        end = after.end()
    return _Seed(start, end, True) if (before or after) and _is_announced(text, start, earliest) else None


def _is_announced(text: str, start: int, earliest: int) -> bool:
    return label_before(text, start, earliest).kind in ("ADDRESS", "resides")


def _postcode(text: str, start: int, earliest: int) -> Found | None:
    """Give a postcode that has a rare shape or stands by a town, with any street before it."""
    if not (code := pattern("$POSTCODE").match(text, start)):
        return None
    if pattern("$RARE_POSTCODE").match(text, start):
        region = ending_at("$REGION", text, start, earliest)
        start = region.start() if region and region["state"] else start
        return _with_street(text, start, earliest), _with_town(text, code.end()), "ADDRESS"
    if pattern("$NO_POSTCODE").match(text, start):
        return None
    end = _with_town(text, code.end())
    is_long = pattern(r"\d{5}").match(code[0])
    is_alone = is_long and pattern(r"$SET_OFF|\ [A-Z]").match(text, end)
    if region := ending_at("$REGION", text, start, earliest):  # Houston, Texas 77002
        first = _with_street(text, region.start(), earliest)
        is_postcode = region["state"] or first < region.start() or (is_alone and code[0][-2:] != "00")
    elif end > code.end():  # 10115 Berlin
        first = _with_street(text, start, earliest)
        has_street = first < start and (is_long or text[first:start].rstrip(" ")[-1] in ",\n")
        in_sentence = ending_at(r"(?<![$letters/])[a-zäöüß]+\ \Z", text, start)
        is_postcode = has_street or (is_alone and len(code[0]) == 5 and not in_sentence)
    else:  # Cuesta Nueva 2, Granada, 16430
        first = _with_street(text, start, earliest)
        is_postcode = is_alone and first < start and ending_at(r"[$letters],?\ \Z", text, start)
    return (first, end, "ADDRESS") if is_postcode else None


def _grow(text: str, seed: _Seed) -> tuple[int, bool]:
    """Give the end of the last part that follows a seed, and whether a flat or a postcode is among them."""
    at = end = seed.end
    loose_words, has_more = 0, False
    for _ in range(_MOST_PARTS):
        if loose_words > _MOST_LOOSE_WORDS or not (part := pattern("$PART").match(text, at)):
            break
        kind, gap, at = str(part.lastgroup), part["gap"], part.end()
        if kind == "postcode":
            if _is_postcode(text, part, seed.is_clear, loose_words):
                apart = None if loose_words else pattern("$TOWN_APART").match(text, at)
                return apart.end() if apart else _with_town(text, at), True
            break
        if kind in ("word", "street"):
            ends_sentence = "." in gap and text[part.start() - 4 : part.start()].isalpha()
            is_label = label_before(text, at, part.start()).kind.startswith(("PHONE", "ID"))
            if is_label or (ends_sentence and (loose_words > 1 or not seed.is_clear)):
                break
            end, loose_words = (at, 0) if kind == "street" and gap == " " else (end, loose_words + 1)
        elif kind == "house" and (loose_words or "\n" in gap or "." in gap):
            if not pattern("$STREET_AFTER").match(text, part.start(kind)):
                break
        elif not loose_words or len(part[kind]) > 2:
            has_more |= kind == "flat" and len(part[kind]) > 4 and any(map(str.isdigit, part[kind]))
            end, loose_words = at, 0
    towns = pattern("$LAST_TOWNS").match(text, end)
    return towns.end() if towns else end, has_more


def _is_postcode(text: str, part: re.Match[str], is_clear: bool, loose_words: int) -> bool:
    """Tell a postcode that follows a street from a year or an amount."""
    code, end = part["postcode"], part.end()
    if not pattern(r"\d{4}\Z|\d\d\.").match(code):
        return True
    if _with_town(text, end) > end or "-" in part["gap"] or text[end - 7 : end - 5].isupper():
        return True
    is_last = bool(loose_words and pattern("$SET_OFF").match(text, end))
    return is_clear and is_last and loose_words > 1 if "1500" < code < "2040" else is_clear or is_last


def _with_street(text: str, start: int, earliest: int) -> int:
    street = ending_at("$UNKNOWN_STREET", text, start, earliest)
    return street.start() if street else start


def _with_town(text: str, end: int) -> int:
    town = pattern(r"\ \ ?$TOWN$PROVINCE").match(text, end)
    return town.end() if town else end


@functools.lru_cache(1 << 14)
def _cue(token: str) -> str:
    """Tell whether a token "opens" a street's name, "ends" one or a flat's, or is an address's "label"."""
    cue = pattern("$CUE").search(token)
    return str(cue.lastgroup) if cue else ""
