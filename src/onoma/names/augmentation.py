"""Synthetic training names, in the forms that users' columns have and encyclopaedias lack.

Each group in lexicon/ has templates for one type. A slot in a template is filled from the group's own list of
that name, or else from the training names (`_DATA_SLOTS`, in the group's language) or at random
(`_RANDOM_SLOTS`). The lexicon is model-written.
"""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase

import polars as pl

from onoma.labels import OTHER, coarse, is_standard

_SLOT = re.compile(r"\{(\w+)\}")
_POOL_SIZE = 20_000

# The types that a slot draws on, and the part of a name that it takes.
_DATA_SLOTS = {
    "person": (["PER"], r"^([^,()]+ [^,()]+)$"),
    "given": (["PER"], r"^(\w{2,}) \w{3,}$"),
    "surname": (["PER"], r"^\w{2,}(?: \w+\.?)? (\w{3,})$"),
    "initial": (["PER"], r"^(\w)\w+ \w+$"),
    "place": (["LOC-GP", "LOC"], r"^([\w-]+)$"),
    "word": (["ORG-CO", "ORG"], r"^(\w{4,}) "),
}
_RANDOM_SLOTS: dict[str, Callable[[Random], str]] = {
    "letter": lambda random: random.choice(ascii_lowercase),
    "letters": lambda random: "".join(random.choices(ascii_lowercase, k=random.randint(2, 4))),
    "digit": lambda random: str(random.randrange(10)),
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
            fine, lang, weight = fields.pop("type"), fields.pop("lang", None), fields.pop("weight", 1)
            templates = fields.pop("templates")
            lists = {
                slot: [entry.strip() for entry in re.split(r"[|\n]", entries.strip())]
                for slot, entries in fields.items()
            }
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
    def __init__(self, rows: pl.DataFrame, seed: int) -> None:
        self._random = Random(seed)
        shuffled = rows.select("name", "type", "lang").sample(fraction=1, shuffle=True, seed=seed)
        self._by_type = {
            label: part for (label,), part in shuffled.partition_by("type", as_dict=True).items()
        }
        self._pools: dict[tuple[str, str | None, str | None], list[str]] = {}

    def names(self, groups: Sequence[Group], counts: Mapping[str, int]) -> pl.DataFrame:
        """Up to `counts[type]` rows of `name` and `type`; fewer where the data cannot fill a slot."""
        made = []
        for label, count in counts.items():
            own = [group for group in groups if group.label == label]
            for group in self._random.choices(own, [group.weight for group in own], k=count) if own else []:
                try:
                    made.append((self._fill(self._random.choice(group.templates), group), label))
                except IndexError:  # an empty pool
                    continue
        return pl.DataFrame(made, schema={"name": pl.String, "type": pl.String}, orient="row")

    def _fill(self, template: str, group: Group) -> str:
        return _SLOT.sub(lambda slot: self._draw(slot[1], group), template)

    def _draw(self, slot: str, group: Group) -> str:
        if slot in group.lists:
            return self._fill(self._random.choice(group.lists[slot]), group)
        if slot in _RANDOM_SLOTS:
            return _RANDOM_SLOTS[slot](self._random)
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
