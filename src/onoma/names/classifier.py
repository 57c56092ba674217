"""The public face of the name models."""

import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from onoma.errors import InputError, OnomaError
from onoma.formats.model_file import SHIPPED, Contents, load_model, save_model
from onoma.names.columns import as_list, as_texts
from onoma.names.fast.model import FastModel
from onoma.names.ranking import Ranker, Ranking
from onoma.running import Report, no_report, workers

if TYPE_CHECKING:
    import polars as pl

METHODS = ("fast",)
_KIND = "names"
_BATCH = 4096


class Prediction(NamedTuple):
    """Both fields are None when there is no answer."""

    type: str | None
    confidence: float | None


class NameClassifier:
    """Tells the type of a name with no context. It follows scikit-learn's conventions.

    `threads` limits the cores that it uses, and never changes a result.
    """

    def __init__(self, method: str = "fast", *, seed: int = 0, threads: int | None = None) -> None:
        self.method = method
        self.seed = seed
        self.threads = threads

    @classmethod
    def load(cls, path: str | Path | None = None, *, threads: int | None = None) -> Self:
        """The model at `path`, or the shipped one."""
        path = SHIPPED / "names.model" if path is None else path
        return load_model(path, _KIND, lambda contents: cls._of(contents, threads))

    @classmethod
    def _of(cls, contents: Contents, threads: int | None) -> Self:
        classifier = cls(contents.settings["method"], seed=contents.settings["seed"], threads=threads)
        classifier.model_ = FastModel(contents.part("model"))
        return classifier

    def save(self, path: str | Path) -> None:
        contents = Contents({"method": self.method, "seed": self.seed})
        contents.add("model", self._fitted().contents)
        save_model(path, _KIND, contents)

    def fit(
        self,
        names: Iterable[Any],
        types: Iterable[Any],
        *,
        langs: Iterable[Any] | None = None,
        entities: Iterable[Any] | None = None,
        dev: tuple[Iterable[Any], Iterable[Any]] | None = None,
        report: Report = no_report,
    ) -> Self:
        """Learn from names and their types. A name with several types is repeated, or given a list of them.

        `dev` is a pair of other names and types on which to calibrate; without it, some are held out.
        """
        from onoma.names.labelled import labelled_names

        rows = labelled_names(names, types, langs, entities)
        return self.fit_table(rows, dev=None if dev is None else labelled_names(*dev), report=report)

    def fit_table(
        self, rows: "pl.DataFrame", *, dev: "pl.DataFrame | None" = None, report: Report = no_report
    ) -> Self:
        """Learn from a table that `onoma.names.labelled` has made."""
        from onoma.names.fast.training import train

        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method!r}: the methods are {', '.join(METHODS)}")
        self.model_ = train(rows, dev, seed=self.seed, threads=self.threads, report=report)
        return self

    @property
    def classes_(self) -> NDArray[np.object_]:
        return np.array(self._fitted().classes, object)

    def predict(self, names: Iterable[Any]) -> NDArray[np.object_]:
        """The likeliest type of each name; None for an empty one."""
        return self.rank(names).types[:, 0]

    def predict_proba(self, names: Iterable[Any]) -> NDArray[np.float32]:
        """A row for each name, in the order of `classes_`; zeros for an empty name."""
        cells = as_list(names)
        result = np.empty((len(cells), len(self.classes_)), np.float32)
        self._each_batch(cells, result.__setitem__)
        return result

    def rank(
        self,
        names: Iterable[Any],
        top: int = 1,
        types: Sequence[str] | None = None,
        min_confidence: float = 0.0,
    ) -> Ranking:
        """The `top` likeliest types of each name, among `types` (fine or coarse) if those are given.

        A first answer under `min_confidence` becomes its coarse type if that reaches it, or else None.
        """
        ranker = Ranker(self._fitted().classes, top, types, min_confidence)
        cells = as_list(names)
        shape = (len(cells), ranker.top)
        ranking = Ranking(np.empty(shape, object), np.empty(shape, np.float32))

        def store(rows: slice, probabilities: NDArray[np.float32]) -> None:
            ranking.types[rows], ranking.confidences[rows] = ranker(probabilities)

        self._each_batch(cells, store)
        return ranking

    def classify(
        self, names: Iterable[Any], *, types: Sequence[str] | None = None, min_confidence: float = 0.0
    ) -> list[Prediction]:
        """The first answers of `rank`, as plain Python values."""
        ranking = self.rank(names, 1, types, min_confidence)
        return [
            Prediction(label, None if label is None else confidence)
            for label, confidence in zip(ranking.types[:, 0], ranking.confidences[:, 0].tolist(), strict=True)
        ]

    def _each_batch(self, cells: list[Any], store: Callable[[slice, NDArray[np.float32]], None]) -> None:
        model = self._fitted()

        def answer(start: int) -> None:
            rows = slice(start, start + _BATCH)
            try:
                probabilities = model.probabilities(cells[rows])
            except TypeError:  # looking first would slow the usual case, in which all are strings
                probabilities = model.probabilities(as_texts(cells[rows]))
            store(rows, probabilities)

        starts = range(0, len(cells), _BATCH)
        with workers(self.threads, len(starts)) as each:
            list(each(answer, starts))

    def _fitted(self) -> FastModel:
        if not hasattr(self, "model_"):
            raise NotFittedError("this classifier has no model: call fit, or use NameClassifier.load()")
        return self.model_


class NotFittedError(OnomaError, ValueError, AttributeError):
    """An AttributeError too, so that `hasattr(classifier, "classes_")` works."""


@functools.cache
def shipped_classifier() -> NameClassifier:
    return NameClassifier.load()


def classify(
    names: Iterable[Any], *, types: Sequence[str] | None = None, min_confidence: float = 0.0
) -> list[Prediction]:
    """The type of each name, by the shipped model. The options are those of `NameClassifier.rank`."""
    return shipped_classifier().classify(names, types=types, min_confidence=min_confidence)
