"""Make the words of dates and amounts from CLDR: python recipes/cldr_words.py

It writes src/onoma/expressions/cldr.toml, in the form that words.toml beside it explains. Babel holds CLDR's
names, and ICU its rules for spelling numbers.
"""

import re
import textwrap
import unicodedata
from collections import defaultdict
from pathlib import Path

import icu4py
from babel import Locale
from babel.core import get_cldr_version
from babel.numbers import get_currency_name
from icu4py.messageformat import MessageFormat

OUTPUT = Path(__file__).parents[1] / "src/onoma/expressions/cldr.toml"
LANGUAGES = "en de nl es hu hi mr bn pa ta te ml".split()
# For the other languages ICU would spell in English.
CARDINALS = {
    **{language: ["numbering"] for language in "en de nl hu hi ta".split()},
    "es": ["numbering", "cardinal-masculine", "cardinal-feminine"],
}
ORDINALS = {
    **{language: ["ordinal"] for language in "en nl hu".split()},
    "de": ["ordinal", "ordinal-n", "ordinal-r", "ordinal-s"],
    "es": ["ordinal-masculine", "ordinal-masculine-adjective"],
    "hi": ["ordinal-masculine", "ordinal-feminine", "ordinal-masculine-oblique"],
}
CURRENCIES = """USD EUR GBP JPY CNY INR CHF CAD AUD NZD HKD SGD HUF PLN CZK SEK NOK DKK RUB UAH BRL MXN ARS
CLP ZAR KRW AED SAR PKR BDT LKR NPR IDR MYR THB ILS NGN KES EGP DEM NLG""".split()
UNITS = {
    "length": "kilometer meter centimeter millimeter micrometer nanometer mile yard foot inch light-year "
    "nautical-mile",
    "area": "square-kilometer square-meter square-centimeter square-mile square-foot hectare acre",
    "volume": "cubic-meter cubic-centimeter cubic-foot hectoliter liter deciliter centiliter milliliter "
    "gallon pint barrel tablespoon teaspoon",
    "mass": "tonne ton kilogram gram milligram microgram ounce carat",
    "speed": "kilometer-per-hour meter-per-second mile-per-hour knot",
    "temperature": "celsius fahrenheit kelvin",
    "digital": "petabyte terabyte gigabyte gigabit megabyte megabit kilobyte kilobit byte",
    "power": "gigawatt megawatt kilowatt watt horsepower",
    "energy": "kilowatt-hour kilocalorie kilojoule joule",
    "frequency": "gigahertz megahertz kilohertz hertz",
    "electric": "volt ampere",
    "pressure": "hectopascal millibar millimeter-ofhg",
}
DURATIONS = {
    "year": ("year_unit", "P1Y"),
    "month": ("date_unit", "P1M"),
    "week": ("date_unit", "P1W"),
    "day": ("date_unit", "P1D"),
    "hour": ("time_unit", "PT1H"),
    "minute": ("time_unit", "PT1M"),
    "second": ("time_unit", "PT1S"),
    "decade": ("decade", "P10Y"),
    "century": ("century", "P100Y"),
}


def spelt(language, rule_sets, numbers):
    """Give the spellings that are one word. The finder puts those of several together itself."""
    for rules in rule_sets:
        message = MessageFormat(f"{{0,spellout,%spellout-{rules}}}", language)
        for number in numbers:
            word = message.format({"0": number}).replace("\xad", "")
            if not re.search(r"[\s\d-]", word) or (language == "en" and rules == "ordinal"):
                yield word, number


def unit_names(locale, unit, width="long"):
    for count, pattern in locale._data["unit_patterns"].get(unit, {}).get(width, {}).items():
        if count != "per" and isinstance(pattern, str) and pattern.startswith("{0}"):
            yield pattern.removeprefix("{0}")


def calendar_words(locale):
    for context in ("format", "stand-alone"):
        for number, name in locale.months[context]["wide"].items():
            yield "month", name, number
        for name in locale.days[context]["wide"].values():
            yield "weekday", name, ""
    wide = set(locale.months["format"]["wide"].values())
    for number, name in locale.months["format"]["abbreviated"].items():
        if name not in wide:
            yield "short_month", name, number
    for name in locale._data["date_fields"]["day"]["relative"].values():
        yield "relative", name, ""
    for era, name in locale.eras["abbreviated"].items():
        yield "era", name, "CE" if era else ""
    for unit, (kind, value) in DURATIONS.items():
        for name in unit_names(locale, f"duration-{unit}"):
            yield kind, name, value


def amount_words(locale):
    language = locale.language
    small = [*range(100), *(range(200, 1000, 100) if language in ("es", "ta") else ())]
    for word, number in spelt(language, CARDINALS.get(language, ()), small):
        yield "tens" if number >= 20 and number % 10 == 0 else "number", word, number
    for word, number in spelt(language, ORDINALS.get(language, ()), range(1, 32)):
        yield "ordinal", word, number
    for patterns in locale.compact_decimal_formats["long"].values():
        for size, pattern in patterns.items():
            if word := re.fullmatch(r"0\s(\S+)", pattern.pattern):
                yield "hundred" if size == "1000" else "scale", word[1], size
    for code in CURRENCIES:
        for count in (1, 2):
            if (name := get_currency_name(code, count, locale)) != code:
                yield "currency", name, code
    for name in unit_names(locale, "concentr-percent"):
        yield "percent", name, "%"
    for category, units in UNITS.items():
        for unit in units.split():
            for name in unit_names(locale, f"{category}-{unit}"):
                if len(name.strip()) > 2 or not name.isascii():  # German has "in" for an inch
                    yield "unit", name, unit


def symbols():
    """Give what all languages share. A symbol keeps its capitals, and one of a single letter is left out."""
    english = Locale("en")
    for code in CURRENCIES:
        yield "currency", code, code
        if (symbol := english.currency_symbols.get(code, code)) not in "$¥":
            yield "currency", symbol, code
    for category, units in UNITS.items():
        for unit in units.split():
            for name in unit_names(english, f"{category}-{unit}", "short"):
                if len(name.strip()) > 1 and name.strip() not in ("in", "pt", "CD", "ac", "kn", "kb", "Gb"):
                    yield "unit", name, unit


def words_of(language):
    locale = Locale(language)
    for kind, word, value in [*calendar_words(locale), *amount_words(locale)]:
        if kind != "era":
            word = word.lower()
        if len(word.strip(" .")) > 1:
            yield kind, word, value
        if language == "es":  # which is often typed without accents
            yield kind, re.sub("\u0301", "", unicodedata.normalize("NFD", word)), value


def table(name, words):
    lists = defaultdict(lambda: defaultdict(dict))
    for kind, word, value in words:
        word = "_".join(unicodedata.normalize("NFC", word).split())
        if not re.search(r"[\d(]", word):
            lists[kind][value][word.removesuffix(".") if word.count(".") == 1 else word] = None
    lines = [f"[{name}]"]
    for kind, by_value in lists.items():
        entries = ("|".join(own) + (f"={value}" if value != "" else "") for value, own in by_value.items())
        text = f'{kind} = """{" ".join(entries)}"""'
        lines += textwrap.wrap(text, 120, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    opening = (
        f"# Made by recipes/cldr_words.py from CLDR {get_cldr_version()} and ICU {icu4py.icu_version}: "
        "do not edit. Copyright Unicode, Inc.; see NOTICE.\n"
    )
    tables = [table("all", symbols()), *(table(language, words_of(language)) for language in LANGUAGES)]
    OUTPUT.write_text("\n".join([opening, *tables]), "utf-8")
