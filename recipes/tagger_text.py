"""The text that trains the shipped tagger: people's labels, the large model's, and made-up text."""

import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import polars as pl
from licences import read_shippable
from made_up_text import made_up_texts
from tagger_corpora import GOLD, TYPES, read_gold

from onoma.formats.corpora import Corpus, Sentence, Unmarked
from onoma.tagging.crf.scheme import Scheme
from onoma.text.sentences import split_sentences
from onoma.text.tags import OUTSIDE, spans_to_tags, tags_to_spans

SCHEME = Scheme(sorted(TYPES))
MOST_GOLD_TOKENS = 130_000  # of one corpus
MORE_OR_LESS = {
    **dict.fromkeys(["germeval2014-de", "ancora-es"], 500_000),
    "nerkor-hu": 820_000,
    **dict.fromkeys(["winer-fr", "ilner-hi", "fewnerd-en"], 350_000),
    **dict.fromkeys(["uner-bosque-pt", "uner-set-hr", "turku-ner-fi", "ilner-ur"], 190_000),
    **dict.fromkeys(["multiconer2-hi", "multiconer2-bn", "ilner-or", "kaznerd-kk", "kuwiki-ja"], 60_000),
    **dict.fromkeys(["norne-nn", "parstwiner-fa", "thainer-th", "multiner-en"], 60_000),
}
# Corpora that would be outweighed by the model-labelled text in their languages.
TIMES = {
    **dict.fromkeys(["ilner-te", "rifat2019-bn"], 3),
    **dict.fromkeys(["amma-ml", "factrueval-ru", "multiner-ta", "ilner-hi"], 2),
    **dict.fromkeys(["crossner-en", "gum-en", "wikigold-en", "wnut17-en", "btc-en"], 2),
}
# Its MISC holds departments and posts as well as bodies, and the large model takes them all for ORG.
LEFT_OPEN = ("multiner-ta",)
MOST_DOUBT = 8  # in twentieths, of a label that is learnt; a more doubtful one may be anything
MADE_UP_TEXTS = 110_000
DEV_SENTENCES = 500  # of each corpus
# How many tokens of raw text the CRF learns in a language. The encoder learns them all.
RAW_TOKENS = {
    **dict.fromkeys(["hi", "bn", "ta", "te", "ml", "mr", "pa"], 750_000),
    **{"en": 2_200_000, "nl": 1_100_000, "es": 900_000, "de": 700_000, "hu": 400_000},
}
OTHER_RAW_TOKENS = 150_000
# Model-written. Some corpora, and so the large model, take these into a person's name.
TITLES = frozenset(
    """
    Mr Mrs Ms Dr Prof Professor Sir Gen General Capt Captain Col Lt Sgt Rev President Senator Shri Smt
    Miss Lord Justice Judge Sheikh Crown Prince Princess King Queen Pope Prophet
    श्री श्रीमती सुश्री डॉ डा प्रो प्रोफेसर कैप्टन ਸ੍ਰੀ ਸ਼੍ਰੀ ਸ੍ਰੀਮਤੀ ਡਾ ਪ੍ਰੋ ਕੈਪਟਨ ਸਰਦਾਰ ਬੀਬੀ
    திரு திருமதி செல்வி கலாநிதி டாக்டர் பேராசிரியர் శ్రీ శ్రీమతి డాక్టర్ ശ്രീ ശ്രീമതി ഡോ പ്രൊഫ
    শ্রী শ্রীমতী ড ডা অধ্যাপক นาย นาง นางสาว
    """.split()
)
_EXACT_TAGS = [OUTSIDE, *(f"{place}-{kind}" for place in "SBIE" for kind in SCHEME.types)]
_KIN = {"sr": "hr", "nn": "nb"}


def labelled(tokens, spans, unmarked=()):
    """From tokens with offsets, and spans of code points."""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]

    def in_tokens(stretches):
        found = [(bisect_right(ends, start), bisect_left(starts, end), own) for start, end, own in stretches]
        return [stretch for stretch in found if stretch[0] < stretch[1]]

    names = []
    for name in sorted(in_tokens(spans)):
        if not names or name[0] >= names[-1][1]:  # two names may share a token
            names.append(name)
    return Sentence(
        [sys.intern(token.text) for token in tokens],
        [spans_to_tags(names, len(tokens))],
        starts_document=True,
        unmarked=tuple(Unmarked(*stretch) for stretch in in_tokens(unmarked)),
    )


class ModelLabels:
    """Holds the models' labels for the sentences of one of large_data.py's tables."""

    def __init__(self, work, name):
        lengths = pl.col("text").str.count_matches("\t").cast(pl.Int64) + 1
        self.table = pl.read_parquet(work / f"{name}.parquet").with_columns(
            length=lengths, start=lengths.cum_sum() - lengths
        )
        with np.load(work / f"{name}-joint.npz") as file:
            self.worth = file["worth"]
            self._labels, self._doubts = file["labels"].tobytes(), file["doubts"].tobytes()

    def guesses(self, start, length):
        """Give the sure names of the sentence whose first token is at `start`, and the doubtful stretches."""
        labels, doubts = self._labels[start : start + length], self._doubts[start : start + length]
        sure, doubtful = [], [(at, at + 1) for at, doubt in enumerate(doubts) if doubt > MOST_DOUBT]
        for first, end, kind in tags_to_spans(list(map(_EXACT_TAGS.__getitem__, labels))):
            is_whole = SCHEME.opens[labels[first]] and SCHEME.closes[labels[end - 1]]
            if is_whole and max(doubts[first:end]) <= MOST_DOUBT:
                sure.append((first, end, kind))
            else:
                doubtful.append((first, end))
        return sure, doubtful


def is_plain_word(span, language, tokens, ordinary):
    """Tell whether a guess is only an ordinary word. A person may be called anything."""
    start, end, *kind = span
    return end - start == 1 and kind != ["PER"] and (language, tokens[start]) in ordinary


def silver(work, is_limited, ordinary=frozenset()):
    """Yield the raw sentences with the large model's labels: all, or those that teach most."""
    labels = ModelLabels(work, "raw")
    table = labels.table
    if is_limited:
        # Chance has a say, since easy sentences teach what is no name.
        chances = np.random.default_rng(0).random(len(table))
        room = pl.col("lang").replace_strict(RAW_TOKENS, default=OTHER_RAW_TOKENS)
        table = table.sort(pl.Series(chances / (labels.worth + 0.003)))
        table = table.filter(pl.col("length").cum_sum().over("lang") <= room).sort("start")
    for language, text, start, length in table["lang", "text", "start", "length"].iter_rows():
        tokens = list(map(sys.intern, text.split("\t")))
        sure, doubtful = (
            [span for span in spans if not is_plain_word(span, language, tokens, ordinary)]
            for spans in labels.guesses(start, length)
        )
        unmarked, tags = tuple(Unmarked(*stretch, TYPES) for stretch in doubtful), spans_to_tags(sure, length)
        yield language, without_titles(Sentence(tokens, [tags], starts_document=True, unmarked=unmarked))


def completed(sentence, sure, doubtful):
    """Fill in the names that a corpus leaves unmarked. Where the model is sure of none, there is none."""
    tags = list(sentence.tags[0])

    def hidden(start, end):
        if any(tag != OUTSIDE for tag in tags[start:end]):
            return frozenset()
        covering = (types for first, last, types in sentence.unmarked if first < end and start < last)
        return frozenset().union(*covering)

    for start, end, kind in sure:
        if kind in hidden(start, end):
            tags[start:end] = spans_to_tags([(0, end - start, kind)], end - start)
    unmarked = tuple(Unmarked(*stretch, types) for stretch in doubtful if (types := hidden(*stretch)))
    return replace(sentence, tags=[tags], unmarked=unmarked)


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
    """Yield the sentences of so many texts, but of no more than there are real sentences to draw on."""
    count = min(
        count, pl.scan_parquet(shared / "data/silver/labelled.parquet").select(pl.len()).collect().item()
    )
    for language, text, spans in made_up_texts(shared, count):
        for tokens in split_sentences(text):
            yield language, labelled(tokens, spans)


def earlier_labels(shared):
    """Read the sentences that SHARED has labels for, and their names. These leave out all nationalities."""
    sentences, span = read_shippable(shared / "data/silver/labelled.parquet"), pl.col("spans").struct
    name = pl.col("text").str.slice(span["start"], span["end"] - span["start"])
    return sentences, sentences.explode("spans").select("lang", name=name, type=span["type"])


def ordinary_words(shared):
    """Gather by language the common words that are hardly ever a name by themselves, such as Iraqi."""
    sentences, names = earlier_labels(shared)

    def word_counts(rows, column):
        words = rows.select("lang", word=pl.col(column).str.extract_all(r"[\w-]+")).explode("word")
        return words.group_by("lang", "word").len(column)

    counts = word_counts(sentences, "text").join(word_counts(names, "name"), ["lang", "word"], "left")
    counts = counts.join(
        names.group_by("lang", word="name").len("alone"), ["lang", "word"], "left"
    ).fill_null(0)
    outside = pl.col("text").cast(int) - pl.col("name")
    return set(counts.filter(outside >= 6, outside > 3 * pl.col("alone"))["lang", "word"].rows())


def place_names(shared):
    """Gather the Spanish and Hungarian names that are nearly always places."""
    names = earlier_labels(shared)[1].filter(pl.col("lang").is_in(["es", "hu"]))
    counts = names.group_by("name").agg(pl.len(), places=(pl.col("type") == "LOC").sum())
    return set(counts.filter(pl.col("places") >= (0.85 * pl.col("len")).clip(3))["name"])


def in_one_way(sentence, part, places):
    """Take titles out of names. AnCora and NerKor also make a country that acts an ORG."""
    if part.folder in ("ancora-es", "nerkor-hu"):
        spans = [
            (start, end, "LOC" if kind == "ORG" and " ".join(sentence.tokens[start:end]) in places else kind)
            for start, end, kind in tags_to_spans(sentence.tags[0])
        ]
        sentence = replace(sentence, tags=[spans_to_tags(spans, len(sentence.tokens))])
    return without_titles(sentence)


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


def training_text(shared, work, *, is_limited):
    """Gather a corpus for each language. `work` is the folder in which joint_labels.py has run."""
    by_language, places, labels = defaultdict(list), place_names(shared), ModelLabels(work, "gold")
    starts = dict(labels.table["text", "start"].iter_rows())
    for part in GOLD:
        for sentence in gold(shared, part):
            start = starts.get("\t".join(sentence.tokens))
            if sentence.unmarked and start is not None and part.folder not in LEFT_OPEN:
                sentence = completed(sentence, *labels.guesses(start, len(sentence.tokens)))
            by_language[_KIN.get(part.language, part.language)].append(in_one_way(sentence, part, places))
    for language, sentence in (
        *silver(work, is_limited, ordinary_words(shared)),
        *made_up(shared, MADE_UP_TEXTS),
    ):
        by_language[language].append(sentence)
    return {language: Corpus(sentences) for language, sentences in sorted(by_language.items())}


def dev_text(shared):
    """From the dev splits of the corpora whose way of labelling is the tagger's."""
    parts = [part for part in GOLD if not part.has_habits]
    parts = [part for part in parts if (shared / "data/corpora" / part.folder / "dev.conll.gz").exists()]
    return Corpus([sentence for part in parts for sentence in read_gold(shared, part, "dev")[:DEV_SENTENCES]])
