"""The user's own names, which must be found and typed as they are listed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from onoma.columns import as_list, as_texts
from onoma.errors import InputError
from onoma.formats.layout import DETECTED, Layout
from onoma.labels import coarse, is_standard, respelt, usual_name
from onoma.text.abbreviations import is_abbreviation
from onoma.text.endings import endings_for
from onoma.text.matching import NameTable, name_key, name_keys, split_words

if TYPE_CHECKING:
    from onoma.names.classifier import Model

_PUNCTUATION = re.compile(r"[,;:!?.()] | [,;:!?.()]$")


class Party(NamedTuple):
    """Whoever the names under one id of a list stand for."""

    id: str
    type: str
    first_listed: str


class NameList:
    """Your own names with their types, for the option `name_list`: `NameList({"Heron": "PROJECT"})`.

    A type may be any label. Of two rows for one spelling, the later holds. A row may end in an id, as in
    `[("Mark Twain", "PER", 7), ("Samuel Clemens", "PER", 7)]`: names with one id are one entity, and names
    with two are never one.
    Letter case, accents, hyphens and case endings do not count, unless two listed names differ in no more.
    """

    def __init__(self, names: Mapping[str, str] | Iterable[Sequence[Any]]) -> None:
        rows = list(names.items() if hasattr(names, "items") else names)
        if odd := [row for row in rows if isinstance(row, str) or len(row) not in (2, 3)]:
            raise InputError(f"expected a name, its type and perhaps an id, not {odd[0]!r}")
        self.listed: dict[str, str] = {row[0]: row[1] for row in rows}
        listed = self.listed
        for name, label in listed.items():
            if not (isinstance(name, str) and isinstance(label, str) and label.strip()):
                raise InputError(f"expected a name and its type as text, not {name!r} and {label!r}")
        spelling = respelt(dict.fromkeys(listed.values()), {})
        self.types = sorted(set(spelling.values()))
        labels = list(map(spelling.__getitem__, listed.values()))
        keys = name_keys(listed)
        by_key = dict(zip(keys, labels, strict=True))
        self._by_spelling = {
            name.strip(): label
            for name, key, label in zip(listed, keys, labels, strict=True)
            if not key or by_key[key] != label
        }
        for key, label in list(by_key.items()):
            for variant in _variants(key, label):
                by_key.setdefault(variant, label)
        by_key.pop("", None)
        self._table = NameTable(by_key)
        self._parties = _parties([row for row in rows if len(row) == 3], dict(zip(listed, keys, strict=True)))
        self.has_ids = bool(self._parties)

    @classmethod
    def read(cls, path: str | Path, *, model: "Model" = None, layout: Layout = DETECTED) -> Self:
        """Read a table with the columns `name` and `type`, or an edited output of `onoma classify`.

        The table may also have the columns `id` and `alias`, in which `;` parts a row's aliases.
        `model` is the one that made such an output, if it is not the shipped one.
        """
        from onoma.names.review import read_listed_names

        return cls(read_listed_names(path, model, layout))

    def types_of(self, names: Iterable[Any]) -> list[str | None]:
        """The type of each cell that is a listed name, and None for the others."""
        cells = as_texts(as_list(names))
        distinct = [cell for cell in set(cells) if cell]
        keys = map(self._listed_key, name_keys(distinct))
        types = {cell: self._type(cell.strip(), key) for cell, key in zip(distinct, keys, strict=True)}
        return [types.get(cell or "") for cell in cells]

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Find the start, the end and the type of each listed name. Of two that overlap, the first holds."""
        words, starts = split_words(text)
        for first, after, key in self._table.matches(words, endings_for(words)):
            start, end = starts[first], starts[after - 1] + len(words[after - 1])
            if after - first > 1 and text.startswith(".", end) and is_abbreviation(words[after - 1]):
                end += 1
            yield start, end, self._by_spelling.get(text[start:end], self._table.values[key])

    def party_of(self, name: str) -> Party | None:
        """Tell whom a name stands for, if it is listed under just one id."""
        if not (parties := self._parties.get((key := self._listed_key(name_key(name))) or "")):
            return None
        if name_key(name).partition(" ")[0] in (f"{key}".partition(" ")[0] + ending for ending in "aа"):
            return None  # Ivana Petrova may be Ivan Petrov with endings, or his sister
        kind = _kind(self._type(name, key) or "")
        meant = [party for party in parties.get(name) or set().union(*parties.values()) if party.type == kind]
        return meant[0] if len(meant) == 1 else None

    def _listed_key(self, key: str) -> str | None:
        if listed := self._table.whole_match(key):
            return listed
        return self._table.whole_match(_inverted(key)) if " , " in key else None

    def _type(self, spelling: str, key: str | None) -> str | None:
        return self._by_spelling.get(spelling) or (self._table.values[key] if key else None)


def _parties(rows: Sequence[Sequence[Any]], keys: Mapping[str, str]) -> dict[str, dict[str, set[Party]]]:
    """Give for each key its listed spellings, and whom each stands for. Each type has its own ids."""
    by_id, by_key = dict[tuple[str, str], Party](), dict[str, dict[str, set[Party]]]()
    for (name, label, _), own_id in zip(rows, as_texts([row[2] for row in rows]), strict=True):
        if own_id and keys[name]:
            identity = own_id, _kind(label)
            party = by_id.setdefault(identity, Party(*identity, name))
            for key in (keys[name], *_variants(keys[name], label)):
                by_key.setdefault(key, {}).setdefault(name.strip(), set()).add(party)
    return by_key


def _kind(label: str) -> str:
    return usual_name(coarse(label)).upper()


def _variants(key: str, label: str) -> Iterator[str]:
    """A list has "Acme, Inc." and "OKONKWO, Ada" where a text has Acme Inc and Ada Okonkwo."""
    if _PUNCTUATION.search(key):
        yield _PUNCTUATION.sub("", key)
        if " , " in key and (label == "PER" or not is_standard(label)):
            yield _inverted(key)


def _inverted(key: str) -> str:
    surname, _, given = key.partition(" , ")
    return f"{given} {surname}"
