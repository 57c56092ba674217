"""What `--adapt`, `onoma profile`, `--review` and the splitting of run-together names do on columns of names.

python benchmarks/columns.py SHARED [--model MODEL]

Names of your own may stand for SHARED. Each value of their `source` is one column, or else each type is. A
type may be coarse. The columns that hold no names are made up here.
"""

import datetime
import time
import timeit
import uuid
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from inputs import parser_with_data
from measuring import print_table

from onoma import NameClassifier
from onoma.formats.tables.sampling import ColumnSample
from onoma.labels import OTHER, coarse
from onoma.names.profiling import profile_column
from onoma.names.review import ReviewList
from onoma.names.segmentation import segmenter

SURE = 0.9
REVIEWED = 200
MINORITIES = (0.02, 0.05, 0.1, 0.2, 0.4)
CATEGORIES = """red, green, blue, black, white, yellow; Active, Closed, Pending, On hold; M, F; Male, Female
    ; Sales, Marketing, Finance, Engineering, Legal; Gold, Silver, Bronze; Low, Medium, High; USD, EUR, GBP
    ; Monday, Tuesday, Wednesday, Friday; Credit card, Cash, Bank transfer, Direct debit; yes, no
    ; Single, Married, Divorced, Widowed; offen, bezahlt, storniert; Electronics, Clothing, Books, Toys
    ; TRUE, FALSE; S, M, L, XL; North, South, East, West; January, February, March, April, May, June"""
OPENINGS = "Please call|Customer asked|We wrote to Ms Patel|No reply yet|sent a reminder|Waiting to hear"
ENDINGS = "about the late invoice|about a refund.|on the damaged parcel, which never arrived.|again|today"


def is_right(answers, truths):
    return np.array([truth in (own, coarse(own or "")) for own, truth in zip(answers, truths, strict=True)])


def typed(model, column, adapt):
    ranking = model.rank(column["name"], adapt=adapt)
    return is_right(ranking.types[:, 0], column["type"]), np.nan_to_num(ranking.confidences[:, 0])


def percent(values):
    return f"{100 * np.mean(values):.1f}" if len(values) else ""


def adapting(model, lists):
    def drawn(count, draws):
        return [own.sample(min(count, len(own)), seed=seed) for own in lists for seed in range(draws)]

    pairs = [pl.concat(pair) for pair in combinations(drawn(300, 1), 2)]
    table = []
    for title, columns in [
        ("Each list", lists),
        ("200 rows of each", drawn(200, 3)),
        ("20 rows of each", drawn(20, 12)),
        ("3 rows of each", drawn(3, 25)),
        ("Each two lists, mixed", pairs),
        ("All lists, mixed", [pl.concat(lists)]),
    ]:
        results = [[typed(model, column, adapt) for column in columns] for adapt in (False, True)]
        cells = (percent([own[part].mean() for own in side]) for part in (0, 1) for side in results)
        table.append((title, *cells))

    strays = {False: [], True: []}
    for main in drawn(1000, 1):
        others = pl.concat(lists).filter(
            ~pl.col("type").str.slice(0, 3).is_in(main["type"].str.slice(0, 3).implode())
        )
        for seed in range(5 if len(others) else 0):
            few = others.sample(min(len(main) // 50 + 1, len(others)), seed=seed)
            for adapt, own in strays.items():
                own.append(np.array(typed(model, pl.concat([few, main]), adapt))[:, : len(few)])
    if strays[True]:
        (right, confidence), (adapted, _) = (np.hstack(own) for own in strays.values())
        is_sure = confidence >= SURE
        table.append(("Strays", percent(right), percent(adapted)))
        table.append(("Sure strays", percent(right[is_sure]), percent(adapted[is_sure])))
    print_table(["Column", "Accuracy", "With `--adapt`", "Confidence", "With `--adapt`"], table)


def mixed_columns(lists, names, share, rows=600):
    """Make columns of organisations or places, in capitals, whose first rows are a minority of people.

    The people are the lists' own, and new ones whose given names and surnames are two others' in `names`.
    """
    people = pl.concat(lists).filter(type="PER")["name"]
    parts = (
        names.filter(type="PER")["name"].str.extract_groups(r"^(\p{Latin}+) (\p{Latin}+)$").struct.unnest()
    )
    given, surnames = parts.drop_nulls().get_columns()
    is_main = pl.col("type").str.contains("^(ORG|LOC)")
    mains = [*(own.filter(is_main) for own in lists), names.filter(type="ORG-CO")]
    for main in filter(len, mains):
        for minority in filter(len, (people, given + " " + surnames.shuffle(0))):
            size = min(rows, len(main), int(len(minority) / share))
            for seed in range(2 if (count := round(share * size)) else 0):
                few = minority.sample(count, seed=seed).to_frame("name").with_columns(type=pl.lit("PER"))
                column = pl.concat([few, main.select("name", "type").sample(size - count, seed=seed)])
                yield column.with_columns(pl.col("name").str.to_uppercase()), count


def minorities(model, lists, names):
    table = []
    for share in MINORITIES:
        results, told = [], []
        for column, count in mixed_columns(lists, names, share):
            plain, adapted = (typed(model, column, adapt)[0] for adapt in (False, True))
            results.append(
                [own[rows].mean() for rows in (slice(None), slice(count)) for own in (plain, adapted)]
            )
            told.append(profile_column("", ColumnSample(column["name"], 1), model).personal_names)
        if results:
            figures = np.array(results).T
            worst = f"{100 * (figures[1] - figures[0]).min():+.1f}"
            table.append((f"{share:.0%}", *map(percent, figures), worst, percent(told)))
    headings = ["People", "Accuracy", "With `--adapt`", "On the people", "With `--adapt`", "Least gain"]
    print_table([*headings, "`profile` finds them"], table)


def run_together(model, lists, names):
    """Compare the coarse types of the bare model, which splits no name, with those that users get."""
    bare, classes = model.model_.probabilities, tuple(model.model_.classes)
    if (splitting := segmenter(classes)) is None:
        return
    scores = bare, partial(splitting.probabilities, bare)

    def figures(rows):
        batches = [own["name"].to_list() for own in rows.iter_slices(4096)]
        truths, accuracies, times = list(map(coarse, rows["type"])), [], []
        for score in scores:
            best = np.vstack(list(map(score, batches))).argmax(axis=1)
            accuracies.append(percent(is_right(np.array(classes)[best], truths)))
            runs = timeit.repeat(lambda own=score: list(map(own, batches)), timer=time.process_time, number=1)
            times.append(f"{1e6 * min(runs) / len(rows):.1f}")
        return *accuracies, " to ".join(times)

    kinds = {"organisations": "ORG", "people": "PER", "places": "LOC", "no names": OTHER}
    table = []
    for source, rows in (("Lists", pl.concat(lists)), ("Dev names", names)):
        joined = rows.filter(pl.col("name").str.contains(" ")).with_columns(
            pl.col("name").str.replace_all(" ", "")
        )
        parts = {"as they are": rows} | {
            f"{kind}, run together": joined.filter(pl.col("type").str.starts_with(label))
            for kind, label in kinds.items()
        }
        table += [
            (f"{source}: {title}", f"{len(own):,}", *figures(own)) for title, own in parts.items() if len(own)
        ]
    print_table(["Values", "How many", "Unsplit", "Split", "CPU µs a name"], table)


def other_columns(random, rows):
    def word():
        return "".join(random.choice("bdklmnrst") + random.choice("aeiou") for _ in range(3))

    def day():
        return datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=random.randrange(10**8))

    def digits(count):
        return "".join(random.choices("0123456789", k=count))

    forms = [
        lambda: str(random.randrange(10**5)),
        lambda: f"{random.uniform(-1e4, 1e4):,.2f}",
        lambda: f"EUR {random.uniform(0, 900):.2f}",
        lambda: f"{random.randrange(99)} kg",
        *(lambda form=form: day().strftime(form) for form in ("%F %T", "%d/%m/%Y", "%d %B %Y", "%b %d, %Y")),
        lambda: str(uuid.UUID(int=random.getrandbits(128))),
        lambda: f"INV-{digits(6)}",
        lambda: f"NL{digits(2)} ABNA {digits(4)} {digits(4)} {digits(2)}",
        lambda: f"{word()[:2].upper()}{digits(1)} {digits(1)}{word()[:2].upper()}",
        lambda: f"{word()}.{word()}@{word()}.com",
        lambda: f"https://www.{word()}.org/{word()}",
        lambda: f"{word()}_{word()}.pdf",
        lambda: f"+44 20 {digits(4)} {digits(4)}",
        lambda: f"({digits(3)}) {digits(3)}-{digits(4)}",
        lambda: f"{random.choice(OPENINGS.split('|'))} {random.choice(ENDINGS.split('|'))}",
        lambda: f"{random.choice(OPENINGS.split('|'))} about order {digits(5)} and the missing parts",
        *(lambda own=own: random.choice(own.split(",")).strip() for own in CATEGORIES.split(";")),
    ]
    return [[form() for _ in range(rows)] for form in forms]


def profiling(model, lists):
    """No column has a heading, which would give given names and surnames away."""

    def judged(cells):
        return profile_column("", ColumnSample(pl.Series(cells, dtype=pl.String), 1), model)

    def is_main(column):
        types = column["type"].value_counts().sort("count", "type", descending=True)["type"]
        return is_right([judged(column["name"]).type], types[:1])[0]

    random, sizes = Random(0), (30, 100, 300, 1000)
    samples = [
        own.sample(min(size, len(own)), seed=seed) for own in lists for size in sizes for seed in (0, 1)
    ]
    of_names = list(map(is_main, samples))
    of_others = [judged(cells) for cells in other_columns(random, 300)]
    are_other = [own.type == OTHER and not own.personal_names for own in of_others]
    people = pl.concat(lists).filter(pl.col("type") == "PER")["name"]
    parts = people.str.extract_groups(r"^(\S+), (\S+)").struct.unnest().drop_nulls().get_columns()
    parts = [own.sample(min(size, len(own)), seed=0) for own in parts if len(own) for size in sizes]
    without_people = [own for own in samples if "PER" not in own["type"]]
    words = (own.filter(~pl.col("name").str.contains(" "), pl.col("type") != "PER") for own in lists)
    without_people += [own.sample(size, seed=0) for own in words for size in sizes if size <= len(own)]
    rows = [
        ("From the lists: main type is right", of_names),
        ("Made up, of no names: `OTHER`", are_other),
        ("Both", of_names + are_other),
        ("Given names or surnames, with no heading: found", [judged(own).personal_names for own in parts]),
        (
            "Without people: said to have none",
            [not judged(own["name"]).personal_names for own in without_people],
        ),
    ]
    print_table(["Columns", "How many", "Percent"], [(title, len(own), percent(own)) for title, own in rows])


def reviewing(model, lists):
    """A list has each name once, so the names are repeated as in a ledger, by Zipf's law."""
    mended = {"`--review`": [], "The least sure": [], "The commonest": []}
    for own in lists:
        own = own.unique("name", keep="first", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
        rows = np.ceil(len(own) / np.arange(1, len(own) + 1)).astype(int)
        right, confidences = typed(model, own, adapt=True)
        ledger, review = own["name"].gather(np.repeat(np.arange(len(own)), rows)), ReviewList(REVIEWED)
        review.add(ledger, *model.rank(ledger, adapt=True).series(), range(len(ledger)))
        listed = own["name"].is_in(review.table()["name"].implode()).to_numpy()
        choices = listed, np.argsort(confidences, kind="stable")[:REVIEWED], slice(REVIEWED)
        for results, chosen in zip(mended.values(), choices, strict=True):
            results.append(((wrong := rows * ~right)[chosen].sum(), wrong.sum()))
    shares = ((title, percent([np.divide(*np.sum(own, axis=0))])) for title, own in mended.items())
    print_table([f"{REVIEWED} names of each list", "Wrong rows that they cover"], shares)


def main():
    parser = parser_with_data(__doc__, "labelled names")
    parser.add_argument("--model", type=Path, help="by default, the shipped one")
    arguments = parser.parse_args()
    names = arguments.data.lists()
    model, lists = NameClassifier.load(arguments.model), names.partition_by("source")
    dev = pl.read_parquet(arguments.data.test_names("dev"), columns=["name", "type"])
    adapting(model, lists)
    minorities(model, lists, dev)
    profiling(model, lists)
    reviewing(model, lists)
    run_together(model, lists, dev)


if __name__ == "__main__":
    main()
