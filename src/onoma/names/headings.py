"""What a column's heading says of its cells. It is read word by word: `model_name` holds no `l_name`."""

import re

from onoma.text.folding import fold

GIVEN_NAMES, SURNAMES = "given names", "surnames"


def _english(initial: str, kinds: str) -> str:
    """Match last-name, l-name, lname and customerlastname, but neither blast-name nor modelname."""
    return rf"(\b({initial}|{kinds})-?|{kinds})n(ames?|m)\b"


# In a heading's folded words, joined by "-". Some languages make one word of them, as in Kundennachname.
_PARTS = {
    GIVEN_NAMES: rf"""{_english("f", "first|given|fore|middle|christian")} ^(first|given|imie|имя|名)$
        (?<![ai])vornamen?\b \bprenoms?\b \bprimer-?nombre \bnombre-?de-?pila \bprimeiro-?nome voornaam
        forna(vn|mn) etunimi keresztnev""",
    SURNAMES: rf"""{_english("l", "last|sur|family|maiden")} ^(last|姓)$ nachname familien-?name achternaam
        apellido cognome\b sobrenome \bnom-?de-?famille e(ft|tt)erna[vm]n sukunimi vezeteknev nazwisko soyad
        фамилия""",
}
_OF_THINGS = re.compile(r"\b(product|model|device|font|job|plant|drug|gene|protein)-?family")
_WORD = re.compile(r"[^\W\d_]+")
_WITHIN_INITIALS = re.compile(r"(?<=\b\w)[/&](?=\w\b)")  # G/L is one word


def name_part_of(heading: str) -> str | None:
    """Tell which part of people's names a heading announces, if any."""
    heading = _WITHIN_INITIALS.sub("", heading)
    words = "-".join(_WORD.findall(fold([_with_camel_case_split(heading)])[0]))
    if _OF_THINGS.search(words):
        return None
    return next((part for part, own in _PARTS.items() if re.search("|".join(own.split()), words)), None)


def _with_camel_case_split(heading: str) -> str:
    """Put a space before each capital that starts a word: "customerLName" becomes "customer L Name"."""
    triples = zip(f" {heading}", heading, f"{heading[1:]} ", strict=False)
    return "".join(
        f" {letter}" if letter.isupper() and (before.islower() or after.islower()) else letter
        for before, letter, after in triples
    )
