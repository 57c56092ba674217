"""The table of known names: fingerprints of training names that the network alone does not get right.

It is a hash table with linear probing. An entry of 32 bits holds, from the top, a fingerprint, a type, and in
four bits the share of all probability that moves to that type. A name with several types has several entries.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.hash_tables import halves, place
from onoma.names.fast.model import FastModel

EMPTY_TABLE = np.zeros(1, np.uint32)
_LOAD = 0.75
_NETWORK_VOTES = 0.5  # a row of the data has one


def known_names(model: FastModel, attested: pl.DataFrame, most: int) -> NDArray[np.uint32]:
    """A table of at most `most` entries, from the columns `key`, `name`, `label` and `votes`."""
    pairs = attested.group_by("key", "label", maintain_order=True).agg(
        pl.col("name").first(), pl.col("votes").sum()
    )
    belief = [
        model.probabilities(block["name"].to_list())[np.arange(len(block)), block["label"].to_numpy()]
        for block in pairs.iter_slices(20_000)
    ]
    votes, total = pl.col("votes"), pl.col("total")
    # What the entries would add to the name's right types, counted once for each time that it is attested.
    gain = (votes - total * pl.col("belief")).clip(0)
    entries = (
        pairs.with_columns(belief=np.concatenate(belief), total=votes.sum().over("key"))
        .with_columns(gain=gain)
        .with_columns(pl.col("gain").sum().over("key"))
        .filter((pl.col("gain") > 0.3) & (votes > total / 20))
        .sort("gain", "key", "votes", "belief", "label", descending=True)
        .head(most)
        .reverse()  # each entry shrinks those before it, so a name's likeliest type comes last
        .with_columns(share=votes / (votes.cum_sum().over("key") + _NETWORK_VOTES))
    )
    shares = np.ceil(entries["share"].to_numpy() * 15.25).clip(1, 15)
    return _hash_table(entries["key"].to_numpy(), entries["label"].to_numpy(), shares, len(model.classes))


def _hash_table(
    keys: NDArray[np.uint64], labels: NDArray[np.int64], shares: NDArray[np.float64], class_count: int
) -> NDArray[np.uint32]:
    shift = (class_count - 1).bit_length() + 4
    hashes, fingerprints = halves(keys)
    entries = fingerprints >> shift << shift | labels.astype(np.uint32) << 4 | shares.astype(np.uint32)
    return place(hashes, entries, _LOAD)
