"""Accuracy, speed and size of the name classifier, beside fastText trained and timed in the same run.

python benchmarks/names.py SHARED [--model MODEL]

The run takes about ten minutes and needs the `benchmarks` extra. On SHARED it trains with the shipped
model's recipe, less the held-out names, and on a file of your own with `onoma train names`.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from fasttext_names import FastText
from inputs import SPLITS, parser_with_data
from measuring import ONOMA, cpu_seconds, print_table, run_measured
from sklearn.metrics import f1_score, label_ranking_average_precision_score

from onoma import NameClassifier
from onoma.evaluation.names.cases import Cases
from onoma.formats.model_file import SHIPPED
from onoma.labels import TYPES, coarse
from onoma.names.labelled import types_of

PAPER_TYPES = sorted(set(TYPES) - {"ORG-MU", "LOC-GP", "OTHER"})
PAPER_LANGUAGES = """
    en es fr de ru ja sv zh pl uk nl it pt fa ca cs bg fi sr hu ro el ar no he tr be lt da et mk lv sl sk hi
    hr eu sq cy ga bn is nn lb mt bs fo rm lad
""".split()
RECIPE = Path(__file__).parents[1] / "recipes/names.py"


def accuracy(model, rows, recase=str):
    cases = Cases.of(rows, model.classes_.tolist())
    return cases.is_right(model.predict_proba([recase(name) for name in cases.names]).argmax(axis=1)).mean()


def paper_average_precision(model, test):
    is_long = pl.col("name").str.contains(" ") | pl.col("lang").is_in(["zh", "ja"])
    rows = test.filter(is_long, pl.col("type").is_in(PAPER_TYPES), pl.col("lang").is_in(PAPER_LANGUAGES))
    cases = Cases.of(rows, PAPER_TYPES)
    scores = model.predict_proba(cases.names)[:, np.isin(model.classes_, PAPER_TYPES)]
    languages = [own for lang in PAPER_LANGUAGES if (own := cases.langs == lang).sum() >= 100]
    return np.mean(
        [label_ranking_average_precision_score(cases.truth[own], scores[own]) for own in languages]
    )


def quality(model, test):
    cases = Cases.of(test, model.classes_.tolist())
    probabilities = model.predict_proba(cases.names)
    answers, confidences = probabilities.argmax(axis=1), probabilities.max(axis=1)
    right = cases.is_right(answers)
    bins = np.minimum((confidences * 10).astype(int), 9)
    recased = min(accuracy(model, test, str.upper), accuracy(model, test, str.lower))
    macro_f1 = f1_score(np.where(right, answers, cases.first), answers, average="macro")
    return {
        "All names, accuracy": f"{100 * right.mean():.1f}",
        "All names, macro F1": f"{100 * macro_f1:.1f}",
        "Accuracy lost in capitals or lower case": f"{100 * (right.mean() - recased):.1f}",
        "ECE": f"{np.abs(np.bincount(bins, confidences - right)).sum() / len(right):.3f}",
    }


def judged(model, rows):
    """With each name's `answer` and `confidence`, and whether it is `right`. A type may be coarse."""
    probabilities = model.predict_proba(rows["name"].to_list())
    answers = model.classes_[probabilities.argmax(axis=1)].tolist()
    right = [label in (answer, coarse(answer)) for label, answer in zip(rows["type"], answers, strict=True)]
    return rows.with_columns(
        answer=pl.Series(answers), confidence=probabilities.max(axis=1), right=pl.Series(right)
    )


def by_list(model, lists):
    means = pl.col("right", "confidence").mean(), (pl.col("answer") == "PRO-AR").mean()
    return judged(model, lists).group_by("source").agg(*means).sort("source")


def list_quality(model, lists):
    right, confidence, works = 100 * by_list(model, lists).drop("source").to_numpy().mean(axis=0)
    return {
        "Dev lists, accuracy": f"{right:.1f}",
        "Dev lists, confidence less accuracy": f"{confidence - right:.1f}",
        "Dev lists, taken for works of art": f"{works:.1f}",
    }


def shared_quality(model, tables, lists):
    return {
        "Paper slice, Average Precision": f"{100 * paper_average_precision(model, tables['test']):.1f}",
        "Registry test, accuracy": f"{100 * accuracy(model, tables['registry-test']):.1f}",
    } | list_quality(model, lists)


def print_lists(model, lists):
    rows = by_list(model, lists).rows()
    print_table(
        ["List", "Accuracy", "Confidence"],
        [(own, f"{100 * right:.1f}", f"{100 * sure:.1f}") for own, right, sure, _ in rows],
    )


def print_breakdown(model, test):
    cases = Cases.of(test, model.classes_.tolist())
    answers = model.predict_proba(cases.names).argmax(axis=1)
    right = cases.is_right(answers)
    truth = np.where(right, answers, cases.first)
    labels = np.arange(len(cases.classes))
    scores = f1_score(truth, answers, labels=labels, average=None, zero_division=0)
    by_type = zip(cases.classes, np.bincount(truth, minlength=len(labels)), scores, strict=True)
    print_table(["Type", "Cases", "F1"], [(label, f"{n:,}", f"{100 * f1:.1f}") for label, n, f1 in by_type])
    by_language = pl.DataFrame({"lang": cases.langs.tolist(), "right": right}).group_by("lang")
    by_language = by_language.agg(pl.len(), pl.col("right").mean()).filter(pl.col("len") >= 300).sort("lang")
    print(", ".join(f"{lang} {100 * share:.0f}" for lang, _, share in by_language.rows()), end="\n\n")


def print_learning_curve(train, test):
    rows = []
    for count in (own for own in (200, 2_000, 20_000) if own < len(train)):
        sample = train.sample(count, seed=0)
        models = [
            NameClassifier(method).fit(sample["name"], sample["type"]) for method in ("svm-char", "fast")
        ]
        cases = Cases.of(test, types_of(train, test))
        answers = [np.searchsorted(cases.classes, model.predict(cases.names).astype(str)) for model in models]
        rows.append([f"{count:,}", *(f"{100 * cases.is_right(own).mean():.1f}" for own in answers)])
    print_table(["Training rows", "`svm-char`", "`fast`"], rows)


def shipped_quality(everything, shared):
    model = NameClassifier.load()
    attested = everything.group_by("name").agg(pl.col("lang").n_unique()).filter(pl.col("lang") >= 5)
    famous = everything.join(attested, on="name", how="semi")
    figures = {"Shipped: names attested in five or more languages": accuracy(model, famous)}
    lists = {
        "Shipped: cases/names.tsv": shared / "cases/names.tsv",
        "Shipped: cases/everyday-names.tsv": shared / "cases/everyday-names.tsv",
        "Shipped: messy-names.tsv, a development set": Path(__file__).with_name("messy-names.tsv"),
    }
    for title, path in lists.items():
        rows = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
        figures[title] = judged(model, rows)["right"].mean()
    return {title: f"{100 * share:.1f}" for title, share in figures.items()}


def speeds(models, names):
    """The best of five rounds, in which the models take turns."""
    rounds = [[cpu_seconds(model.predict, names) for model in models] for _ in range(5)]
    return len(names) / np.min(rounds, axis=0)


def first_answer():
    seconds = statistics.median(run_measured(ONOMA, "classify", "Siemens AG").cpu_seconds for _ in range(9))
    return f"{seconds:.2f} s"


def trained(data, path):
    """Make the model at `path`, and give what that cost."""
    if data.is_own:
        command = [ONOMA, "train", "names", data.names("train"), "--dev", data.names("dev"), "-o", path]
    else:
        command = [sys.executable, RECIPE, data.folder, "--held-out", path]
    return run_measured(*command)


def main(data, path, work):
    splits = SPLITS if data.is_own else (*SPLITS, "registry-test", "extra")
    tables = {split: pl.read_parquet(data.names(split)) for split in splits}
    training = "" if path else trained(data, path := work / "names.model")
    model, shipped = NameClassifier.load(path), NameClassifier.load()
    started = time.process_time()
    rival = FastText.train(tables["train"], threads=2)
    rival_training = f"{time.process_time() - started:.0f} s"
    rival.save(work / "fasttext.bin")

    test, everything = tables["test"].filter(pl.col("type").is_in(model.types_)), pl.concat(tables.values())
    ours, theirs = quality(model, test), quality(rival, test)
    if not data.is_own:
        lists = data.lists()
        ours |= shared_quality(model, tables, lists)
        theirs |= shared_quality(rival, tables, lists)
        ours |= {f"Shipped: {row}": own for row, own in list_quality(shipped, lists).items()}
        ours |= shipped_quality(everything, data.folder)
    distinct = test["name"].unique(maintain_order=True).shuffle(0).to_list()
    speed, rival_speed = speeds([shipped, rival], distinct)
    ours["Names per CPU second"] = f"{speed:,.0f} ({speed / rival_speed:.1f}x)"
    theirs["Names per CPU second"] = f"{rival_speed:,.0f}"
    ours["First answer from the command line, in CPU time"] = first_answer()
    ours["Training, in CPU time"], theirs["Training, in CPU time"] = training, rival_training
    ours["Model"] = f"{(SHIPPED / 'names.model').stat().st_size / 1e6:.1f} MB"
    theirs["Model"] = f"{(work / 'fasttext.bin').stat().st_size / 1e6:.0f} MB"

    print_table(["Measure", "fastText", "onoma"], [(row, theirs.get(row, ""), ours[row]) for row in ours])
    if not data.is_own:
        print_lists(model, lists)
    print_breakdown(model, test)
    print_learning_curve(tables["train"], test)


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled names")
    parser.add_argument("--model", type=Path, help="one that is already trained without the test names")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, arguments.model, Path(scratch))
