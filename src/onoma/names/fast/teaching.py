"""Teaching a fast model corrections and new types, without its training data.

The base stays as it is. A small second model learns to shift its scores on the corrections, and to leave them
alone on babble. It is then made as strong as it can be while it changes few answers on other babble.
"""

from collections import Counter
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma._kernels.text import Strings
from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.names.babble import babble
from onoma.names.fast.known_names import EMPTY_TABLE
from onoma.names.fast.model import FastModel
from onoma.names.fast.network import EPOCHS, Examples, Network
from onoma.names.fast.taught import TaughtModel, spread_over
from onoma.names.fast.training import folded, numbered
from onoma.names.labels import coarse, select, spelt_as, trainable_types
from onoma.running import Report
from onoma.text.folding import fold

_BABBLE = 60_000
_BABBLE_DRAWS = 6
_CORRECTION_DRAWS = 200
_MOST_DRAWS = 600_000
_ROWS = 1 << 18
_NEW_TYPE_PRIOR = 0.05
# The accuracy on babble, by the base's own probabilities, that a lesson may cost. A larger one may cost more.
_MOST_HARM = 0.0015
_USUAL_LESSON = 200
_STRONGEST = 1.5  # dropout leaves a lesson timid


def teach(
    base: FastModel | TaughtModel, rows: pl.DataFrame, *, seed: int, threads: int | None, report: Report
) -> TaughtModel:
    report("Preparing", 0, 0)
    rows = folded(rows).with_columns(pl.col("type").replace(spelt_as(base.classes, rows["type"].unique())))
    if rows.is_empty():
        raise InputError("there are no names to teach")
    rows = rows.with_columns(type=_within_coarse_types(base, rows["name"].to_list(), rows["type"].to_list()))
    classes = trainable_types([*base.classes, *rows["type"]])
    rows = numbered(rows, classes).unique(["name", "label"], keep="first", maintain_order=True)
    names, labels = rows["name"].to_list(), rows["label"].to_numpy()
    spread = _spread(base, classes, names, labels)

    others = _unlike(names, fold(babble(_BABBLE, seed)))
    trained_on, held_out = [name for at, name in enumerate(others) if at % 4], others[::4]
    examples = Examples(
        Strings(names + trained_on),
        np.concatenate([labels, np.full(len(trained_on), -1)]),
        np.repeat(
            [min(_CORRECTION_DRAWS, max(_MOST_DRAWS / len(names), _BABBLE_DRAWS)), _BABBLE_DRAWS],
            [len(names), len(trained_on)],
        )
        / EPOCHS,
        spread_over(base.probabilities(names + trained_on), spread),
    )
    network = Network(_ROWS, len(classes), np.random.default_rng(seed))
    network.train(examples, threads, partial(report, "Teaching"))
    lesson = FastModel(
        Contents({"classes": classes, "letterless": None}, network.arrays() | {"known": EMPTY_TABLE})
    )
    most_harm = _MOST_HARM * max(1, len(names) / _USUAL_LESSON) ** 0.5
    lesson = _dosed(lesson, held_out, spread_over(base.probabilities(held_out), spread), most_harm)

    keys, owners = np.unique(rows["key"].to_numpy(), return_inverse=True)
    answers = np.zeros((len(keys), len(classes)), np.float32)
    answers[owners, labels] = 1
    contents = Contents(
        {}, {"spread": spread, "keys": keys, "answers": answers / answers.sum(axis=1)[:, None]}
    )
    contents.add("base", base.contents)
    contents.add("lesson", lesson.contents)
    return TaughtModel(contents)


def _within_coarse_types(base: FastModel | TaughtModel, names: list[str], labels: list[str]) -> pl.Series:
    """A coarse label, as `--min-confidence` writes, means its likeliest fine type and not a rival to them."""
    kinds = {coarse(label).upper() for label in base.classes}
    for label in {own for own in labels if own not in base.classes and own.upper() in kinds}:
        rows, members = [at for at, own in enumerate(labels) if own == label], select(base.classes, [label])
        best = base.probabilities([names[row] for row in rows])[:, members].argmax(axis=1)
        for row, member in zip(rows, best.tolist(), strict=True):
            labels[row] = base.classes[members[member]]
    return pl.Series(labels)


def _spread(
    base: FastModel | TaughtModel, classes: list[str], names: list[str], labels: NDArray[np.int64]
) -> NDArray[np.float32]:
    """A new type starts with a little of the probability of the types that its names have had so far."""
    spread = np.zeros((len(base.classes), len(classes)), np.float32)
    before = base.probabilities(names)
    for at, label in enumerate(classes):
        if label in base.classes:
            spread[base.classes.index(label), at] = 1
        else:
            spread[:, at] = _NEW_TYPE_PRIOR * (before[labels == at].mean(axis=0) + 0.02)
    return spread


def _unlike(corrections: list[str], others: list[str]) -> list[str]:
    """Babble that has a telling word of the corrections would argue against them."""
    taught, usual = (
        Counter(word for name in names for word in set(name.split())) for names in (corrections, others)
    )
    telling = {word for word, count in taught.items() if count > 1 and len(word) > 3 and usual[word] < 50}
    return [name for name in others if name and telling.isdisjoint(name.split())]


def _dosed(lesson: FastModel, names: list[str], before: NDArray[np.float32], most_harm: float) -> FastModel:
    shifts, rows = lesson.probabilities(names), np.arange(len(names))

    def harm(strength: float) -> float:
        return float((before.max(axis=1) - before[rows, (before * shifts**strength).argmax(axis=1)]).mean())

    strength = next(float(own) for own in np.linspace(_STRONGEST, 0, 31) if harm(own) <= most_harm)
    arrays = lesson.contents.arrays
    return lesson.with_arrays(**{name: arrays[name] * strength for name in ("output_weights", "output_bias")})
