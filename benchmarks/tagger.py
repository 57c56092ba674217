"""F1 of the taggers, beside CRFsuite trained in the same run.

python benchmarks/tagger.py SHARED [trained] [shipped] [five_types] [marked] [everyday]

With no part named, all run. A corpus of your own may stand for SHARED in all but `marked` and `everyday`.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import crfsuite_tagger
import numpy as np
import polars as pl
from inputs import run_parts
from measuring import ONOMA, print_table, run_measured

from onoma import Tagger, read_corpus
from onoma.evaluation.spans import score_spans
from onoma.tagging.batch import Tokens
from onoma.text.sentences import split_sentences
from onoma.text.tags import spans_to_tags, tags_to_spans

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from tagger_corpora import TYPES, with_types

CORPORA = {
    **{"es": "conll2002-es", "nl": "conll2002-nl", "en": "uner-ewt-en", "de": "germeval2014-de"},
    **{"hu": "nerkor-hu", "hi": "ilner-hi", "te": "ilner-te", "bn": "rifat2019-bn", "ta": "multiner-ta"},
    **{"ml": "amma-ml", "mr": "mahaner-mr", "pa": "doccano-pa"},
}
TRAINED = ("es", "nl", "de", "hu", "hi", "te", "bn")
FURTHER = """
    uner-bosque-pt uner-ddt-da uner-talbanken-sv uner-set-hr uner-set-sr uner-snk-sk turku-ner-fi ilner-ur
    winer-fr factrueval-ru kpwr-pl norne-nb turkish-wiki-tr idnernews-id naamapadam-kn ilner-or parstwiner-fa
    stockmark-ja crossner-en wnut17-en wikiann-fr wikiann-pl wikiann-cs wikiann-ru
""".split()
RECASED = ("conll2002-es", "conll2002-nl", "worldwide-en", "germeval2014-de")
FIVE_TYPED = ("crossner-en", "winer-fr")
CALIBRATED = (
    "conll2002-es",
    "conll2002-nl",
    "uner-ewt-en",
    "worldwide-en",
    "mahaner-mr",
)  # none was trained on
USUAL_TYPES = ("PER", "ORG", "LOC")
ORDINARY_SENTENCES = 1000
EVERYDAY = Path(__file__).with_name("everyday-texts.jsonl")


def tokens_of(corpus):
    return [sentence.tokens for sentence in corpus.sentences]


def f1(corpus, tags):
    return f"{100 * score_spans([sentence.tags[0] for sentence in corpus.sentences], tags).overall.f1:.1f}"


def train(output, corpus, dev=None, *options):
    return run_measured(
        ONOMA,
        "train",
        "tagger",
        corpus,
        "-o",
        output,
        "--no-score",
        *options,
        *(["--dev", dev] if dev else []),
    )


def trained(data, work):
    """Each sentence is tagged alone."""
    rows = []
    for folder in data.corpora(*(CORPORA[language] for language in TRAINED)):
        paths = {split: data.corpus(folder, split) for split in ("train", "dev", "test")}
        test = read_corpus(paths["test"])
        train(work / "tagger.model", paths["train"], paths["dev"])
        crfsuite_tagger.train(read_corpus(paths["train"]), work / "crfsuite")
        theirs = crfsuite_tagger.tag(work / "crfsuite", tokens_of(test))
        ours = Tagger.load(work / "tagger.model").tag_tokens(tokens_of(test))
        rows.append([folder, f1(test, theirs), f1(test, ours)])
        print(*rows[-1], file=sys.stderr)
    print_table(["Trained on", "CRFsuite F1", "onoma F1"], rows)


def only(types, tags):
    return [
        spans_to_tags([span for span in tags_to_spans(own) if span[2] in types], len(own)) for own in tags
    ]


def shipped(data, work):
    """PER, ORG and LOC, with each sentence alone; then in documents, where the corpus marks them."""
    tagger, rows = Tagger.load().only(USUAL_TYPES), []
    for folder in data.corpora(*CORPORA.values(), "worldwide-en", *FURTHER):
        test = with_types(read_corpus(data.test_corpus(folder)), USUAL_TYPES)
        sentences, has_documents = tokens_of(test), len(list(test.documents())) < len(test.sentences)
        rows.append([folder, f1(test, tagger.tag_tokens(sentences))])
        rows[-1].append(f1(test, [levels[0] for levels in tagger.tag_corpus(test)]) if has_documents else "")
        for recase in (str.lower, str.upper) if folder in data.corpora(*RECASED) else ():
            rows[-1].append(f1(test, tagger.tag_tokens([list(map(recase, own)) for own in sentences])))
    print_table(["Test split", "F1", "In documents", "Lower case", "Capitals"], rows)


def five_types(data, work):
    """Each type's F1, and how often the names of each band of confidence are right."""
    folders = data.corpora(*FIVE_TYPED)
    test = with_types(read_corpus(*map(data.test_corpus, folders)), TYPES)
    tagger = Tagger.load()
    tags = tagger.tag_tokens(tokens_of(test))
    rows = [[kind, f1(with_types(test, {kind}), only({kind}, tags))] for kind in test.types()]
    print_table([f"Type, over {' and '.join(folders)}", "F1"], rows)

    print_calibration(data, tagger)


def print_calibration(data, tagger):
    confidences, are_right = [], []
    for folder in data.corpora(*CALIBRATED):
        test = with_types(read_corpus(data.test_corpus(folder)), USUAL_TYPES)
        model = tagger.only(USUAL_TYPES).model_
        _, (level,) = model.levels(Tokens.of(tokens_of(test)), inner=False, with_confidence=True)
        gold = set(tags_to_spans([tag for sentence in test.sentences for tag in sentence.tags[0]]))
        for start, end, kind in zip(*level.scheme.spans(level.labels), strict=True):
            confidences.append(level.confidences[end - 1])
            are_right.append((start, end, level.scheme.types[kind]) in gold)
    confidences, are_right = np.array(confidences), np.array(are_right)
    rows = []
    for low, high in pairwise([0, 0.5, 0.7, 0.9, 1]):
        own = (low < confidences) & (confidences <= high)
        means = (f"{values[own].mean():.2f}" for values in (confidences, are_right) if own.any())
        rows.append([f"{low} to {high}", own.sum(), *means])
    print_table(["Confidence", "Names", "Mean confidence", "Right"], rows)


def ordinary_text(data):
    """Gather sentences for each language: of its corpora's held-out splits, or else of any other text.

    WikiANN comes last, since much of it is bare titles. MultiCoNER was picked for its names, and is not used.
    """
    folders = sorted(path.name for path in (data.folder / "data/corpora").iterdir() if path.is_dir())
    usual = [name for name in folders if not name.startswith(("wikiann", "multiconer", "ijcnlp"))]
    found = {}

    def add_corpora(names, *splits):
        known = set(found)
        for name in names:
            path = next(filter(None, (data.corpus(name, split) for split in splits)), None)
            if path and name[-2:] not in known:
                found.setdefault(name[-2:], []).extend(tokens_of(read_corpus(path))[:ORDINARY_SENTENCES])

    add_corpora(usual, "test", "dev")
    raw = pl.scan_parquet(data.folder / "data/silver/raw.parquet").filter(~pl.col("lang").is_in(list(found)))
    for language, texts in raw.group_by("lang").agg(pl.col("text").head(ORDINARY_SENTENCES)).collect().rows():
        found[language] = [
            [token.text for token in tokens] for text in texts for tokens in split_sentences(text)
        ]
    add_corpora(usual, "train")
    add_corpora([name for name in folders if name.startswith("wikiann")], "test", "dev", "train")
    return dict(sorted(found.items()))


def print_marked(tagger, texts):
    rows = []
    for language, sentences in texts.items():
        kinds = np.array([tag[2:] for tags in tagger.tag_tokens(sentences) for tag in tags])
        rows.append([language, *(f"{(kinds == kind).mean():.1%}" for kind in tagger.types_)])
    print_table(["Language", *tagger.types_], rows)


def marked(data, work):
    """The share of each language's tokens that gets each type. F1 does not see a type that a corpus lacks."""
    print_marked(Tagger.load(), ordinary_text(data))


def everyday(data, work):
    """Raw text, model-written and model-labelled. A file is scored on the types that it has."""
    print_everyday(data, Tagger.load())


def print_everyday(data, whole_tagger):
    rows = []
    for path in (EVERYDAY, data.folder / "cases/everyday-texts.jsonl", data.folder / "cases/texts.jsonl"):
        cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        gold = {(at, *span) for at, case in enumerate(cases) for span in case["label"]}
        tagger = whole_tagger.only({span[-1] for span in gold})
        answers = enumerate(tagger.tag_many(case["text"] for case in cases))
        found = {(at, span.start, span.end, span.type) for at, spans in answers for span in spans}
        rows.append(
            [
                f"{path.parent.name}/{path.name}",
                len(gold),
                f"{200 * len(gold & found) / (len(gold) + len(found)):.1f}",
            ]
        )
    print_table(["Texts", "Names", "F1"], rows)


if __name__ == "__main__":
    run_parts(__doc__, trained, shipped, five_types, marked, everyday, shared_only=[marked, everyday])
