"""The library's answers for names and texts, as the API's messages."""

from importlib.metadata import version

from onoma.entities import index
from onoma.labels import TYPES, coarse, divisions, in_words
from onoma.masking.masker import Masker
from onoma.names.classifier import NameClassifier
from onoma.names.name_list import NameList
from onoma.tagging.display.documents import colour_of
from onoma.tagging.tagger import Tagger
from onoma.text.folding import fold
from onoma.web import limits
from onoma.web.messages import (
    About,
    Document,
    Documents,
    Entities,
    Entity,
    FoundName,
    Keys,
    KeysRequest,
    MaskedTexts,
    MaskRequest,
    MentionsRequest,
    NamesRequest,
    Passage,
    Prediction,
    Predictions,
    TextsRequest,
)


def classify(classifier: NameClassifier, request: NamesRequest) -> Predictions:
    ranking = classifier.rank(
        request.names,
        request.top,
        request.types,
        request.min_confidence,
        adapt=request.adapt,
        name_list=_name_list(request),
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


def keys(request: KeysRequest) -> Keys:
    return Keys(fold(request.names))


def tag(tagger: Tagger, request: TextsRequest) -> Documents:
    found = tagger.tag_many(
        request.texts,
        types=request.types,
        min_confidence=request.min_confidence,
        name_list=_name_list(request),
    )
    return Documents([Document(list(map(FoundName.of, spans))) for spans in found])


def mentions(tagger: Tagger, request: MentionsRequest) -> Entities:
    entities = index.mentions(
        request.texts,
        tagger=tagger,
        types=request.types,
        min_confidence=request.min_confidence,
        name_list=_name_list(request),
    )

    def passages(entity: index.Entity) -> list[Passage]:
        first = entity.passages[: request.passages]
        return [Passage(own.document, own.before, own.text, own.after) for own in first]

    return Entities([Entity(*entity[:-1], passages(entity)) for entity in entities])


def mask(tagger: Tagger, request: MaskRequest) -> MaskedTexts:
    masker = Masker(tagger, types=request.types, style=request.style, name_list=_name_list(request))
    return MaskedTexts(list(masker.mask_many(request.texts)))


def about(classifier: NameClassifier, tagger: Tagger) -> About:
    usual = [coarse(label) for label in TYPES if coarse(label) in tagger.types_]
    span_types = list(dict.fromkeys([*usual, *tagger.types_]))
    fine_types = [fine for kind in span_types for fine in divisions(kind) or [kind]]
    labels = [*TYPES, *classifier.types_, *map(coarse, classifier.types_), *span_types]
    return About(
        version("onoma"),
        classifier.types_,
        span_types,
        fine_types,
        {label: in_words(label) for label in labels},
        {label: colour_of(label) for label in labels},
        limits.FILE_BYTES,
        limits.NAMES,
        limits.CORRECTED_CHARACTERS,
    )


def _name_list(request: NamesRequest | TextsRequest | MaskRequest) -> NameList | None:
    return NameList(request.name_list) if request.name_list else None
