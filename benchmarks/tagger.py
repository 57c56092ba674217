"""F1, speed and memory of the taggers, beside CRFsuite trained and timed in the same run.

python benchmarks/tagger.py SHARED [trained] [shipped] [speed] [types]

SHARED holds data/corpora and cases. With no part named, all four run, in about half an hour.
"""

import argparse
import json
import sys
import tempfile
import time
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import crfsuite_tagger
import numpy as np
from measuring import ONOMA, cpu_seconds, print_table, run_measured

from onoma import Tagger, read_corpus
from onoma.evaluation.spans import score_spans
from onoma.formats.corpora import Corpus
from onoma.text.tags import spans_to_tags, tags_to_spans

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from tagger_corpora import with_types

CORPORA = {
    **{"es": "conll2002-es", "nl": "conll2002-nl", "en": "uner-ewt-en", "de": "germeval2014-de"},
    **{"hu": "nerkor-hu", "hi": "ilner-hi", "te": "ilner-te", "bn": "rifat2019-bn", "ta": "multiner-ta"},
    **{"ml": "amma-ml", "mr": "mahaner-mr", "pa": "doccano-pa"},
}
TRAINED = ("es", "nl", "de", "hu", "hi", "te", "bn")
FURTHER = """
    uner-bosque-pt uner-ddt-da uner-talbanken-sv uner-set-hr uner-set-sr uner-snk-sk turku-ner-fi ilner-ur
    wikiann-fr wikiann-pl wikiann-cs wikiann-ru
""".split()


def split(shared, folder, name):
    return next((shared / "data/corpora" / folder).glob(f"{name}.*"), None)


def tokens_of(corpus):
    return [sentence.tokens for sentence in corpus.sentences]


def f1(corpus, tags):
    return f"{100 * score_spans([sentence.tags[0] for sentence in corpus.sentences], tags).overall.f1:.1f}"


def train(output, corpus, dev=None):
    return run_measured(ONOMA, "train", "tagger", corpus, "-o", output, *(["--dev", dev] if dev else []))


def trained(shared, work):
    """Each sentence is tagged alone."""
    rows = []
    for language in TRAINED:
        paths = {name: split(shared, CORPORA[language], name) for name in ("train", "dev", "test")}
        test = read_corpus(paths["test"])
        train(work / "tagger.model", paths["train"], paths["dev"])
        crfsuite_tagger.train(read_corpus(paths["train"]), work / "crfsuite")
        theirs = crfsuite_tagger.tag(work / "crfsuite", tokens_of(test))
        ours = Tagger.load(work / "tagger.model").tag_tokens(tokens_of(test))
        rows.append([CORPORA[language], f1(test, theirs), f1(test, ours)])
        print(*rows[-1], file=sys.stderr)
    print_table(["Trained on", "CRFsuite F1", "onoma F1"], rows)


def shipped(shared, work):
    tagger, rows = Tagger.load(), []
    for folder in [*CORPORA.values(), *FURTHER]:
        test = with_types(read_corpus(split(shared, folder, "test")), {"PER", "ORG", "LOC"})
        rows.append([folder, f1(test, tagger.tag_tokens(tokens_of(test)))])
        for recase in (str.lower, str.upper) if folder.startswith("conll2002") else ():
            rows[-1].append(f1(test, tagger.tag_tokens([list(map(recase, own)) for own in tokens_of(test)])))
    print_table(["Test split", "F1", "Lower case", "Capitals"], rows)
    cases = map(json.loads, (shared / "cases/texts.jsonl").read_text("utf-8").splitlines())
    right = Counter(
        [[s.start, s.end, s.type] for s in tagger.tag(case["text"])] == case["label"] for case in cases
    )
    print(f"cases/texts.jsonl: {right[True]} of {right.total()} wholly right\n")


def speed(shared, work):
    """From loading the model to tags; the best of five rounds, in which the taggers take turns."""
    path = split(shared, CORPORA["es"], "train")
    corpus, rival = read_corpus(path), work / "es.crfsuite"
    cost, started = train(work / "tagger.model", path), time.perf_counter()
    crfsuite_tagger.train(corpus, rival)
    costs = [f"{time.perf_counter() - started:.0f} s", cost, ""]
    taggers = {
        "CRFsuite": lambda sentences: crfsuite_tagger.tag(rival, sentences),
        "onoma, trained on it": lambda sentences: Tagger.load(work / "tagger.model").tag_tokens(sentences),
        "onoma, shipped": lambda sentences: Tagger.load().tag_tokens(sentences),
    }
    sentences = tokens_of(corpus)
    rounds = [[cpu_seconds(tag, sentences) for tag in taggers.values()] for _ in range(5)]
    rates = sum(map(len, sentences)) / np.min(rounds, axis=0)
    rows = [
        (name, f"{rate:,.0f} ({rate / rates[0]:.1f}x)", cost)
        for name, rate, cost in zip(taggers, rates, costs, strict=True)
    ]
    print_table(["Tagger on conll2002-es train", "Tokens per CPU second", "Training"], rows)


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


def types(shared, work):
    """multiconer2 has no test split, so training has no dev and runs all its epochs."""
    corpora = [read_corpus(split(shared, "multiconer2-en", name)) for name in ("train", "dev")]
    kinds = sorted({tag[2:] for sentence in corpora[0].sentences for tag in sentence.tags[0]} - {""})
    rows = []
    for corpus, dev in (corpora, [with_106_types(own, kinds) for own in corpora]):
        lines = ("".join(map("{}\t{}\n".format, own.tokens, own.tags[0])) for own in corpus.sentences)
        (work / "train.conll").write_text("\n".join(lines), "utf-8")
        cost, tagger = train(work / "tagger.model", work / "train.conll"), Tagger.load(work / "tagger.model")
        rate = sum(map(len, tokens_of(dev))) / cpu_seconds(tagger.tag_tokens, tokens_of(dev))
        rows.append((len(tagger.types_), cost, f"{rate:,.0f}", f1(dev, tagger.tag_tokens(tokens_of(dev)))))
    print_table(["Types on multiconer2-en", "Training", "Tokens per CPU second", "Dev F1"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trained, shipped, speed, types)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or parts:
            parts[name](arguments.shared, Path(scratch))
