"""The library's answers for names and texts, as the API's messages."""

from importlib.metadata import version
from typing import Any

from msgspec import UNSET

from onoma.labels import EXPRESSION_TYPES, IDENTIFIER_TYPES, PATTERN_TYPES, TYPES, coarse, divisions, in_words
from onoma.masking.key import Key, Restorer
from onoma.masking.masker import Masker
from onoma.matching.matcher import Matcher
from onoma.names.classifier import NameClassifier
from onoma.names.name_list import NameList
from onoma.pipeline import Pipeline
from onoma.results import entities
from onoma.tagging.display.highlighting import colour_of
from onoma.tagging.tagger import Tagger
from onoma.text.folding import fold
from onoma.web import limits
from onoma.web.jobs import report
from onoma.web.messages import (
    About,
    Document,
    Documents,
    Entities,
    Entity,
    Entry,
    FoundName,
    Keys,
    KeysRequest,
    MaskedTexts,
    MaskRequest,
    Match,
    Matches,
    MatchRequest,
    MentionsRequest,
    NamesRequest,
    Passage,
    Prediction,
    Predictions,
    TextsRequest,
    UnmaskedTexts,
    UnmaskRequest,
)

_PATTERN_WORDS = {
    "EMAIL": "e-mail address",
    "PHONE": "phone number",
    "USER": "login or handle",
    "ID": "identifying number",
    "ADDRESS": "street address",
    "PERCENT": "percentage",
    "CARDINAL": "number",
    **{kind: kind.lower() for kind in ("DATE", "TIME", "DURATION", "MONEY", "QUANTITY")},
}


def classify(classifier: NameClassifier, request: NamesRequest) -> Predictions:
    ranking = classifier.rank(
        request.names,
        request.top,
        request.types,
        request.min_confidence,
        adapt=request.adapt,
        name_list=_name_list(request),
        report=report,
    )
    # A missing confidence is NaN, which is encoded as null.
    best, *further = (
        list(map(Prediction, types, confidences))
        for types, confidences in zip(ranking.types.T.tolist(), ranking.confidences.T.tolist(), strict=True)
    )
    if request.top > 1:
        for prediction, *others in zip(best, *further, strict=True):
            prediction.alternatives = [other for other in others if other.type is not None]
    return Predictions(best)


def match(request: MatchRequest) -> Matches:
    matcher = Matcher(request.entries, request.ids, type=request.type)
    found = matcher.match(request.names, top=request.top, min_confidence=request.min_confidence, threads=1)
    return Matches(
        [Match(*own[:3], *([Entry(*entry[:3]) for entry in more] for more in own[3:])) for own in found]
    )


def keys(request: KeysRequest) -> Keys:
    return Keys(fold(request.names))


def tag(tagger: Tagger, request: TextsRequest) -> Documents:
    docs = Pipeline(min_confidence=request.min_confidence, **_options(tagger, request)).find(request.texts)
    return Documents([Document(list(map(FoundName.of, doc.as_source().spans))) for doc in docs])


def mentions(tagger: Tagger, request: MentionsRequest) -> Entities:
    found = entities.mentions(
        request.texts,
        passages=request.passages,
        min_confidence=request.min_confidence,
        **_options(tagger, request),
    )
    return Entities(
        [
            Entity(
                *entity[:6],
                [Passage(own.document, *own[2:]) for own in entity.passages],
                entity.value if entity.is_valued else UNSET,
            )
            for entity in found
        ]
    )


def mask(tagger: Tagger, request: MaskRequest) -> MaskedTexts:
    key = key_of(request.key)
    texts = list(Masker(style=request.style, key=key, **_options(tagger, request)).mask_many(request.texts))
    return MaskedTexts(texts, key.as_dict() if key else UNSET)


def key_of(asked: dict[str, Any] | bool) -> Key | None:
    return Key.from_dict(asked) if isinstance(asked, dict) else Key() if asked else None


def unmask(request: UnmaskRequest) -> UnmaskedTexts:
    restorer = Restorer(Key.from_dict(request.key))
    return UnmaskedTexts([restorer.restored(text or "") for text in request.texts], list(restorer.unknown))


def about(classifier: NameClassifier, tagger: Tagger) -> About:
    usual = [coarse(label) for label in TYPES if coarse(label) in tagger.types_]
    span_types = list(dict.fromkeys([*usual, *tagger.types_]))
    fine_types = [fine for kind in span_types for fine in divisions(kind) or [kind]]
    labels = [*TYPES, *classifier.types_, *map(coarse, classifier.types_), *span_types, *PATTERN_TYPES]
    return About(
        version("onoma"),
        classifier.types_,
        span_types,
        fine_types,
        [kind for kind in IDENTIFIER_TYPES if kind not in span_types],
        [kind for kind in EXPRESSION_TYPES if kind not in span_types],
        tagger.large,
        {label: _PATTERN_WORDS.get(label) or in_words(label) for label in labels},
        {label: colour_of(label) for label in labels},
        limits.FILE_BYTES,
        limits.NAMES,
        limits.CORRECTED_CHARACTERS,
    )


def _name_list(request: NamesRequest | TextsRequest | MaskRequest) -> NameList | None:
    return NameList(request.name_list) if request.name_list else None


def _options(tagger: Tagger, request: TextsRequest | MaskRequest) -> dict[str, Any]:
    """Give a pipeline's options. Each request has a core to itself."""
    return {"model": tagger, "types": request.types, "name_list": _name_list(request), "threads": 1}
