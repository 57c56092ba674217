"""Gather what the large model learns from: python recipes/large_data.py SHARED WORK

It writes three tables to the folder WORK. In the first two a row is a sentence, whose `text` is its tokens
with tabs between them, and neighbours with the same `source` are each other's context.

- gold.parquet has labelled text. For each token, `allowed` has a bit for each label that may be right, and
  `published` numbers the corpus's own tag. `times` says how often to draw the sentence, and `style` numbers
  the corpora with habits of their own.
- raw.parquet has text without labels.
- names.parquet has bare names, with a bit in `allowed` for each right type. None is a dev or test name.
"""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from large_layout import NAME_TYPES, PULL
from licences import checked, read_shippable
from names import FILES, REGISTRIES, is_like, read, register_names
from tagger_corpora import GOLD, TYPES, Part, read_gold, read_published
from tagger_text import SCHEME, in_one_way, labelled, made_up, place_names, without_titles

from onoma.formats.corpora import Unmarked
from onoma.labels import coarse
from onoma.names.augmentation import Synthesiser, lexicon
from onoma.text.sentences import split_sentences
from onoma.text.tags import OUTSIDE, tags_to_spans

# MultiCoNER is all in lower case, and marks only some of its names.
PARTS = [part for part in GOLD if not part.folder.startswith("multiconer")]
PARTS.append(Part("nl", "europeana-nl", has_habits=True))
FIRST_LANGUAGES = frozenset("en es nl de hu hi te bn ta ml mr pa".split())
# A corpus of this many tokens is drawn once, and a smaller one more often, up to the most.
ONCE_AT, MOST_TIMES = 1_000_000, 5
LESS = {
    **{"nerkor-onpp-hu": 0.3, "fewnerd-en": 0.4, "europeana-nl": 0.3, "multiner-en": 0.5, "kuwiki-ja": 0.3},
    **{"banglakit-bn": 0.2, "tab144-en": 0.4, "meddocan-es": 0.5},
}
MADE_UP_TEXTS = 130_000
MADE_UP_NAMES = 18_000  # of each type
REGISTRY_TIMES = 2

_BODY = frozenset({"ORG", "LOC"})
# Text that came with spans: the types that are ours, and what each of the others may be.
SPAN_SETS = {
    "meddocan-es/train": (
        {"NOMBRE_SUJETO_ASISTENCIA": "PER", "NOMBRE_PERSONAL_SANITARIO": "PER", "PAIS": "LOC"},
        dict.fromkeys(["TERRITORIO", "CALLE", "HOSPITAL", "CENTRO_SALUD", "INSTITUCION"], _BODY)
        | {"FAMILIARES_SUJETO_ASISTENCIA": frozenset({"PER"})},
    ),
    "tab144-en/train": ({"PERSON": "PER", "LOC": "LOC"}, {"ORG": _BODY, "MISC": TYPES}),
    "banglakit-bn/all": ({"PERSON": "PER", "ORG": "ORG", "GPE": "LOC"}, {"LAW": TYPES}),
}
RAW_SPAN_SETS = {"codealltag-de-raw/all": "de"}


def cases_of(shared, name):
    source, split = name.split("/")
    with gzip.open(
        checked(shared / "data/spans", source) / f"{split}.jsonl.gz", "rt", encoding="utf-8"
    ) as file:
        yield from map(json.loads, file)


def span_set(shared, name):
    """Yield its sentences. These sets mark only what identifies someone, so a capital may hide a body."""
    sure, unsure = SPAN_SETS[name]
    for case in cases_of(shared, name):
        spans = [(start, end, sure[kind]) for start, end, kind, *_ in case["label"] if kind in sure]
        others = [(start, end, unsure[kind]) for start, end, kind, *_ in case["label"] if kind in unsure]
        for tokens in split_sentences(case["text"]):
            capitals = [(token.start, token.end, _BODY) for token in tokens if token.text[0].isupper()]
            whole = (tokens[0].start, tokens[-1].end, frozenset({"PRO", "EVT"}))
            yield without_titles(labelled(tokens, spans, [whole, *others, *capitals]))


def with_capitals_unmarked(sentence):
    """Few-NERD leaves out many names, but all have capitals; and it takes nationalities for places."""
    tokens, tags, unmarked = sentence.tokens, list(sentence.tags[0]), []
    for start, end, kind in tags_to_spans(tags):
        if kind == "LOC" and tokens[end - 1].endswith(("an", "ese", "ish", "ch", "i")):
            tags[start:end] = [OUTSIDE] * (end - start)
    for at in range(len(tokens)):
        if any(token[0].isupper() for token in tokens[at : at + 1 + (len(tokens[at]) <= 3)]):
            unmarked.append(Unmarked(at, at + 1, TYPES))
    return replace(sentence, tags=[tags], unmarked=tuple(unmarked))


def allowed_bits(sentence):
    """Give each token a bit for each label that may be right, and PULL if only its corpus makes it unsure."""
    length = len(sentence.tokens)
    labels = SCHEME.encode(tags_to_spans(sentence.tags[0]), length)
    hidden, is_singled_out = np.zeros(length, np.int64), np.zeros(length, bool)
    for start, end, types in sentence.unmarked:
        hidden[start:end] |= SCHEME.labels_of(types) @ (1 << np.arange(SCHEME.size))
        is_singled_out[start:end] |= end - start < length
    hidden |= PULL * ((hidden > 0) & ~is_singled_out)
    return ((1 << labels) | hidden * (labels == 0)).tolist()


def gold_sources(shared):
    """Yield each source's name, language, whether it has habits, sentences, and those as published."""
    places = place_names(shared)
    for part in PARTS:
        sentences = [in_one_way(sentence, part, places) for sentence in read_gold(shared, part)]
        if part.folder == "fewnerd-en":
            sentences = list(map(with_capitals_unmarked, sentences))
        # Tamil has no other corpus, so a style of its own would take up all that it teaches.
        has_habits = part.has_habits and part.language != "ta"
        yield part.folder, part.language, has_habits, sentences, read_published(shared, part).sentences
    for name in SPAN_SETS:
        source = name.partition("/")[0]
        has_habits = source == "banglakit-bn"  # it misses many names
        yield source, source[-2:], has_habits, list(span_set(shared, name)), None
    yield "made-up", "", False, [sentence for _, sentence in made_up(shared, MADE_UP_TEXTS)], None


def times_drawn(source, language, size):
    if source == "made-up":
        return 1.0
    share = 1 if language in FIRST_LANGUAGES else 0.2 if language in ("ja", "zh") else 0.45
    return min(MOST_TIMES, (ONCE_AT / size) ** 0.6) * share * LESS.get(source, 1)


def gold_table(shared):
    tables, styles, tag_numbers = [], 0, {}
    for source, language, has_habits, sentences, published in gold_sources(shared):
        styles += has_habits
        numbers = [
            [tag_numbers.setdefault((source, tag), len(tag_numbers) + 1) for tag in original.tags[0]]
            if original and len(original.tokens) == len(sentence.tokens)
            else [0] * len(sentence.tokens)
            for sentence, original in zip(sentences, published or [None] * len(sentences), strict=True)
        ]
        size = sum(len(sentence.tokens) for sentence in sentences)
        table = pl.DataFrame(
            {
                "text": ["\t".join(sentence.tokens) for sentence in sentences],
                "allowed": pl.Series(list(map(allowed_bits, sentences)), dtype=pl.List(pl.UInt32)),
                "published": pl.Series(numbers, dtype=pl.List(pl.UInt16)),
            }
        )
        times = float(times_drawn(source, language, size))
        tables.append(table.with_columns(source=pl.lit(source), times=times, style=styles * has_habits))
    return pl.concat(tables).filter(pl.col("text") != "")


def is_real_sentence(sentence):
    """Much of WikiANN is titles, redirects and list items."""
    tags, tokens = sentence.tags[0], sentence.tokens
    outside = [token for token, tag in zip(tokens, tags, strict=True) if tag == OUTSIDE]
    has_markup = any(token in ("''", "'", "#", "**", "*", "REDIRECT") for token in outside[:2])
    return sum(token[0].isalpha() for token in outside) >= max(4, len(tokens) / 3) and not has_markup


def raw_sentences(shared):
    """Yield each sentence's language, source and tokens."""
    rows = read_shippable(shared / "data/silver/raw.parquet").unique(
        "text", keep="first", maintain_order=True
    )
    for language, source, text in rows["lang", "source", "text"].iter_rows():
        yield language, source, [token.text for part in split_sentences(text) for token in part]
    for name, language in RAW_SPAN_SETS.items():
        for case in cases_of(shared, name):
            for tokens in split_sentences(case["text"]):
                yield language, name.partition("/")[0], [token.text for token in tokens]
    # WikiANN's labels come from links, and are often wrong. Its text is all that some languages have.
    for folder in sorted((shared / "data/corpora").glob("wikiann-*")):
        part = Part(folder.name[-2:], folder.name)
        sentences = filter(is_real_sentence, read_gold(shared, part))
        for tokens in dict.fromkeys(tuple(sentence.tokens) for sentence in sentences):
            yield part.language, part.folder, tokens


def raw_table(shared):
    rows = [(*origin, "\t".join(tokens)) for *origin, tokens in raw_sentences(shared) if tokens]
    schema = {"lang": pl.String, "source": pl.String, "text": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def names_table(data):
    names = read([data / "names" / FILES[0]])
    made = Synthesiser(names, lexicon(NAME_TYPES), 0).names(
        dict.fromkeys(NAME_TYPES, min(MADE_UP_NAMES, len(names)))
    )
    held_out = read([data / "lists/dev.parquet", *(data / "names" / file for file in FILES[1:4])])
    added = pl.concat([register_names(data).with_columns(source=pl.lit("lists")), made], how="diagonal")
    rows = pl.concat([names, added.filter(~is_like(held_out))], how="diagonal")
    bits = {
        label: sum(1 << at for at, fine in enumerate(NAME_TYPES) if label in (fine, coarse(fine)))
        for label in rows["type"].unique()
    }
    # A stray row of another type would make that type right too.
    votes = rows.with_columns(votes=pl.len().over("name", "type"))
    usual = votes.filter(pl.col("votes") * 3 > pl.col("votes").max().over("name"))
    return (
        usual.group_by("name")
        .agg(
            allowed=pl.col("type").replace_strict(bits, return_dtype=pl.UInt32).bitwise_or(),
            times=pl.when(pl.col("source").is_in(REGISTRIES).any()).then(REGISTRY_TIMES).otherwise(1),
        )
        .sort("name")
    )


def main(shared, work):
    work.mkdir(parents=True, exist_ok=True)
    makers = {"names": lambda: names_table(shared / "data")}
    makers |= {"gold": lambda: gold_table(shared), "raw": lambda: raw_table(shared)}
    for name, make in makers.items():
        if not (path := work / f"{name}.parquet").exists():
            make().write_parquet(path)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
