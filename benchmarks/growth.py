"""Measure CPU time and memory at a usual size and at ten times it: python benchmarks/growth.py SHARED

Names or a corpus of your own may stand for SHARED, for the jobs that read that kind of file.
"""

import tempfile
from pathlib import Path

import polars as pl
from inputs import parser_with_data
from measuring import ONOMA, print_table, run_measured

from onoma import read_corpus

# Together about ten times the first, so that the vocabulary grows as it does with real text.
CORPORA = ("conll2002-es", "ancora-es", "conll2002-nl", "germeval2014-de", "nerkor-hu", "nerkor-onpp-hu")


def names_table(names, rows, path):
    names.sample(rows, seed=0, with_replacement=rows > len(names)).write_csv(path := path.with_suffix(".csv"))
    return path


def first_sentences(sentences, tokens):
    """Repeated if there are too few."""
    while tokens > 0:
        for sentence in sentences:
            if tokens > 0:
                tokens -= len(sentence.tokens)
                yield sentence


def text_file(sentences, tokens, path, *, stops):
    lines = (
        " ".join(token for token in sentence.tokens if stops or token.isalnum())
        for sentence in first_sentences(sentences, tokens)
    )
    (path := path.with_suffix(".txt")).write_text(("\n\n" if stops else " ").join(lines), "utf-8")
    return path


def text_folder(sentences, tokens, path):
    """Files of twenty sentences."""
    texts = [" ".join(sentence.tokens) for sentence in first_sentences(sentences, tokens)]
    (path := path.with_name(f"folder-{tokens}")).mkdir(exist_ok=True)
    for start in range(0, len(texts), 20):
        (path / f"{start}.txt").write_text("\n\n".join(texts[start : start + 20]), "utf-8")
    return path


def text_table(sentences, tokens, path):
    texts = [" ".join(sentence.tokens) for sentence in first_sentences(sentences, tokens)]
    pl.DataFrame({"text": texts}).write_csv(path := path.with_suffix(".csv"))
    return path


def corpus_file(sentences, tokens, path):
    with path.open("w", encoding="utf-8") as file:
        for sentence in first_sentences(sentences, tokens):
            file.writelines(
                f"{token}\t{tag}\n" for token, tag in zip(sentence.tokens, sentence.tags[0], strict=True)
            )
            file.write("\n")
    return path


def read_sentences(data):
    corpus = read_corpus(*(data.corpus(name, "train") for name in data.corpora(*CORPORA)))
    others = () if data.is_own else set(corpus.types()) - {"PER", "ORG", "LOC", "MISC"}
    return corpus.relabel(dict.fromkeys(others, "")).sentences


def jobs(names, sentences, folder):
    """Each job's title, unit, usual size and command for a size."""
    source, model = folder / "input", folder / "model"
    tag = ["tag", "--format", "jsonl", "-i"]

    def on_column(title, *command):
        return title, "rows", 1_000_000, lambda size: [*command, names_table(names[["name"]], size, source)]

    return {
        "profile": on_column("`profile`", "profile"),
        "classify": on_column("`classify`, CSV", "classify", "-i"),
        "adapt": on_column("`classify --adapt`", "classify", "--adapt", "-i"),
        "review": on_column("`classify --review`", "classify", "--review", folder / "check.csv", "-i"),
        "tag-table": (
            "`tag`, a sentence a row",
            "tokens",
            500_000,
            lambda size: [*tag, text_table(sentences, size, source)],
        ),
        "tag-text": (
            "`tag`, one text",
            "tokens",
            500_000,
            lambda size: [*tag, text_file(sentences, size, source, stops=True)],
        ),
        "tag-endless": (
            "`tag`, one line with no full stop",
            "tokens",
            500_000,
            lambda size: [*tag, text_file(sentences, size, source, stops=False)],
        ),
        "mentions": (
            "`mentions`, a folder",
            "tokens",
            200_000,
            lambda size: ["mentions", text_folder(sentences, size, source)],
        ),
        "mask-folder": (
            "`mask`, a folder",
            "tokens",
            200_000,
            lambda size: ["mask", "-i", text_folder(sentences, size, source), "-o", folder / "masked"],
        ),
        "mask-table": (
            "`mask`, a sentence a row",
            "tokens",
            200_000,
            lambda size: ["mask", "-i", text_table(sentences, size, source), "--column", "text"],
        ),
        "names": (
            "`tag`, a sentence with `--names`",
            "names",
            100_000,
            lambda size: ["tag", "Ask Lena.", "--names", names_table(names["name", "type"], size, source)],
        ),
        "train-names": (
            "`train names`",
            "rows",
            200_000,
            lambda size: ["train", "names", names_table(names, size, source), "-o", model],
        ),
        "train-tagger": (
            "`train tagger`",
            "tokens",
            250_000,
            lambda size: ["train", "tagger", corpus_file(sentences, size, source), "-o", model, "--no-score"],
        ),
    }


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled names or text")
    parser.add_argument("--only", action="append", help="a job, such as tag-text; may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the usual sizes")
    arguments = parser.parse_args()
    data = arguments.data
    names = pl.read_parquet(data.names("train")).drop("source") if data.has_names() else None
    sentences = None if data.is_own and data.has_names() else read_sentences(data)
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for key, (title, unit, size, command) in jobs(names, sentences, Path(folder)).items():
            has_input = (sentences if unit == "tokens" else names) is not None
            if has_input and key in (arguments.only or [key]):
                size = round(size * arguments.scale)
                costs = [run_measured(ONOMA, *command(size * factor)) for factor in (1, 10)]
                rows.append([title, f"{size:,} {unit}", *costs])
    print_table(["Job", "Usual size", "At that size", "At ten times it"], rows)
