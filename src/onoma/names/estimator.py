"""What scikit-learn asks of a classifier, without importing it."""

import inspect
import sys
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from onoma.columns import as_list, as_texts
from onoma.errors import InputError, NotFittedError
from onoma.text.folding import fold

_METADATA = {"fit": ("langs", "entities", "dev"), "score": ("sample_weight",)}


class Estimator:
    """The settings are the constructor's arguments, kept under the same names."""

    _estimator_type = "classifier"  # read by scikit-learn before 1.6
    _metadata_request: Any  # scikit-learn's `clone` copies it by this name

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

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method, names in _METADATA.items():
            for name in names:
                getattr(request, method).add_request(param=name, alias=None)
        return request

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        """Which of `langs`, `entities` and `dev` scikit-learn's metadata routing is to pass to `fit`."""
        return self._request("fit", requests)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        """Whether scikit-learn's metadata routing is to pass `sample_weight` to `score`."""
        return self._request("score", requests)

    def _request(self, method: str, requests: dict[str, bool | str | None]) -> Self:
        if unknown := sorted(requests.keys() - _METADATA[method]):
            raise TypeError(f"{method} takes no {unknown[0]!r}, only {', '.join(_METADATA[method])}")
        routing = self.get_metadata_routing()
        for name, alias in requests.items():
            getattr(routing, method).add_request(param=name, alias=alias)
        self._metadata_request = routing
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )


def not_fitted(message: str) -> NotFittedError:
    """It is scikit-learn's error too, for a program that can know of that."""
    if "sklearn" not in sys.modules:
        return NotFittedError(message)
    from onoma.names import sklearn_errors

    return sklearn_errors.NotFittedError(message)


class NumericLabels:
    """Labels given as numbers or booleans. A model holds their text, in which 10 comes before 2."""

    def __init__(self, by_text: dict[str, Any]) -> None:
        self._by_text = by_text
        self.order = np.argsort(list(self._by_text.values()))
        self.classes = np.array(list(self._by_text.values()))[self.order]

    @classmethod
    def of(cls, labels: list[Any], classes: Sequence[str], earlier: Self | None = None) -> Self | None:
        """None unless all the labels are numbers, nulls aside. `earlier` knows the types that they lack."""
        if any(isinstance(label, str | list | tuple | set) for label in labels):
            return None
        given = [label for label, text in zip(labels, as_texts(labels), strict=True) if text is not None]
        is_numeric = all(isinstance(label, Real | np.bool_) for label in given)
        by_text = (earlier._by_text if earlier else {}) | {str(number): number for number in given}
        if not (is_numeric and by_text.keys() >= set(classes)):
            return None
        return cls({text: by_text[text] for text in classes})

    def saved(self) -> list[Any]:
        """For `restore`: plain numbers, in the order of the model's types."""
        return list(self.classes[np.argsort(self.order)].tolist())

    @classmethod
    def restore(cls, numbers: list[Any], classes: Sequence[str]) -> Self:
        if not all(isinstance(number, int | float) for number in numbers):
            raise ValueError("its labels are not numbers")
        return cls(dict(zip(classes, numbers, strict=True)))

    def numbers_of(self, texts: NDArray[np.object_]) -> NDArray[Any]:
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
