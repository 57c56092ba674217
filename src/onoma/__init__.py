"""Tell what kind of thing a name is, in any language, offline."""

from onoma.errors import (
    DamagedModelError,
    InputError,
    ModelError,
    ModelTooNewError,
    NotAModelError,
    OnomaError,
)
from onoma.names.classifier import NameClassifier, Prediction, classify

__all__ = [
    "DamagedModelError",
    "InputError",
    "ModelError",
    "ModelTooNewError",
    "NameClassifier",
    "NotAModelError",
    "OnomaError",
    "Prediction",
    "classify",
]
