"""The text that trains the shipped tagger: people's labels, the teacher's, and made-up text."""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import polars as pl
from made_up_text import made_up_texts
from tagger_corpora import GOLD, TYPES, Part, read_gold

from onoma.formats.corpora import Corpus, Sentence, Unmarked
from onoma.labels import select
from onoma.text.sentences import split_sentences
from onoma.text.tags import spans_to_tags, tags_to_spans
from onoma.text.tokens import tokenise

MOST_GOLD_TOKENS = 130_000  # of one corpus
MORE_OR_LESS = {
    **dict.fromkeys(["germeval2014-de", "ancora-es"], 500_000),
    "nerkor-hu": 820_000,
    **dict.fromkeys(["winer-fr", "ilner-hi", "fewnerd-en"], 350_000),
    **dict.fromkeys(["uner-bosque-pt", "uner-set-hr", "turku-ner-fi", "ilner-ur"], 190_000),
    **dict.fromkeys(["multiconer2-hi", "multiconer2-bn", "ilner-or", "kaznerd-kk", "kuwiki-ja"], 60_000),
    **dict.fromkeys(["norne-nn", "parstwiner-fa", "thainer-th", "multiner-en"], 60_000),
}
# Corpora that would be outweighed by the teacher's text in their languages.
TIMES = {
    **dict.fromkeys(["ilner-te", "rifat2019-bn"], 3),
    **dict.fromkeys(["amma-ml", "factrueval-ru", "multiner-ta", "ilner-hi"], 2),
    **dict.fromkeys(["crossner-en", "gum-en", "wikigold-en", "wnut17-en", "btc-en"], 2),
}
MOST_DOUBT = 11  # of a name that is learnt; a more doubtful one may be anything
MADE_UP_TEXTS = 80_000
DEV_SENTENCES = 500  # of each corpus
# Tokens of WikiANN, for the languages that have little else.
WIKIANN = {
    **dict.fromkeys(["cs", "pl", "ru", "uk", "bg", "it"], 50_000),
    **dict.fromkeys(["fr", "ro", "el", "he"], 25_000),
}
# Model-written. Some corpora, and so the teacher, take these into a person's name.
TITLES = frozenset(
    """
    Mr Mrs Ms Dr Prof Professor Sir Gen General Capt Captain Col Lt Sgt Rev President Senator Shri Smt
    श्री श्रीमती सुश्री डॉ डा प्रो प्रोफेसर कैप्टन ਸ੍ਰੀ ਸ਼੍ਰੀ ਸ੍ਰੀਮਤੀ ਡਾ ਪ੍ਰੋ ਕੈਪਟਨ ਸਰਦਾਰ ਬੀਬੀ
    திரு திருமதி செல்வி கலாநிதி டாக்டர் பேராசிரியர் శ్రీ శ్రీమతి డాక్టర్ ശ്രീ ശ്രീമതി ഡോ പ്രൊഫ
    শ্রী শ্রীমতী ড ডা অধ্যাপক นาย นาง นางสาว
    """.split()
)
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
    whole = [f"{part.language}.corpora/{part.folder}" for part in GOLD if part.unmarked != TYPES]
    for language, text, spans in table.filter(~pl.col("source").is_in(whole))["lang", "text", "spans"].rows():
        sure = [(span["start"], span["end"], span["type"]) for span in spans if span["doubt"] <= MOST_DOUBT]
        doubtful = [(span["start"], span["end"], TYPES) for span in spans if span["doubt"] > MOST_DOUBT]
        yield language, labelled(list(tokenise(text)), sure, doubtful)


def gold(shared, part):
    documents = list(Corpus(read_gold(shared, part)).documents())
    if part.folder == "nerkor-onpp-hu":  # nerkor-hu's text again, and wanted only for its further types
        sentences = (sentence for document in documents for sentence in document)
        documents = [
            [replace(own, starts_document=True)] for own in sentences if {"B-PRO", "B-EVT"} & set(own.tags[0])
        ]
    Random(0).shuffle(documents)
    sentences, room = [], MORE_OR_LESS.get(part.folder, MOST_GOLD_TOKENS)
    for document in documents:
        if room > 0:
            sentences += document
            room -= sum(len(sentence.tokens) for sentence in document)
    return sentences * TIMES.get(part.folder, 1)


def made_up(shared, count):
    for language, text, spans in made_up_texts(shared, count):
        for tokens in split_sentences(text):
            yield language, labelled(tokens, spans)


def wikiann(shared, language, classifier):
    """Its labels come from links, so a word with a capital may be a name that has none."""
    sentences = read_gold(shared, Part(language, f"wikiann-{language}"))
    room = WIKIANN[language]
    for sentence in {tuple(sentence.tokens): sentence for sentence in sentences}.values():
        if room > 0 and is_real_sentence(sentence) and is_plausible(sentence, classifier):
            room -= len(sentence.tokens)
            capitals = [
                at for at, token in enumerate(sentence.tokens) if token[0].isalpha() and not token.islower()
            ]
            yield replace(sentence, unmarked=tuple(Unmarked(at, at + 1, TYPES) for at in capitals))


def is_real_sentence(sentence):
    """Much of WikiANN is titles, redirects and list items, which teach that most words are names."""
    tags, tokens = sentence.tags[0], sentence.tokens
    outside = [token for token, tag in zip(tokens, tags, strict=True) if tag == "O"]
    has_markup = any(token in ("''", "'", "#", "**", "*", "REDIRECT") for token in outside[:2])
    return sum(token[0].isalpha() for token in outside) >= max(4, len(tokens) / 3) and not has_markup


def is_plausible(sentence, classifier):
    """WikiANN's types are often wrong, so the name model must not think them far-fetched."""
    return all(
        classifier.probabilities([name])[0, select(classifier.classes, [kind])].sum() >= 0.25
        for _, name, kind in names_in(sentence)
    )


def names_in(sentence):
    for start, end, kind in tags_to_spans(sentence.tags[0]):
        yield (start, end), " ".join(sentence.tokens[start:end]), kind


def with_places_as_places(sentences, taught):
    """AnCora and NerKor make a country that acts an ORG. `taught` is text with the teacher's labels."""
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


def without_titles(sentence):
    tokens, spans = sentence.tokens, tags_to_spans(sentence.tags[0])
    trimmed = []
    for start, end, kind in spans:
        while (
            kind == "PER"
            and end - start > 1
            and (tokens[start].rstrip(".") in TITLES or tokens[start] == ".")
        ):
            start += 1
        trimmed.append((start, end, kind))
    return sentence if trimmed == spans else replace(sentence, tags=[spans_to_tags(trimmed, len(tokens))])


def training_text(shared, classifier, more_labels=()):
    """A corpus for each language. `more_labels` are folders from teacher_labels.py."""
    by_language = defaultdict(list)
    tables = [pl.read_parquet(path) for path in (shared / "data/silver/labelled.parquet", *more_labels)]
    for language, sentence in silver(pl.concat(tables)):
        by_language[language].append(sentence)
    for part in GOLD:
        sentences = gold(shared, part)
        if part.folder in ("ancora-es", "nerkor-hu"):
            sentences = list(with_places_as_places(sentences, by_language[part.language]))
        by_language[_KIN.get(part.language, part.language)] += sentences
    for language in WIKIANN:
        by_language[language] += wikiann(shared, language, classifier)
    for language, sentence in made_up(shared, min(MADE_UP_TEXTS, len(tables[0]))):
        by_language[language].append(sentence)
    return {
        language: Corpus([*map(without_titles, sentences)])
        for language, sentences in sorted(by_language.items())
    }


def dev_text(shared):
    """From the dev splits of the corpora whose way of labelling is the tagger's."""
    parts = [part for part in GOLD if not part.has_habits]
    parts = [part for part in parts if (shared / "data/corpora" / part.folder / "dev.conll.gz").exists()]
    return Corpus([sentence for part in parts for sentence in read_gold(shared, part, "dev")[:DEV_SENTENCES]])
