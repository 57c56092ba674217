"""What `--large` gains and costs.

python benchmarks/large_model.py SHARED [text] [others] [names] [speed] [trained] [--split dev]

With no part named, all run, which takes over an hour on two cores. A corpus of your own may stand for SHARED
in `text` and `trained`. `names` needs `--model`, from `recipes/names.py --held-out`, and `speed` needs
the `benchmarks` extra and downloads its rival. Tune with `--split dev` only.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from inputs import chosen_parts, parser_with_data
from measuring import ONOMA, cpu_seconds, print_table, run_measured
from tagger import (
    CORPORA,
    USUAL_TYPES,
    f1,
    ordinary_text,
    print_calibration,
    print_everyday,
    print_marked,
    tokens_of,
    train,
    with_types,
)

from onoma import NameClassifier, Tagger, read_corpus
from onoma.labels import coarse

RIVAL, RIVAL_BATCH = "dslim/bert-base-NER", 16
NEWS, NEWS_TOKENS = "worldwide-en", 20_000
TRAINED = ("conll2002-es", "conll2002-nl", "germeval2014-de")
SAMPLED_NAMES, SAMPLED_OF_A_LIST, SAMPLED_SENTENCES = 10_000, 1000, 60


def text(data, arguments):
    """F1 for PER, ORG and LOC, with each sentence alone."""
    taggers, rows = [Tagger.load(large=large).only(USUAL_TYPES) for large in (False, True)], []
    for folder in data.corpora(*CORPORA.values(), NEWS):
        if path := data.test_corpus(folder, arguments.split):
            test = with_types(read_corpus(path), USUAL_TYPES)
            rows.append([folder, *(f1(test, tagger.tag_tokens(tokens_of(test))) for tagger in taggers)])
    means = np.array([row[1:] for row in rows], float).mean(axis=0)
    print_table(["Split", "Fast", "`--large`"], [*rows, ["Mean", *(f"{mean:.1f}" for mean in means)]])


def others(data, arguments):
    """The confidences, everyday texts, and the share of each language's tokens that gets each type."""
    tagger = Tagger.load(large=True)
    print_calibration(data, tagger)
    print_everyday(data, tagger)
    print_marked(tagger, {lang: some[:SAMPLED_SENTENCES] for lang, some in ordinary_text(data).items()})


def judged(model, cases):
    """Give each case's confidence, and whether its answer is one of its types, which may be coarse."""
    answers = model.classify(cases["name"])
    pairs = zip(answers, cases["type"].to_list(), strict=True)
    right = [bool(kind) and (kind in types or coarse(kind) in types) for (kind, _), types in pairs]
    return cases.with_columns(right=pl.Series(right), confidence=pl.Series([own for _, own in answers]))


def names(data, arguments):
    """On samples of the cases. The lists' accuracy is the mean over their sources."""
    files = {"Unseen names": arguments.split, "Registries": "registry-test"}
    sets = {
        title: pl.read_parquet(data.names(file)).group_by("name", "lang").agg("type").sort("name", "lang")
        for title, file in list(files.items())[: 1 + (arguments.split == "test")]
    }
    sets = {
        title: cases.sample(SAMPLED_NAMES, seed=0).with_columns(source=0) for title, cases in sets.items()
    }
    lists = data.lists().sample(fraction=1, shuffle=True, seed=0).with_columns(pl.concat_list("type"))
    sets["Dev lists"] = lists.group_by("source", maintain_order=True).head(SAMPLED_OF_A_LIST)
    models, rows = [NameClassifier.load(arguments.model, large=large) for large in (False, True)], []
    for title, cases in sets.items():
        rows.append([title, f"{len(cases):,}"])
        for model in models:
            means = judged(model, cases).group_by("source").agg(pl.col("right", "confidence").mean())
            rows[-1].append(f"{100 * means['right'].mean():.1f}")
        rows[-1].append(f"{100 * means['confidence'].mean():.1f}")
    print_table(["Names", "Cases", "Fast", "`--large`", "Its mean confidence"], rows)


def rival_job(sentences):
    """It gets the sentences as tokens, sorted by length, and only scores them."""
    import torch
    import transformers

    torch.set_num_threads(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(RIVAL)
    model = transformers.AutoModelForTokenClassification.from_pretrained(RIVAL).eval()
    ordered, options = sorted(sentences, key=len), {"is_split_into_words": True, "padding": True}

    @torch.inference_mode()
    def job():
        for start in range(0, len(ordered), RIVAL_BATCH):
            model(**tokenizer(ordered[start : start + RIVAL_BATCH], return_tensors="pt", **options))

    return job


def speed(data, arguments):
    """On English news that neither model has seen, each on one thread; then whole commands, on all cores."""
    documents, size = [], 0
    for document in read_corpus(data.test_corpus(NEWS, arguments.split)).documents():
        if size < NEWS_TOKENS:
            documents.append([sentence.tokens for sentence in document])
            size += sum(map(len, documents[-1]))
    texts = ["\n\n".join(map(" ".join, document)) for document in documents]
    tagger = Tagger.load(large=True, threads=1)
    tagger.tag(texts[0])  # sets up the layers
    jobs = {
        RIVAL: rival_job([tokens for document in documents for tokens in document]),
        "`--large`": lambda: list(tagger.tag_many(texts)),
    }
    rates = [size / cpu_seconds(job) for job in jobs.values()]
    rows = [[name, f"{rate:,.0f} ({rate / rates[0]:.1f}x)"] for name, rate in zip(jobs, rates, strict=True)]
    print_table([f"{size:,} tokens of {NEWS}", "Tokens per CPU second"], rows)

    with tempfile.TemporaryDirectory() as scratch:
        (news := Path(scratch, "news")).mkdir()
        for number, article in enumerate(texts):
            (news / f"{number}.txt").write_text(article, "utf-8")
        data.lists().sample(2000, seed=0).write_csv(table := Path(scratch, "names.csv"))
        commands = {
            "`tag`, one sentence": ["tag", "Ask Florence why Jordan left Phoenix."],
            f"`mask`, those {len(texts)} articles": ["mask", "-i", news, "-o", Path(scratch, "masked")],
            "`classify`, 2,000 names of the dev lists": ["classify", "-i", table],
        }
        rows = [[title, run_measured(ONOMA, *words, "--large")] for title, words in commands.items()]
    print_table(["With `--large`", "Cost"], rows)


def trained(data, arguments):
    """F1 for all the corpus's types, with each sentence alone. The cost is that of the whole command."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for folder in data.corpora(*TRAINED):
            path, test = Path(scratch, "tagger.model"), read_corpus(data.corpus(folder, arguments.split))
            cost = train(path, data.corpus(folder, "train"), data.corpus(folder, "dev"), "--large")
            rows.append([folder, f1(test, Tagger.load(path).tag_tokens(tokens_of(test))), cost])
    print_table(["Trained on", "F1", "Training"], rows)


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled text")
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--model", type=Path, help="a name model that has not learnt the test names")
    arguments = parser.parse_intermixed_args()
    parts = chosen_parts(parser, arguments, [text, others, names, speed, trained], [others, names, speed])
    if names in parts and not arguments.model:
        parser.error("`names` needs --model: the shipped one has learnt the test names")
    for part in parts:
        part(arguments.data, arguments)
