"""One model on labelled names, whose labels may be its own types or coarser ones."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from onoma.errors import InputError, Option, Remedy
from onoma.evaluation.names.cases import Cases, score_model
from onoma.evaluation.names.metrics import MIN_CASES, Summary, summarise
from onoma.evaluation.names.selection import Selection
from onoma.labels import chosen_types, coarse, spelt_as
from onoma.names.classifier import NameClassifier
from onoma.names.labelled import relabelled
from onoma.text.tags import OUTSIDE

_MISC = "MISC"
_MISC_FAMILIES = ("EVT", "PRO")
_OUTSIDE_TYPES = ("PER", "ORG", _MISC)


def _outside(label: str) -> str:
    family = coarse(label).upper()
    return _MISC if family in _MISC_FAMILIES else family


def _coarse_with_misc(label: str) -> str:
    return _MISC if _outside(label) == _MISC else coarse(label)


SCHEMES: dict[str, Callable[[str], str]] = {"fine": str, "coarse": coarse, "outside": _outside}
"""What a label counts as. "outside" is the scheme of Table 6 in Jacquet et al. (2019)."""


def evaluate_names(
    classifier: NameClassifier,
    rows: pl.DataFrame,
    *,
    relabel: Mapping[str, str] | None = None,
    from_corpus: bool = False,
    scheme: str | None = None,
    types: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    multiword: bool = False,
    min_cases: int = MIN_CASES,
) -> Summary:
    """Score a table that `onoma.names.labelled` has made. With `types`, only those are ranked and scored.

    Without a `scheme`, it is "fine" unless the labels are coarser than the model's. Then it is "outside",
    or with `types` "coarse", which leaves out none of them. Names `from_corpus` are scored as the paper
    scores mentions, if the model has the types for it, and `relabel` drops those that it calls O.
    """
    classes = classifier.types_
    rules = {old: "" if from_corpus and new == OUTSIDE else new for old, new in (relabel or {}).items()}
    rows = relabelled(rows, rules)
    if from_corpus and types is None and set(_OUTSIDE_TYPES) <= set(map(_outside, classes)):
        scheme = scheme or "outside"
    known = [*_implied_misc(classes), *map(coarse, classes), *classes]
    rows = rows.with_columns(pl.col("type").replace(spelt_as(known, rows["type"].unique())))
    given = set(rows["type"].unique())
    scheme = scheme or _fitting_scheme(given, classes, types)
    if scheme not in SCHEMES:
        raise InputError(f"unknown scheme {scheme!r}: the schemes are {', '.join(SCHEMES)}")
    merges_misc = scheme == "coarse" and _needs_misc(given, classes, types)
    counts_as = _coarse_with_misc if merges_misc else SCHEMES[scheme]
    ranked = classes if types is None else ranked_types(classes, types)
    groups = {label: counts_as(label) for label in ranked}
    scored = list(dict.fromkeys(groups.values()))
    labels = {label: counts_as(label) for label in given}
    selection = Selection(rows.with_columns(pl.col("type").replace(labels)))
    if scheme == "outside":
        selection.keep_types([label for label in scored if label in _OUTSIDE_TYPES])
    elif types is None and (unknown := sorted(label for label in given if labels[label] not in scored)):
        raise InputError(
            f"the model has no type {', '.join(unknown)}: its types are {', '.join(scored)}",
            Remedy("{} to drop them", Option("relabel", dict.fromkeys(unknown, ""))),
            Remedy("{} to rename them", Option("relabel", {"OLD": "NEW"})),
            Remedy("or {} to choose some", Option("types")),
        )
    else:
        selection.keep_types(scored)
    if languages is not None:
        selection.keep_languages(languages)
    if multiword or scheme == "outside":
        selection.keep_multiword()
    outcomes = score_model(classifier, Cases.of(selection.rows, scored), groups)
    described = {"method": classifier.method, "scheme": scheme, "left_out": selection.left_out}
    return described | {"merges_misc": merges_misc and _MISC in scored} | summarise(outcomes, min_cases)


def ranked_types(classes: Sequence[str], types: Sequence[str]) -> list[str]:
    """The model's types that were asked for. For a model without MISC, that is its events and products."""
    wanted: list[str] = []
    for label in types:
        is_misc = label.upper() in _implied_misc(classes)
        wanted += [known for known in classes if _outside(known) == _MISC] if is_misc else [label]
    return chosen_types(classes, wanted)


def _implied_misc(classes: Sequence[str]) -> set[str]:
    """MISC, if the model has it only as events and products."""
    return ({_MISC} & set(map(_outside, classes))) - {coarse(label).upper() for label in classes}


def _needs_misc(labels: set[str], classes: Sequence[str], types: Sequence[str] | None) -> bool:
    """Data with both MISC and events keeps them apart if `types` leaves MISC out."""
    families = {coarse(label).upper() for label in labels}
    is_wanted = types is None or _MISC in map(str.upper, types) or families.isdisjoint(_MISC_FAMILIES)
    return is_wanted and bool(families & _implied_misc(classes))


def _fitting_scheme(labels: set[str], classes: Sequence[str], types: Sequence[str] | None) -> str:
    """A table of fine types with one stray label is a mistake to report, and not a reason to go coarse."""
    unknown, families = labels - set(classes), set(map(_outside, classes))
    is_coarse = any(label.upper() in families | set(map(coarse, classes)) for label in unknown)
    has_fine = any(coarse(label) != label for label in labels - unknown)
    if types is not None:
        is_asked = not set(map(str.upper, unknown)).isdisjoint(map(str.upper, types))
        return "coarse" if is_asked or (is_coarse and not has_fine) else "fine"
    return "outside" if is_coarse and not has_fine and families & set(_OUTSIDE_TYPES) else "fine"
