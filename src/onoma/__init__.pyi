# The public names. Type checkers read this, and so does `__init__.py`.
# isort: skip_file
from onoma.doc import Doc as Doc, Entity as Entity, Span as Span
from onoma.errors import (
    DamagedModelError as DamagedModelError,
    DownloadError as DownloadError,
    InputError as InputError,
    InputWarning as InputWarning,
    LargeModelMissingError as LargeModelMissingError,
    ModelError as ModelError,
    ModelTooNewError as ModelTooNewError,
    NotAModelError as NotAModelError,
    OnomaError as OnomaError,
    SkippedFileWarning as SkippedFileWarning,
)
from onoma.formats.corpora import read_corpus as read_corpus
from onoma.formats.documents.sources import read as read
from onoma.formats.layout import Layout as Layout
from onoma.masking.files import mask_file as mask_file, unmask_file as unmask_file
from onoma.masking.key import Key as Key, unmask as unmask
from onoma.masking.masker import Masker as Masker, mask as mask
from onoma.matching.grouping import Group as Group, dedupe as dedupe
from onoma.matching.matcher import Match as Match, Matcher as Matcher, match as match
from onoma.matching.pairs import match_score as match_score
from onoma.matching.tables import (
    dedupe_file as dedupe_file,
    dedupe_frame as dedupe_frame,
    match_file as match_file,
    match_frame as match_frame,
)
from onoma.names.classifier import (
    NameClassifier as NameClassifier,
    Prediction as Prediction,
    classify as classify,
)
from onoma.names.name_list import NameList as NameList
from onoma.names.profiling import profile as profile
from onoma.names.tables import (
    classify_file as classify_file,
    classify_frame as classify_frame,
    names_to_review as names_to_review,
)
from onoma.pipeline import Pipeline as Pipeline
from onoma.results.entities import (
    mentions as mentions,
    write_mentions as write_mentions,
    write_pairs as write_pairs,
)
from onoma.results.spans import tag as tag, tag_file as tag_file
from onoma.tagging.tagger import Tagger as Tagger
