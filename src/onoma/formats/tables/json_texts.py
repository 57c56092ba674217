"""Changing the strings, keys and long numbers of JSON and JSON Lines, and keeping every other byte."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain

from onoma.formats.tables.header import heading_key
from onoma.formats.tables.json_syntax import Container, members, unquoted
from onoma.formats.tables.table import Source, Table
from onoma.formats.tables.texts import Rows, TextCell, TextPart, Texts, key_cell, least_text_number
from onoma.identifiers.labels import nested_field

_WHOLE_NUMBER = re.compile(r"(\d{1,4000})(?:\.0+)?")
_MEMBERS_AT_ONCE = 10_000
_REMEMBERED_KEYS = 100_000

_Key = tuple[str, bool]
"""A key, and whether it lies in a chosen column."""
_Member = tuple[re.Match[str], Container, _Key | None, bool, str | None]
"""Its text, container and key, whether the key is a cell here, and its value if that is a cell."""


def text_parts(table: Table, source: Source) -> Iterator[TextPart]:
    """Give the rows that have text. A key is a cell where it first comes, and its new text holds for all."""
    wanted = {heading_key(table.header[at]) for at in source.chosen}
    is_wanted = lru_cache(lambda columns: not wanted.isdisjoint(map(heading_key, columns)))
    new_keys: dict[_Key, str] = {}
    rows: Rows = [[]]
    pending: list[_Member] = []
    for match, key, parent in members(source):
        if len(pending) >= _MEMBERS_AT_ONCE * (1 if parent.holds_rows else 2):
            yield TextPart(list(filter(None, rows)), partial(_joined, pending, new_keys))
            rows, pending, new_keys = [[]], [], new_keys if len(new_keys) < _REMEMBERED_KEYS else {}
        elif parent.holds_rows and rows[-1]:
            rows.append([])
        known_as = None if key is None else (key, not wanted or is_wanted(parent.columns))
        if is_new := known_as is not None and known_as not in new_keys:
            new_keys[known_as] = known_as[0]
            rows[-1].append(key_cell(parent.key, known_as[0], is_chosen=known_as[1]))
        is_chosen = not wanted or is_wanted(parent.columns_of(key))
        column = parent.key if key is None else nested_field(parent.key, key)
        if (text := _text(match["value"], column) if is_chosen else None) is not None:
            rows[-1].append(TextCell(column, text))
        pending.append((match, parent, known_as, is_new, text))
    yield TextPart(list(filter(None, rows)), partial(_joined, pending, new_keys))


def _text(token: str | None, column: str | int) -> str | None:
    if token and token[0] == '"':
        return unquoted(token)
    number = _WHOLE_NUMBER.fullmatch(token or "")
    return number[1] if number and int(number[1]) >= least_text_number(column) else None


def _joined(pending: list[_Member], new_keys: dict[_Key, str], edited: Texts) -> str:
    texts, pieces = chain.from_iterable(edited), []
    for match, parent, key, is_new, text in pending:
        piece, new_key = match[0], None
        if key:
            if is_new:
                new_keys[key] = next(texts)
            new_key = _distinct(parent, key[0], new_keys[key])
        if text is not None and (new := next(texts)) != text:
            piece = piece.removesuffix(match["value"]) + _quoted(new, match["value"])
        if key and new_key is not None and new_key != key[0]:
            piece = piece.replace(match["key"], _quoted(new_key, match["key"]), 1)
        pieces.append(piece)
    return "".join(pieces)


def _distinct(parent: Container, old: str, new: str) -> str:
    """Number a key that its object has already, or a parser would keep only one of the values."""
    candidate = new
    while parent.old_keys.setdefault(candidate, old) != old:
        parent.key_numbers[new] = number = parent.key_numbers.get(new, 1) + 1
        candidate = f"{new} {number}"
    return candidate


def _quoted(new: str, old: str) -> str:
    """Spell a string with escapes for other letters than ASCII's if the old one had them."""
    was_escaped = old.isascii() and (new.isascii() or "\\u" in old)
    may_have_surrogate = "\\ud" in old.lower()
    return json.dumps(new, ensure_ascii=was_escaped or may_have_surrogate)
