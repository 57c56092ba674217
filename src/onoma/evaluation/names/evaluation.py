"""One model on labelled names, whose labels may be its own types or coarser ones."""

from collections.abc import Callable, Sequence

import polars as pl

from onoma.errors import InputError
from onoma.evaluation.cases import Cases
from onoma.evaluation.names.metrics import MIN_CASES, Summary, summarise
from onoma.evaluation.names.outcomes import judge_model
from onoma.evaluation.names.selection import Selection
from onoma.names.classifier import NameClassifier
from onoma.names.labels import coarse, select

_MISC = "MISC"
_OUTSIDE_TYPES = ("PER", "ORG", _MISC)


def _outside(label: str) -> str:
    family = coarse(label).upper()
    return _MISC if family in ("EVT", "PRO") else family


SCHEMES: dict[str, Callable[[str], str]] = {"fine": str, "coarse": coarse, "outside": _outside}
"""What a label counts as. "outside" is the scheme of Table 6 in Jacquet et al. (2019)."""


def evaluate_names(
    classifier: NameClassifier,
    rows: pl.DataFrame,
    *,
    scheme: str | None = None,
    types: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    multiword: bool = False,
    min_cases: int = MIN_CASES,
) -> Summary:
    """Score a table that `onoma.names.labelled` has made. With `types`, only those are ranked and scored.

    Without a `scheme`, it is "outside" where the labels are coarser than the model's, and else "fine".
    """
    classes = classifier.classes_.tolist()
    rows = _spelt_as(rows, [*map(coarse, classes), *classes])
    scheme = scheme or _fitting_scheme(set(rows["type"].unique()), classes)
    if scheme not in SCHEMES:
        raise InputError(f"unknown scheme {scheme!r}: the schemes are {', '.join(SCHEMES)}")
    counts_as = SCHEMES[scheme]
    ranked = classes if types is None else [classes[at] for at in select(classes, types)]
    groups = {label: counts_as(label) for label in ranked}
    scored = list(dict.fromkeys(groups.values()))
    labels = {label: counts_as(label) for label in rows["type"].unique()}
    selection = Selection(rows.with_columns(pl.col("type").replace(labels)))
    if scheme == "outside":
        selection.keep_types([label for label in scored if label in _OUTSIDE_TYPES])
    elif types is None and (unknown := sorted(set(labels.values()) - set(scored))):
        raise InputError(
            f"the model has no type {', '.join(unknown)}: its types are {', '.join(scored)}; "
            "rename or drop labels with --map, or choose some with --types"
        )
    else:
        selection.keep_types(scored)
    if languages is not None:
        selection.keep_languages(languages)
    if multiword or scheme == "outside":
        selection.keep_multiword()
    outcomes = judge_model(classifier, Cases.of(selection.rows, scored), groups)
    described = {"method": classifier.method, "scheme": scheme, "left_out": selection.left_out}
    return described | summarise(outcomes, min_cases)


def _spelt_as(rows: pl.DataFrame, known: Sequence[str]) -> pl.DataFrame:
    spellings = {label.upper(): label for label in known}
    strange = set(rows["type"].unique()) - set(known)
    return rows.with_columns(
        pl.col("type").replace({old: spellings.get(old.upper(), old) for old in strange})
    )


def _fitting_scheme(labels: set[str], classes: Sequence[str]) -> str:
    """A table of fine types with one stray label is a mistake to report, and not a reason to go coarse."""
    strange, families = labels - set(classes), set(map(_outside, classes))
    is_coarse = any(label.upper() in families | set(map(coarse, classes)) for label in strange)
    has_fine = any(coarse(label) != label for label in labels - strange)
    return "outside" if is_coarse and not has_fine and families & set(_OUTSIDE_TYPES) else "fine"


def scheme_for_corpus(classifier: NameClassifier) -> str | None:
    """Mentions are scored as the paper scores them, if the model has the types for it."""
    return "outside" if set(_OUTSIDE_TYPES) <= set(map(_outside, classifier.classes_)) else None
