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
    from onoma.formats.layout import Layout
    from onoma.masking.files import mask_file, unmask_file
    from onoma.masking.key import Key, unmask
    from onoma.masking.masker import Masker, mask
    from onoma.matching.grouping import Group, dedupe
    from onoma.matching.matcher import Match, Matcher, match
    from onoma.matching.pairs import match_score
    from onoma.matching.tables import dedupe_file, dedupe_frame, match_file, match_frame
    from onoma.names.classifier import NameClassifier, Prediction, classify
    from onoma.names.name_list import NameList
    from onoma.names.profiling import profile
    from onoma.names.tables import classify_file, classify_frame, names_to_review
    from onoma.pipeline import Pipeline
    from onoma.results.entities import mentions, write_mentions, write_pairs
    from onoma.results.spans import tag, tag_file
    from onoma.tagging.tagger import Tagger

# Loaded at first use, so that neither half waits for the other, and the command takes Ctrl-C from its start.
_LATER = {
    "doc": "Doc Entity Span",
    "formats.corpora": "read_corpus",
    "formats.documents.sources": "read",
    "formats.layout": "Layout",
    "masking.files": "mask_file unmask_file",
    "masking.key": "Key unmask",
    "masking.masker": "Masker mask",
    "matching.grouping": "Group dedupe",
    "matching.matcher": "Match Matcher match",
    "matching.pairs": "match_score",
    "matching.tables": "dedupe_file dedupe_frame match_file match_frame",
    "names.classifier": "NameClassifier Prediction classify",
    "names.name_list": "NameList",
    "names.profiling": "profile",
    "names.tables": "classify_file classify_frame names_to_review",
    "pipeline": "Pipeline",
    "results.entities": "mentions write_mentions write_pairs",
    "results.spans": "tag tag_file",
    "tagging.tagger": "Tagger",
}

__all__ = [
    "DamagedModelError",
    "Doc",
    "DownloadError",
    "Entity",
    "Group",
    "InputError",
    "InputWarning",
    "Key",
    "LargeModelMissingError",
    "Layout",
    "Masker",
    "Match",
    "Matcher",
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
    "classify_file",
    "classify_frame",
    "dedupe",
    "dedupe_file",
    "dedupe_frame",
    "mask",
    "mask_file",
    "match",
    "match_file",
    "match_frame",
    "match_score",
    "mentions",
    "names_to_review",
    "profile",
    "read",
    "read_corpus",
    "tag",
    "tag_file",
    "unmask",
    "unmask_file",
    "write_mentions",
    "write_pairs",
]


def __getattr__(name: str) -> Any:
    for module, names in _LATER.items():
        if name in names.split():
            globals()[name] = getattr(importlib.import_module(f"onoma.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'onoma' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
