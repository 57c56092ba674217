"""The corpora that train the shipped tagger, and how each one's types map to PER, ORG and LOC."""

import json
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random

from disguises import disguised
from dutch_adjectives import with_adjectives

from onoma.formats.corpora import Corpus, read_corpus
from onoma.names.labels import select
from onoma.text.tags import spans_to_tags, tags_to_spans
from onoma.text.tokens import tokenise

_FINE_TYPES = {
    "PER": """
        PER PERSON person_artist/author person_politician person_soldier person_director Artist Politician
        OtherPER Athlete Cleric Scientist SportsManager Other_PER Religious_PER Businessperson Lawyer
        Engineer Police
    """,
    "ORG": """
        ORG corporation group organization_other organization_company organization_sportsteam
        organization_education organization_media/newspaper organization_sportsleague SportsGRP PublicCorp
        MusicalGRP CarManufacturer AerospaceManufacturer PrivateCorp Non-Governmental Sports Media
        Government Commercial Educational Medical-Science Entertainment Religious_ORG
    """,
    "LOC": """
        LOC LOCATION GPE FAC location_GPE location_road/railway/highway/transit location_mountain
        location_island building_sportsfacility building_airport building_hotel building_restaurant
        HumanSettlement Facility Station OtherLOC Nation Population-Center Building-Grounds
        State-or-Province GPE-Cluster Continent Water-Body County-or-District Land-Region-Natural Airport
        Path Subarea-Facility
    """,
}
COARSE = {fine: coarse for coarse, names in _FINE_TYPES.items() for fine in names.split()}


@dataclass
class Part:
    language: str
    """Or a style of one, which the tagger then keeps apart, since its labels follow other rules."""
    folder: str
    most_tokens: int = 1_000_000


def wikiann(most_tokens, languages):
    return [Part(language, f"wikiann-{language}", most_tokens) for language in languages.split()]


PARTS = [
    *(Part("en", folder) for folder in ("gum-en", "wikigold-en", "multiner-en", "wnut17-en")),
    Part("en", "fewnerd-en", 150_000),
    Part("en", "multiconer2-en", 80_000),
    Part("es", "ancora-es", 350_000),
    Part("nl-old", "europeana-nl", 100_000),
    Part("de", "germeval2014-de", 300_000),
    Part("hu", "nerkor-hu", 350_000),
    Part("hi", "ilner-hi"),
    Part("hi-hiner", "hiner-hi"),
    Part("hi-wiki", "multiconer2-hi", 60_000),
    Part("bn", "rifat2019-bn"),
    Part("bn-wiki", "multiconer2-bn", 80_000),
    # Twice, since these small corpora are all that their languages have.
    *[Part("te", "ilner-te"), Part("ta", "multiner-ta"), Part("ml", "amma-ml")] * 2,
    Part("ur", "ilner-ur", 100_000),
    Part("ar", "newsfane-ar", 100_000),
    Part("tr", "turkish-wiki-tr", 100_000),
    Part("fi", "turku-ner-fi", 100_000),
    Part("pt", "uner-bosque-pt"),
    Part("da", "uner-ddt-da"),
    Part("sv", "uner-talbanken-sv"),
    Part("hr", "uner-set-hr", 100_000),
    Part("hr", "uner-set-sr", 40_000),
    Part("sk", "uner-snk-sk"),
    Part("zh", "uner-gsdsimp-zh"),
    Part("ta-wiki", "wikiann-ta"),
    *wikiann(100_000, "nl mr gu te ml"),
    *wikiann(50_000, "fr it pl cs ru uk bg ja"),
    *wikiann(25_000, "ro el he fa ko"),
]


def three_types(corpus):
    """The outer level, with every other type counted as O."""
    sentences = []
    for sentence in corpus.sentences:
        spans = [
            (start, end, COARSE[kind])
            for start, end, kind in tags_to_spans(sentence.tags[0])
            if kind in COARSE
        ]
        tags = [spans_to_tags(spans, len(sentence.tokens))]
        sentences.append(replace(sentence, tags=tags, pos=None, columns=None))
    return Corpus(sentences)


def is_real_sentence(sentence):
    """Much of WikiANN is titles, redirects and list items, which teach that most words are names."""
    tags, tokens = sentence.tags[0], sentence.tokens
    outside = [token for token, tag in zip(tokens, tags, strict=True) if tag == "O"]
    has_markup = any(token in ("''", "'", "#", "**", "*", "REDIRECT") for token in outside[:2])
    return sum(token[0].isalpha() for token in outside) >= max(4, len(tokens) / 3) and not has_markup


def is_plausible(sentence, classifier):
    """WikiANN's types are often wrong, so the name model must not think them far-fetched."""
    for start, end, kind in tags_to_spans(sentence.tags[0]):
        (chances,) = classifier.probabilities([" ".join(sentence.tokens[start:end])])
        if chances[select(classifier.classes, [kind])].sum() < 0.25:
            return False
    return True


def as_raw_text_gives_it(sentence, language):
    """The corpus's words as onoma's tokeniser would cut them, where the two differ by rule."""
    if language not in ("zh", "ja", "fr", "it", "tr"):
        return sentence
    pieces = [[token.text for token in tokenise(word)] if word != "#" else [] for word in sentence.tokens]
    starts = [0, *accumulate(map(len, pieces))]
    tokens, spans = [piece for own in pieces for piece in own], []
    for first, after, kind in tags_to_spans(sentence.tags[0]):
        start, end = starts[first], starts[after]
        start += end - start > 1 and tokens[start][-1] in "'’"
        end -= end - start > 1 and tokens[end - 1][0] in "'’"
        spans += [(start, end, kind)] * (start < end)
    return replace(sentence, tokens=tokens, tags=[spans_to_tags(spans, len(tokens))])


def read_part(shared, part, classifier):
    folder = shared / "data/corpora"
    if not json.loads((folder / "sources.json").read_text(encoding="utf-8"))[part.folder]["may_ship"]:
        raise ValueError(f"the licence of {part.folder} does not let it train a shipped model")
    documents = list(three_types(read_corpus(folder / part.folder / "train.conll.gz")).documents())
    if part.folder.startswith("wikiann"):
        distinct = {tuple(sentence.tokens): sentence for document in documents for sentence in document}
        documents = [[sentence] for sentence in distinct.values() if is_real_sentence(sentence)]
        documents = [document for document in documents if is_plausible(document[0], classifier)]
    Random(0).shuffle(documents)
    sentences, size = [], 0
    for document in documents:
        if size >= part.most_tokens:
            break
        for at, sentence in enumerate(document):
            sentences.append(replace(as_raw_text_gives_it(sentence, part.language), starts_document=at == 0))
            size += len(sentence.tokens)
    return sentences


def training_corpora(shared, classifier):
    by_language = {}
    for part in PARTS:
        by_language.setdefault(part.language, []).extend(read_part(shared, part, classifier))
    hindi = Random(0).sample(by_language["hi"] + by_language["hi-hiner"], 5000)
    for language in ("pa", "mr"):
        by_language.setdefault(language, []).extend(disguised(hindi, language))
    by_language["nl"] = with_adjectives(by_language["nl"] + disguised(by_language["de"][:7000], "nl"))
    return {language: Corpus(sentences) for language, sentences in by_language.items()}
