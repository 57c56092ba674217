"""The library's answers for names and texts, as the API's messages."""

from importlib.metadata import version

from onoma.labels import TYPES, coarse
from onoma.names.classifier import NameClassifier
from onoma.names.name_list import NameList
from onoma.tagging.display.documents import colour_of
from onoma.tagging.tagger import Tagger
from onoma.web import limits
from onoma.web.messages import (
    About,
    Document,
    Documents,
    FoundName,
    NamesRequest,
    Prediction,
    Predictions,
    TextsRequest,
)


def classify(classifier: NameClassifier, request: NamesRequest) -> Predictions:
    name_list = NameList(request.name_list) if request.name_list else None
    ranking = classifier.rank(
        request.names,
        request.top,
        request.types,
        request.min_confidence,
        adapt=request.adapt,
        name_list=name_list,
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


def tag(tagger: Tagger, request: TextsRequest) -> Documents:
    found = tagger.only(request.types).tag_many(request.texts)
    return Documents([Document(list(map(FoundName.of, spans))) for spans in found])


def about(classifier: NameClassifier, tagger: Tagger) -> About:
    types = classifier.types_
    colours = {label: colour_of(label) for label in (*TYPES, *types, *map(coarse, types), *tagger.types_)}
    return About(version("onoma"), types, colours, limits.FILE_BYTES)
