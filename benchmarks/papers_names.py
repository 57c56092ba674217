"""The tables of the two name papers, rerun on our data: the figures of docs/evidence/papers.md.

python benchmarks/papers_names.py SHARED [--work FOLDER] [--default MODEL] [--folds N] [--sample N] [PART...]

With --work, a second run carries on where the first stopped. Names of your own may stand for SHARED in all
parts but `outside`, and keep all their types and languages.
"""

import json
import subprocess
import tempfile
from itertools import groupby
from pathlib import Path

import polars as pl
from inputs import chosen_parts, parser_with_data
from measuring import ONOMA, print_table, run_measured

from onoma.evaluation.names.display import unexcluded
from onoma.evaluation.names.sources import read_test_names
from onoma.evaluation.report.table import percent
from onoma.labels import TYPES
from onoma.names.labelled import relabelled
from onoma.names.papers.preprocessing import folded_names, multiword_rows

TYPES_2019 = sorted(set(TYPES) - {"ORG-MU", "LOC-GP", "OTHER"})
TYPES_2017 = [label for label in TYPES_2019 if label != "PER"]
LANGUAGES_2017 = """
    en es fr de ru sv pl uk nl it pt ca cs bg fi sr hu ro el ar no tr be lt da et mk lv sl sk hr eu sq cy ga
    is nn lb mt bs fo rm lad
""".split()
LANGUAGES_2019 = [*LANGUAGES_2017, "zh", "ja", "hi", "fa", "he", "bn"]
CORPORA = ("conll2002-es", "conll2002-nl", "germeval2014-de", "nerkor-hu")
RANKING, SELECTIVE = ("one_error", "coverage", "average_precision"), ("precision", "recall", "f1")


def onoma(*arguments):
    done = subprocess.run([ONOMA, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def rates(row, keys):
    return " / ".join(percent(row[key]) for key in keys)


def paper_slice(split):
    path = options.work / f"slice-{split}.parquet"
    if not path.exists():
        rows = pl.read_parquet(options.data.names(split))
        is_long = pl.col("name").str.contains(" ") | pl.col("lang").is_in(["zh", "ja"])
        is_theirs = pl.col("type").is_in(TYPES_2019) & pl.col("lang").is_in(LANGUAGES_2019)
        rows.filter(is_long, is_theirs | options.data.is_own).write_parquet(path)
    return path


def limited(option, theirs):
    """To the paper's types or languages."""
    return [] if options.data.is_own else [option, ",".join(theirs)]


def model(method):
    """The default method has all the training names, and the papers' have the distinct ones of the slice."""
    if method == "fast" and options.default:
        return options.default
    path = options.work / f"{method}.model"
    if not path.exists():
        if method == "fast":
            source = [options.data.names("train"), "--dev", options.data.names("dev")]
        else:
            source = [paper_slice("train"), "--deduplicate"]
        cost = run_measured(ONOMA, "train", "names", *source, "--method", method, "-o", path)
        print(f"Trained {method}: {cost}; {path.stat().st_size / 1e6:.0f} MB on disk\n", flush=True)
    return path


def compare(methods, *arguments, protocol="papers"):
    common = ["--multiword", "--deduplicate", "--folds", options.folds, "--work", options.work / "steps"]
    common += ["--protocol", protocol]
    return onoma("compare", "names", paper_slice("train"), "--methods", methods, *common, *arguments)


def print_percentiles(result, keys):
    runs = result["runs"]
    print(f"{result['rows']:,} rows, {len(runs[0]['languages_averaged'])} languages; {' / '.join(keys)}\n")
    rows = [
        [run["protocol"], run["method"], run["training"], *(rates(row, keys) for row in run["language_mean"])]
        for run in runs
    ]
    print_table(["Protocol", "Method", "Training", "0%", "5%", "10%", "15%", "20%"], rows)


def print_rows(runs, part, key, wanted, keys):
    found = [{row[key]: row for row in unexcluded(run[part])} for run in runs]
    rows = [
        [one, found[0][one]["cases"], *(rates(own[one], keys) for own in found)]
        for one in (found[0] if options.data.is_own else wanted)
        if one in found[0]
    ]
    print_table([key, "Cases", *(f"{run['method']} {run.get('training', '')}" for run in runs)], rows)


def print_gains(before, after):
    old, new = (
        {row["lang"]: row["average_precision"] for row in unexcluded(run["by_language"])}
        for run in (before, after)
    )
    gains = sorted((new[lang] - old[lang], lang) for lang in before["languages_averaged"])
    ends = ", ".join(f"{lang} {100 * gain:+.1f}" for gain, lang in gains[:3] + gains[-3:])
    title = " to ".join(f"{run['method']} {run['training']}" for run in (before, after))
    print(f"{title}: better in {sum(gain > 0 for gain, _ in gains)} of {len(gains)}; {ends}\n")


def held_out():
    """Jacquet et al., Tables 4 and 5 and Figure 2, on unseen entities."""
    types = limited("--types", TYPES_2019)
    runs = [
        onoma("evaluate", "names", paper_slice("test"), "--model", model(method), *types)
        for method in ("svm-char", "svm-token", "cossim", "fast")
    ]
    print(f"{runs[0]['overall'][0]['cases']:,} cases, {len(runs[0]['languages_averaged'])} languages\n")
    rows = [
        [
            run["method"],
            rates(run["language_mean"][0], RANKING),
            f"{run['calibration']['expected_error']:.3f}",
        ]
        for run in runs
    ]
    print_table(["Method", " / ".join(RANKING), "ECE"], rows)
    print_rows(runs[:1], "by_language", "lang", ["en", "ro", "lad", "ar", "zh"], RANKING)
    print_rows(runs[:1], "by_type", "type", TYPES_2019, ["recall"])
    sizes = {row["type"]: row["cases"] for row in runs[0]["by_type"]}
    errors = [cell for cell in runs[0]["confusion"] if cell["type"] != cell["answer"]]
    shares = sorted(
        (cell["cases"] / sizes[cell["type"]], cell["type"], str(cell["answer"])) for cell in errors
    )
    print_table(["Type", "Answer", "Share"], [[*pair, percent(share)] for share, *pair in shares[:-6:-1]])


def outside():
    """Jacquet et al., Table 6."""
    data = options.data.folder / "data"
    sources = {"bsnlp2017": data / "names/bsnlp2017-benchmark-only.tsv.gz"}
    sources |= {corpus: data / f"corpora/{corpus}/test.conll.gz" for corpus in CORPORA}
    for method, types in (("svm-char", TYPES_2019), ("fast", TYPES_2019), ("fast", TYPES)):
        training = data / "names/train.parquet" if method == "fast" else paper_slice("train")
        chosen = [
            "--model",
            model(method),
            "--types",
            ",".join(types),
            "--scheme",
            "outside",
            "--map",
            "OTH=MISC",
        ]
        seen, rows = folded_names(pl.read_parquet(training, columns=["name"])).unique(), []
        for title, path in sources.items():
            result = onoma("evaluate", "names", path, *chosen)
            by_type = {row["type"]: row["average_precision"] for row in unexcluded(result["by_type"])}
            mentions = relabelled(read_test_names([path])[0], {"OTH": "MISC"})
            mentions = multiword_rows(mentions.filter(pl.col("type").is_in(["PER", "ORG", "MISC"])))
            known = folded_names(mentions.unique(["name", "lang"])).is_in(seen.implode()).mean()
            overall = result["overall"][0]
            figures = [rates(by_type, ["ORG", "PER", "MISC"]), percent(overall["average_precision"])]
            rows.append([title, overall["cases"], *figures, percent(overall["recall"]), percent(known)])
        print_table(
            [f"{method}, {len(types)} types", "Cases", "ORG / PER / MISC", "AP", "Accuracy", "In training"],
            rows,
        )


def tokens():
    """Chesney et al., Tables 6 to 8, and their remarks on counts and on digits."""
    theirs = [*limited("--types", TYPES_2017), *limited("--languages", LANGUAGES_2017), "--min-cases", 10]
    result = compare("cossim,svm-token", *theirs)
    print_percentiles(result, SELECTIVE)
    svms = [run for run in result["runs"] if run["method"] == "svm-token"]
    print_rows(svms, "by_language", "lang", ["ro", "en", "fo", "ar", "ru"], SELECTIVE)
    print_rows(svms, "by_type", "type", ["EVT-NA", "LOC-FA", "ORG-CO", "PRO-EL"], SELECTIVE)
    once = [*theirs, "--training", "independent", "--sample", options.sample]
    print_percentiles(compare("cossim,svm-counts,svm-token", *once), ["f1"])
    print("With digits as 0:")
    print_percentiles(compare("cossim,svm-token", *once, "--zero-digits"), ["f1"])


def protocols():
    """How much the papers' protocol flatters."""
    result = compare("svm-token,svm-char", "--sample", options.sample, protocol="papers,entity")
    print_percentiles(result, RANKING)


def characters():
    """Jacquet et al., Table 4 and Figure 1."""
    result = compare("svm-token,svm-char,nn-char", "--sample", options.sample)
    print_percentiles(result, RANKING)
    # Names of one language give one run for each method, and others two.
    token, char, network = (list(own) for _, own in groupby(result["runs"], lambda run: run["method"]))
    for before, after in ((token[0], char[0]), (char[0], char[-1]), (char[0], network[0])):
        if before is not after:
            print_gains(before, after)


PARTS = {part.__name__: part for part in (held_out, outside, tokens, protocols, characters)}

if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled names")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--work", type=Path, help="an existing folder in which to keep models and steps")
    parser.add_argument("--default", type=Path, help="the default method, trained on train and dev alone")
    parser.add_argument("--folds", type=int, default=1, help="the papers have 10; default: 1")
    parser.add_argument("--sample", type=int, default=200_000, help="rows in the sampled experiments")
    options = parser.parse_intermixed_args()
    parts = chosen_parts(parser, options, PARTS.values(), shared_only=[outside])
    with tempfile.TemporaryDirectory() as scratch:
        options.work = options.work or Path(scratch)
        for part in parts:
            print(f"## {part.__doc__}\n", flush=True)
            part()
