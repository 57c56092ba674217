"""Tell what kind of thing a name is, and find names in text, in any language, offline."""

import importlib
from typing import TYPE_CHECKING, Any

from onoma import forking  # noqa: F401  (it must be there before any fork)
from onoma.errors import (
    DamagedModelError,
    DownloadError,
    InputError,
    InputWarning,
    LargeModelMissingError,
    ModelError,
    ModelTooNewError,
    NotAModelError,
    OnomaError,
)

if TYPE_CHECKING:
    from onoma.entities.index import Entity, mentions
    from onoma.formats.corpora import read_corpus
    from onoma.formats.layout import Layout
    from onoma.masking.masker import Masker, mask
    from onoma.names.classifier import NameClassifier, Prediction, classify
    from onoma.names.name_list import NameList
    from onoma.names.profiling import profile
    from onoma.names.tables import classify_file, classify_frame, names_to_review
    from onoma.tagging.spans import Span
    from onoma.tagging.tagger import Tagger, tag

# Loaded at first use, so that neither half waits for the other, and the command takes Ctrl-C from its start.
_LATER = {
    "Entity": "onoma.entities.index",
    "Layout": "onoma.formats.layout",
    "Masker": "onoma.masking.masker",
    "NameClassifier": "onoma.names.classifier",
    "NameList": "onoma.names.name_list",
    "Prediction": "onoma.names.classifier",
    "Span": "onoma.tagging.spans",
    "Tagger": "onoma.tagging.tagger",
    "classify": "onoma.names.classifier",
    "classify_file": "onoma.names.tables",
    "classify_frame": "onoma.names.tables",
    "names_to_review": "onoma.names.tables",
    "profile": "onoma.names.profiling",
    "mask": "onoma.masking.masker",
    "mentions": "onoma.entities.index",
    "read_corpus": "onoma.formats.corpora",
    "tag": "onoma.tagging.tagger",
}

__all__ = [
    "DamagedModelError",
    "DownloadError",
    "Entity",
    "InputError",
    "InputWarning",
    "LargeModelMissingError",
    "Layout",
    "Masker",
    "ModelError",
    "ModelTooNewError",
    "NameClassifier",
    "NameList",
    "NotAModelError",
    "OnomaError",
    "Prediction",
    "Span",
    "Tagger",
    "classify",
    "classify_file",
    "classify_frame",
    "mask",
    "mentions",
    "names_to_review",
    "profile",
    "read_corpus",
    "tag",
]


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_LATER[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
