"""Dutch gives adjectives of places a capital, and WikiANN, its only modern text here, labels many as names.

Here those labels are taken off, and adjectives from a model-written list are put in as further examples.
"""

import re
from dataclasses import replace
from random import Random

from onoma.text.tags import spans_to_tags, tags_to_spans

_STEMS = """
    Nederlands Belgisch Vlaams Waals Frans Duits Brits Engels Schots Iers Amerikaans Canadees Europees
    Spaans Italiaans Portugees Grieks Turks Russisch Pools Tsjechisch Hongaars Roemeens Servisch Kroatisch
    Zweeds Noors Deens Fins Zwitsers Oostenrijks Luxemburgs Chinees Japans Koreaans Indiaas Indonesisch
    Australisch Afrikaans Aziatisch Arabisch Marokkaans Egyptisch Israëlisch Palestijns Iraans Iraaks
    Syrisch Congolees Surinaams Braziliaans Argentijns Mexicaans Zuid-Afrikaans West-Vlaams Amsterdams
    Rotterdams Haags Utrechts Gronings Limburgs Brabants Zeeuws Fries Brussels Antwerps Gents Leuvens Brugs
    Londens Romeins Olympisch
""".split()
_PEOPLES = """
    Belg Belgen Nederlander Nederlanders Vlaming Vlamingen Fransman Fransen Duitser Duitsers Brit Britten
    Amerikaan Amerikanen Italiaan Italianen Spanjaard Rus Russen Chinezen Europeanen Zwitser Braziliaan
    Turken
""".split()
_INFLECTED = [re.sub(r"(aa|ee|oo)s$", lambda end: end[0][0] + "s", stem) + "e" for stem in _STEMS]
_ADJECTIVE = re.compile(r"\w{3,}(ische?|sche|[^aeiou]se|ese)")
_ARTICLES = ("de", "het", "een")


def with_adjectives(sentences):
    random = Random(0)
    return [_with_adjective(sentence, random) for sentence in sentences]


def _with_adjective(sentence, random):
    tokens = list(sentence.tokens)
    spans = [
        (start, end, kind)
        for start, end, kind in tags_to_spans(sentence.tags[0])
        if end - start > 1 or kind == "PER" or not _ADJECTIVE.fullmatch(tokens[start])
    ]
    tags = spans_to_tags(spans, len(tokens))
    places = [at + 1 for at in range(len(tokens) - 1) if tokens[at].lower() in _ARTICLES and tags[at] == "O"]
    if places and random.random() < 0.4:
        at = random.choice(places)
        tokens.insert(
            at, random.choice(random.choice([_INFLECTED, _INFLECTED, _INFLECTED, _STEMS, _PEOPLES]))
        )
        tags.insert(at, "O")
    return replace(sentence, tokens=tokens, tags=[tags])
