"""Measure the matcher beside rapidfuzz: python benchmarks/matching.py SHARED [accuracy|speed|commands]..."""

import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from anyascii import anyascii
from inputs import chosen_parts, parser_with_parts
from measuring import ONOMA, print_table, run_measured
from rapidfuzz import fuzz, process, utils

import onoma
from onoma.matching.pairs import score_pairs

TASKS = ["indic-people", "world-people", "ofac"]
PAIRS = ["opensanctions-name-bench", "company-pairs"]
PEER_THRESHOLD = 70


def read(shared, file):
    return pl.read_csv(shared / "data/matching" / file, separator="\t", quote_char=None, infer_schema=False)


def task(shared, name):
    return read(shared, f"{name}/list.tsv"), read(shared, f"{name}/queries.tsv")


def plain(names):
    return [" ".join(sorted(utils.default_process(anyascii(name)).split())) for name in names]


def peer_search(queries, entries):
    """Give each query's best row, and its `token_sort_ratio` plus its lead. Words come sorted."""
    rows, scores = [], []
    for start in range(0, len(queries), 100):
        for own in process.cdist(queries[start : start + 100], entries, scorer=fuzz.ratio, dtype=np.float32):
            best, own[row] = float(own[row := int(own.argmax())]), 0
            rows.append(row)
            scores.append(2 * best - float(own.max()))
    return rows, np.array(scores)


def own_search(queries, matcher):
    found = matcher.match(queries, min_confidence=0, threads=1)
    return [own.row for own in found], np.array([own.confidence or 0 for own in found])


def are_right(rows, ids, queries):
    return np.array(
        [row is not None and ids[row] == own for row, own in zip(rows, queries["id"], strict=True)]
    )


def first_and_recall(right, scores, listed):
    """Give the share that is right first, and the recall at the lowest threshold with 95% precision."""
    kept = (right[scores >= threshold] for threshold in np.unique(scores))
    recalled = max((own.sum() for own in kept if own.mean() >= 0.95), default=0)
    return f"{100 * right.sum() / listed:.1f} / {100 * recalled / listed:.1f}"


def precision_and_recall(hits, given, wanted):
    return f"{100 * hits / max(given, 1):.1f} / {100 * hits / wanted:.1f}"


def calibration_error(right, scores):
    bins = np.minimum(scores * 10, 9).astype(int)
    return f"{100 * np.abs(np.bincount(bins, right - scores)).sum() / len(right):.1f}"


def equal_pairs(labels):
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def accuracy(shared):
    searches, groupings = [], []
    for name in TASKS:
        entries, queries = task(shared, name)
        ids, matcher, listed = (
            entries["id"].to_list(),
            onoma.Matcher(entries["name"], entries["id"]),
            queries["id"].count(),
        )
        peer_rows, peer_scores = peer_search(plain(queries["name"]), plain(entries["name"]))
        rows, scores = own_search(queries["name"], matcher)
        right, given = are_right(rows, ids, queries), [own.row for own in matcher.match(queries["name"])]
        peer = first_and_recall(are_right(peer_rows, ids, queries), peer_scores, listed)
        default = precision_and_recall(
            are_right(given, ids, queries).sum(), len(given) - given.count(None), listed
        )
        searches.append(
            [name, peer, first_and_recall(right, scores, listed), default, calibration_error(right, scores)]
        )

        parties = ids + [own or row for row, own in enumerate(queries["id"])]
        groups = [own.number for own in onoma.dedupe([*entries["name"], *queries["name"]])]
        counts = map(equal_pairs, (zip(parties, groups, strict=True), groups, parties))
        groupings.append([name, f"{len(groups):,}", precision_and_recall(*counts)])
    print_table(
        ["Task", "rapidfuzz", "onoma", "Precision / recall at the default", "Calibration error"], searches
    )
    print_table(["Task, as one column", "Rows", "Precision / recall of the pairs in a group"], groupings)

    rows = []
    for name in PAIRS:
        pairs = read(shared, f"{name}.tsv.gz")
        first, second, right = (
            pairs["name1"].to_list(),
            pairs["name2"].to_list(),
            pairs["match"].to_numpy() == "1",
        )
        peer, own = (
            process.cpdist(plain(first), plain(second), scorer=fuzz.ratio) >= PEER_THRESHOLD,
            score_pairs(first, second) >= 0.5,
        )
        f1 = (f"{200 * (given & right).sum() / (given.sum() + right.sum()):.1f}" for given in (peer, own))
        rows.append([name, *f1, precision_and_recall((own & right).sum(), own.sum(), right.sum())])
    print_table(["Pairs", "rapidfuzz F1", "onoma F1", "onoma's precision / recall"], rows)


def crowd(shared, count):
    """Give names of people and bodies in Latin letters, and made-up people to fill the count."""
    names = pl.read_parquet(shared / "data/names/train.parquet").filter(
        pl.col("type").str.contains("PER|ORG"), pl.col("name").str.contains(r"^[\p{Latin}\p{P} ]+$")
    )
    found = dict.fromkeys(
        names.unique("entity", keep="first", maintain_order=True)["name"].sample(
            fraction=1, shuffle=True, seed=0
        )
    )
    people, pick = names.filter(type="PER")["name"].str.split(" "), random.Random(0).choice
    given, surnames = people.list.first().to_list(), people.list.last().to_list()
    while len(found) < count:
        found[f"{pick(given)} {pick(surnames)}"] = None
    return list(found)[:count]


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def speed(shared):
    entries, queries = (
        pl.concat(own, how="diagonal")
        for own in zip(
            *([own.with_columns(id=name + pl.col("id")) for own in task(shared, name)] for name in TASKS),
            strict=True,
        )
    )
    others = crowd(shared, 1_000_000 - len(entries))
    names, ids = [*entries["name"], *others], [*entries["id"], *others]
    rows = []
    for system, prepare, search in [
        ("rapidfuzz", plain, lambda asked, own: peer_search(plain(asked), own)),
        ("onoma", onoma.Matcher, own_search),
    ]:
        index, indexing = timed(prepare, names)
        (found, scores), searching = timed(search, queries["name"].to_list(), index)
        figures = first_and_recall(are_right(found, ids, queries), scores, queries["id"].count())
        rows.append([system, f"{indexing:.0f}", f"{len(queries) / searching:,.0f}", figures])
    print_table(
        [
            "A list of a million",
            "CPU seconds to prepare it",
            "Queries per CPU second",
            "Right first / recall",
        ],
        rows,
    )


def commands(shared):
    names, rows = crowd(shared, 1_000_000), []
    with tempfile.TemporaryDirectory() as folder:
        files = {count: Path(folder, f"{count}.csv") for count in (1000, 10_000, 100_000, 1_000_000)}
        for count, file in files.items():
            pl.DataFrame({"name": names[:count]}).write_csv(file)
        jobs = {
            f"`match`, one name in {count:,}": ["match", "Lena Ortiz", "--list", files[count]]
            for count in (1000, 1_000_000)
        }
        jobs |= {
            f"`dedupe`, {count:,} different names": ["dedupe", "-i", file] for count, file in files.items()
        }
        for job, arguments in jobs.items():
            cost = run_measured(ONOMA, *arguments)
            rows.append([job, f"{cost.cpu_seconds:.1f}", f"{cost.megabytes:,.0f}"])
    print_table(["Command", "CPU seconds", "MB"], rows)


if __name__ == "__main__":
    parser = parser_with_parts(__doc__)
    arguments = parser.parse_args()
    for part in chosen_parts(parser, arguments, [accuracy, speed, commands]):
        part(arguments.data.folder)
