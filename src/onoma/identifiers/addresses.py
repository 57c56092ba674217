"""Find a postal address from one of its numbers.

A street with its house number, a flat or a postcode is the seed. From it the address grows over further such
parts, and over the names of places between them. A seed that is as often something else must grow to count.
"""

import functools

from onoma.identifiers.labels import label_before
from onoma.identifiers.words import Found, pattern, word_lists

_REACH = 70
_MOST_PARTS, _MOST_LOOSE_WORDS = 30, 8

_EDGE = r"(?![$letters\d])"
_WORD = r"(?:[$capitals][$letters]{0,3}\.(?=\ ?[$capitals])|[$capitals][$letters'’]{0,30}+(?:-[$letters]{1,20}+){0,4})"
_NAME = rf"(?:$particle\ ){{0,2}}(?:[dl]['’])?{_WORD}(?:\ (?:$particle\ ){{0,2}}(?:[dl]['’])?{_WORD}){{0,4}}"
_COUNTS = r"[.,:]\d\d?\d?(?!\d)|\ ?(?![A-Z]\b)$unit(?![$letters]|\.\ ?\d)|\.?\ $month\b"
_HOUSE = rf"\d{{1,5}}+(?:[A-Za-z]|\ [a-dA-D](?![.'’]?\ ?[$letters]))?(?:[-/](?:\d{{1,4}}[A-Za-z]?|[A-Za-z]|I+)){{0,3}}{_EDGE}"
_NUMBER_SIGN = r"(?:(?i:$number|$count|km)[.:]{0,2}\ ?)"
_LETTERED_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]?\ ?\d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z]\ ?\d[A-Z]\d"
POSTCODE = rf"""(?:{_LETTERED_POSTCODE}|\d{{4}}\ ?[A-Z]{{2}}|(?:[A-Z]{{1,2}}-)?
    (?:\d{{5}}-\d{{3,4}}|\d{{4}}-\d{{3}}|\d\d-\d{{3}}|\d{{3}}\ \d\d\d?|\d\d\.\d{{3}}|\d{{4,6}}))(?![0-9A-Za-z]|[-./]\d|\ \d\d\d)"""

_STREET_AFTER = rf"""{_HOUSE},?\ (?!$month\b|$unit\ )(?:
    (?:(?!$no_street{_EDGE})(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)|[NSEW]\.),?\ ){{1,4}}
        (?:(?P<clear>$street_last)|(?![a-z])$place_last){_EDGE}
  | (?:(?:bis|ter),?\ )?(?:(?P<french>$street_first)|(?=[a-z]{{5}})$place_first)\.?\ {_NAME}
  | (?P<informal>(?!$nobody\ )[a-z]{{3,15}}\ (?:[a-z]{{3,15}}\ )?$street_last\b) )"""
_STREET_BEFORE = rf"""(?<![$letters/-])(?:
    (?:(?P<clear>$street_first)|$place_first)(?:(?<=/)\.?\ ?|\.\ ?|:?\ )
        (?:{_NAME}|\d{{1,3}}[A-Za-z]?(?:\ de\ [$letters]+)?|(?P<informal>[$letters]+(?:\ [$letters]+){{0,3}}))
  | (?:(?:{_WORD}(?<=[^e]er)\ |(?:Van|Sint|Prins|Koningin|Alte|Neue|Lange|Nieuwe|Oude)\ (?:de[rn]?\ )?)?
        [$capitals][$letters.-]{{1,40}}?|(?:{_WORD}\ (?:$particle\ )?){{1,2}})
        (?:(?P<ending>$street_ending)|$place_ending)\.?
  | (?:{_WORD}\ ){{1,3}}(?P<english>$street_last)\.?
  | (?P<home>$home)\.? | (?P<flat>$flat)\.?
)(?:,?\ {{0,2}}|\ -\ ){_NUMBER_SIGN}?(?:[A-Z]-?)?\Z"""
_STATE = """A[AEKLPRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT
    |V[AT]|W[AIVY]|NSW|VIC|QLD"""
_TOWN = rf"{_WORD}(?:\ (?:(?:$particle|am|im|an|aan)\ ){{0,2}}(?!(?i:tel|tlf|tfno|fax|phone|e?-?mail)\b){_WORD}(?![-.\w]*[:@])){{0,2}}(?![-.\w]*[:@])"
# A postcode needs no street if its shape is rare, or if it stands with a town as in an address.
_LONE_POSTCODE = rf"""(?:{_LETTERED_POSTCODE}){_EDGE}
  | (?:[1-9]\d{{3}}(?<!19\d\d)(?<!20[0-3]\d)\ ?(?!AD|BC|CE|$unit\ )[A-Z]{{2}}|[A-Z]{{1,2}}-\d{{5}}|(?:A|B|CH|H)-\d{{4}})(?=\ \ ?[A-Z][a-zäöü])
  | (?<![a-z,.]\ \d)(?<![a-z]\ )(?!\d\d000)\d{{5}}(?=[.,]?\ (?!$unit\b)(?![$indian]){_TOWN}\ ?(?:[\r\n,.(]|-\ |\Z|[A-Z]))
  | (?<=[$letters]-)[1-8]\d\d\ ?(?!000)\d{{3}}{_EDGE} | (?<=[$letters]\ -\ )[1-8]\d\d\ ?(?!000)\d{{3}}{_EDGE}"""
_BEFORE_POSTCODE = rf"(?<![$letters])(?:{_WORD}\ ){{0,2}}{_WORD},?\ (?P<state>{_STATE}),?\ \ ?\Z"
_UNKNOWN_STREET = rf"(?<![$letters])(?:(?:{_WORD}\ (?:$particle\ )?)?{_WORD},?\ {_NUMBER_SIGN}?{_HOUSE}|{_HOUSE},?\ {_NAME}(?:\ {_HOUSE})?)[-,.\s]{{1,4}}\Z"
_LEADING = rf"""(?<![$letters\d.,/-])(?:\d{{4}}\ {_WORD},\ (?:[IVX]+\.\ (?:ker\.|kerület),?\ )?|(?:$flat\.?\ {_NUMBER_SIGN}?|\#\ ?|No\.\ ?)?(?:{_HOUSE},?\ )?)\Z"""
_PART = rf"""(?P<gap>\.?(?:[ ,]{{0,3}}\r?\n[ \t>,]{{0,8}}|\ ?[-,/]\ {{0,2}}|\ {{1,2}}|(?<=\.)))(?:
    (?P<flat> (?:$home|$flat|\#)\.?[ -]?{_NUMBER_SIGN}?(?:[A-Z]-?)?(?:{_HOUSE}(?:[.,]\d{{1,3}}\b)?|[A-Z]\b)
        | (?:\d{{1,2}}(?:\.?\ ?[ºª°]|\.?o\b|st|nd|rd|th|\.)|[IVX]+[./]\d*|\d{{1,2}}(?=\ $side{_EDGE}))
          (?:[ -]{{0,3}}(?:$side|[A-Z]|\d[ºª]){_EDGE}|(?<=[ºª°o\d])) | $side{_EDGE}(?!\ [a-z]|['’]|-\w) )
  | (?P<postcode>{POSTCODE})(?!{_COUNTS})
  | (?P<house>[A-Z]?(?!\d{{4}}){_HOUSE}(?:\ [A-Z]{_EDGE})?(?!{_COUNTS}|\ [a-z]{{2}}|\)|[-/ ]\d{{3}}(?!\d\d)))
  | (?P<street>(?:$street_last|$street_ending){_EDGE})
  | (?P<word>(?:$particle\ ){{0,2}}(?:{_WORD}|\({_WORD}\)|\d{{1,3}}(?:st|nd|rd|th))(?![-.\w]*[:@])) )"""


def address_at(text: str, start: int, end: int, earliest: int) -> Found | None:
    """Give the address that has the number from `start` to `end`, and that begins at `earliest` or later."""
    reach = max(start - _REACH, earliest)
    seed = _street(text, start, end, reach) or _postcode(text, start, end, reach)
    if not seed:
        return None
    start, end, is_clear = seed
    grown, has_more = _grow(text, end, needs_postcode=not is_clear)
    if not (is_clear or has_more or label_before(text, start, earliest).kind in ("ADDRESS", "resides")):
        return None
    leading = pattern(_LEADING).search(text, max(start - 40, earliest), start)
    return leading.start() if leading else start, grown, "ADDRESS"


def _street(text: str, start: int, end: int, reach: int) -> tuple[int, int, bool] | None:
    """Give the edges of the street or the flat that a number belongs to, and whether it is clearly one."""
    is_year = end - start == 4 and "1700" < text[start:end] < "2040"
    after = pattern(_STREET_AFTER).match(text, start)
    if after and (after["clear"] or after["french"]) and not is_year:
        # Without capitals, a street's name is told from other words by the comma that follows it.
        is_caseless = after[0][-1] > "\u08ff"
        return start, after.end(), not is_caseless or text[after.end() : after.end() + 1] in ",\n"
    words = text[reach:start].lower().replace(",", " ").replace(".", " ").replace("/", "/ ").split()[-7:]
    openers, endings = _cues()
    if words and (not openers.isdisjoint(words) or words[-1].endswith(endings)):
        before = pattern(_STREET_BEFORE).search(text, reach, start)
        house = before and pattern(rf"(?:[A-Z]-?)?{_HOUSE}(?!{_COUNTS})").match(text, start)
        if before and house:
            is_clear = before["home"] or before["ending"] or (before["clear"] and not before["informal"])
            if before["home"] and before["home"].islower() and len(house[0]) < 2:
                is_clear = False
            return before.start(), house.end(), bool(is_clear) and not is_year
    return (start, after.end(), False) if after else None


def _postcode(text: str, start: int, end: int, reach: int) -> tuple[int, int, bool] | None:
    """Give the edges of a postcode that needs no known street, with the street that stands before it."""
    if end - start == 4 and text[start:end].isdigit() and not text[end + 1 : end + 3].isupper():
        return None
    if end - start < 2 or not (code := pattern(POSTCODE).match(text, start)):
        return None
    if len(code[0]) in (5, 10) and (town := pattern(_BEFORE_POSTCODE).search(text, reach, start)):
        start = town.start()
    elif not pattern(_LONE_POSTCODE).match(text, start):
        return None
    street = pattern(_UNKNOWN_STREET).search(text, reach, start)
    return street.start() if street else start, _with_town(text, code.end()), True


def _grow(text: str, end: int, *, needs_postcode: bool) -> tuple[int, bool]:
    """Give the end of the last part that follows, and whether a flat or a postcode is among them."""
    at, loose_words, has_more = end, 0, False
    for _ in range(_MOST_PARTS):
        part = pattern(_PART).match(text, at)
        if not part or loose_words > _MOST_LOOSE_WORDS:
            break
        kind, at = part.lastgroup, part.end()
        if kind == "postcode":
            is_year = len(part[kind]) == 4 and "1900" < part[kind] < "2040"
            if is_year and (needs_postcode or _with_town(text, at) == at):
                break
            return _with_town(text, at), True
        if kind == "word":
            if "." in part["gap"] and loose_words > 1 or label_before(text, at, part.start()).kind.startswith(("PHONE", "ID")):
                break
            loose_words += 1
        elif kind == "house" and (loose_words or "\n" in part["gap"] or "." in part["gap"]):
            if not pattern(_STREET_AFTER).match(text, part.start(kind)):
                break
        elif loose_words == 0 or len(part[kind or 0]) > 2:
            has_more |= kind == "flat" and len(part[kind]) > 4 and any(map(str.isdigit, part[kind]))
            end, loose_words = at, 0
    return end, has_more


def _with_town(text: str, end: int) -> int:
    town = pattern(rf"\ \ ?(?![$indian]|(?i:tel|tlf|tfno|fax|phone|e?-?mail)\b|I\b){_TOWN}").match(text, end)
    return town.end() if town else end


@functools.cache
def _cues() -> tuple[frozenset[str], tuple[str, ...]]:
    """Give the words that may stand shortly before a house number, and the endings of the last of them."""
    lists = word_lists()
    phrases = [phrase for name in ("street_first", "place_first", "street_last", "home", "flat") for phrase in lists[name]]
    openers = frozenset(max(phrase.replace(".", " ").split(), key=len) for phrase in phrases)
    return openers, (*lists["street_ending"], *lists["place_ending"])
