"""Sets of features under cross-validation: the tagger paper's ablation."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import polars as pl

from onoma.errors import InputError
from onoma.evaluation.checkpoints import checkpoints, fingerprint, start_step
from onoma.evaluation.spans import Score, score_spans
from onoma.evaluation.tagger.evaluation import keep_types, level_tags
from onoma.evaluation.tagger.folds import PROTOCOLS, make_folds, training_part
from onoma.formats.corpora import Corpus, Sentence
from onoma.labels import chosen_types
from onoma.running import Report, no_report
from onoma.tagging.feature_sets import groups_of
from onoma.tagging.tagger import Tagger
from onoma.tagging.training import EPOCHS

ABLATION = ("words", "words,affixes", "words,affixes,first", "paper", "paper,knowledge", "default")
_COUNTS = ("correct", "predicted", "support")
_STEPS_IN_FOLD = 100


@dataclass(frozen=True)
class Experiment:
    """Every set of features is run on the same folds. `pos` is as for `Tagger`."""

    feature_sets: Sequence[str] = ABLATION
    folds: int = 10
    types: Sequence[str] | None = None
    sample: int | None = None
    pos: bool | None = None
    epochs: int = EPOCHS
    seed: int = 0
    protocol: str = "distinct"

    def __post_init__(self) -> None:
        for features in self.feature_sets:
            groups_of(features)
        if self.protocol not in PROTOCOLS:
            raise InputError(f"{self.protocol!r} is not one of {', '.join(PROTOCOLS)}")
        if self.folds < 2:
            raise InputError(f"folds is {self.folds}: it must be 2 or more")


def compare_taggers(
    corpus: Corpus,
    experiment: Experiment,
    *,
    work: str | Path | None = None,
    threads: int | None = None,
    report: Report = no_report,
) -> dict[str, Any]:
    """Train and score on the outer level. See `checkpoints` for `work` and for resuming."""
    corpus = Corpus([replace(sentence, tags=sentence.tags[:1]) for sentence in corpus.sentences])
    if experiment.types is not None:
        corpus = keep_types(corpus, chosen_types(corpus.types(), experiment.types))
    folds = make_folds(corpus, experiment.folds, experiment.sample, experiment.seed, experiment.protocol)
    # Settled for the whole corpus, or folds could differ where only some of its files have PoS tags.
    has_pos = corpus.reads_pos(experiment.pos)
    runs, whole = [], len(experiment.feature_sets) * len(folds) * _STEPS_IN_FOLD
    data = fingerprint(
        json.dumps([number, sentence.tokens, sentence.tags, sentence.pos, sentence.starts_document])
        for number, fold in enumerate(folds)
        for sentence in fold
    )
    with checkpoints(["tagger", data, experiment.epochs, experiment.seed], work) as store:
        for number, features in enumerate(experiment.feature_sets):
            groups = groups_of(features)
            pos = has_pos and (experiment.pos or groups != groups_of("default"))
            tagger = Tagger(
                features, pos=pos, epochs=experiment.epochs, seed=experiment.seed, threads=threads
            )
            counts = []
            for fold in range(len(folds)):
                stage = f"{features}, fold {fold + 1} of {len(folds)}"
                done = (number * len(folds) + fold) * _STEPS_IN_FOLD
                progress = start_step(report, stage, done, _STEPS_IN_FOLD, whole)
                run = partial(_counts, tagger, folds, fold, experiment.protocol, progress)
                counts.append(store.table([experiment.protocol, groups, pos, fold], run))
            runs.append({"features": features, "pos": "corpus" if pos else "induced"} | _summary(counts))
    return {
        "experiment": asdict(experiment),
        "sentences": sum(map(len, folds)),
        "tokens": sum(len(sentence.tokens) for fold in folds for sentence in fold),
        "steps_resumed": store.resumed,
        "runs": runs,
    }


def _counts(
    tagger: Tagger, folds: Sequence[list[Sentence]], held_out: int, protocol: str, report: Report
) -> pl.DataFrame:
    """`fit` mines the patterns and induces the classes, so neither has seen the fold that is held out."""
    training, test = training_part(folds, held_out, protocol), Corpus(folds[held_out])
    answers = tagger.fit(training, report=report).tag_corpus(test)
    scores = score_spans(level_tags(test, 0), (levels[0] for levels in answers))
    rows = [{"type": kind, **asdict(score)} for kind, score in scores.by_type.items()]
    return pl.DataFrame(rows, {"type": pl.String, **dict.fromkeys(_COUNTS, pl.Int64)})


def _summary(counts: Sequence[pl.DataFrame]) -> dict[str, Any]:
    by_fold = [Score(*fold.select(_COUNTS).sum().row(0)) for fold in counts]
    # A fold with no names and no answers has no F1, and 0 would pull the mean down.
    scored = [score for score in by_fold if score.support or score.predicted]
    pooled = pl.concat(counts).group_by("type").sum().sort("type")
    return {
        **{rate: fmean(getattr(score, rate) for score in scored) for rate in ("precision", "recall", "f1")},
        "f1_deviation": stdev(score.f1 for score in scored) if len(scored) > 1 else None,
        "by_fold": [score.as_dict() for score in by_fold],
        "by_type": {kind: Score(*totals).as_dict() for kind, *totals in pooled.iter_rows()},
    }
