"""Labellers and a model against a resource, as in Table 5 of Chesney et al. (2017)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from statistics import fmean
from typing import Any

from onoma.evaluation.kappa import cohens_kappa
from onoma.evaluation.spans import Score
from onoma.harvest.audit.sample import Sample
from onoma.harvest.audit.sheets import NO_GUESS, PASSES, Answers
from onoma.labels import coarse, spelt_as
from onoma.names.classifier import NameClassifier


def score_audit(sample: Sample, sheets: Sequence[Answers], model: NameClassifier) -> dict[str, Any]:
    """Plain JSON: the figures of each language, and the disagreements."""
    languages, disagreements = {}, []
    as_in_resource = _resource_types(model.types_, sample.types)
    for language in sorted({answers.lang for answers in sheets}):
        labellers = [answers for answers in sheets if answers.lang == language]
        cases = {case_id: case for case_id, case in sample.cases.items() if case.lang == language}
        predicted = model.rank([case.name for case in cases.values()]).types[:, 0]
        guesses = dict(zip(cases, (as_in_resource.get(label, NO_GUESS) for label in predicted), strict=True))
        languages[language] = {
            "names": len(cases),
            "labellers": {
                answers.sheet: {heading: _score(answers.passes[heading], sample) for heading in PASSES}
                for answers in labellers
            },
            "kappa": {
                heading: _mean_kappa([answers.passes[heading] for answers in labellers]) for heading in PASSES
            },
            "model": _score(guesses, sample),
        }
        for case_id, case in cases.items():
            final = {answers.sheet: answers.passes[PASSES[-1]][case_id] for answers in labellers}
            if kind := _disagreement(set(final.values()), case.types):
                disagreements.append(
                    {**asdict(case), "kind": kind, "answers": final, "model": guesses[case_id]}
                )
    return {"languages": languages, "disagreements": disagreements}


def _resource_types(classes: Sequence[str], types: Sequence[str]) -> dict[str, str]:
    """A resource may spell the model's types in another case, or have ORG where the model has ORG-CO."""
    known = spelt_as(types, [*classes, *map(coarse, classes)])
    return {label: known.get(label) or known.get(coarse(label), label) for label in classes}


def _score(answers: Mapping[str, str], sample: Sample) -> dict[str, float]:
    """Any of a name's types is right. No guess costs recall, but not precision."""
    right = sum(answer in sample.cases[case_id].types for case_id, answer in answers.items())
    return Score(right, sum(answer != NO_GUESS for answer in answers.values()), len(answers)).as_dict()


def _mean_kappa(labellers: Sequence[Mapping[str, str]]) -> float | None:
    """No guess is an answer like the others."""
    tallies = (
        Counter((answer, second[case_id]) for case_id, answer in first.items())
        for first, second in combinations(labellers, 2)
    )
    kappas = [kappa for kappa in map(cohens_kappa, tallies) if kappa is not None]
    return fmean(kappas) if kappas else None


def _disagreement(answers: set[str], types: Sequence[str]) -> str | None:
    if len(answers) > 1:
        return "labellers differ"
    if answers == {NO_GUESS}:
        return "no guess"
    return None if answers <= set(types) else "resource differs"
