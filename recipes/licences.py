"""Keeps data whose licence forbids it out of the shipped models. Every recipe reads through this."""

import json
from functools import cache

import polars as pl


@cache
def _sources(folder):
    return json.loads((folder / "sources.json").read_text(encoding="utf-8"))


def may_ship(folder, source):
    """Tell whether a source in this folder of the data may train a shipped model. An unlisted one may not."""
    if source in _sources(folder):
        return _sources(folder)[source].get("may_ship", True)
    _, is_corpus, corpus = source.partition(".corpora/")
    return bool(is_corpus) and may_ship(folder.with_name("corpora"), corpus)


def checked(folder, source):
    """Give the folder of a source, which must be one that may ship."""
    if not may_ship(folder, source):
        raise ValueError(f"the licence of {source} does not let it train a shipped model")
    return folder / source


def read_shippable(path):
    """Read a table with a `source` column, less the rows that may not ship."""
    table = pl.read_parquet(path)
    allowed = [source for source in table["source"].unique() if may_ship(path.parent, source)]
    return table.filter(pl.col("source").is_in(allowed))
