"""Teaching a fast model corrections and new types, without its training data.

The base stays as it is, and a table holds the corrected names. A small second model, the adapter, learns to
shift the base's scores on what several corrections have in common, and to leave them alone on pseudo-names.
It is then made as strong as it can be while it changes few answers on other pseudo-names.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma._kernels.name_scoring import name_keys
from onoma._kernels.text import Strings
from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.labels import coarse, select, spelt_as, trainable_types
from onoma.names.fast.model import FastModel
from onoma.names.fast.network import EPOCHS, Examples, Network
from onoma.names.fast.taught import TaughtModel, spelling, spread_over
from onoma.names.fast.training import folded
from onoma.names.pseudo_names import namesakes, numbers, pseudo_names
from onoma.running import Report
from onoma.text.folding import fold, folding

Floats = NDArray[np.float32]
Priors = Callable[[list[str]], Floats]

_ROWS = 1 << 18
_PSEUDO_NAMES = 60_000
_NUMBERS = 1_000
_REHEARSAL_DRAWS = 6
_CORRECTION_DRAWS = 200
_MOST_DRAWS = 600_000

# A feature is learnt only if this many corrections of one type have it, and the faster the more they are.
_LEAST_EVIDENCE = 3
_DAMPING = 10_000
_FROZEN = 1e20
_LEAST_LETTERLESS = 10  # corrections of one type, to lift the base's rule for values with no letters
# A namesake counts for this much of a correction if the base is sure of it, and for next to nothing if not.
_NAMESAKE_WEIGHT = 1.0
_SURENESS_POWER = 4

_FINE_TYPE_FLOOR = 0.003
_SURE_FINE_TYPE = 0.8  # from this probability on, the base's fine type is the answer to a coarse correction
_NEW_TYPE_PRIOR = 0.05
_NAMES_FOR_FULL_PRIOR = 20
# The accuracy on pseudo-names, by the base's probabilities, that the usual corrections may cost.
_MOST_HARM = 0.0012
_USUAL_CORRECTIONS = 200
_STRONGEST = 1.15  # dropout leaves an adapter timid


def teach(
    base: FastModel | TaughtModel, rows: pl.DataFrame, *, seed: int, threads: int | None, report: Report
) -> TaughtModel:
    report("Preparing", 0, 0)
    rows = folded(rows).with_columns(pl.col("type").replace(spelt_as(base.classes, rows["type"].unique())))
    rows = rows.unique(["name", "type"], keep="first", maintain_order=True)
    if rows.is_empty():
        raise InputError("there are no names to teach")
    kinds = {coarse(label).upper() for label in base.classes}
    new_types = [own for own in rows["type"].unique() if own not in base.classes and own.upper() not in kinds]
    classes = trainable_types([*base.classes, *new_types])
    spread = _spread(base, classes, rows)

    def priors(names: list[str]) -> Floats:
        return spread_over(base.probabilities(names), spread)

    evidence, letterless = _evidence(rows, base.letterless)
    network = Network(_ROWS, len(classes), np.random.default_rng(seed))
    if evidence.is_empty():
        adapter = network.model(classes, letterless).rescaled(0)
    else:
        others = _unlike(evidence["name"].to_list(), fold(pseudo_names(_PSEUDO_NAMES, seed)))
        trained_on, held_out = [name for at, name in enumerate(others) if at % 4], others[::4]
        examples = _examples(evidence, classes, new_types, trained_on, priors, seed)
        network.damp(_damping(network, evidence))
        network.train(examples, threads, partial(report, "Teaching"))
        adapter = network.model(classes, letterless)
        most_harm = _MOST_HARM * max(1, len(evidence) / _USUAL_CORRECTIONS) ** 0.5
        adapter = _restrained(adapter, held_out, priors(held_out), most_harm)

    contents = Contents({}, {"spread": spread, **_corrections(base, rows, classes, priors)})
    contents.add("base", base.contents)
    contents.add("lesson", adapter.contents)
    return TaughtModel(contents)


def _spread(base: FastModel | TaughtModel, classes: list[str], rows: pl.DataFrame) -> Floats:
    """A new type starts with a little of the probability of the types that its names have had so far."""
    spread = np.zeros((len(base.classes), len(classes)), np.float32)
    for at, label in enumerate(classes):
        if label in base.classes:
            spread[base.classes.index(label), at] = 1
        else:
            before = base.probabilities(rows.filter(type=label)["name"].to_list())
            prior = _NEW_TYPE_PRIOR * min(1, len(before) / _NAMES_FOR_FULL_PRIOR)
            spread[:, at] = prior * (before.mean(axis=0) + 0.02)
    return spread


def _shares(rows: pl.DataFrame, classes: list[str], priors: Priors) -> Floats:
    """Each row's label as probabilities.

    A coarse label, as `--min-confidence` writes, says nothing of the fine type. The base divides it among
    them, and evenly where it had thought them all unlikely.
    """
    before = priors(rows["name"].to_list())
    shares = np.zeros_like(before)
    for label in rows["type"].unique():
        members = [classes.index(label)] if label in classes else select(classes, [label])
        cells = np.ix_((rows["type"] == label).to_numpy(), members)
        shares[cells] = before[cells] + _FINE_TYPE_FLOOR
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _corrections(
    base: FastModel | TaughtModel, rows: pl.DataFrame, classes: list[str], priors: Priors
) -> dict[str, NDArray[Any]]:
    """The table of corrected names. Those taught earlier are in it too, or this adapter could shift them."""
    named = rows.unique("name", keep="first").sort("name")
    keys = name_keys(folding(), Strings(named["name"]))
    spellings = np.array([*map(spelling, named["name"])], np.uint32)
    answers = np.zeros((len(named), len(classes)), np.float32)
    owners, shares = rows["name"].rank("dense").to_numpy() - 1, _shares(rows, classes, priors)
    np.add.at(answers, owners, shares)
    answers /= answers.sum(axis=1, keepdims=True)
    is_sure = (priors(rows["name"].to_list()) * (shares > 0)).max(axis=1) >= _SURE_FINE_TYPE
    is_coarse = np.ones(len(named), np.uint8)
    is_coarse[owners[is_sure | rows["type"].is_in(classes).to_numpy()]] = 0
    if isinstance(base, TaughtModel):
        earlier = np.zeros((len(base.keys), len(classes)), np.float32)
        earlier[:, [classes.index(label) for label in base.classes]] = base.answers
        keys, spellings = np.concatenate([keys, base.keys]), np.concatenate([spellings, base.spellings])
        answers, is_coarse = np.concatenate([answers, earlier]), np.concatenate([is_coarse, base.is_coarse])
    order = np.argsort(keys, kind="stable")
    table: dict[str, NDArray[Any]] = {"keys": keys, "spellings": spellings, "answers": answers}
    return {name: column[order] for name, column in (table | {"is_coarse": is_coarse}).items()}


def _evidence(rows: pl.DataFrame, letterless: str | None) -> tuple[pl.DataFrame, str | None]:
    """The corrections that may spread, and the type that all other values with no letters keep, if any."""
    has_letters = pl.col("name").str.contains(r"\p{L}")
    exceptions = rows.filter(~has_letters, pl.col("type").ne_missing(letterless))
    if (exceptions["type"].unique_counts() >= _LEAST_LETTERLESS).any():
        letterless = None
    if letterless is not None:
        rows = rows.filter(has_letters)
    return rows.filter(pl.len().over("type") >= _LEAST_EVIDENCE), letterless


def _unlike(corrections: list[str], others: list[str]) -> list[str]:
    """A pseudo-name that has a telling word of the corrections would argue against them."""
    taught, usual = (
        Counter(word for name in names for word in set(name.split())) for names in (corrections, others)
    )
    telling = {word for word, count in taught.items() if count > 1 and len(word) > 3 and usual[word] < 50}
    return [name for name in others if name and telling.isdisjoint(name.split())]


def _examples(
    rows: pl.DataFrame, classes: list[str], new_types: list[str], others: list[str], priors: Priors, seed: int
) -> Examples:
    """The corrections, and names whose answers are to stay.

    Namesakes make a word's corrections outvote what the base knows of it: three firms called John do not,
    and fifty nurseries do. A new type has none, since the base is sure and wrong about all of its names.
    """
    shares = _shares(rows, classes, priors)
    owners, labels = np.nonzero(shares)
    alike = namesakes(rows.filter(~pl.col("type").is_in(new_types))["name"].to_list(), others, seed)
    others = others + numbers(_NUMBERS, seed)
    names = rows["name"].gather(owners).to_list() + alike + others
    before = priors(names)
    sureness = before[len(owners) :][: len(alike)].max(axis=1) ** _SURENESS_POWER
    votes = np.concatenate([shares[owners, labels], _NAMESAKE_WEIGHT * sureness], dtype=float)
    draws = votes * np.clip(_MOST_DRAWS / votes.sum(), _REHEARSAL_DRAWS, _CORRECTION_DRAWS)
    return Examples(
        Strings(names),
        np.concatenate([labels, np.full(len(alike) + len(others), -1)]),
        np.concatenate([draws, np.full(len(others), _REHEARSAL_DRAWS)]) / EPOCHS,
        np.eye(len(classes), dtype=np.float32),
        before,
    )


def _damping(network: Network, rows: pl.DataFrame) -> NDArray[np.float64]:
    counts = np.zeros(_ROWS, np.int64)
    for own in rows.partition_by("type"):
        counts = np.maximum(counts, network.row_counts(own["name"].to_list()))
    surplus = counts - _LEAST_EVIDENCE + 1
    return np.where(surplus > 0, _DAMPING / surplus.clip(1) ** 2, _FROZEN)


def _restrained(adapter: FastModel, names: list[str], before: Floats, most_harm: float) -> FastModel:
    """The adapter at the greatest strength that does no more harm than this."""
    shifts, rows = adapter.probabilities(names), np.arange(len(names))

    def harm(strength: float) -> float:
        return float((before.max(axis=1) - before[rows, (before * shifts**strength).argmax(axis=1)]).mean())

    strengths = np.linspace(_STRONGEST, 0, 24)
    return adapter.rescaled(next(float(own) for own in strengths if harm(own) <= most_harm))
