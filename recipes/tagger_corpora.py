"""The corpora that people labelled for the shipped tagger and the large model, in one way of labelling.

There are five types. Titles and nationalities are no names, countries and facilities are LOC, and works and
products are PRO.
"""

import sys
from dataclasses import dataclass, replace
from itertools import accumulate

from licences import checked

from onoma import read_corpus
from onoma.formats.corpora import Corpus, Unmarked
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
        Government Commercial Educational Medical-Science Entertainment Religious_ORG MEDIA
    """,
    "LOC": """
        LOC LOCATION GPE FAC location_GPE location_road/railway/highway/transit location_mountain
        location_island building_sportsfacility building_airport building_hotel building_restaurant
        HumanSettlement Facility Station OtherLOC Nation Population-Center Building-Grounds
        State-or-Province GPE-Cluster Continent Water-Body County-or-District Land-Region-Natural Airport
        Path Subarea-Facility ORG-GPE
    """,
    "PRO": """
        PRO PRODUCT PROD WORK_OF_ART CAR MOTOR BUS product creative-work product_other product_software
        product_airplane product_ship art_film art_other art_broadcastprogram VisualWork WrittenWork
        MusicalWork ArtWork Software Book Movie Hardware LITERATURE
    """,
    "EVT": """
        EVT EVENT FESTIVAL AWARD PRIZE event_attack/battle/war/militaryconflict event_disaster event_protest
        other_award
    """,
}
TYPES = frozenset(_FINE_TYPES)
COARSE = {fine: coarse for coarse, names in _FINE_TYPES.items() for fine in names.split()}
# Types that hold some products, works or events among other things.
_MIXED = frozenset("MISC OTH NEAR SMEDIA PROJ OtherPROD Vehicle Land Air Water Projectile Shooting".split())
_THINGS = frozenset({"PRO", "EVT"})


@dataclass(frozen=True)
class Part:
    language: str
    folder: str
    unmarked: frozenset[str] = _THINGS
    """The types that its O may hide."""
    mixed: frozenset[str] = _THINGS
    """The types that its MISC and the like may hide."""
    has_habits: bool = False
    """Whether it differs from the others in ways that no rule here undoes."""


def _parts(folders, **settings):
    return [Part(folder.rpartition("-")[2], folder, **settings) for folder in folders.split()]


GOLD = [
    *_parts("gum-en wikigold-en germeval2014-de uner-set-hr uner-set-sr", unmarked=frozenset()),
    *_parts("crossner-en winer-fr turku-ner-fi turkish-wiki-tr", unmarked=frozenset()),
    *_parts("norne-nb norne-nn kaznerd-kk gsd-ja stockmark-ja", unmarked=frozenset()),
    *_parts("iahltwiki-he iahltknesset-he", unmarked=frozenset()),
    *_parts("ancora-es nerkor-hu nerkor-onpp-hu", unmarked=frozenset(), has_habits=True),
    *_parts("wnut17-en newsfane-ar kuwiki-ja", unmarked=frozenset({"EVT"})),
    *_parts("parstwiner-fa", unmarked=frozenset({"PRO"})),
    *_parts("btc-en indianlegal-en factrueval-ru uner-bosque-pt uner-ddt-da uner-talbanken-sv uner-snk-sk"),
    *_parts("webbnyheter-sv uner-gsdsimp-zh idnernews-id nergrit-id klue-ko"),
    *_parts("ilner-hi hiner-hi ilner-te ilner-ur ilner-or rifat2019-bn amma-ml naamapadam-kn"),
    *_parts("thainer-th", has_habits=True),
    *_parts("multiner-en multiner-ta", unmarked=frozenset(), mixed=TYPES - {"PER"}, has_habits=True),
    *_parts("fewnerd-en multiconer2-en multiconer2-hi multiconer2-bn", unmarked=TYPES, has_habits=True),
]


def with_types(corpus, types):
    """The outer level, with only these of the five types."""
    sentences = []
    for sentence in corpus.sentences:
        spans = [(start, end, COARSE.get(kind)) for start, end, kind in tags_to_spans(sentence.tags[0])]
        tags = spans_to_tags([span for span in spans if span[2] in types], len(sentence.tokens))
        sentences.append(replace(sentence, tags=[tags], pos=None, columns=None))
    return Corpus(sentences)


def read_published(shared, part, split="train"):
    """Read a split with its publisher's labels."""
    return read_corpus(checked(shared / "data/corpora", part.folder) / f"{split}.conll.gz")


def read_gold(shared, part, split="train"):
    """Each document's first sentence is marked."""
    documents = read_published(shared, part, split).documents()
    return [
        replace(_relabelled(sentence, part), starts_document=at == 0)
        for document in documents
        for at, sentence in enumerate(document)
    ]


def _relabelled(sentence, part):
    tokens, spans = sentence.tokens, tags_to_spans(sentence.tags[0])
    if part.language in ("zh", "ja", "fr", "tr") or part.folder == "hiner-hi":
        tokens, spans = _as_raw_text_gives_it(tokens, spans)
    names, unmarked = [], [Unmarked(0, len(tokens), part.unmarked)] if part.unmarked else []
    for start, end, kind in spans:
        if kind in _MIXED:
            unmarked.append(Unmarked(start, end, part.mixed))
        elif tokens[start].startswith("@"):  # some corpora mark handles, and some do not
            unmarked.append(Unmarked(start + (tokens[start] == "@"), end, frozenset({"PER", "ORG"})))
        elif kind in COARSE:
            names.append((start, end, COARSE[kind]))
    return replace(
        sentence,
        tokens=list(map(sys.intern, tokens)),
        tags=[spans_to_tags(names, len(tokens))],
        pos=None,
        columns=None,
        unmarked=tuple(unmarked),
    )


def _as_raw_text_gives_it(words, spans):
    """The corpus's words as onoma's tokeniser would cut them, where the two differ by rule."""
    pieces = [
        [word] if word[-1] in "'’" else [token.text for token in tokenise(word)] or [word] for word in words
    ]
    starts = [0, *accumulate(map(len, pieces))]
    tokens, moved = [piece for own in pieces for piece in own], []
    for first, after, kind in spans:
        start, end = starts[first], starts[after]
        start += end - start > 1 and tokens[start][-1] in "'’(‘“\""
        end -= end - start > 1 and tokens[end - 1][0] in "'’,।.\"”"
        moved.append((start, end, kind))
    return tokens, moved
