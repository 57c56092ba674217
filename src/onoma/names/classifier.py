"""The public face of the name models."""

import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from onoma.columns import as_list, as_texts
from onoma.errors import InputError, OptionError
from onoma.forking import fork_safe
from onoma.formats.model_file import SHIPPED, Contents, UnknownPartError, load_model, save_model
from onoma.labels import coarse
from onoma.large.loading import large_model
from onoma.names.adapting import NameSample, TypeMix, probe_names
from onoma.names.batches import Score, Store, score_batches
from onoma.names.cascade import Cascade
from onoma.names.estimator import Estimator, NumericLabels, accuracy, not_fitted
from onoma.names.fast.model import FastModel
from onoma.names.fast.taught import TaughtModel, restore
from onoma.names.papers import PAPER_METHODS, require_libraries
from onoma.names.papers.preprocessing import prepared
from onoma.names.ranking import ListedNames, Ranker, Ranking, check_name_list, first_choices
from onoma.names.segmentation import segmenter
from onoma.running import Report, no_report

if TYPE_CHECKING:
    import polars as pl

    from onoma.names.papers.model import PaperModel

METHODS = ("fast", *PAPER_METHODS)
_PREPROCESSING = ("multiword", "deduplicate", "zero_digits")
_KIND = "names"


class Prediction(NamedTuple):
    """A name's type, and the probability that it is right. Both are None when there is no answer."""

    type: str | None
    confidence: float | None


class NameClassifier(Estimator):
    """Tells the type of a name with no context. It follows scikit-learn's conventions.

    `NameClassifier.load()` gives the shipped model, and `NameClassifier()` an empty one to `fit`.

    `threads` limits the cores that it uses, and never changes a result. The papers' preprocessing is off
    unless asked for: `multiword` trains on multi-word names only, `deduplicate` on each name once a type,
    and `zero_digits` reads every digit as 0, in training and in prediction.
    """

    model_: "FastModel | TaughtModel | PaperModel"
    _numeric: NumericLabels | None = None
    _large = False

    def __init__(
        self,
        method: str = "fast",
        *,
        seed: int = 0,
        threads: int | None = None,
        multiword: bool = False,
        deduplicate: bool = False,
        zero_digits: bool = False,
    ) -> None:
        self.method = method
        self.multiword = multiword
        self.deduplicate = deduplicate
        self.zero_digits = zero_digits
        self.seed = seed
        self.threads = threads

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        *,
        threads: int | None = None,
        large: bool = False,
        report: Report = no_report,
    ) -> Self:
        """Open the model at `path`, or the shipped one.

        With `large`, the large model is downloaded if it is not in the cache, and is asked about
        doubtful names.
        """
        path = SHIPPED / "names.model" if path is None else path
        classifier = load_model(path, _KIND, lambda contents: cls._of(contents, threads))
        if large:
            large_model(may_download=True, report=report)
        return classifier.using_large(large)

    @property
    def large(self) -> bool:
        """Whether it asks the large model about doubtful names."""
        return self._large

    def using_large(self, large: bool) -> Self:
        """Give a copy that does or does not ask the large model, which must then be in the cache."""
        if large:
            Cascade(large_model(may_download=False), self._fitted().classes)  # it may refuse the types
        other = copy.copy(self)
        other._large = large
        return other

    @classmethod
    def _of(cls, contents: Contents, threads: int | None) -> Self:
        contents.refuse_unknown("method", "seed", "model", "numbers", *_PREPROCESSING)
        method = contents.settings["method"]
        if method not in METHODS:
            raise UnknownPartError(f"the method {method!r}")
        steps = {step: bool(contents.settings.get(step)) for step in _PREPROCESSING}
        classifier = cls(method, seed=contents.settings["seed"], threads=threads, **steps)
        if method == "fast":
            classifier.model_ = restore(contents.part("model"))
        else:
            require_libraries(method, training=False)
            from onoma.names.papers.model import PaperModel

            classifier.model_ = PaperModel(method, contents.part("model"))
        if "numbers" in contents.settings:
            classifier._numeric = NumericLabels.restore(
                contents.settings["numbers"], classifier.model_.classes
            )
        return classifier

    def save(self, path: str | Path) -> None:
        """Write the model to one file, for `load` and `--model`."""
        steps = {step: True for step in _PREPROCESSING if getattr(self, step)}
        contents = Contents({"method": self.method, "seed": self.seed, **steps})
        if self._numeric:
            contents.settings["numbers"] = self._numeric.saved()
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
        known: tuple[Iterable[Any], Iterable[Any]] | None = None,
        report: Report = no_report,
    ) -> Self:
        """Learn from names and their types. A name with several types is repeated, or given a list of them.

        `dev` is a pair of other names and types on which to calibrate; without it, some are held out.
        `known` is a pair of names and types to remember without learning from their spelling.
        The papers' methods take neither.
        """
        tables = map(_as_lists, ((names, types, langs, entities), dev, known))
        vars(self).update(vars(self._fit_lists(*tables, report=report)))  # in a fork, a copy was fitted
        return self

    @fork_safe
    def _fit_lists(
        self, training: list[Any], dev: list[Any], known: list[Any], *, report: Report = no_report
    ) -> Self:
        from onoma.names.labelled import labelled_names

        rows = labelled_names(*training)
        dev_rows, known_rows = (labelled_names(*own) if own else None for own in (dev, known))
        self.fit_table(rows, dev=dev_rows, known=known_rows, report=report)
        self._numeric = NumericLabels.of(training[1], self.model_.classes)
        return self

    def fit_table(
        self,
        rows: "pl.DataFrame",
        *,
        dev: "pl.DataFrame | None" = None,
        known: "pl.DataFrame | None" = None,
        report: Report = no_report,
    ) -> Self:
        """Learn from a table that `onoma.names.labelled` has made."""
        check_method(self.method)
        steps = {step: getattr(self, step) for step in _PREPROCESSING}
        rows = prepared(rows, **steps)
        if self.multiword and rows.is_empty():
            raise InputError("there are no multi-word names to train on: turn the multi-word filter off")
        if self.method == "fast":
            from onoma.names.fast.training import train

            dev, known = (None if own is None else prepared(own, **steps) for own in (dev, known))
            self.model_ = train(rows, dev, known=known, seed=self.seed, threads=self.threads, report=report)
        elif dev is not None:
            raise InputError(f"{self.method} is not calibrated and has no use for dev names: leave them out")
        elif known is not None:
            raise InputError(f"{self.method} has no table of known names: add them to the training names")
        else:
            from onoma.names.papers import model

            names, types = rows["name"].to_list(), rows["type"].to_list()
            self.model_ = model.train(self.method, names, types, seed=self.seed, report=report)
        self._numeric = None
        return self

    def teach(self, names: Iterable[Any], types: Iterable[Any], *, report: Report = no_report) -> Self:
        """A copy that also knows these names and is readier for similar ones. The types may be new."""
        return self._teach_lists(as_list(names), as_list(types), report=report)

    @fork_safe
    def _teach_lists(self, names: list[Any], types: list[Any], *, report: Report = no_report) -> Self:
        from onoma.names.labelled import labelled_names

        taught = self.teach_table(labelled_names(names, types), report=report)
        taught._numeric = NumericLabels.of(types, taught.model_.classes, self._numeric)
        return taught

    def teach_table(self, rows: "pl.DataFrame", *, report: Report = no_report) -> Self:
        from onoma.names.fast.teaching import teach

        base, taught = self._fitted(), copy.copy(self)
        if not isinstance(base, FastModel | TaughtModel):
            raise InputError(f"only a fast model can be taught, and this one is {self.method}")
        rows = prepared(rows, multiword=False, deduplicate=False, zero_digits=self.zero_digits)
        taught.model_ = teach(base, rows, seed=self.seed, threads=self.threads, report=report)
        taught._numeric = NumericLabels.of([], taught.model_.classes, self._numeric)
        return taught

    @property
    def classes_(self) -> NDArray[Any]:
        """The model's types, in the order of the columns of `predict_proba`."""
        return self._numeric.classes if self._numeric else np.array(self._fitted().classes, object)

    @property
    def types_(self) -> list[str]:
        """The text of each of `classes_`, which is what `classify` and `rank` give."""
        types = self._fitted().classes
        return [types[at] for at in self._numeric.order] if self._numeric else list(types)

    def predict(self, names: Iterable[Any]) -> NDArray[Any]:
        """The likeliest type of each name; None for an empty one. A name taught a coarse type has that."""
        model, cells = self._fitted(), as_list(names)
        best = np.empty(len(cells), np.intp)

        def store(rows: slice, probabilities: NDArray[np.float32]) -> None:
            best[rows] = first_choices(probabilities)

        self._each_answer(cells, store)
        types = np.array([*model.classes, None], object).take(best)
        for row in np.flatnonzero(self._taught_coarse(cells)):
            types[row] = types[row] and coarse(types[row])
        return self._numeric.numbers_of(types) if self._numeric else types

    def score(
        self, names: Iterable[Any], types: Iterable[Any], sample_weight: Iterable[float] | None = None
    ) -> float:
        """Accuracy on the names that are not empty. No guess counts as wrong."""
        cells = as_list(names)
        return accuracy(cells, self.predict(cells), types, sample_weight)

    def predict_proba(self, names: Iterable[Any]) -> NDArray[np.float32]:
        """Probabilities: a row for each name and a column for each of `classes_`. An empty name has zeros."""
        return self._matrix(as_list(names), self._each_answer)

    def decision_function(self, names: Iterable[Any]) -> NDArray[np.float32]:
        """`type_scores`, but of two types only the second's lead over the first, as scikit-learn expects."""
        scores = self.type_scores(names)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def type_scores(self, names: Iterable[Any]) -> NDArray[np.float32]:
        """As `predict_proba`, but the method's own scores: cosines, an SVM's votes, or probabilities."""
        model = self._fitted()
        if isinstance(model, FastModel | TaughtModel) or self._large:
            return self.predict_proba(names)
        return self._matrix(as_list(names), lambda cells, store: self._each_batch(cells, model.scores, store))

    def rank(
        self,
        names: Iterable[Any],
        top: int = 1,
        types: Sequence[str] | None = None,
        min_confidence: float = 0.0,
        *,
        adapt: bool | TypeMix = False,
        name_list: ListedNames | None = None,
        report: Report = no_report,
    ) -> Ranking:
        """The `top` likeliest types of each name, among `types` (fine or coarse) if those are given.

        - With `types`, a value that is plainly no name gets None, unless OTHER is among them.
        - A first answer under `min_confidence` becomes its coarse type if that reaches it, or else None.
        - `adapt` takes the names for one column, and leans towards the types that the others have. For a
          column that comes in parts, give it what `estimate_mix` found.
        - A name in `name_list` gets its listed type with confidence 1, whatever the other options say.
        """
        check_name_list(name_list)
        cells = as_list(names)
        mix = adapt if isinstance(adapt, TypeMix) else self.estimate_mix(cells, types) if adapt else None
        ranker = Ranker(self._fitted().classes, top, types, min_confidence, mix)
        is_coarse, shape = self._taught_coarse(cells), (len(cells), ranker.top)
        ranking = Ranking(np.empty(shape, object), np.empty(shape, np.float32))

        # Without the large model it is over too soon to watch.
        show = functools.partial(report if self._large else no_report, f"Typing {len(cells):,} names")

        def store(rows: slice, probabilities: NDArray[np.float32]) -> None:
            ranking.types[rows], ranking.confidences[rows] = ranker(probabilities, is_coarse[rows])
            show(min(rows.stop, len(cells)), len(cells))

        show(0, len(cells))
        self._each_answer(cells, store)
        if name_list is not None:
            ranking.overrule(name_list.types_of(as_texts(cells)))
        return ranking

    def estimate_mix(self, names: Iterable[Any], types: Sequence[str] | None = None) -> TypeMix:
        """The share of each type among a column's distinct names, and the weights by which `rank` adapts."""
        model, cells = self._fitted(), NameSample(names).names
        ranker, count = Ranker(model.classes, 1, types, 0), len(cells)
        cells += probe_names()
        probabilities = np.empty((len(cells), len(model.classes)), np.float32)
        self._each_batch(cells, self._probabilities(), probabilities.__setitem__)
        return ranker.estimate_mix(probabilities[:count], probabilities[count:])

    def classify(
        self,
        names: Iterable[Any],
        *,
        types: Sequence[str] | None = None,
        min_confidence: float = 0.0,
        adapt: bool | TypeMix = False,
        name_list: ListedNames | None = None,
    ) -> list[Prediction]:
        """The first answers of `rank`, as plain Python values."""
        ranking = self.rank(names, 1, types, min_confidence, adapt=adapt, name_list=name_list)
        return [
            Prediction(label, None if label is None else confidence)
            for label, confidence in zip(ranking.types[:, 0], ranking.confidences[:, 0].tolist(), strict=True)
        ]

    def _taught_coarse(self, cells: list[Any]) -> NDArray[np.bool_]:
        model, marks = self._fitted(), np.zeros(len(cells), bool)
        if isinstance(model, TaughtModel) and model.is_coarse.any():
            self._each_batch(cells, model.coarse_marks, marks.__setitem__)
        return marks

    def _matrix(self, cells: list[Any], fill: Callable[[list[Any], Store], None]) -> NDArray[np.float32]:
        result = np.empty((len(cells), len(self.classes_)), np.float32)
        fill(cells, result.__setitem__)
        return result[:, self._numeric.order] if self._numeric else result

    def _each_answer(self, cells: list[Any], store: Store) -> None:
        model = self._fitted()
        if not self._large:
            return self._each_batch(cells, self._probabilities(), store)
        # The large model takes nearly all of the time, and shares out each batch among the threads itself.
        score = Cascade(large_model(may_download=False), model.classes).refining(
            self._probabilities(), self.threads
        )
        return score_batches(cells, score, store, zero_digits=self.zero_digits, threads=1)

    def _probabilities(self) -> Score:
        """Give the function that scores names. The papers' methods stay as published, and split none."""
        model = self._fitted()
        if self.method == "fast" and (splitting := segmenter(tuple(model.classes))):
            return functools.partial(splitting.probabilities, model.probabilities)
        return model.probabilities

    def _each_batch(self, cells: list[Any], score: Score, store: Store) -> None:
        score_batches(cells, score, store, zero_digits=self.zero_digits, threads=self.threads)

    def _fitted(self) -> "FastModel | TaughtModel | PaperModel":
        if not hasattr(self, "model_"):
            raise not_fitted("this classifier has no model: call fit, or use NameClassifier.load()")
        return self.model_


def _as_lists(columns: Iterable[Iterable[Any] | None] | None) -> list[Any]:
    """Turn columns of any library into lists, which can cross to another process."""
    return [None if own is None else as_list(own) for own in (() if columns is None else columns)]


def check_method(method: str) -> None:
    """Refuse a method that cannot be trained here."""
    if method not in METHODS:
        raise OptionError(f"unknown method {method!r}: the methods are {', '.join(METHODS)}")
    require_libraries(method, training=True)


@functools.cache
def shipped_classifier() -> NameClassifier:
    return NameClassifier.load()


Model: TypeAlias = NameClassifier | str | Path | None
"""A loaded name model, the path of one, or None for the shipped one."""


def as_classifier(model: Model, *, large: bool = False, threads: int | None = None) -> NameClassifier:
    """Give the classifier that the argument `model` stands for. A loaded one is left as it is."""
    if isinstance(model, str | Path):
        return NameClassifier.load(model, threads=threads, large=large)
    if model is None:
        model = shipped_classifier()
    elif not isinstance(model, NameClassifier):
        raise TypeError(f"model takes a NameClassifier or its path, not {type(model).__name__}")
    if large and not model.large:
        large_model(may_download=True)
        model = model.using_large(True)
    if threads is not None:
        model = copy.copy(model)
        model.threads = threads
    return model


def classify(
    names: Iterable[Any],
    *,
    model: Model = None,
    types: Sequence[str] | None = None,
    min_confidence: float = 0.0,
    adapt: bool | TypeMix = False,
    name_list: ListedNames | None = None,
    large: bool = False,
    threads: int | None = None,
) -> list[Prediction]:
    """Tell the type of each name.

    `names` is a list or a data frame's column, even for one name. `model` is a `NameClassifier` or the path
    of one, and by default the shipped one. The other options are those of `NameClassifier.rank` and
    `NameClassifier.load`.
    """
    return as_classifier(model, large=large, threads=threads).classify(
        names, types=types, min_confidence=min_confidence, adapt=adapt, name_list=name_list
    )
