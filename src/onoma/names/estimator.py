"""What scikit-learn asks of a classifier, without importing it."""

import inspect
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from onoma.errors import InputError
from onoma.names.columns import as_list, as_texts
from onoma.text.folding import fold


class Estimator:
    """The settings are the constructor's arguments, kept under the same names."""

    _estimator_type = "classifier"  # read by scikit-learn before 1.6

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(settings.keys() - known):
            raise InputError(f"unknown setting {unknown[0]!r}: the settings are {', '.join(known)}")
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        settings = self.get_params().items()
        changed = [f"{name}={value!r}" for name, value in settings if value != parameters[name].default]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )


class NumericLabels:
    """Labels given as numbers or booleans. A model holds their text, in which 10 comes before 2."""

    def __init__(self, numbers: Iterable[Any], classes: Sequence[str]) -> None:
        by_text = {str(number): number for number in numbers}
        self._by_text = {text: by_text[text] for text in classes}
        self.order = np.argsort(list(self._by_text.values()))
        self.classes = np.array(list(self._by_text.values()))[self.order]

    @classmethod
    def of(cls, labels: list[Any], classes: Sequence[str]) -> Self | None:
        """None unless all the labels are numbers, nulls aside."""
        if any(isinstance(label, str | list | tuple | set) for label in labels):
            return None
        given = [label for label, text in zip(labels, as_texts(labels), strict=True) if text is not None]
        is_numeric = all(isinstance(label, Real | np.bool_) for label in given)
        return cls(given, classes) if is_numeric and set(classes) <= set(map(str, given)) else None

    def restore(self, texts: NDArray[np.object_]) -> NDArray[Any]:
        numbers = [self._by_text.get(text) for text in texts]
        return np.array(numbers, object if None in numbers else self.classes.dtype)


def accuracy(
    names: list[Any], answers: NDArray[Any], types: Iterable[Any], weights: Iterable[float] | None
) -> float:
    """The share of names whose answer is one of their types. Empty names are left out; no guess is wrong."""
    truths = as_list(types)
    if len(truths) != len(answers):
        raise InputError(f"there are {len(answers):,} names but {len(truths):,} values for their type")
    scored = [row for row, name in enumerate(fold(as_texts(names))) if name]
    if not scored:
        raise InputError("there are no names to score")
    is_right = [answers[row] is not None and _is_right(answers[row], truths[row]) for row in scored]
    counts = None if weights is None else np.array(as_list(weights))[scored]
    return float(np.average(is_right, weights=counts))


def _is_right(answer: Any, truth: Any) -> bool:
    labels = truth if isinstance(truth, list | tuple | set) else [truth]
    return answer in ([str(label).strip() for label in labels] if isinstance(answer, str) else labels)
