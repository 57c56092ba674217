"""Synthetic training names, in the forms that users' columns have and encyclopaedias lack.

Each group in lexicon/ has templates for a type, or for each of a list of types. A slot in a template is
filled from the group's own list of that name, or else from the training names (`_DATA_SLOTS`, in the group's
language) or at random (`_RANDOM_SLOTS`). `{self}` is a training name of the group's type, and `{any}` is one
that a group of that type with no language, or English, makes. The lexicon is model-written.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase, digits

import polars as pl

from onoma.labels import OTHER, coarse, is_standard

_SLOT = re.compile(r"\{(\w+)\}")
_POOL_SIZE = 50_000

# The types that a slot draws on, and the part of a name that it takes.
_DATA_SLOTS = {
    "person": (["PER"], r"^([^,()]+ [^,()]+)$"),
    "given": (["PER"], r"^(\w{2,}) \w{3,}$"),
    "surname": (["PER"], r"^\w{2,}(?: \w+\.?)? (\w{3,})$"),
    "initial": (["PER"], r"^(\w)\w+ \w+$"),
    "place": (["LOC-GP", "LOC"], r"^([\w-]+)$"),
    "word": (["ORG-CO", "ORG"], r"^(\w{4,}) "),
    "trading_name": (
        ["ORG-CO", "ORG"],
        r"^(\w.*? .*?\w),? (?:(?:private|pvt|pty|co)\W+)?(?:ltd|limited|llc|llp|inc|gmbh)\.?$",
    ),
}
_RANDOM_SLOTS: dict[str, Callable[[Random], str]] = {
    "letter": lambda random: random.choice(ascii_lowercase),
    "letters": lambda random: "".join(random.choices(ascii_lowercase, k=random.randint(2, 4))),
    "digit": lambda random: str(random.randrange(10)),
    "digits": lambda random: str(random.randrange(10_000, 10 ** random.randint(5, 12))),
    "alnum": lambda random: "".join(random.choices(ascii_lowercase + 2 * digits, k=random.randint(6, 10))),
    "number": lambda random: str(random.randrange(1, 10 ** random.randint(1, 4))),
    "year": lambda random: str(2030 - min(int(random.expovariate(1 / 25)), 300)),
}


@dataclass
class Group:
    label: str
    lang: str | None
    weight: float
    templates: list[str]
    lists: dict[str, list[str]]


def lexicon(classes: Sequence[str]) -> list[Group]:
    """The groups that suit these types. Beside a type of the user's own, ours may mean other things."""
    if not all(map(is_standard, classes)):
        return []
    groups = []
    for path in sorted(Path(__file__).with_name("lexicon").glob("*.toml")):
        for fields in tomllib.loads(path.read_text(encoding="utf-8"))["group"]:
            types, lang, weight = fields.pop("type"), fields.pop("lang", None), fields.pop("weight", 1)
            templates = fields.pop("templates")
            lists = {
                slot: [entry.strip() for entry in re.split(r"[|\n]", entries.strip())]
                for slot, entries in fields.items()
            }
            for fine in [types] if isinstance(types, str) else types:
                if (label := fine if fine in classes else coarse(fine)) in classes:
                    groups.append(Group(label, lang, weight, templates, lists))
    return groups


def plain_phrases(groups: Sequence[Group]) -> list[str]:
    """What the lexicon lists whole as no name. Many, such as "Unknown", are also the title of some work."""
    return [
        entry
        for group in groups
        if group.label == OTHER
        for slot, entries in group.lists.items()
        if f"{{{slot}}}" in group.templates
        for entry in entries
        if not _SLOT.search(entry)
    ]


class Synthesiser:
    def __init__(self, rows: pl.DataFrame, groups: Sequence[Group], seed: int) -> None:
        self._random, self._groups = Random(seed), groups
        shuffled = rows.select("name", "type", "lang").sample(fraction=1, shuffle=True, seed=seed)
        self._by_type = {
            label: part for (label,), part in shuffled.partition_by("type", as_dict=True).items()
        }
        self._inner: defaultdict[str, list[Group]] = defaultdict(list)
        for group in groups:
            if group.lang in (None, "en") and not any("{any}" in template for template in group.templates):
                self._inner[group.label].append(group)
        self._pools: dict[tuple[str, str | None, str | None], list[str]] = {}

    def names(self, counts: Mapping[str, int]) -> pl.DataFrame:
        """Up to `counts[type]` rows of `name` and `type`; fewer where the data cannot fill a slot."""
        made = [
            (name, label)
            for label, count in counts.items()
            for name in self._made([group for group in self._groups if group.label == label], count)
        ]
        return pl.DataFrame(made, schema={"name": pl.String, "type": pl.String}, orient="row")

    def _made(self, groups: Sequence[Group], count: int) -> Iterator[str]:
        weights = [group.weight for group in groups]
        for group in self._random.choices(groups, weights, k=count) if groups else []:
            with suppress(IndexError):  # an empty pool
                yield self._fill(self._random.choice(group.templates), group)

    def _fill(self, template: str, group: Group) -> str:
        return _SLOT.sub(lambda slot: self._draw(slot[1], group), template)

    def _draw(self, slot: str, group: Group) -> str:
        if slot in group.lists:
            return self._fill(self._random.choice(group.lists[slot]), group)
        if slot in _RANDOM_SLOTS:
            return _RANDOM_SLOTS[slot](self._random)
        if slot == "any":
            groups = self._inner[group.label]
            (inner,) = self._random.choices(groups, [own.weight for own in groups])
            return self._fill(self._random.choice(inner.templates), inner)
        key = (slot, group.label if slot == "self" else None, group.lang)
        if key not in self._pools:
            self._pools[key] = self._pool(slot, group)
        return self._random.choice(self._pools[key])

    def _pool(self, slot: str, group: Group) -> list[str]:
        labels, pattern = ([group.label], r"^(.+)$") if slot == "self" else _DATA_SLOTS[slot]
        pool: list[str] = []
        for rows in (self._by_type[label] for label in labels if label in self._by_type):
            if group.lang is None:  # its templates are in Latin letters
                rows = rows.head(4 * _POOL_SIZE).filter(pl.col("name").str.contains(r"^\p{Latin}"))
            else:
                rows = rows.filter(pl.col("lang").eq(group.lang) | pl.col("lang").is_null())
            pool.extend(rows["name"].head(3 * _POOL_SIZE).str.extract(pattern).drop_nulls().head(_POOL_SIZE))
        return pool
