"""Build the character tables that fold and romanise text: python recipes/folding_tables.py OUTPUT

The tables are part of the model format. Those of format 1 came from Unicode 14.0 (Python 3.11) and anyascii
0.3.3. Other versions give other tables, which must go to a new file under a new format version.
"""

import sys
import unicodedata

import numpy as np
import regex
from anyascii import anyascii
from safetensors.numpy import save_file

# The layout is described in src/onoma/_kernels/text.pxd.
LETTER, DIGIT, SYMBOL, SPACE = (kind << 21 for kind in range(4))
FOREIGN, DENSE, COMPOSES, SEQUENCE = 1 << 23, 1 << 24, 1 << 25, 1 << 31
PAGE = 256
CODE_POINTS = 0x110000

# Marks that people leave out: accents, Hebrew points, Arabic vowels and tatweel, nuktas, and invisible ones.
OPTIONAL = regex.compile(
    r"[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f\u0640\u0670"
    r"[\p{Mn}&&[\u0591-\u06ed]]\p{ccc=Nukta}\p{Default_Ignorable_Code_Point}\p{Cf}]",
    regex.V1,
)
LATIN = regex.compile(r"\p{Latin}")
HAN = regex.compile(r"[\p{Han}]")
SAME = {
    **dict.fromkeys("™®©℠", ""),
    **dict.fromkeys("_\u200b", " "),
    **dict.fromkeys("‘’‚‛′`´ʼʻʹʾʿ׳", "'"),
    **dict.fromkeys("“”„‟«»‹›「」『』״", '"'),
    **dict.fromkeys("‐‑‒–—―−־", "-"),
    **dict.fromkeys("・･•‧", "·"),
    **dict.fromkeys("،、", ","),
    "。": ".",
    # Letters that Arabic and Persian keyboards spell differently.
    **dict.fromkeys("یى", "ي"),
    "ک": "ك",
    # Malayalam chillus, as their older spelling is once its joiner has gone.
    **{chillu: base + "\u0d4d" for chillu, base in zip("ൺൻർൽൾൿ", "ണനരലളക", strict=True)},
}


def plain(character):
    if character in SAME:
        return SAME[character]
    category = unicodedata.category(character)
    if category[0] == "Z" or category == "Cc":
        return " "
    if category == "Nd":
        return str(unicodedata.digit(character))
    if OPTIONAL.match(character):
        return ""
    if category[0] == "L" and LATIN.match(character):
        return "".join(filter(str.isalpha, anyascii(character).lower().replace("@", "e"))) or character
    return character


def fold(character):
    if character in SAME:
        return SAME[character]
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return unicodedata.normalize("NFC", "".join(map(plain, decomposed)))


def is_letter(character):
    return unicodedata.category(character)[0] in "LM"


def romanise(character):
    if character.isascii() or not is_letter(character):
        return character
    return "".join(filter(str.isalpha, anyascii(character).lower()))


def letter_case(character):
    """1 for a small letter and 2 for a capital. Georgian has both, but writes names in small ones."""
    if unicodedata.name(character, "").startswith("GEORGIAN") or not fold(character).isalpha():
        return 0
    return {"Ll": 1, "Lu": 2, "Lt": 2}.get(unicodedata.category(character), 0)


def compositions():
    """Pairs that stay apart when decomposed text is folded: jamo, voiced kana, two-part vowels."""
    for composed in map(chr, range(CODE_POINTS)):
        parts = unicodedata.normalize("NFD", composed)
        if len(parts) > 1 and fold(composed) == composed:
            first = unicodedata.normalize("NFC", parts[:-1])
            if len(first) == 1:
                yield ord(first) << 32 | ord(parts[-1]), composed


def build():
    pairs = dict(sorted(compositions()))
    seconds = {chr(pair & 0xFFFFFFFF) for pair in pairs}
    pool, offsets, pages = [], {}, {}

    def unit(character):
        if character == " ":
            return SPACE | ord(" ")
        if character in "0123456789":
            return DIGIT | ord(character)
        if not is_letter(character):
            return SYMBOL | ord(character)
        foreign = 0 if character.isascii() else FOREIGN
        dense = DENSE if HAN.match(character) else 0
        return LETTER | foreign | dense | (COMPOSES if character in seconds else 0) | ord(character)

    def entry(character, replacement):
        if replacement == character:
            return unit(character) ^ ord(character)
        if len(replacement) == 1:
            return unit(replacement)
        if replacement not in offsets:
            offsets[replacement] = len(pool)
            pool.extend(map(unit, replacement))
        return SEQUENCE | offsets[replacement] << 8 | len(replacement)

    def paged(entry_of):
        starts = []
        for first in range(0, CODE_POINTS, PAGE):
            page = tuple(map(entry_of, map(chr, range(first, first + PAGE))))
            starts.append(pages.setdefault(page, len(pages) * PAGE))
        return np.array(starts, np.uint32)

    return {
        "fold_pages": paged(lambda character: entry(character, fold(character))),
        "roman_pages": paged(lambda character: entry(character, romanise(character))),
        "case_pages": paged(letter_case),
        "entries": np.array(list(pages), np.uint32).ravel(),
        "sequences": np.array(pool, np.uint32),
        "pairs": np.array(list(pairs), np.uint64),
        "composed": np.array([unit(composed) for composed in pairs.values()], np.uint32),
    }


if __name__ == "__main__":
    save_file(build(), sys.argv[1])
