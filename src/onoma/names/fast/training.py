"""The steps of training a fast model: weigh and augment the names, fit, calibrate, and list known names."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma._kernels.name_scoring import known_keys
from onoma._kernels.text import Strings
from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.labels import OTHER, coarse, is_standard, spelt_as, trainable_types
from onoma.names.augmentation import Synthesiser, lexicon, plain_phrases
from onoma.names.calibration import calibrate
from onoma.names.fast.known_names import known_names
from onoma.names.fast.model import FastModel
from onoma.names.fast.network import EPOCHS, Examples, Network
from onoma.running import Report
from onoma.text.folding import fold, folding

# Together these keep a model under 40 MB.
MOST_ROWS = 2_050_000
MOST_KNOWN = 1_500_000
ROWS_PER_NAME = 500

TYPE_BALANCE = 0.15  # 0 keeps the data's shares of the types, and 1 makes them equal
# Any phrase may be the title of a work or the name of a band, so these would be the answer for all that is
# unfamiliar. The table of known names makes up for it.
OPEN_TYPES, OPEN_TYPE_WEIGHT = ("PRO-AR", "ORG-MU"), 0.7
SYNTHETIC_SHARE = 0.09
SYNTHETIC_DRAWS = 5
UNPUNCTUATED_SHARE = 0.15
PHRASE_VOTES = 8

_MOST_HELD_OUT = 40_000
_ENOUGH_HELD_OUT = 2_000
_FOLDS = 5


class Labels(NamedTuple):
    """The model's types, and the coarse labels that stand for any of their fine types."""

    classes: list[str]
    coarse: list[str]

    @classmethod
    def of(cls, types: pl.Series) -> "Labels":
        """A coarse label is a type of its own where its fine types are too few to speak for its rows."""
        counts: dict[str, int] = dict(types.value_counts().iter_rows())

        fine_counts = defaultdict[str, list[int]](list)
        for label, count in counts.items():
            if coarse(label) != label:
                fine_counts[coarse(label)].append(count)
        divided = {
            label
            for label, fine in fine_counts.items()
            if len(fine) > 1 and sum(fine) >= counts.get(label, 0)
        }
        prefixes = set(map(coarse, counts))
        classes = trainable_types(counts.keys() - divided)
        return cls(classes, sorted(prefixes.difference(classes)))

    @property
    def all(self) -> list[str]:
        return self.classes + self.coarse

    def members(self) -> NDArray[np.float32]:
        within = [[coarse(own) == label for own in self.classes] for label in self.coarse]
        return np.vstack([np.eye(len(self.classes)), *within]).astype(np.float32)


def train(
    rows: pl.DataFrame,
    dev: pl.DataFrame | None,
    *,
    known: pl.DataFrame | None = None,
    seed: int,
    threads: int | None,
    report: Report,
    most_rows: int = MOST_ROWS,
    most_known: int = MOST_KNOWN,
) -> FastModel:
    report("Preparing", 0, 0)
    rows = folded(rows)
    labels = Labels.of(rows["type"])
    classes, rows = labels.classes, numbered(rows, labels.all)
    if known is not None:
        if strangers := set(known["type"].unique()) - spelt_as(labels.all, known["type"].unique()).keys():
            raise InputError(f"no training name has the known names' type {min(strangers)!r}")
        known = numbered(folded(known), labels.all)
    fitter = _Fitter(labels, _letterless_type(rows, classes), most_rows, seed, threads, report)
    if dev is None:
        model, trials = _fit_with_held_out(rows, fitter)
    else:
        dev = numbered(folded(dev), classes)
        if dev.is_empty():
            raise InputError(f"the dev names have none of the training types, {', '.join(classes)}")
        model = fitter.fit(rows, "Training")
        trials = [_trial(model, dev)]
    report("Calibrating", 0, 0)
    if trials:
        scores, truths = map(np.concatenate, zip(*trials, strict=True))
        model = model.rescaled(*calibrate(scores, truths, _label_weights(rows, labels)[truths]))
    report("Listing known names", 0, 0)
    return model.with_arrays(
        known=known_names(model, _attested(rows, known, labels), labels.members(), most_known)
    )


def folded(rows: pl.DataFrame) -> pl.DataFrame:
    """With each `name` folded and its `key` added. Folding again changes nothing."""
    names, keys = [pl.Series(dtype=pl.String)], [np.empty(0, np.uint64)]
    for block in rows.iter_slices(100_000):
        texts = fold(block["name"].to_list())
        names.append(pl.Series(texts, dtype=pl.String))
        keys.append(known_keys(folding(), Strings(texts)))
    return rows.with_columns(name=pl.concat(names), key=np.concatenate(keys)).filter(pl.col("name") != "")


def numbered(rows: pl.DataFrame, classes: Sequence[str]) -> pl.DataFrame:
    """With each type's `label`, whatever its letter case. Rows of other types are left out."""
    numbers = {own: classes.index(known) for own, known in spelt_as(classes, rows["type"].unique()).items()}
    label = pl.col("type").replace_strict(numbers, default=None, return_dtype=pl.Int64)
    return rows.with_columns(label=label).drop_nulls("label")


def _letterless_type(rows: pl.DataFrame, classes: Sequence[str]) -> str | None:
    """A value with no letters is OTHER, unless the user has a type of their own for such values."""
    found = rows.filter(~pl.col("name").str.contains(r"\p{L}"))["type"].unique()
    return OTHER if OTHER in classes and all(map(is_standard, found)) else None


def _label_weights(rows: pl.DataFrame, labels: Labels) -> NDArray[np.float64]:
    """Users' lists are often of a type that is rare in the data, so rare types count for more."""
    counts = np.maximum(np.bincount(rows["label"].to_numpy(), minlength=len(labels.all)), 1)
    counts = counts[: len(labels.classes)]
    weights = counts**-TYPE_BALANCE * [
        OPEN_TYPE_WEIGHT if label in OPEN_TYPES else 1 for label in labels.classes
    ]
    return np.concatenate([weights * counts.sum() / (weights @ counts), np.ones(len(labels.coarse))])


@dataclass
class _Fitter:
    labels: Labels
    letterless: str | None
    most_rows: int
    seed: int
    threads: int | None
    report: Report

    def fit(self, rows: pl.DataFrame, stage: str) -> FastModel:
        examples = self._examples(rows)
        row_count = min(self.most_rows, ROWS_PER_NAME * max(len(rows), 100))
        network = Network(row_count, len(self.labels.classes), np.random.default_rng(self.seed))
        network.train(examples, self.threads, partial(self.report, stage))
        return network.model(self.labels.classes, self.letterless)

    def _examples(self, rows: pl.DataFrame) -> Examples:
        # A name that many languages share matters more, but teaches no more spelling.
        real = rows.group_by("name", "label", maintain_order=True).agg(weight=pl.len().sqrt())
        balance = _label_weights(rows, self.labels)[real["label"].to_numpy()]
        real = real.with_columns(pl.col("weight") * balance)
        real = real.with_columns(pl.col("weight") / pl.col("weight").mean())
        unpunctuated = real.filter(pl.col("name").str.contains(r"\p{P}")).with_columns(
            pl.col("name").str.replace_all(r"[.']", "").str.replace_all(r"\p{P}", " "),
            pl.col("weight") * UNPUNCTUATED_SHARE,
        )
        examples = pl.concat([real, unpunctuated, self._synthetic(rows, real)])
        labels, weights = examples["label"].to_numpy(), examples["weight"].to_numpy()
        return Examples(Strings(examples["name"].to_list()), labels, weights, self.labels.members())

    def _synthetic(self, rows: pl.DataFrame, real: pl.DataFrame) -> pl.DataFrame:
        """Their number goes with the root of a type's share."""
        classes = self.labels.classes
        masses = np.bincount(real["label"].to_numpy(), real["weight"].to_numpy(), len(classes))
        draws = EPOCHS * SYNTHETIC_SHARE * np.sqrt(masses * masses.sum())
        counts = dict(zip(classes, (draws / SYNTHETIC_DRAWS).astype(int).tolist(), strict=False))
        made = numbered(Synthesiser(rows, lexicon(classes), self.seed).names(counts), classes)
        return made.select("name", "label", weight=pl.lit(SYNTHETIC_DRAWS / EPOCHS, pl.Float64))


class Trial(NamedTuple):
    """The scores that a model gave to names it had not seen."""

    scores: NDArray[np.float64]
    labels: NDArray[np.int64]


def _fit_with_held_out(rows: pl.DataFrame, fitter: _Fitter) -> tuple[FastModel, list[Trial]]:
    parts = max(_FOLDS, len(rows) // _MOST_HELD_OUT)
    # All the names of an entity go to one side, or the held-out ones would look too easy.
    groups = rows["entity"].fill_null(rows["name"]).to_list()
    part = np.fromiter((zlib.crc32(group.encode()) % parts for group in groups), int, len(rows))
    del groups
    trials: list[Trial] = []
    is_fine = pl.col("label") < len(fitter.labels.classes)
    for number in range(_FOLDS):
        rest = rows.filter(part != number)
        held_out = rows.filter(part == number, is_fine)
        held_out = held_out.join(rest, on="key", how="anti", maintain_order="left")
        held_out = held_out.join(rest.select("label").unique(), on="label", how="semi", maintain_order="left")
        if held_out.is_empty():
            continue
        # With so much data, the table of known names can make up for the few that are left out.
        is_final = parts >= 25 and rest.filter(is_fine)["label"].n_unique() == len(fitter.labels.classes)
        model = fitter.fit(rest, "Training" if is_final else f"Trial run {number + 1}")
        trials.append(_trial(model, held_out))
        if is_final:
            return model, trials
        if sum(len(trial.labels) for trial in trials) >= _ENOUGH_HELD_OUT:
            break
    return fitter.fit(rows, "Training"), trials


def _trial(model: FastModel, rows: pl.DataFrame) -> Trial:
    network_only = FastModel(Contents(model.contents.settings | {"letterless": None}, model.contents.arrays))
    scores = np.log(network_only.probabilities(rows["name"].to_list()), dtype=np.float64)
    return Trial(scores, rows["label"].to_numpy())


def _attested(rows: pl.DataFrame, known: pl.DataFrame | None, labels: Labels) -> pl.DataFrame:
    votes = [(rows, 1.0)] if known is None else [(rows, 1.0), (known, 1.0)]
    if phrases := plain_phrases(lexicon(labels.classes)):
        listed = folded(pl.DataFrame({"name": phrases, "type": OTHER}))
        votes.append((numbered(listed.unique("key", maintain_order=True), labels.classes), PHRASE_VOTES))
    return pl.concat(
        own.select("key", "name", "label", votes=pl.lit(each, pl.Float64)) for own, each in votes
    )
