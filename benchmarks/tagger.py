"""F1 of the taggers, beside CRFsuite trained in the same run.

python benchmarks/tagger.py SHARED [trained] [shipped]

SHARED holds data/corpora and cases. With no part named, both run.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import crfsuite_tagger
from measuring import ONOMA, print_table, run_measured, run_parts

from onoma import Tagger, read_corpus
from onoma.evaluation.spans import score_spans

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


if __name__ == "__main__":
    run_parts(__doc__, trained, shipped)
