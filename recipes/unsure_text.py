"""Choose text for the teacher to label: python recipes/unsure_text.py SHARED TAGGER OUTPUT.parquet

It is the raw sentences without labels of which TAGGER is least sure, in the languages that need them most.
"""

import sys
from pathlib import Path

import polars as pl

from onoma import Tagger

WORDS = {
    **{"ru": 110_000, "it": 100_000, "fr": 60_000, "nl": 80_000, "hu": 60_000, "pl": 30_000, "ur": 30_000},
    **{"pa": 90_000, "hi": 50_000, "te": 40_000, "mr": 50_000, "bn": 40_000},
}


def doubt(spans):
    """A name that was found at all may be a new one, however sure the tagger is."""
    return sum(1.1 - span.confidence for span in spans)


def unsure_text(shared, tagger):
    raw, labelled = (pl.read_parquet(shared / f"data/silver/{name}.parquet") for name in ("raw", "labelled"))
    rows = (
        raw.filter(pl.col("lang").is_in(list(WORDS)))
        .unique("text", keep="first", maintain_order=True)
        .join(labelled, on="text", how="anti", maintain_order="left")
        .with_row_index("place")
        .with_columns(words=pl.col("text").str.count_matches(r"\S+"))
        .filter(pl.col("words").is_between(5, 60))
    )
    doubts = pl.Series([doubt(spans) for spans in tagger.tag_many(rows["text"])], dtype=pl.Float64)
    # The added words keep lists and fragments from coming first.
    return (
        rows.with_columns(worth=doubts / (pl.col("words") + 15))
        .sort("worth", "place", descending=True)
        .filter(pl.col("words").cum_sum().over("lang") <= pl.col("lang").replace_strict(WORDS))
        .sort("place")
        .select("lang", "source", "text")
    )


if __name__ == "__main__":
    shared, tagger, output = map(Path, sys.argv[1:])
    unsure_text(shared, Tagger.load(tagger)).write_parquet(output)
