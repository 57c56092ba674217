"""The types of the shipped model, and how any label relates to its coarse type."""

from collections.abc import Iterable, Mapping, Sequence

from onoma.errors import InputError

OTHER = "OTHER"
TYPES = (
    *("PER", "ORG-PP", "ORG-CO", "ORG-SP", "ORG-ER", "ORG-MU", "LOC-FA", "LOC-OT", "LOC-GP"),
    *("PRO-EL", "PRO-WE", "PRO-VE", "PRO-AR", "EVT-IN", "EVT-NA", "EVT-OC", OTHER),
)
MAX_TYPES = 1000


def coarse(label: str) -> str:
    return label.partition("-")[0] or label


def is_standard(label: str) -> bool:
    """Whether a label is one of onoma's own types, fine or coarse."""
    return any(label in (known, coarse(known)) for known in TYPES)


def respelt(labels: Iterable[str], spellings: dict[str, str]) -> dict[str, str]:
    """Each label as it was first spelt in any case, or as onoma spells it. `spellings` remembers them."""
    return {
        label: spellings.setdefault(label.upper(), label.upper() if is_standard(label.upper()) else label)
        for label in labels
    }


def matching_rules(rules: Mapping[str, str], labels: Iterable[str]) -> dict[str, str]:
    """The rule for each of the labels that has one, in whichever letter case it names the label."""
    folded = {old.casefold(): new for old, new in rules.items()}
    return {own: rules.get(own, folded[own.casefold()]) for own in labels if own.casefold() in folded}


def spelt_as(known: Iterable[str], labels: Iterable[str]) -> dict[str, str]:
    """The known label for each of those that are one, in any letter case."""
    return matching_rules({label: label for label in known}, labels)


def select(classes: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The positions of the classes that are, or belong to, the wanted types, which may be in any case."""
    positions: set[int] = set()
    for label in wanted:
        found = [at for at, own in enumerate(classes) if label in (own, coarse(own))] or [
            at
            for at, own in enumerate(classes)
            if label.strip().upper() in (own.upper(), coarse(own).upper())
        ]
        if not found:
            raise InputError(f"unknown type {label!r}: the types are {', '.join(classes)}")
        positions.update(found)
    if not positions:
        raise InputError(f"the list of types is empty: the types are {', '.join(classes)}")
    return sorted(positions)
