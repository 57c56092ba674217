"""The speed of the taggers, beside CRFsuite and spaCy timed in the same run.

python benchmarks/tagger_speed.py SHARED [speed] [english] [types] [scale]

A corpus of your own may stand for SHARED in `speed` and `english`, which needs spaCy's en_core_web_md.
"""

import importlib.util
import sys
import time
import timeit
import zlib
from dataclasses import replace
from pathlib import Path

import crfsuite_tagger
import numpy as np
import polars as pl
from inputs import run_parts, write_corpus
from measuring import ONOMA, cpu_seconds, print_table, run_measured
from tagger import f1, tokens_of, train

from onoma import Tagger, read_corpus
from onoma.formats.corpora import Corpus
from onoma.running import core_count
from onoma.text.tags import spans_to_tags, tags_to_spans
from onoma.text.tokens import tokenise

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from tagger_corpora import with_types

SENTENCES_IN_TEXT = 20
NEWS_SENTENCES = 4_000
SHORT_TEXT = "Angela Merkel met the board of Siemens in Munich on Monday."
SPACY_MODEL = "en_core_web_md"
SPACY_TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def best_seconds(jobs, rounds):
    """The least CPU and wall time of each job. They take turns, so that all meet the same disturbances."""

    def seconds(job):
        started = time.perf_counter()
        return cpu_seconds(job), time.perf_counter() - started

    return np.min([[seconds(job) for job in jobs] for _ in range(rounds)], axis=0)


def print_rates(title, unit, count, jobs, rounds):
    """Each also as a multiple of the first job's."""
    rates = count / best_seconds(jobs.values(), rounds)
    rows = [
        [name, *(f"{rate:,.0f} ({rate / rival:.1f}x)" for rate, rival in zip(own, rates[0], strict=True))]
        for name, own in zip(jobs, rates, strict=True)
    ]
    print_table([title, f"{unit} per CPU second", f"Per second on {core_count()} cores"], rows)


def as_texts(sentences):
    return [
        " ".join(token for sentence in sentences[at : at + SENTENCES_IN_TEXT] for token in sentence)
        for at in range(0, len(sentences), SENTENCES_IN_TEXT)
    ]


def speed(data, work):
    """From loading the model to the answers. Raw text is the same sentences, joined by spaces."""
    (folder,) = data.corpora("conll2002-es")
    path = data.corpus(folder, "train")
    corpus, rival, own = read_corpus(path), work / "es.crfsuite", work / "tagger.model"
    seconds = cpu_seconds(crfsuite_tagger.train, corpus, rival)
    costs = [("CRFsuite", f"{seconds:.0f} s"), ("onoma", train(own, path))]
    print_table([f"Training on {folder}", "Cost"], costs)

    sentences = tokens_of(corpus)
    texts = as_texts(sentences)
    jobs = {
        "CRFsuite, given tokens": lambda: crfsuite_tagger.tag(rival, sentences),
        "onoma trained on it, given tokens": lambda: Tagger.load(own).tag_tokens(sentences),
        "onoma trained on it, raw text": lambda: list(Tagger.load(own).tag_many(texts)),
        "onoma shipped, given tokens": lambda: Tagger.load().tag_tokens(sentences),
        "onoma shipped, raw text": lambda: list(Tagger.load().tag_many(texts)),
    }
    print_rates(f"Tagging {folder} train", "Tokens", sum(map(len, sentences)), jobs, rounds=5)

    tagger, calls = Tagger.load(), 200
    seconds = min(timeit.repeat(lambda: tagger.tag(SHORT_TEXT), number=calls, repeat=10)) / calls
    print(f"One call of tag on a sentence of {len(SHORT_TEXT.split())} words: {1000 * seconds:.2f} ms\n")


def spacy_tags(nlp, sentences):
    """Its names keep an article and a possessive, which the corpora leave out, so those are trimmed."""
    from spacy.tokens import Doc

    for doc in nlp.pipe(Doc(nlp.vocab, words=tokens) for tokens in sentences):
        spans = [
            (name.start + (name[0].lower_ == "the"), name.end - (name[-1].lower_ in ("'s", "’s")), kind)
            for name in doc.ents
            if (kind := SPACY_TYPES.get(name.label_))
        ]
        yield spans_to_tags([span for span in spans if span[0] < span[1]], len(doc))


def wikinews(data):
    news = pl.scan_parquet(data.folder / "data/silver/raw.parquet").filter(pl.col("source") == "en.wikinews")
    articles = news.head(NEWS_SENTENCES).group_by("document", maintain_order=True)
    return articles.agg(pl.col("text").str.join(" ")).collect()["text"].to_list()


def english(data, work):
    """spaCy runs its entity recogniser alone. F1 is for PER, ORG and LOC, with each sentence given alone."""
    if not all(map(importlib.util.find_spec, ("spacy", SPACY_MODEL))):
        print(f"Skipped the comparison with spaCy, which needs spacy and {SPACY_MODEL}\n")
        return
    import spacy

    nlp, tagger, types = spacy.load(SPACY_MODEL, enable="ner"), Tagger.load(), set(SPACY_TYPES.values())
    rows = []
    for folder in data.corpora("uner-ewt-en", "worldwide-en"):
        test = with_types(read_corpus(data.test_corpus(folder)), types)
        ours = tagger.only(types).tag_tokens(tokens_of(test))
        rows.append([folder, f1(test, list(spacy_tags(nlp, tokens_of(test)))), f1(test, ours)])
    print_table(["Test split", f"{SPACY_MODEL} F1", "onoma F1"], rows)

    texts = as_texts(tokens_of(test)) if data.is_own else wikinews(data)
    jobs = {
        SPACY_MODEL: lambda: [doc.ents for doc in nlp.pipe(texts, batch_size=16)],
        "onoma shipped": lambda: list(tagger.tag_many(texts)),
    }
    print_rates("Raw English text", "Words", sum(len(text.split()) for text in texts), jobs, rounds=2)


def with_106_types(corpus, types):
    """Each of the 33 types gets three or four subtypes, by a hash of the name's first word."""
    subtypes = {kind: len(range(at, 106, len(types))) for at, kind in enumerate(types)}
    sentences = []
    for sentence in corpus.sentences:
        spans = [
            (start, end, f"{kind}-{zlib.crc32(sentence.tokens[start].encode()) % subtypes[kind]}")
            for start, end, kind in tags_to_spans(sentence.tags[0])
        ]
        sentences.append(replace(sentence, tags=[spans_to_tags(spans, len(sentence.tokens))]))
    return Corpus(sentences)


def types(data, work):
    """multiconer2 has no test split, so training has no dev and runs all its epochs."""
    corpora = [read_corpus(data.corpus("multiconer2-en", name)) for name in ("train", "dev")]
    kinds = sorted({tag[2:] for sentence in corpora[0].sentences for tag in sentence.tags[0]} - {""})
    rows = []
    for corpus, dev in (corpora, [with_106_types(own, kinds) for own in corpora]):
        write_corpus(corpus.sentences, work / "train.conll")
        cost, tagger = train(work / "tagger.model", work / "train.conll"), Tagger.load(work / "tagger.model")
        rate = sum(map(len, tokens_of(dev))) / cpu_seconds(tagger.tag_tokens, tokens_of(dev))
        rows.append((len(tagger.types_), cost, f"{rate:,.0f}", f1(dev, tagger.tag_tokens(tokens_of(dev)))))
    print_table(["Types on multiconer2-en", "Training", "Tokens per CPU second", "Dev F1"], rows)


def scale(data, work):
    """Three epochs on all the raw text with the shipped tagger's labels, after which memory grows no more."""
    tagger, count = Tagger.load(), 0
    with (work / "large.conll").open("w", encoding="utf-8") as file:
        for texts in pl.read_parquet(data.folder / "data/silver/raw.parquet", columns=["text"]).iter_slices(
            50_000
        ):
            sentences = [[token.text for token in tokenise(text)] for text in texts["text"]]
            for tokens, tags in zip(sentences, tagger.tag_tokens(sentences), strict=True):
                file.write("".join(map("{}\t{}\n".format, tokens, tags)) + "\n")
                count += len(tokens)
    cost = run_measured(
        ONOMA,
        "train",
        "tagger",
        work / "large.conll",
        "-o",
        work / "large.model",
        "--epochs",
        "3",
        "--no-score",
    )
    print_table(["Tokens", "Training"], [[f"{count:,}", cost]])


if __name__ == "__main__":
    run_parts(__doc__, speed, english, types, scale, shared_only=[types, scale])
