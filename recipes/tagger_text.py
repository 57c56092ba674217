"""The text that trains the shipped tagger: people's labels, the teacher's, and made-up text."""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import polars as pl
from tagger_corpora import GOLD, TYPES, read_gold

from onoma.formats.corpora import Corpus, Sentence
from onoma.formats.corpora.corpus import Unmarked
from onoma.text.tags import spans_to_tags, tags_to_spans
from onoma.text.tokens import tokenise

MOST_GOLD_TOKENS = 130_000  # of one corpus
MORE_OR_LESS = {
    **dict.fromkeys(["germeval2014-de", "nerkor-onpp-hu", "ancora-es"], 500_000),
    **dict.fromkeys(["winer-fr", "ilner-hi", "fewnerd-en"], 350_000),
    **dict.fromkeys(["uner-bosque-pt", "uner-set-hr", "turku-ner-fi", "ilner-ur"], 190_000),
    **dict.fromkeys(["multiconer2-hi", "multiconer2-bn", "ilner-or", "kaznerd-kk", "kuwiki-ja"], 60_000),
    **dict.fromkeys(["norne-nn", "parstwiner-fa", "thainer-th", "multiner-en"], 60_000),
}
# Small corpora that are all the gold that their languages or types have.
TWICE = ("ilner-te", "rifat2019-bn", "amma-ml", "factrueval-ru", "crossner-en", "multiner-ta")
MOST_DOUBT = 11  # of a name that is learnt; a more doubtful one may be anything
_KIN = {"sr": "hr", "nn": "nb"}


def labelled(tokens, spans, unmarked=()):
    """From tokens with offsets, and spans of code points."""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]

    def in_tokens(stretches):
        found = [(bisect_right(ends, start), bisect_left(starts, end), own) for start, end, own in stretches]
        return [stretch for stretch in found if stretch[0] < stretch[1]]

    return Sentence(
        [sys.intern(token.text) for token in tokens],
        [spans_to_tags(in_tokens(spans), len(tokens))],
        starts_document=True,
        unmarked=tuple(Unmarked(*stretch) for stretch in in_tokens(unmarked)),
    )


def silver(table):
    """Less the sentences that come from a corpus which is learnt with its own labels."""
    whole = [f"{part.language}.corpora/{part.folder}" for part in GOLD if not part.has_habits]
    for language, text, spans in table.filter(~pl.col("source").is_in(whole))["lang", "text", "spans"].rows():
        sure = [(span["start"], span["end"], span["type"]) for span in spans if span["doubt"] <= MOST_DOUBT]
        doubtful = [(span["start"], span["end"], TYPES) for span in spans if span["doubt"] > MOST_DOUBT]
        yield language, labelled(list(tokenise(text)), sure, doubtful)


def gold(shared, part):
    documents = list(Corpus(read_gold(shared, part)).documents())
    Random(0).shuffle(documents)
    sentences, room = [], MORE_OR_LESS.get(part.folder, MOST_GOLD_TOKENS)
    for document in documents:
        if room > 0:
            sentences += document
            room -= sum(len(sentence.tokens) for sentence in document)
    return sentences * (2 if part.folder in TWICE else 1)


def names_in(sentence):
    for start, end, kind in tags_to_spans(sentence.tags[0]):
        yield (start, end), " ".join(sentence.tokens[start:end]), kind


def with_places_as_places(sentences, taught):
    """AnCora makes a country that acts an ORG. `taught` is text with the teacher's labels."""
    counts = defaultdict(Counter)
    for sentence in taught:
        for _, name, kind in names_in(sentence):
            counts[name][kind] += 1
    places = {name for name, own in counts.items() if own["LOC"] >= max(3, 0.85 * own.total())}
    for sentence in sentences:
        spans = [
            (*edges, "LOC" if kind == "ORG" and name in places else kind)
            for edges, name, kind in names_in(sentence)
        ]
        yield replace(sentence, tags=[spans_to_tags(spans, len(sentence.tokens))])


def training_text(shared, more_labels=()):
    """A corpus for each language. `more_labels` are further tables from the teacher."""
    by_language = defaultdict(list)
    tables = [pl.read_parquet(path) for path in (shared / "data/silver/labelled.parquet", *more_labels)]
    for language, sentence in silver(pl.concat(tables)):
        by_language[language].append(sentence)
    for part in GOLD:
        sentences = gold(shared, part)
        if part.folder == "ancora-es":
            sentences = list(with_places_as_places(sentences, by_language["es"]))
        by_language[_KIN.get(part.language, part.language)] += sentences
    return {language: Corpus(sentences) for language, sentences in sorted(by_language.items())}
