"""Types defined by lists of hypernyms, from a TOML file."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from onoma.errors import InputError
from onoma.formats.files import read_text, source_name
from onoma.harvest import SHIPPED_TYPES


class _TypeEntry(msgspec.Struct, forbid_unknown_fields=True):
    positive: Annotated[list[str | int], msgspec.Meta(min_length=1)]
    negative: list[str | int] = []


class _File(msgspec.Struct, forbid_unknown_fields=True):
    types: Annotated[dict[str, dict[str, object]], msgspec.Meta(min_length=1)]
    exclude: list[str | int] = []
    max_depth: Annotated[int, msgspec.Meta(ge=0)] = 4


@dataclass(frozen=True)
class Definitions:
    positive: dict[str, list[str]]
    negative: dict[str, list[str]]
    exclude: list[str]
    max_depth: int


def read_definitions(path: str | Path = SHIPPED_TYPES, encoding: str = "utf-8") -> Definitions:
    place = source_name(path)
    text = re.sub("\r\n?", "\n", read_text(path, encoding))
    entries = {}
    try:
        file = msgspec.convert(tomllib.loads(text), _File)
        for label, entry in file.types.items():
            place = f"{source_name(path)}, type {label!r}"
            entries[label] = msgspec.convert(entry, _TypeEntry)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{place}: {error}", f"{SHIPPED_TYPES} shows the form") from None
    if not all(map(str.strip, entries)):
        raise InputError(f"{source_name(path)}: a type has an empty name")
    positive = {label: _ids(entry.positive) for label, entry in entries.items()}
    negative = {
        label: [hypernym for item in _ids(entry.negative) for hypernym in _expanded(item, positive)]
        for label, entry in entries.items()
    }
    return Definitions(positive, negative, _ids(file.exclude), file.max_depth)


def _expanded(item: str, positive: dict[str, list[str]]) -> list[str]:
    """A type's name stands for its positive hypernyms: in any case, unless that spells one of them."""
    if item in positive:
        return positive[item]
    for label, hypernyms in positive.items():
        if label.casefold() == item.casefold() and item not in hypernyms:
            return [item, *hypernyms]
    return [item]


def _ids(items: list[str | int]) -> list[str]:
    return [str(item).strip() for item in items]
