"""How well onoma finds dates and amounts, whether their values are right, and what that costs.

python benchmarks/dates.py SHARED [corpora] [peers] [values] [speed] [--split dev]

A span counts if it overlaps one of its group. Dates include times and durations, unless a corpus labels
neither. A corpus's tokens are joined by spaces, and each sentence stands alone unless documents are marked.
The peers' cases have no splits: the even rows serve as dev, and the odd rows as test.
Values are checked on all.
"""

import re
from collections import Counter
from decimal import Decimal, InvalidOperation
from itertools import accumulate

import polars as pl
from inputs import chosen_parts, parser_with_parts, read_rows
from measuring import cpu_seconds, print_table

from onoma import Pipeline, read_corpus
from onoma.labels import EXPRESSION_TYPES
from onoma.text.tags import tags_to_spans

TIMES = "DATE TIME DURATION"
# For each corpus and group: the corpus's labels, and onoma's types.
CORPORA = {
    "meantime-en": {
        "dates": ("DATE TIME DURATION", TIMES),
        "money": ("MONEY", "MONEY"),
        "percentages": ("PERCENT", "PERCENT"),
    },
    "ilner-hi": {"dates": ("NETI", TIMES)},
    "ilner-te": {"dates": ("NETI", TIMES)},
    "nerkor-onpp-hu": {
        "dates": ("DATE TIME DUR AGE", TIMES),
        "money": ("MONEY", "MONEY"),
        "percentages": ("PERCENT", "PERCENT"),
        "quantities": ("QUANTITY", "QUANTITY"),
        "cardinals": ("CARDINAL", "CARDINAL"),
    },
    "amma-ml": {
        "dates": ("Date Time", TIMES),
        "money": ("Money", "MONEY"),
        "percentages": ("Percent", "PERCENT"),
    },
    "mahaner-mr": {"dates": ("NED NETI", TIMES)},
    "doccano-pa": {"dates": ("DATE", "DATE"), "amounts": ("QUANTITY", "MONEY PERCENT QUANTITY")},
    "ijcnlp08-bn": {"dates": ("NETI", TIMES)},
}
RECOGNIZERS = {
    "DateTime": TIMES,
    "Currency": "MONEY",
    "Percent": "PERCENT",
    "Dimension": "QUANTITY",
    "Temperature": "QUANTITY",
    "Number": "CARDINAL",
}
DUCKLING = {
    "Time": "DATE TIME",
    "Duration": "DURATION",
    "AmountOfMoney": "MONEY",
    **dict.fromkeys(["Distance", "Volume", "Temperature"], "QUANTITY"),
    "Numeral": "CARDINAL",
}
PARTS, WORDS_A_PART = 11, 50_000
HALVES = {"dev": slice(0, None, 2), "test": slice(1, None, 2), None: slice(None)}
SECONDS = {"Y": 365 * 86400, "M": 30 * 86400, "W": 7 * 86400, "D": 86400, "TH": 3600, "TM": 60, "TS": 1}


def corpus_rows(shared, name, split):
    """Give each document's text and labels, from train if it lacks dev. meantime-en is only for testing."""
    if name == "meantime-en":
        return read_rows(shared / "data/spans/meantime-en/all.jsonl.gz") if split == "test" else None
    folder = shared / "data/corpora" / name
    path = next(folder.glob(f"{split}.*"), None) or next(folder.glob("train.*"))
    if ".jsonl" in path.suffixes:
        return read_rows(path)
    corpus, rows = read_corpus(path), []
    is_marked = any(sentence.starts_document for sentence in corpus.sentences[1:])
    for sentences in corpus.documents() if is_marked else ([own] for own in corpus.sentences):
        text, labels = "", []
        for sentence in sentences:
            starts = list(accumulate((len(token) + 1 for token in sentence.tokens), initial=len(text)))
            labels += [
                (starts[first], starts[end] - 1, kind) for first, end, kind in tags_to_spans(sentence.tags[0])
            ]
            text += " ".join(sentence.tokens) + "\n\n"
        rows.append({"text": text, "label": labels})
    return rows


def with_spans(rows):
    docs = Pipeline(types=EXPRESSION_TYPES, threads=1).find([row["text"] for row in rows])
    return [row | {"spans": doc.as_source().spans} for row, doc in zip(rows, docs, strict=True)]


def unmatched(places, others):
    return [own for own in places if not any(own[0] < other[1] and other[0] < own[1] for other in others)]


def scores(rows, labels, types):
    """Give the number of labelled spans, and the precision, recall and F1. None is for all labels."""
    counts = Counter()
    for row in rows:
        gold = [own for own in row["label"] if labels is None or own[2] in labels.split()]
        found = [span for span in row["spans"] if span.type in types.split()]
        counts.update(gold=len(gold), found=len(found))
        counts.update(missed=len(unmatched(gold, found)), false=len(unmatched(found, gold)))
    precision = 1 - counts["false"] / max(counts["found"], 1)
    recall = 1 - counts["missed"] / max(counts["gold"], 1)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return counts["gold"], *(f"{100 * figure:.1f}" for figure in (precision, recall, f1))


def corpora(shared, split):
    table = []
    for name, groups in CORPORA.items():
        if rows := corpus_rows(shared, name, split):
            rows = with_spans(rows)
            table += [[name, group, *scores(rows, *kinds)] for group, kinds in groups.items()]
    print_table(["Corpus", "Group", "Spans", "Precision", "Recall", "F1"], table)


def peer_cases(shared, peer, split):
    for path in sorted((shared / "data/spans" / peer).glob("*.jsonl.gz")):
        yield path.name[:2], with_spans(read_rows(path)[HALVES[split]])


def peers(shared, split):
    table = []
    for language, rows in peer_cases(shared, "recognizers-text", split):
        by_model = [
            ([row for row in rows if row["model"] == model], own) for model, own in RECOGNIZERS.items()
        ]
        table.append([language, *(scores(own, None, types)[3] if own else "" for own, types in by_model)])
    print_table(["Recognizers-Text, F1", *RECOGNIZERS], table)
    table = []
    for language, rows in peer_cases(shared, "duckling", split):
        figures = [scores(rows, dimension, types) for dimension, types in DUCKLING.items()]
        table.append([language, *(recall if count else "" for count, _, recall, _ in figures)])
    print_table(["Duckling, recall", *DUCKLING], table)


def agrees(span, resolution):
    """Say whether a value is the peer's, or give None if the two cannot be compared."""
    if "values" not in resolution:
        try:
            theirs = Decimal(str(resolution.get("value")).rstrip("%").replace(",", "."))
            ours = Decimal(span.value.split()[0].rstrip("%"))
        except InvalidOperation:
            return None
        return abs(ours - theirs) <= abs(theirs) / 10**9 and resolution.get("isoCurrency", "") in (
            "",
            *currencies(span, resolution),
        )
    if span.type == "DURATION":
        days, _, hours = span.value.partition("T")
        terms = [(own, unit) for own, unit in re.findall(r"([\d.]+)(\w)", days)]
        terms += [(own, f"T{unit}") for own, unit in re.findall(r"([\d.]+)(\w)", hours)]
        theirs = [own["value"] for own in resolution["values"] if own["type"] == "duration"]
        if ".." in span.value or not theirs:
            return None
        return float(theirs[0]) == sum(float(own) * SECONDS[unit] for own, unit in terms)
    first = span.value.split("/")[0].replace("--", "XXXX-")
    if span.type == "TIME":
        first = f"T{first}".removesuffix(":00")
    return any(own.get("timex", "").lstrip("(").startswith(first) for own in resolution["values"])


def currencies(span, resolution):
    """A currency that onoma leaves open, such as "dollar", agrees with any."""
    unit = span.value.split()[-1]
    return [unit if unit.isupper() else resolution.get("isoCurrency")]


def compared(row):
    """Pair each span with the peer's value for the same edges, if that is of the same group."""
    resolutions = {(start, end): own for start, end, own in row["values"] if own}
    for span in row["spans"]:
        if span.type in RECOGNIZERS.get(row["model"], "").split() and span[:2] in resolutions:
            yield span, resolutions[span[:2]]


def values(shared, split):
    table = []
    for language, rows in peer_cases(shared, "recognizers-text", None):
        pairs = [pair for row in rows for pair in compared(row)]
        verdicts = Counter(agrees(*pair) for pair in pairs if pair[0].value)
        table.append([language, len(pairs), verdicts[True], verdicts[False]])
    print_table(["Recognizers-Text", "Spans with the same edges", "Same value", "Another value"], table)


def speed(shared, split):
    raw, table = pl.read_parquet(shared / "data/silver/raw.parquet"), []
    every = ["PER", "ORG", "LOC", "PRO", "EVT", *EXPRESSION_TYPES]
    pipelines = [Pipeline(types=types, threads=1) for types in (None, every)]
    for language in ("en", "de", "hu", "hi", "ml"):
        documents = raw.filter(lang=language).group_by("source", "document", maintain_order=True)
        texts = documents.agg(pl.col("text").str.join(" "))["text"].shuffle(seed=0)
        sizes = texts.str.count_matches(r"\S+")
        parts = sizes.cum_sum() // WORDS_A_PART
        seconds = [0.0, 0.0]
        # The two take turns, so that a busy machine slows both alike.
        for part in range(PARTS):
            for at, pipeline in enumerate(pipelines):
                taken = cpu_seconds(list, pipeline.find(texts.filter(parts == part).to_list()))
                seconds[at] += taken if part else 0  # the first loads and compiles
        rates = [sizes.filter(parts.is_between(1, PARTS - 1)).sum() / own for own in seconds]
        table.append([language, *(f"{round(rate, -3):,.0f}" for rate in rates), f"{rates[1] / rates[0]:.0%}"])
    print_table(["Words per CPU second", "Names", "With dates and amounts", "Speed kept"], table)


if __name__ == "__main__":
    parser = parser_with_parts(__doc__)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    for part in chosen_parts(parser, arguments, [corpora, peers, values, speed]):
        part(arguments.data.folder, arguments.split)
