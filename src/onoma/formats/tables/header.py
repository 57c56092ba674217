"""A table's header: matching its headings as people type them, and finding it under its title."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from onoma.columns import output_heading

Sample = Mapping[int, Sequence[str]]  # a table's first rows that are not blank, by line
SAMPLE_ROWS = 50
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_AMOUNT = re.compile(r"(?!20\d\d$)\W*\d+([., ]\d{3})*([.,]\d+)?\W*")  # but not a year or a date
_TITLE_WORD = r"""20\d\d liste? report summary overview statement export ledger payments transactions dates
    \w*bericht \w*auszug übersicht overzicht rapport relevé informe"""
_HEADING_WORD = """name full first last given family display legal payee payer party counterparty beneficiary
    recipient sender customer client supplier vendor merchant company organi[sz]ation employe[er] author owner
    person contact entity place location city town country address text body message comment description label
    content sentence note query title subject value id date amount total naam nom nombre nome namn navn nimi
    nazwa név isim имя название नाम பெயர் 名前 名称 姓名 이름 الاسم firma kunde lieferant empfänger betrag
    datum klant bedrag tekst text[eo] testo текст cliente empresa"""
_LABEL_WORD = """.*konto.* (kunden|rekening|ums[aä]tz).* (export|print|creat|generat)(e|ed)? account holder no
    number nr name iban bic swift sort code bank branch customer client currency balance opening closing at by
    available statement period date from to start end report on user filter page kunde blz saldo zeitraum von
    währung datum bis stand erstellt sortierung neuer alter naam valuta p[eé]riode compte numéro de du solde
    titulaire devise cuenta titular fecha moneda conto"""


class Field(str):
    """A heading that is also wanted at the end of another, as "type" is in "payee_type"."""


def heading_key(heading: str) -> str:
    """Equal for headings that look the same but for letter case."""
    return " ".join(unicodedata.normalize("NFC", heading).translate(_INVISIBLE).split()).casefold()


def matching_columns(header: Sequence[str], heading: str) -> list[int]:
    """Exact matches if there are any, so that "Name" and "name" can be told apart."""
    exact, wanted_key = [at for at, text in enumerate(header) if text == heading], heading_key(heading)
    return exact or [at for at, text in enumerate(header) if heading_key(text) == wanted_key]


def count_wanted(row: Sequence[str], wanted: Sequence[str]) -> int:
    """A column and its `Field` stand for all that is wanted."""
    if any(isinstance(heading, Field) and columns_with_field(row, heading) for heading in wanted):
        return len(wanted)
    return sum(bool(matching_columns(row, heading)) for heading in wanted)


def columns_with_field(header: Sequence[str], field: str) -> list[str]:
    """The headings such as "payee", beside which there is one such as "payee_type"."""
    keys = set(map(heading_key, header))
    return [heading for heading in header if heading_key(output_heading(heading, field)) in keys]


def is_usual_heading(cell: str) -> bool:
    return _is_made_of(cell, _HEADING_WORD) and not re.search(r" \d", cell)  # "Customer 1" is a made-up name


def may_be_data(row: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether nothing shows the row to be a header: it is a lone cell, or it has numbers."""
    singulars = [re.sub("ies$", "y", heading_key(cell)).removesuffix("s") for cell in row if cell.strip()]
    is_headed = count_wanted(row, wanted) or any(map(is_usual_heading, [*row, *singulars]))
    return not is_headed and (len(singulars) == 1 or not _is_all_words(row))


def possible_headers(sample: Sample, wanted: Sequence[str], *, required: bool) -> list[int]:
    """The header's line; or two, if it is in doubt. Unless `required`, the wanted headings are a guess."""
    lines = [at for at, row in sample.items() if count_wanted(row, wanted) or row[0][:2] != "# "] or [*sample]
    rows = [sample[line] for line in lines]
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    named = [count_wanted(row, wanted) for row in rows]
    signs = list(zip(named, map(_heads, rows, [*rows[1:], []]), strict=True))
    has_columns, best = 2 * sum(len(row) > 1 for row in filled) >= len(rows), 0
    for at in range(1, len(rows)):
        widest, is_apart = max(map(len, filled[:at])), lines[at] > lines[at - 1] + 1
        under_title, is_more_named = widest == 1 and not any(signs[best]), named[at] > named[best]
        if len(filled[at]) > widest:
            is_rival = (under_title and has_columns) or signs[at][1] or is_more_named
        else:  # a cell of data may read "name" too
            stands_out = is_apart or under_title or (required and is_more_named)
            is_rival = stands_out and signs[at] > signs[best] and _is_all_words(rows[at])
        may_lead = named[at] >= named[best] or (is_apart and not required)
        is_in_list = len(filled[at]) == 1 and not is_apart and may_be_data(rows[0], wanted)
        if is_rival and may_lead and _are_titles(filled[:at], most_doubts=0 if is_in_list else 1):
            best = at
        elif is_rival and (is_apart or named[at] or at == best + 1 or not any(signs[best])):
            return [lines[best], lines[at]]
    return [lines[best]]


def _heads(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the row has a usual heading, or several words of which one stands over a number."""
    under = [under for cell, under in zip(row, below, strict=False) if cell.strip()]
    over_number = len(under) > 1 and not _is_all_words(under)
    return _is_all_words(row) and (over_number or any(map(is_usual_heading, row)))


def _are_titles(rows: Sequence[Sequence[str]], most_doubts: int) -> bool:
    """Lines such as "IBAN;NL12..." and "March 2024" show what they are. Two that do not may be a list."""
    labels, doubts = 0, 0
    for at, row in enumerate(rows):
        if re.search(r"\D:\s|:\s*$", row[0]) or _is_made_of(row[0], _LABEL_WORD):
            labels += 1
        elif len(row) > 1:  # a title may have cells too, but it comes first and has no amount
            doubts += 2 if at or any(map(_AMOUNT.fullmatch, row)) else 1
        elif not re.search(rf"\b({'|'.join(_TITLE_WORD.split())})\b", heading_key(row[0])):
            doubts += 1
    has_header = any(all(map(is_usual_heading, row)) for row in rows[:-1])
    return not has_header and doubts <= most_doubts + labels // 3


def _is_made_of(cell: str, patterns: str) -> bool:
    words = re.findall(r"[^\s\d_./#()-]+", heading_key(cell))
    return bool(words) and all(re.fullmatch("|".join(patterns.split()), word) for word in words)


def _is_all_words(row: Sequence[str]) -> bool:
    return all(any(map(str.isalpha, cell)) or cell.strip() in ("", "#", "%", "-") for cell in row)
