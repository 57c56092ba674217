"""What the classifier takes the names of some documents, and their words, for."""

from collections.abc import Iterable

import numpy as np

from onoma.labels import coarse
from onoma.names.classifier import shipped_classifier


class Opinions:
    """Asks about each text once. A call costs as much as a hundred texts do, so it pays to `ask` ahead."""

    def __init__(self) -> None:
        self._answers: dict[str, tuple[str, float]] = {}

    def ask(self, texts: Iterable[str]) -> None:
        """Note the coarse type of each text's likeliest type, with its probability."""
        if new := list(set(texts).difference(self._answers)):
            chances = shipped_classifier().predict_proba(new)
            kinds = np.array(list(map(coarse, shipped_classifier().types_)))
            best = kinds[chances.argmax(axis=1)]
            totals = (chances * (kinds == best[:, None])).sum(axis=1)
            self._answers.update(zip(new, zip(best.tolist(), totals.tolist(), strict=True), strict=True))

    def sure_of(self, texts: Iterable[str], types: tuple[str, ...], least: float) -> set[str]:
        """Give the texts of which the classifier is sure enough that they have one of these coarse types."""
        self.ask(texts := list(texts))
        return {own for own in texts if self._answers[own][0] in types and self._answers[own][1] >= least}
