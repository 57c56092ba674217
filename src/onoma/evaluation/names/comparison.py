"""Methods under cross-validation, trained for each language or for all at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from onoma.errors import InputError, OptionError
from onoma.evaluation.checkpoints import checkpoints, fingerprint, start_step
from onoma.evaluation.names.cases import Cases, score_cases, score_model
from onoma.evaluation.names.metrics import MIN_CASES, Summary, summarise
from onoma.evaluation.names.selection import Selection
from onoma.evaluation.names.splits import PROTOCOLS, Split, sample_entities, split, with_groups
from onoma.labels import chosen_types, trainable_types
from onoma.names.classifier import NameClassifier, check_method
from onoma.names.papers import NoTermsError
from onoma.running import Report, no_report

TRAININGS = ("dependent", "independent")


@dataclass(frozen=True)
class Experiment:
    """Every method is run with every kind of training under every protocol, on the same splits."""

    methods: Sequence[str] = ("svm-token", "svm-char")
    trainings: Sequence[str] = TRAININGS
    protocols: Sequence[str] = ("entity",)
    folds: int = 10
    types: Sequence[str] | None = None
    languages: Sequence[str] | None = None
    sample: int | None = None
    multiword: bool = False
    deduplicate: bool = False
    zero_digits: bool = False
    min_cases: int = MIN_CASES
    seed: int = 0

    def __post_init__(self) -> None:
        for method in self.methods:
            check_method(method)
        for given, known in ((self.trainings, TRAININGS), (self.protocols, PROTOCOLS)):
            if unknown := [value for value in given if value not in known]:
                raise OptionError(f"{unknown[0]!r} is not one of {', '.join(known)}")
        if self.folds < 1:
            raise InputError(f"folds is {self.folds}: it must be 1 or more")


def compare_names(
    rows: pl.DataFrame,
    experiment: Experiment,
    *,
    work: str | Path | None = None,
    threads: int | None = None,
    report: Report = no_report,
) -> Summary:
    """Run on a table that `onoma.names.labelled` has made. See `checkpoints` for `work` and for resuming."""
    selection = _selected(rows, experiment)
    rows = with_groups(selection.rows)
    if experiment.sample is not None:
        rows = sample_entities(rows, experiment.sample, experiment.seed)
    classes = trainable_types(rows["type"].unique())
    if "entity" in experiment.protocols and rows["group"].n_unique() < 2:
        raise InputError("all the names have one entity: give each thing its own, or remove that column")
    # In a single language the two kinds of training are the same.
    trainings = experiment.trainings if rows["lang"].n_unique() > 1 else experiment.trainings[-1:]
    plans = list(dict.fromkeys(product(experiment.protocols, experiment.methods, trainings)))
    settings = {name: getattr(experiment, name) for name in ("seed", "deduplicate", "zero_digits")}
    runs = []
    data = fingerprint(block.write_csv() for block in rows.iter_slices(100_000))
    with checkpoints(["names", data, settings], work) as store:
        for number, (protocol, method, training) in enumerate(plans):
            classifier = NameClassifier(method, threads=threads, **settings)
            outcomes = []
            for fold in range(experiment.folds):
                whole = split(rows, protocol, experiment.seed, fold)
                parts = whole.by_language() if training == "dependent" else {"all": whole.pooled()}
                done = (number * experiment.folds + fold) * len(whole.test)
                for lang, part in parts.items():
                    stage = f"{method}, {training}, {protocol} protocol, fold {fold + 1}"
                    total = len(plans) * experiment.folds * len(whole.test)
                    progress = start_step(report, stage, done, len(part.test), total)
                    run = partial(_outcomes, classifier, part, classes, progress)
                    found = store.table([protocol, method, training, fold, lang], run)
                    outcomes.append(found.with_columns(fold=fold))
                    done += len(part.test)
            summary = summarise(pl.concat(outcomes), experiment.min_cases)
            runs.append({"protocol": protocol, "method": method, "training": training} | summary)
    described: Summary = {"experiment": asdict(experiment), "rows": len(rows), "left_out": selection.left_out}
    described["may_share_translations"] = rows["lang"].n_unique() > 1 and rows["entity"].is_null().all()
    return described | {"steps_resumed": store.resumed, "runs": runs}


def _selected(rows: pl.DataFrame, experiment: Experiment) -> Selection:
    selection, labels = Selection(rows), rows["type"].unique().sort().to_list()
    selection.keep_types(labels if experiment.types is None else chosen_types(labels, experiment.types))
    if experiment.languages is not None:
        selection.keep_languages(experiment.languages)
    if experiment.multiword:
        selection.keep_multiword()
    return selection


def _outcomes(classifier: NameClassifier, part: Split, classes: list[str], report: Report) -> pl.DataFrame:
    cases = Cases.of(part.test, classes)
    if part.train["type"].n_unique() > 1:
        with suppress(NoTermsError):
            classifier.fit_table(part.train.drop("key", "group"), report=report)
            return score_model(classifier, cases, {label: label for label in classes})
    # A tiny language still counts, with the only answer that it can give: the shares of its types.
    counts = [float((part.train["type"] == label).sum()) for label in classes]
    shares = np.tile(counts, (len(cases.names), 1)) / max(len(part.train), 1)
    return score_cases(cases, shares, shares)
