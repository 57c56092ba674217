"""Labelled names that any method can learn: a made-up stem, and a word that tells the type."""

import random

import polars as pl

WORDS = {
    "en": {"PER": "Anna", "ORG-CO": "Limited", "LOC-OT": "Lake", "EVT-OC": "Festival"},
    "hi": {"PER": "कुमारी", "ORG-CO": "कंपनी", "LOC-OT": "झील", "EVT-OC": "मेला"},
}
GIVEN = "Anna Peter Maria John Elena David Sofia Thomas".split()
SURNAMES = "Berg Miller Rossi Novak Garcia Schmidt Okafor Tanaka".split()
PEOPLE = [f"{given} {surname}" for given in GIVEN for surname in SURNAMES]
AMBIGUOUS = ["Jordan", "Virginia", "Sydney", "Georgia", "Austin", "Florence", "Chelsea", "Madison"]


def made_up_names(entities=40):
    """Each entity has a name in each language."""
    draw = random.Random(0)
    rows = []
    for entity in range(entities):
        label = list(WORDS["en"])[entity % 4]
        stem = "".join(draw.choices("bcdfgjpqrvwxz", k=6))
        rows += [(f"{words[label]} {stem}", label, lang, str(entity)) for lang, words in WORDS.items()]
    return pl.DataFrame(rows, ["name", "type", "lang", "entity"], orient="row")
