"""Headings: matching them as people type them, and knowing the usual ones."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_WORD = re.compile(r"[^\s\d_./#()-]+")
_HEADING_WORDS = frozenset(
    """
    name full first last given family display legal payee payer party counterparty beneficiary recipient
    sender customer client supplier vendor merchant company organisation organization employer employee
    author owner person contact entity place location city town country address text body message comment
    description content sentence note query title subject label value id date amount total
    naam nom nombre nome namn navn nimi nazwa név isim имя название नाम பெயர் 名前 名称 姓名 이름 الاسم
    firma kunde lieferant empfänger betrag datum klant bedrag tekst texte texto testo текст cliente empresa
    """.split()
)
# With these, statements and reports label what they say above the table.
_LABEL_WORD = re.compile(
    r"(konto|kunden|rekening|umsatz)\w*|(export|print|creat|generat)(e|ed)?|"
    + "|".join(
        """
        account holder number no nr name iban bic swift sort code bank branch customer client currency balance
        opening closing available statement period date from to start end report by on at user filter page
        kunde blz saldo zeitraum währung datum von bis stand erstellt sortierung naam valuta periode compte
        numéro de du solde titulaire devise période cuenta titular fecha moneda conto
        """.split()
    )
)


def fold(heading: str) -> str:
    visible = unicodedata.normalize("NFC", heading).translate(_INVISIBLE)
    return " ".join(visible.split()).casefold()


def matching_columns(header: Sequence[str], heading: str) -> list[int]:
    """Exact matches if there are any, so that "Name" and "name" can be told apart."""
    exact = [position for position, text in enumerate(header) if text == heading]
    folded = fold(heading)
    return exact or [position for position, text in enumerate(header) if fold(text) == folded]


def count_wanted(row: Sequence[str], wanted: Sequence[str]) -> int:
    return sum(bool(matching_columns(row, heading)) for heading in wanted)


def is_usual_heading(cell: str, *, or_plural: bool = False) -> bool:
    words = _WORD.findall(fold(cell))
    if or_plural:
        words = [
            word if word in _HEADING_WORDS else re.sub("ies$", "y", word).removesuffix("s") for word in words
        ]
    # "Customer 1" is a made-up name.
    return bool(words) and _HEADING_WORDS.issuperset(words) and not re.search(r" \d", cell)


def is_label(cell: str) -> bool:
    """As in "IBAN", "Opening balance" or "Printed: today"."""
    words = _WORD.findall(fold(cell))
    return bool(re.search(r"\D:(\s|$)", cell)) or (bool(words) and all(map(_LABEL_WORD.fullmatch, words)))


def distinct_headings(header: Sequence[str]) -> list[str]:
    """Number repeated headings, for the formats that cannot hold them."""
    taken, distinct = set(header), []
    numbers: dict[str, int] = {}
    for heading in header:
        candidate = heading
        if heading in numbers:
            while candidate in taken:
                numbers[heading] += 1
                candidate = f"{heading}_{numbers[heading]}"
        numbers.setdefault(heading, 1)
        taken.add(candidate)
        distinct.append(candidate)
    return distinct
