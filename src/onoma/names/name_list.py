"""The user's own names, which must be found and typed as they are listed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from onoma.columns import as_list, as_texts
from onoma.errors import InputError
from onoma.formats.layout import DETECTED, Layout
from onoma.labels import is_standard, respelt
from onoma.text.abbreviations import is_abbreviation
from onoma.text.endings import endings_for
from onoma.text.matching import NameTable, name_keys, split_words

if TYPE_CHECKING:
    from onoma.names.classifier import Model

_PUNCTUATION = re.compile(r"[,;:!?.()] | [,;:!?.()]$")


class NameList:
    """Your own names with their types, for the option `name_list`: `NameList({"Heron": "PROJECT"})`.

    A type may be any label. Of two rows for one spelling, the later holds.
    Letter case, accents, hyphens and case endings do not count, unless two listed names differ in no more.
    """

    def __init__(self, names: Mapping[str, str] | Iterable[tuple[str, str]]) -> None:
        self.listed = listed = dict(names)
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

    @classmethod
    def read(cls, path: str | Path, *, model: "Model" = None, layout: Layout = DETECTED) -> Self:
        """Read a table with the columns `name` and `type`, or an edited output of `onoma classify`.

        `model` is the one that made such an output, if it is not the shipped one.
        """
        from onoma.names.review import read_corrected_types

        return cls(read_corrected_types(path, model, layout))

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

    def _listed_key(self, key: str) -> str | None:
        if listed := self._table.whole_match(key):
            return listed
        return self._table.whole_match(_inverted(key)) if " , " in key else None

    def _type(self, spelling: str, key: str | None) -> str | None:
        return self._by_spelling.get(spelling) or (self._table.values[key] if key else None)


def _variants(key: str, label: str) -> Iterator[str]:
    """A list has "Acme, Inc." and "OKONKWO, Ada" where a text has Acme Inc and Ada Okonkwo."""
    if _PUNCTUATION.search(key):
        yield _PUNCTUATION.sub("", key)
        if " , " in key and (label == "PER" or not is_standard(label)):
            yield _inverted(key)


def _inverted(key: str) -> str:
    surname, _, given = key.partition(" , ")
    return f"{given} {surname}"
