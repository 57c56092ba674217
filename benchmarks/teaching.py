"""What teaching gains on similar names, and what it costs on all others.

python benchmarks/teaching.py SHARED MODEL [--split dev]

MODEL is trained on train.parquet and dev.parquet alone, as `names.py --work` leaves it. Lessons are drawn
from names that it has not seen, and are left out of the accuracy.
"""

import argparse
import time
from pathlib import Path

import polars as pl
from measuring import print_table

from onoma import NameClassifier
from onoma.evaluation.cases import Cases


def accuracy(model, rows):
    cases = Cases.of(rows, model.classes_.tolist())
    return 100 * cases.is_right(model.predict_proba(cases.names).argmax(axis=1)).mean()


def lessons(model, data):
    """Each has a title, the rows to teach and the rows of similar names, whose entities are others."""
    extra = pl.read_parquet(data / "extra.parquet").unique("entity", keep="first", maintain_order=True)
    registries = pl.read_parquet(data / "registry-test.parquet").unique(
        "entity", keep="first", maintain_order=True
    )
    extra, registries = (rows.sample(fraction=1, shuffle=True, seed=0) for rows in (extra, registries))
    is_wrong = pl.Series(model.predict(extra["name"]).tolist()) != extra["type"]
    phones = pl.col("source") == "android_devices"
    yield "20 mistakes of all kinds", extra.filter(is_wrong, ~phones).head(20), None
    taught = extra.filter(is_wrong, phones).head(20)
    yield "20 mistakes on phones", taught, extra.filter(phones).join(taught, on="entity", how="anti")
    for label, rows in [
        ("PRO-PHONE", extra.filter(phones)),
        ("ORG-BANK", registries.filter(source="banks")),
        ("ORG-PARTY", registries.filter(source="partyfacts")),
    ]:
        rows = rows.with_columns(type=pl.lit(label))
        yield f"New type {label}, 200 names", rows.head(200), rows.slice(200)


def main(shared, path, split):
    data, model = shared / "data/names", NameClassifier.load(path)
    everything, table = pl.read_parquet(data / f"{split}.parquet"), []
    if split == "dev":  # its registries have banks and parties under their old types
        everything = everything.filter(pl.col("source").str.contains("wiki"))
    for title, taught, similar in lessons(model, data):
        started = time.perf_counter()
        pupil = model.teach(taught["name"], taught["type"])
        seconds = time.perf_counter() - started
        others, gain = everything.join(taught, on="name", how="anti"), ""
        if similar is not None:
            before = 100 * (model.predict(similar["name"]) == similar["type"].to_numpy()).mean()
            gain = f"{before:.1f} to {accuracy(pupil, similar):.1f} ({len(similar):,})"
        change = accuracy(pupil, others) - accuracy(model, others)
        table.append((title, f"{accuracy(pupil, taught):.0f}", gain, f"{change:+.2f}", f"{seconds:.0f} s"))
    print_table(["Lesson", "Taught names", "Similar names (how many)", "All names", "Time"], table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    main(arguments.shared, arguments.model, arguments.split)
