"""The tagger paper's ablation (Malarkodi and Devi, Tables II to IV), rerun on public corpora.

python benchmarks/papers_tagger.py SHARED [--folds N] [--sample N] [--epochs N] [--work FOLDER] [CORPUS...]

A corpus of your own may stand for SHARED. Each corpus's splits are pooled. With --work, a second run carries
on where the first stopped.
"""

import json
import subprocess
from pathlib import Path

from inputs import parser_with_data
from measuring import ONOMA, print_table

from onoma.evaluation.report.table import percent
from onoma.evaluation.tagger.comparison import ABLATION

# The paper's F1 for the language: words and PoS, then with affixes, the first word and the dynamic features.
PAPER = {
    "conll2002-es": (71.32, 75.34, 77.32, 85.24),
    "conll2002-nl": (75.45, 81.32, 83.32, 94.21),
    "nerkor-hu": (62.65, 67.32, 68.22, 73.05),
    "gum-en": (70.19, 74.23, 76.11, 82.29),
    "reddy2018-te": (51.31, 53.25, 54.13, 59.80),
    "germeval2014-de": (66.78, 70.34, 71.23, 76.90),
    "ilner-hi": (68.20, 70.50, 72.16, 77.69),
    "rifat2019-bn": (67.18, 71.21, 72.86, 78.12),
    "multiner-ta": (64.12, 67.32, 69.34, 76.60),
    "amma-ml": (59.54, 61.15, 62.32, 65.83),
    "mahaner-mr": (66.10, 72.10, 72.62, 77.74),
    "doccano-pa": (67.43, 71.18, 72.69, 76.40),
}
GERMAN_MAIN_TYPES = ",".join(
    f"{kind}{form}={kind}" for kind in ("PER", "ORG", "LOC", "OTH") for form in ("deriv", "part")
)
PASSED_ON = ("folds", "sample", "epochs", "threads", "work")
HEADER = ["Corpus", "Sentences", "PoS", "Words, PoS", "+ affixes", "+ first word", "+ dynamic"]
HEADER += ["Gain from dynamic", "+ knowledge", "All but dynamic"]
# In place of the default, whose encoder has seen several of these corpora.
ALL_BUT_DYNAMIC = "words,affixes,first,shapes,context,knowledge"


def compare(corpus, options):
    result = run(corpus, options, *(f"--features={features}" for features in ABLATION[:-1]))
    result["runs"] += run(corpus, options, f"--features={ALL_BUT_DYNAMIC}", "--no-pos")["runs"]
    return result


def run(corpus, options, *choices):
    files = options.data.whole_corpus(corpus)
    command = [ONOMA, "compare", "tagger", *files, "--protocol", "papers", "--json", *choices]
    command += [f"--{name}={value}" for name in PASSED_ON if (value := getattr(options, name)) is not None]
    if corpus == "germeval2014-de":
        command += ["--map", GERMAN_MAIN_TYPES]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(f"{corpus} failed")
    return json.loads(done.stdout)


def row(corpus, result):
    ours = [own["f1"] for own in result["runs"]]
    paired, gain = list(map(percent, ours[:4])), f"{100 * (ours[3] - ours[2]):+.1f}"
    if theirs := PAPER.get(corpus):
        paired = [f"{own} ({paper:.1f})" for own, paper in zip(paired, theirs, strict=True)]
        gain += f" ({theirs[3] - theirs[2]:+.1f})"
    return [
        corpus,
        f"{result['sentences']:,}",
        result["runs"][0]["pos"],
        *paired,
        gain,
        *map(percent, ours[4:]),
    ]


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled text")
    parser.add_argument(
        "corpora", nargs="*", metavar="CORPUS", help=f"any of {', '.join(PAPER)}; default: all"
    )
    parser.add_argument("--folds", type=int, default=10, help="default: 10, as in the paper")
    parser.add_argument("--sample", type=int, help="sentences of each corpus; default: all")
    parser.add_argument("--epochs", type=int, help="default: the tagger's")
    parser.add_argument("--threads", type=int, help="default: all cores")
    parser.add_argument("--work", type=Path, help="a folder in which to keep finished folds")
    options = parser.parse_intermixed_args()
    if unknown := set(options.corpora) - set(PAPER):
        parser.error(f"unknown corpus {unknown.pop()}")
    corpora = options.data.corpora(*options.corpora or PAPER)
    rows = [row(corpus, compare(corpus, options)) for corpus in corpora]
    print(f"Mean F1 of {options.folds} folds. In brackets, the paper's figure for the language.\n")
    print_table(HEADER, rows)
