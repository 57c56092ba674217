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
    SkippedFileWarning,
)

if TYPE_CHECKING:
    from onoma.doc import Doc, Entity, Span
    from onoma.formats.corpora import read_corpus
    from onoma.formats.documents.sources import read
    from onoma.masking.files import mask_file, unmask_file
    from onoma.masking.key import Key, unmask
    from onoma.masking.masker import Masker, mask
    from onoma.names.classifier import NameClassifier, Prediction, classify
    from onoma.names.name_list import NameList
    from onoma.names.profiling import profile
    from onoma.pipeline import Pipeline
    from onoma.results.entities import mentions, write_mentions
    from onoma.results.spans import tag, tag_file
    from onoma.tagging.tagger import Tagger

# Loaded at first use, so that neither half waits for the other, and the command takes Ctrl-C from its start.
_LATER = {
    "Masker": "onoma.masking.masker",
    "NameClassifier": "onoma.names.classifier",
    "NameList": "onoma.names.name_list",
    "Prediction": "onoma.names.classifier",
    "Tagger": "onoma.tagging.tagger",
    "classify": "onoma.names.classifier",
    "profile": "onoma.names.profiling",
    "mask": "onoma.masking.masker",
    "read_corpus": "onoma.formats.corpora",
    "Doc": "onoma.doc",
    "Entity": "onoma.doc",
    "Span": "onoma.doc",
    "Pipeline": "onoma.pipeline",
    "Key": "onoma.masking.key",
    "unmask": "onoma.masking.key",
    "mask_file": "onoma.masking.files",
    "unmask_file": "onoma.masking.files",
    "read": "onoma.formats.documents.sources",
    "tag": "onoma.results.spans",
    "tag_file": "onoma.results.spans",
    "mentions": "onoma.results.entities",
    "write_mentions": "onoma.results.entities",
}

__all__ = [
    "DamagedModelError",
    "Doc",
    "DownloadError",
    "Entity",
    "InputError",
    "InputWarning",
    "Key",
    "LargeModelMissingError",
    "Masker",
    "ModelError",
    "ModelTooNewError",
    "NameClassifier",
    "NameList",
    "NotAModelError",
    "OnomaError",
    "Pipeline",
    "Prediction",
    "SkippedFileWarning",
    "Span",
    "Tagger",
    "classify",
    "mask",
    "mask_file",
    "mentions",
    "profile",
    "read",
    "read_corpus",
    "tag",
    "tag_file",
    "unmask",
    "unmask_file",
    "write_mentions",
]


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_LATER[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
