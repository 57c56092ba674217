"""What teaching gains on similar names, and what it costs on all others.

python benchmarks/teaching.py SHARED MODEL [--split dev]

MODEL has seen no dev or test name: `recipes/names.py SHARED --held-out MODEL` makes it. Lessons are
drawn from the split on which they are measured, and left out of its figures. Tune with `--split dev` only.

Names of your own may stand for SHARED, and give the first table.
"""

import time

import numpy as np
import polars as pl
from inputs import model_arguments
from measuring import print_table

from onoma import NameClassifier
from onoma.evaluation.names.cases import Cases
from onoma.text.folding import fold

SURE = 0.9
FEWEST_CORRECTIONS = 30  # smaller lessons are repeated with other names until there are this many
NUMBERS = [
    form.format(number)
    for number in range(7, 30_000, 97)
    for form in ("{}", "{}.50", "-{:,}", "{:06}", "12/03/{}")
]


def answered(model, rows):
    """A row for each case, with the model's answer."""
    cases = Cases.of(rows, model.types_)
    probabilities = model.predict_proba(cases.names)
    answers = probabilities.argmax(axis=1)
    return pl.DataFrame(
        {
            "name": cases.names,
            "type": np.array(model.types_)[cases.first],
            "answer": np.array(model.types_)[answers],
            "confidence": probabilities.max(axis=1),
            "right": cases.is_right(answers),
        }
    )


def with_words(rows):
    """A row for each word of each name."""
    words = pl.Series(fold(rows["name"].to_list()), dtype=pl.String).str.extract_all(r"\w+")
    return rows.with_columns(word=words.list.unique(maintain_order=True)).explode("word").drop_nulls("word")


def shuffled(rows):
    return rows.sample(fraction=1, shuffle=True, seed=0)


def kept(pupil, taught, sure_words):
    """For each correction, the share that keep their type of the sure names that share a word with it alone.

    A mean over corrections, and not over names, since the names with "de" would outnumber those with "Ross".
    """
    lone = with_words(taught.select("name", taught="type")).unique("word", keep="none")
    sharing = sure_words.join(lone.rename({"name": "correction"}), on="word")
    sharing = sharing.filter(~pl.col("name").is_in(taught["name"].implode()))
    sharing = sharing.filter(~pl.col("type").str.starts_with(pl.col("taught")))
    stays = pupil.predict(sharing["name"]) == sharing["answer"].to_numpy()
    return sharing.with_columns(stays=stays).group_by("correction").agg(pl.col("stays").mean())["stays"]


def corrections(cases, sure_words):
    """Each has a title and its lessons."""
    cases = shuffled(cases.unique("name", keep="first", maintain_order=True))
    people = sure_words.filter(type="PER").unique("name", keep="first", maintain_order=True)
    first_names = people.group_by("word", maintain_order=True).agg(pl.col("name").first(), count=pl.len())
    firms = shuffled(first_names.filter(pl.col("count") >= 10)).select("name", type=pl.lit("ORG"))
    mistakes = cases.filter(~pl.col("right"), pl.col("name").str.contains(" ")).select("name", "type")
    for title, rows, sizes in [
        ("People's names as ORG", firms, (1, 3, 100)),
        ("Mistakes", mistakes, (20, 200, 2000)),
    ]:
        for size in (size for size in sizes if size <= len(rows)):
            yield f"{title}, {size:,}", list(rows.head(max(size, FEWEST_CORRECTIONS)).iter_slices(size))


def patterns(model, rows, phones):
    """Each has a title, the rows to teach and the rows of similar names, whose entities are others."""
    rows = shuffled(rows.unique("entity", keep="first", maintain_order=True))
    places = rows.filter(pl.col("type") == "LOC-GP", pl.col("name").str.contains(r"^[A-Za-z ]+$"))
    for word, size in [("Kennels", 5), ("Nursery", 50)]:
        firms = places.select(pl.col("name") + f" {word}", type=pl.lit("ORG-CO"))
        yield f"{word} as ORG-CO, {size}", firms.head(size), firms.slice(50, 300)
    taught = phones.filter(pl.Series(model.predict(phones["name"]) != "PRO-EL")).head(20)
    yield "Mistakes on phones, 20", taught, phones.join(taught, on="entity", how="anti")
    for label, own, size in [
        ("PRO-PHONE", phones, 200),
        ("ORG-BANK", rows.filter(source="banks"), 50),
        ("ORG-PARTY", rows.filter(source="partyfacts"), 40),
    ]:
        own = own.with_columns(type=pl.lit(label))
        yield f"New type {label}, {size}", own.head(size), own.slice(size)


def share_typed_as_given(model, rows):
    answers = pl.Series(model.predict(rows["name"]).tolist(), dtype=pl.String)
    return 100 * answers.str.starts_with(rows["type"]).mean()


def calibration_error(cases):
    gaps = cases.group_by((pl.col("confidence") * 10).cast(int).clip(0, 9).alias("bin")).agg(
        gap=(pl.col("confidence") - pl.col("right")).sum().abs()
    )
    return gaps["gap"].sum() / len(cases)


def main(data, path, split):
    model = NameClassifier.load(path)
    files = [split] if split == "dev" or data.is_own else ["test", "registry-test"]
    rows = pl.concat(pl.read_parquet(data.test_names(file)) for file in files)
    # The registries have banks and parties under their old types.
    everything = rows if data.is_own else rows.filter(pl.col("source").str.contains("wiki"))
    cases, before = answered(model, rows), answered(model, everything)
    sure_words = with_words(cases.filter("right", pl.col("confidence") >= SURE))

    def change(pupil, taught):
        is_other = ~pl.col("name").is_in(taught["name"].implode())
        after = answered(pupil, everything).filter(is_other)
        gain = 100 * (after["right"].mean() - before.filter(is_other)["right"].mean())
        return f"{gain:+.2f}", f"{calibration_error(after):.3f}"

    table = []
    for title, lessons in corrections(cases, sure_words):
        held, shares = [], []
        for taught in lessons:
            pupil = model.teach(taught["name"], taught["type"])
            held.append(share_typed_as_given(pupil, taught))
            shares.extend(kept(pupil, taught, sure_words))
        keeping = f"{100 * np.mean(shares):.1f}" if shares else ""
        table.append((title, f"{np.mean(held):.0f}", keeping, *change(pupil, taught)))
    print_table(
        ["Corrections", "Taught names", "Share a word, and keep their type", "All names", "ECE"], table
    )

    if data.is_own:
        return

    phones = pl.read_parquet(data.names("extra")).filter(source="android_devices")
    phones = shuffled(phones.unique("entity", keep="first", maintain_order=True))
    phones = phones.gather_every(2, offset=int(split == "test"))
    table = []
    for title, taught, similar in patterns(model, rows, phones):
        started = time.perf_counter()
        pupil = model.teach(taught["name"], taught["type"])
        seconds = f"{time.perf_counter() - started:.0f} s"
        gain = f"{share_typed_as_given(model, similar):.1f} to {share_typed_as_given(pupil, similar):.1f}"
        table.append((title, f"{gain} ({len(similar):,})", *change(pupil, taught), seconds))
    print_table(["Lesson", "Similar names (how many)", "All names", "ECE", "Time"], table)

    people = sure_words.filter(type="PER").unique(["word", "name"], keep="first", maintain_order=True)
    shares = []
    for word in ("john", "david", "maria", "paul", "robert"):
        own = shuffled(people.filter(word=word))
        shares.append(share_typed_as_given(model.teach(own["name"][:3], ["ORG"] * 3), own[3:]))
    print(f"Still PER after three people of one first name are taught as ORG: {np.mean(shares):.1f}")
    print(f"ECE before teaching: {calibration_error(before):.3f}")
    pupil = model.teach(["1860"], ["ORG-SP"])
    print(
        f"Other numbers still OTHER after 1860,ORG-SP: {100 * np.mean(pupil.predict(NUMBERS) == 'OTHER'):.1f}"
    )
    is_coarse_mistake = pl.col("type").str.contains("-") & (
        pl.col("type").str.head(3) != pl.col("answer").str.head(3)
    )
    mistakes = shuffled(cases.filter(~pl.col("right"), is_coarse_mistake)).head(500)
    pupil = model.teach(mistakes["name"], mistakes["type"].str.head(3))
    fine = answered(pupil, rows.join(mistakes, on="name", how="semi"))
    print(
        f"Fine types of 500 mistakes corrected by a coarse label: {100 * fine['right'].mean():.1f} right, "
        f"mean confidence {100 * fine['confidence'].mean():.1f}"
    )


if __name__ == "__main__":
    main(*model_arguments(__doc__))
