"""Tell what kind of thing a name is, and find names in text, in any language, offline."""

import importlib
from typing import TYPE_CHECKING, Any

from onoma.errors import (
    DamagedModelError,
    InputError,
    ModelError,
    ModelTooNewError,
    NotAModelError,
    OnomaError,
)
from onoma.names.classifier import NameClassifier, Prediction, classify

if TYPE_CHECKING:
    from onoma.formats.corpora import read_corpus
    from onoma.tagging.spans import Span
    from onoma.tagging.tagger import Tagger, tag

# Loaded at first use, so that typing a name does not wait for the tokeniser's patterns to compile.
_LATER = {
    "Span": "onoma.tagging.spans",
    "Tagger": "onoma.tagging.tagger",
    "read_corpus": "onoma.formats.corpora",
    "tag": "onoma.tagging.tagger",
}

__all__ = [
    "DamagedModelError",
    "InputError",
    "ModelError",
    "ModelTooNewError",
    "NameClassifier",
    "NotAModelError",
    "OnomaError",
    "Prediction",
    "Span",
    "Tagger",
    "classify",
    "read_corpus",
    "tag",
]


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_LATER[name]), name)
    return globals()[name]
