"""Find a postal address from one of its numbers.

A street with its house number, a flat or a postcode is the seed. From it the address grows over further such
parts, and over the names of places between them. A seed that is as often something else must grow to count.
"""

import functools
from typing import NamedTuple

from onoma.identifiers.labels import label_before
from onoma.identifiers.words import Found, pattern

_REACH = 70
_MOST_PARTS, _MOST_LOOSE_WORDS = 30, 8

_YEAR = r"(?:19\d\d|20[0-3]\d)\b"
_SET_OFF = r"\ ?(?:[\r\n\t,;.?!()|\"]|-\ |\Z)"
_EDGE = r"(?![$letters\d])"
_WORD = r"[$capitals](?:(?:[$letters]{0,2}|rof|ral)\.(?=\ ?[$capitals])|[$letters'’´]{0,30}+(?:-[$letters]{1,20}+){0,4})"
_NAME = rf"(?:$particle\ ){{0,2}}(?:[dl]['’])?{_WORD}(?:\ (?:$particle\ ){{0,2}}(?:[dl]['’´])?{_WORD}){{0,4}}"
_COUNTS = r"[.,:]\d\d?\d?(?!\d)|\ ?(?![A-Z]\b)$unit(?![$letters]|\.\ ?\d)|\.?\ $month\b"
_HOUSE = rf"\d{{1,5}}+(?:[A-Za-z]|\ [a-dA-D](?![.'’]?\ ?[$letters]))?(?:[-/](?:\d{{1,4}}[A-Za-z]?|[A-Za-z]|I+)){{0,3}}{_EDGE}"
_HOUSE_OR_MILESTONE = rf"(?:(?<=km[ .])|(?<=km\.\ ))\d+[.,]\d+ | (?:[A-Z]-?)?{_HOUSE}(?!{_COUNTS})"
_NUMBER_SIGN = r"(?:(?i:$number|$count|km)[.:]{0,2}\ ?)"
_LETTERED_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]?\ ?\d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z]\ ?\d[A-Z]\d"
POSTCODE = rf"""(?:{_LETTERED_POSTCODE}|\d{{4}}\ ?[A-Z]{{2}}|(?:[A-Z]{{1,2}}-?)?
    (?:\d{{5}}-\d{{3,4}}|\d{{4}}-\d{{3}}|\d\d-\d{{3}}|\d{{3}}\ \d\d\d?|\d\d\.\d{{3}}|\d{{4,6}}))(?![0-9A-Za-z]|[-./]\d|\ \d\d\d)"""

_STREET_AFTER = rf"""{_HOUSE},?\ (?:
    (?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)|[NSEW]\.),?\ ){{1,4}}
        (?:(?P<clear>$street_last)|(?![a-z])$place_last)(?:(?<=[$indian])[$letters]{{0,6}})?{_EDGE}
  | (?:(?:bis|ter),?\ )?(?!via|ca)(?P<french>$street_first|[Pp]lace(?=\ d)|cours|route(?=\ d))\.?\ {_NAME}
  | (?P<informal>[a-z]{{3,15}}+\ (?:[a-z]{{3,15}}+\ )?$street_last\b) )"""
_NO_STREET = rf"\A\S+\ (?:$month\b|$unit\ |(?=[a-z])$nobody\ ) | \ $no_street{_EDGE}"
_STREET_BEFORE = rf"""(?<![$letters/-])(?:
    (?!via|carrera)(?P<clear>$street_first)(?:(?<=[/.])\.?\ ?|\.\ ?|:?\ )
        (?:{_NAME}|\d{{1,3}}[A-Za-z]?(?:\ de\ [$letters]+)?|(?P<informal>[$letters]+(?:\ [$letters]+){{0,3}}))
  | (?:(?:{_WORD}(?<=[^e]er)\ |(?:Van|Sint|Prins|Koningin|Alte|Neue|Lange|Nieuwe|Oude)\ (?:de[rn]?\ )?)?
        (?!$no_street\b)[$capitals][$letters.-]{{1,40}}?|(?:{_WORD}\ (?:$particle\ )?){{1,2}}(?!(?<!er\ )Platz))
        (?P<ending>$street_ending|(?<=\ )$street_word)\.?
  | [a-zäöü]{{3,30}}(?P<lower>str(?:aße|asse|aat|\.))
  | (?P<home>$home)\.? | (?P<flat>$flat)\.?
)(?:,?\ {{0,2}}|\ -\ ){_NUMBER_SIGN}?(?:[A-Z]-?)?\Z"""
_CUE = r"""(?<![$letters])(?:(?P<opens>$street_first(?:(?<=[/.])|(?![$letters]))|(?i:gran)\Z)
    | (?P<label>(?i:address|adresse|adres|dirección|domicili\w+|liv\w+|resid\w+|located|woh?o?n\w*|viv[eo])\Z))
    | (?P<ends>(?:$street_ending|(?<![$letters])(?:$street_word|$home|$flat|$number|$count|(?i:correos|postale?)))[.,:\#]*\Z)"""
_STATE = """A[AEKLPRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT
    |V[AT]|W[AIVY]|NSW|VIC|QLD|TAS|ACT|SA|NT"""
_TOWN_WORD = (
    rf"(?![$indian]|I\b|(?i:tel|tlf|tfno|fax|phone|e?-?mail)\b|(?:$home|$title)\b){_WORD}(?![-.\w]*[:@])"
)
_TOWN = rf"{_TOWN_WORD}(?:\ (?:(?:$particle|am|im|an|aan)\ ){{0,2}}{_TOWN_WORD}){{0,2}}"
_RARE_POSTCODE = rf"""(?=\w{{2,4}}\ )(?:{_LETTERED_POSTCODE}){_EDGE}
  | (?:(?!{_YEAR})[1-9]\d{{3}}\ ?(?!AD|BC|CE|[KMGT]B|(?<=1[0-2]\d\d\ )[AP]M)[A-Z]{{2}}|[A-Z]{{1,2}}-\d{{5}}|(?:A|B|CH|H)-\d{{4}})(?=,?\s{{1,2}}[A-Z][a-zäöü])
  | (?:(?<=[$letters]-)|(?<=[$letters]-\ )|(?<=[$letters]\ -\ ))[1-8]\d\d\ ?(?!000)\d{{3}}{_EDGE}"""
_NO_POSTCODE = (
    rf"(?:1\d|20)\d\d(?!\d|\ ?[A-Z]{{2}}\b) | \d+000\b | \d+(?:{_COUNTS}) | \d+\. \d | [A-Z]+\d{{4}}"
)
_REGION = rf"(?<![$letters])(?:{_WORD}\ ){{0,2}}{_WORD}(?:,?\ (?P<state>{_STATE}),?|,\ {_WORD}(?:\ {_WORD})?,?)\ \ ?\Z"
_UNKNOWN_STREET = rf"""(?<![$letters\d])(?!$month\b)(?:
    (?:{_WORD}\ (?:$particle\ )?)?(?!$month\b){_WORD},?\ {_NUMBER_SIGN}?(?!\d{{4}}){_HOUSE}
  | (?<![.,:/-])(?!{_YEAR}){_HOUSE},?\ (?!$month\b){_NAME}(?:\ {_HOUSE})? | (?:{_WORD}\ ){{1,2}}$street_last
)(?:(?:,\ |,?\ ?\r?\n){_NAME}){{0,3}}[-,.\s]{{1,4}}\Z"""
_LEADING = rf"""(?<![$letters\d.,/-])(?:\d{{4}}\ {_WORD},\ (?:[IVX]+\.\ (?:ker\.|kerület),?\ )?|(?:(?:$home|$flat)\.?\ ?)?{_NUMBER_SIGN}?(?:(?:[A-Z]-)?{_HOUSE},?\ )?)\Z"""
_PART = rf"""(?P<gap>\.?(?:[ ,]{{0,3}}(?:\r?\n[ \t>,]{{0,8}}){{1,2}}|\ ?[-,/|·•]\ {{0,2}}|\ {{1,2}}|(?<=\.)))(?:
    (?P<flat> (?:$home|$flat|\#)\.?[ -]?{_NUMBER_SIGN}?(?:[A-Z]-?)?(?:{_HOUSE}(?:[.,]\d{{1,3}}\b)?|[A-Z]\b)
        | (?:\d{{1,2}}(?:\.?\ ?[ºª°]|\.?o\b|st|nd|rd|th|\.)|[IVX]+[./]\d*|(?<=\.\ )\d\d?/\d\d?|\d{{1,2}}(?=\ $side{_EDGE}))
          (?:[ -]{{0,3}}(?:$side(?:\.?\ \d\d?(?=[.,]))?|[A-Z]|(?<=[ºª])[a-z]|\d[ºª]){_EDGE}|(?<=[ºª°o\d])) | $side{_EDGE}(?!\ [a-z]|['’]|-\w) )
  | (?P<postcode>{POSTCODE})(?!{_COUNTS})
  | (?P<house>[A-Z]?(?!\d{{4}}){_HOUSE}(?:\ [A-H]{_EDGE}|(?!{_COUNTS}|\ [a-z]{{2}}|\)|[-/ ]\d{{3}}(?!\d\d))))
  | (?P<street>(?:$street_last|$street_ending){_EDGE})
  | (?P<word>(?:$particle\ ){{0,2}}(?:{_WORD}|\({_WORD}\)|\d{{1,3}}(?:st|nd|rd|th))(?![-.\w]*[:@])) )"""


class _Seed(NamedTuple):
    start: int
    end: int
    is_clear: bool


def address_at(text: str, start: int, end: int, earliest: int) -> Found | None:
    """Give the address that has the number from `start` to `end`, and that begins at `earliest` or later."""
    seed = _street(text, start, end, earliest)
    if not seed:
        return _postcode(text, start, end, max(start - _REACH, earliest))
    start, end, is_clear = seed
    grown, has_more = _grow(text, end, is_clear=is_clear)
    if not (is_clear or has_more or _is_announced(text, start, earliest)):
        return None
    leading = pattern(_LEADING).search(text, max(start - 40, earliest), start)
    return leading.start() if leading else start, grown, "ADDRESS"


def _street(text: str, start: int, end: int, earliest: int) -> _Seed | None:
    """Give the street or the flat that a number belongs to."""
    is_year = end - start == 4 and "1700" < text[start:end] < "2040"
    after = pattern(_STREET_AFTER).match(text, start)
    if after and pattern(_NO_STREET).search(after[0]):
        after = None
    seed = _Seed(start, after.end(), False) if after else None
    is_placed = after and pattern(r"(?:\A|\n|:\ |\b(?:at|to|is)\ )\Z").search(text, max(start - 4, 0), start)
    if after and (after["clear"] or after["french"]):
        # Without capitals, a street's name is told from other words by what follows it.
        is_named = after[0][-1] < "\u0900" or pattern(r"[,\n]|\Z|.{1,20}$lives").match(text, after.end())
        return _Seed(start, after.end(), bool(is_named and (is_placed or not is_year)))
    if after and is_placed and not (is_year or after["informal"]) and after[0].isascii():
        return _Seed(start, after.end(), bool(pattern(rf"{_SET_OFF}|\ $nobody\b").match(text, after.end())))
    reach = max(start - _REACH, earliest)
    count = 1 if is_year else 7
    tokens = text[reach:start].rsplit(None, count)[-count:]
    if tokens and tokens[-1].islower() and tokens[-1].isalpha() and not _cue(tokens[-1]):
        del tokens[:-3]
    cues = list(map(_cue, tokens))
    if "opens" in cues or "ends" in cues[-2:]:
        seed = _street_before(text, start, earliest, is_year=is_year) or seed
    return seed or (_labelled_street(text, start, reach) if "label" in cues else None)


def _street_before(text: str, start: int, earliest: int, *, is_year: bool) -> _Seed | None:
    house = pattern(_HOUSE_OR_MILESTONE).match(text, start)
    street = house and pattern(_STREET_BEFORE).search(text, max(start - _REACH, earliest), start)
    if not house or not street:
        return None
    if street["home"]:
        first = _with_street(text, street.start(), max(street.start() - _REACH, earliest))
        # "A flat 5 per cent" and "the suite 2 days ago" are no homes.
        return _Seed(first, house.end(), not street["home"].islower() or len(house[0]) > 1)
    is_clear = street["ending"] or street["lower"] or (street["clear"] and not street["informal"])
    return _Seed(street.start(), house.end(), bool(is_clear) and not is_year)


def _labelled_street(text: str, start: int, reach: int) -> _Seed | None:
    """Give a name and a number, in either order, that follow words such as "lives at"."""
    before = pattern(rf"(?<![$letters]){_NAME},?\ \Z").search(text, reach, start)
    first = before.start() if before else start
    street = pattern(rf"{_HOUSE}(?!{_COUNTS})" + ("" if before else rf",?\ {_NAME}")).match(text, start)
    return _Seed(first, street.end(), True) if street and _is_announced(text, first, reach) else None


def _is_announced(text: str, start: int, earliest: int) -> bool:
    return label_before(text, start, earliest).kind in ("ADDRESS", "resides")


def _postcode(text: str, start: int, end: int, reach: int) -> Found | None:
    """Give a postcode whose shape is rare, or that stands by a town as in an address, with the street before it."""
    is_short = end - start < 5 and text[start:end].isdigit()
    if is_short and (
        end - start < 3 or (text[end + 1 : end + 3].islower() and text[start - 3 : start - 1].islower())
    ):
        return None
    if not (code := pattern(POSTCODE).match(text, start)):
        return None
    last = _with_town(text, code.end())
    if pattern(_RARE_POSTCODE).match(text, start):
        return _with_street(text, start, reach), last, "ADDRESS"
    if pattern(_NO_POSTCODE).match(text, start):
        return None
    is_long, has_town = code[0][:5].isdigit() and len(code[0]) > 4, last > code.end()
    region = pattern(_REGION).search(text, reach, start) if is_long or len(code[0]) == 4 else None
    first = region.start() if region else start
    street = _with_street(text, first, max(first - _REACH, reach)) if region or has_town else first
    is_set_off = pattern(rf"{_SET_OFF}|\ [A-Z]").match(text, last)
    if pattern(r"\ $home\b").match(text, last):
        return None  # It is a house number.
    if region:
        is_postcode = (
            region["state"] or street < first or (is_long and is_set_off and not code[0].endswith("00"))
        )
    elif is_long:
        opens = not pattern(r"(?<![$letters/])[a-zäöüß]+\ \Z").search(text, max(start - 20, 0), start)
        is_postcode = street < first or (has_town and len(code[0]) == 5 and opens and is_set_off)
    else:
        is_postcode = street < first and text[street:start].rstrip(" ").endswith((",", "\n"))
    return (street, last, "ADDRESS") if is_postcode else None


def _grow(text: str, end: int, *, is_clear: bool) -> tuple[int, bool]:
    """Give the end of the last part that follows, and whether a flat or a postcode is among them."""
    at, loose_words, has_more = end, 0, False
    for _ in range(_MOST_PARTS):
        part = pattern(_PART).match(text, at)
        if not part or loose_words > _MOST_LOOSE_WORDS:
            break
        kind, at = part.lastgroup, part.end()
        if kind == "postcode":
            # Four digits may be a year or an amount.
            is_short = len(part[kind].partition(".")[0]) < 5 and part[kind][0].isdigit()
            has_town = _with_town(text, at) > at or "-" in part["gap"] or text[at - 7 : at - 5].isupper()
            is_last = is_clear or (loose_words and pattern(_SET_OFF).match(text, at))
            if is_short and not has_town and (not is_last or "1500" < part[kind] < "2040"):
                break
            return _with_town(text, at), True
        if kind in ("word", "street"):
            ends_sentence = (
                "." in part["gap"]
                and (loose_words > 1 or not is_clear)
                and text[part.start() - 4 : part.start()].isalpha()
            )
            if ends_sentence or label_before(text, at, part.start()).kind.startswith(("PHONE", "ID")):
                break
            end, loose_words = (at, 0) if kind == "street" and part["gap"] == " " else (end, loose_words + 1)
        elif kind == "house" and (loose_words or "\n" in part["gap"] or "." in part["gap"]):
            if not pattern(_STREET_AFTER).match(text, part.start(kind)):
                break
        elif loose_words == 0 or len(part[kind or 0]) > 2:
            has_more |= kind == "flat" and len(part[kind]) > 4 and any(map(str.isdigit, part[kind]))
            end, loose_words = at, 0
    town = pattern(rf"(?:,\ {_TOWN}(?={_SET_OFF})){{1,3}}").match(text, end)
    return town.end() if town else end, has_more


def _with_street(text: str, start: int, reach: int) -> int:
    """Go back from a flat or a postcode over a name and a number, which must then be a street's."""
    street = pattern(_UNKNOWN_STREET).search(text, reach, start)
    return street.start() if street else start


def _with_town(text: str, end: int) -> int:
    town = pattern(rf"\ \ ?{_TOWN}").match(text, end)
    return town.end() if town else end


@functools.lru_cache(1 << 14)
def _cue(token: str) -> str:
    """Tell whether a token "opens" a street's name, "ends" one or a flat's, or opens an address's "label"."""
    cue = pattern(_CUE).search(token)
    return str(cue.lastgroup) if cue else ""
