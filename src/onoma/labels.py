"""The types of the shipped model, and how any label relates to its coarse type."""

from collections.abc import Iterable, Mapping, Sequence

from onoma.errors import InputError, OptionError

OTHER = "OTHER"
_FINE_WORDS = {
    "PER": "person",
    "ORG-PP": "public body",
    "ORG-CO": "company",
    "ORG-SP": "sports team",
    "ORG-ER": "education or research",
    "ORG-MU": "band",
    "LOC-FA": "facility",
    "LOC-OT": "land or water",
    "LOC-GP": "country, region or town",
    "PRO-EL": "electronics or software",
    "PRO-WE": "weapon",
    "PRO-VE": "vehicle",
    "PRO-AR": "work of art",
    "EVT-IN": "incident",
    "EVT-NA": "natural event",
    "EVT-OC": "occasion",
    OTHER: "none of these",
}
_COARSE_WORDS = {"ORG": "organisation", "LOC": "place", "PRO": "product or work", "EVT": "event"}
TYPES = tuple(_FINE_WORDS)
# Patterns find these, and only on request.
IDENTIFIER_TYPES = ("EMAIL", "PHONE", "USER", "ID", "ADDRESS")
EXPRESSION_TYPES = ("DATE", "TIME", "DURATION", "MONEY", "PERCENT", "QUANTITY", "CARDINAL")
PATTERN_TYPES = (*IDENTIFIER_TYPES, *EXPRESSION_TYPES)
MAX_TYPES = 1000
# What other schemes, such as spaCy's, call the coarse types.
_SYNONYMS = {
    **dict.fromkeys(["PERSON", "PERSONS", "PERS", "PERSNAME", "PEOPLE"], "PER"),
    **dict.fromkeys(["ORGANIZATION", "ORGANISATION", "ORGNAME"], "ORG"),
    **dict.fromkeys(["LOCATION", "PLACE", "PLACENAME", "GEOGNAME"], "LOC"),
    **dict.fromkeys(["PRODUCT", "PROD"], "PRO"),
    "EVENT": "EVT",
}
# The types that their other labels lie within. Short codes may mean other things, and so are no synonyms.
_KINDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["PRS", "PS"], ("PER",)),
    "OG": ("ORG",),
    "LC": ("LOC",),
    "EVN": ("EVT",),
    **dict.fromkeys(["COMPANY", "CORPORATION"], ("ORG-CO",)),
    **dict.fromkeys(["GPE", "GPE_LOC", "GPE_ORG", "CITY", "COUNTRY"], ("LOC-GP",)),
    **dict.fromkeys(["FAC", "FACILITY"], ("LOC-FA",)),
    "PRODUCT": ("PRO-EL", "PRO-VE", "PRO-WE"),
    **dict.fromkeys(["WORK_OF_ART", "WRK"], ("PRO-AR",)),
}


def coarse(label: str) -> str:
    return label.partition("-")[0] or label


def in_words(label: str) -> str:
    """What a type means, for people. A user's own label stays as it is."""
    return _FINE_WORDS.get(label) or _COARSE_WORDS.get(label, label)


def usual_name(label: str) -> str:
    """The same for labels that mean the same, such as PER, per and Person."""
    return _SYNONYMS.get(label.upper(), label.upper())


def usual_types(label: str) -> tuple[str, ...]:
    """Those that another scheme's label stands for. LOC stays whole: without GPE it covers towns too."""
    return _KINDS.get(label.upper(), (usual_name(label),))


def divisions(label: str) -> list[str]:
    """The fine types within a coarse type or its synonym. PER has none."""
    return [fine for fine in TYPES if fine.startswith(f"{usual_name(label)}-")]


def broader(label: str) -> str:
    """The usual name of the coarse type that a label is within: LOC for GPE, and ORG for ORG-CO."""
    return usual_name(coarse(usual_types(label)[0]))


def is_standard(label: str) -> bool:
    """Whether a label is one of onoma's own types, fine or coarse."""
    return any(label in (known, coarse(known)) for known in TYPES)


def trainable_types(labels: Iterable[str]) -> list[str]:
    """The distinct labels in order, unless no model could have them."""
    classes = sorted(set(labels))
    if len(classes) < 2:
        found = f"all have the type {classes[0]!r}" if classes else "there are no names"
        raise InputError(f"training needs names of at least two types, but {found}")
    if len(classes) > MAX_TYPES:
        raise InputError(f"there are {len(classes):,} types and the limit is {MAX_TYPES:,}: merge some")
    return classes


def respelt(labels: Iterable[str], spellings: dict[str, str]) -> dict[str, str]:
    """Each label as it was first spelt in any case, or as onoma spells it. `spellings` remembers them."""
    return {
        label: spellings.setdefault(label.upper(), label.upper() if is_standard(label.upper()) else label)
        for label in labels
    }


def matching_rules(rules: Mapping[str, str], labels: Iterable[str]) -> dict[str, str]:
    """The rule for each of the labels that has one, in whichever letter case it names the label.

    A rule that merges into another of the labels takes that one's spelling.
    """
    folded, labels = {old.casefold(): new for old, new in rules.items()}, list(labels)
    kept = {label.casefold(): label for label in labels if label.casefold() not in folded}
    found = {old: rules.get(old, folded[old.casefold()]) for old in labels if old.casefold() in folded}
    return {old: new if new in labels else kept.get(new.casefold(), new) for old, new in found.items()}


def spelt_as(known: Iterable[str], labels: Iterable[str]) -> dict[str, str]:
    """The known label for each of those that are one, in any letter case."""
    return matching_rules({label: label for label in known}, labels)


def select(classes: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The positions of the classes that are, or belong to, the wanted types, in any case or by a synonym."""
    positions: set[int] = set()
    choices = f"the types are {', '.join(dict.fromkeys(classes))}"
    for label in wanted:
        upper, usual = label.strip().upper(), usual_name(label.strip())
        found = (
            [at for at, kind in enumerate(classes) if label in (kind, coarse(kind))]
            or [at for at, kind in enumerate(classes) if upper in (kind.upper(), coarse(kind).upper())]
            or [at for at, kind in enumerate(classes) if usual == usual_name(kind)]
        )
        if not found:
            raise OptionError(f"unknown type {label!r}: {choices}")
        positions.update(found)
    if not positions:
        raise OptionError(f"the list of types is empty: {choices}")
    return sorted(positions)


def chosen_types(classes: Sequence[str], wanted: Iterable[str]) -> list[str]:
    """Give the classes whose positions `select` gives."""
    return [classes[at] for at in select(classes, wanted)]
