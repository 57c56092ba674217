"""Checking a model's answers: which names are worth a look, and which rows a person has since corrected."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, product
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.columns import MAX_NAME_CHARACTERS
from onoma.errors import InputError, OnomaError, Option, Remedy
from onoma.forking import fork_safe
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.output import atomic_output
from onoma.formats.tables import write_frame
from onoma.labels import coarse
from onoma.names.classifier import Model, NameClassifier, as_classifier, shipped_classifier
from onoma.names.labelled import ALIAS, ALIAS_COLUMNS, read_labelled_names
from onoma.names.ranking import Ranking
from onoma.text.folding import fold

REVIEW_SIZE = 200
_LISTED = pl.Schema({"name": str, "type": str, "confidence": float, "rows": int, "line": int})
_FEWEST_CANDIDATES = 250_000
_HIDDEN_DOUBT = 0.02  # on a new source, even a sure answer is sometimes wrong
_ROWS_FOR_THE_LARGE_MODEL = 8
_MOST_TRIED_TYPES = 3
_DRIFT = 0.03  # of an adapted confidence, when a few rows are deleted
_ROUNDING = 0.0051  # a spreadsheet may save a confidence with two decimals


class ReviewList:
    """The names with the most rows that are likely to be wrong: their rows times their doubt.

    The counts are exact up to 250,000 distinct names. Past that, those that matter least so far are dropped.
    """

    def __init__(self, size: int) -> None:
        if size < 0:
            raise InputError(f"the size of the review is {size}: it must not be negative")
        self._size, self._kept = size, max(size, _FEWEST_CANDIDATES)
        self._parts = [pl.DataFrame(schema=_LISTED)]

    def add(self, names: pl.Series, types: pl.Series, confidences: pl.Series, lines: Sequence[int]) -> None:
        rows = pl.DataFrame({"name": names, "type": types, "confidence": confidences})
        rows = rows.with_columns(rows=pl.lit(1, pl.Int64), line=pl.Series(lines, dtype=pl.Int64))
        is_name = pl.col("name").str.len_chars() <= MAX_NAME_CHARACTERS
        self._parts.append(rows.filter(is_name, pl.col("confidence").ne_missing(1)))
        if sum(map(len, self._parts)) > 2 * self._kept:
            self._parts = [self._first(self._kept)]

    def table(self) -> pl.DataFrame:
        """`name`, `type`, `confidence`, `rows`, and `line`, on which the name first stands."""
        return self._first(self._size)

    def _first(self, size: int) -> pl.DataFrame:
        joined = pl.exclude("rows").first(), pl.col("rows").sum()
        names = pl.concat(self._parts).group_by("name").agg(*joined).sort("line", "name")
        names = _with_keys(names).filter(pl.col("key") != "").group_by("key").agg(*joined)
        wrong_rows = pl.col("rows") * (1 + _HIDDEN_DOUBT - pl.col("confidence").fill_null(0))
        return names.sort(-wrong_rows, "line", "key").head(size).select(*_LISTED)


def write_review(names: pl.DataFrame, path: str | Path) -> Path | None:
    """Write a review list. An earlier one may hold corrections, so give the path under which that is kept."""
    target = Path(path)
    earlier = target.read_bytes() if target.is_file() else None
    write_frame(names, path)
    if earlier is None or earlier == target.read_bytes():
        return None
    stem, dot, extensions = target.name.partition(".")
    spares = (target.with_name(f"{stem}-{number}{dot}{extensions}") for number in count(1))
    with atomic_output(spare := next(file for file in spares if not file.exists())) as stream:
        stream.write(earlier)
    return spare


class Corrections:
    """Holds types for the names of a review list, under any spelling that the list counts as the same."""

    def __init__(self, types: Mapping[str, str]) -> None:
        self._by_key = {key: label for key, label in zip(fold(types), types.values(), strict=True) if key}

    def types_of(self, names: Sequence[str | None]) -> list[str | None]:
        return list(map(self._by_key.get, fold(names)))


def _with_keys(rows: pl.DataFrame) -> pl.DataFrame:
    """Spellings that the model cannot tell apart have one `key`."""
    return rows.with_columns(key=pl.Series(fold(rows["name"].to_list()), dtype=pl.String))


def read_corrections(
    paths: Sequence[str | Path],
    model: NameClassifier | None = None,
    *,
    only_edits: bool = False,
    layout: Layout = DETECTED,
) -> pl.DataFrame:
    """Read labelled names from files that may be edited output of `model`, or of the shipped model.

    There, a name that is corrected in one row is corrected in all. `only_edits` leaves the other names out.
    """
    return read_labelled_names(paths, layout=layout, row_filter=partial(_apply_edits, model, only_edits))


@fork_safe
def read_listed_names(path: str | Path, model: Model, layout: Layout) -> list[tuple[str, str, str | None]]:
    """Read each name and alias of a file with its type and its id. A row with aliases is given an id."""
    edits = partial(_apply_edits, None if model is None else as_classifier(model), False)
    rows = read_labelled_names([path], layout=layout, row_filter=edits, extras=["id", *ALIAS_COLUMNS])
    aliases = pl.concat_str(ALIAS_COLUMNS, separator=";", ignore_nulls=True).str.extract_all(ALIAS)
    own_id = pl.when(aliases.list.len() > 0).then("=" + pl.col("name"))
    given_id = pl.col("id").str.strip_chars().replace("", None)
    listed = rows.select(pl.concat_list("name", aliases), "type", given_id.fill_null(own_id))
    return [(name, label, own) for names, label, own in listed.iter_rows() for name in names]


def _apply_edits(
    model: NameClassifier | None, only_edits: bool, rows: pl.DataFrame, file: str
) -> pl.DataFrame:
    """Drop the rows that an edit of the same name overrules, or with `only_edits` all that are unedited."""
    model, is_edited = model or shipped_classifier(), pl.col("is_edited")
    # If every row counts and no name has two types, finding the edits is not worth the large model's time.
    typed = _with_keys(rows.drop_nulls("type"))
    has_rivals = typed.n_unique(["key", "type"]) > typed["key"].n_unique()
    detect = partial(_detect_edits, model, only_edits or has_rivals)
    columns = [part.with_columns(**detect(part)) for part in rows.partition_by("column")]
    rows = _with_keys(pl.concat(columns).drop_nulls("type").sort("line", "column"))
    edits = rows.filter(is_edited)
    if only_edits and len(unclear := edits.filter("is_unexplained")):
        name, line = unclear.select("name", "line").row(0)
        raise InputError(
            f"{file}, line {line}: cannot tell whether you corrected {name[:60]!r}, since the confidences "
            "are not this model's for these rows; give its whole output, or remove the column of "
            "confidences to teach every row that you kept; if the large model made it, that must be in the "
            "cache"
        )
    rivals = edits.filter(pl.col("type").str.to_uppercase().n_unique().over("key", "column") > 1)
    if len(rivals):
        name, label, line, key = rivals.select("name", "type", "line", "key").row(0)
        others = rivals.filter(pl.col("key") == key, pl.col("type").str.to_uppercase() != label.upper())
        raise InputError(
            f"{file}, line {line}: {name[:60]!r} is {label} here and {others['type'][0]} on line "
            f"{others['line'][0]}; give it one type, or leave the wrong one empty"
        )
    if only_edits and edits.is_empty():
        raise InputError(
            f"{file} has only the model's own answers",
            "correct a type",
            Remedy("or {}", Option("base", None)),
        )
    return edits if only_edits else rows.filter(is_edited | ~is_edited.any().over("key"))


def _likeliest_ranking(
    model: NameClassifier,
    names: list[str],
    written: NDArray[np.float64],
    limits: Sequence[list[str] | None],
    tries_large: bool,
) -> Ranking:
    """Rank the names with whichever of the usual options gives most of the confidences that were written."""

    def agrees(ranking: Ranking, rows: slice | NDArray[np.intp] = slice(None)) -> NDArray[np.bool_]:
        return np.asarray(abs(ranking.confidences[:, 0] - written[rows]) <= _ROUNDING)

    fast, top, tried = model.using_large(False), len(model.types_), []
    best = fast.rank(names, top)
    for types, adapt in product(limits, (False, True)):
        tried.append((types, mix := adapt and fast.estimate_mix(names, types)))
        best = max(best, fast.rank(names, top, types, adapt=mix), key=lambda ranking: agrees(ranking).sum())
        if not len(unexplained := np.flatnonzero(~agrees(best) & ~np.isnan(written))):
            return best
    if not tries_large:
        return best
    # The large model is slow, so a few rows tell whether it made the file.
    rows = unexplained[written[unexplained] < 1][:_ROWS_FOR_THE_LARGE_MODEL]
    with suppress(OnomaError):  # it is not at hand, or does not know the model's types
        large = model.using_large(True)
        for types, mix in tried:
            ranking = large.rank([names[row] for row in rows], 1, types, adapt=mix)
            if agrees(ranking, rows).sum() > len(rows) / 2:
                return large.rank(names, top, types, adapt=mix)
    return best


def _detect_edits(model: NameClassifier, tries_large: bool, rows: pl.DataFrame) -> dict[str, pl.Series]:
    """Mark each row that `is_edited`, and each whose confidence `is_unexplained`, which leaves that open.

    An edit changes the type and leaves the confidence. The file does not say which options made it, so the
    usual ones are tried, and the confidences tell.
    """
    names, written, labels = rows["name"].to_list(), rows["confidence"].to_numpy(), rows["type"].to_numpy()
    known = set(map(coarse, model.types_))
    counts = Counter(coarse(label) for label in rows["type"] if label and coarse(label) in known)
    commonest = [label for label, _ in counts.most_common(_MOST_TRIED_TYPES)]
    limits = [None, *(commonest[: at + 1] for at in range(len(commonest)))]
    best = _likeliest_ranking(model, names, written, limits, tries_large)
    # Under --min-confidence, an answer may be the coarse type, with the sum of its fine types' confidences.
    families = np.frompyfunc(lambda label: label and coarse(label), 1, 1)(best.types)
    of_family = np.nansum(best.confidences * (families == families[:, :1]), axis=1)
    is_fine, is_coarse = (abs(sums - written) <= _DRIFT for sums in (best.confidences[:, 0], of_family))
    is_given = np.isnan(written) | ((written == 1) & ~is_fine)  # by the user, or by --names
    is_answer = ((labels == best.types[:, 0]) & ~is_given) | (
        (labels == families[:, 0]) & is_coarse & ~is_fine
    )
    return {
        "is_edited": pl.Series(~is_answer),
        "is_unexplained": pl.Series(~(is_fine | is_coarse | is_given)),
    }
