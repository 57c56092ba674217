"""The table of known names: fingerprints of training names that the network alone does not get right.

It is a hash table of buckets, each a cache line of entries; models of feature set 1 probe linearly instead.
An entry of 32 bits holds, from the top, a fingerprint, a type, and in four bits the share of all probability
that moves to that type. A name with several types has several entries.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.hash_tables import halves
from onoma.names.fast.model import FastModel

BUCKET = 16  # as in name_scoring.pyx
EMPTY_TABLE = np.zeros(BUCKET, np.uint32)
_ROOMY_LOAD = 0.25  # at which a bucket all but never overflows
_NETWORK_VOTES = 0.5  # a row of the data has one


def known_names(
    model: FastModel, attested: pl.DataFrame, members: NDArray[np.float32], most: int
) -> NDArray[np.uint32]:
    """A table with room for at most `most` entries, from the columns `key`, `name`, `label` and `votes`.

    `members` has a row for each label, which marks the types that it stands for.
    """
    votes, total = pl.col("votes"), pl.col("total")
    # What the entries would add to the name's right types, counted once for each time that it is attested.
    gain = (votes - total * pl.col("belief")).clip(0)
    entries = (
        _votes_by_type(model, attested, members)
        .with_columns(total=votes.sum().over("key"))
        .with_columns(gain=gain)
        .with_columns(pl.col("gain").sum().over("key"))
        .filter((pl.col("gain") > 0.3) & (votes > total / 20))
        .sort("gain", "key", "votes", "belief", "label", descending=True)
    )
    bucket_count = min(most, int(len(entries) / _ROOMY_LOAD)) // BUCKET + 1
    hashes, _ = halves(entries["key"].to_numpy())
    entries = (
        entries.with_columns(bucket=hashes.astype(np.int64) * bucket_count >> 32)
        .filter(pl.int_range(pl.len()).over("bucket") < BUCKET)  # a full one loses those that gain least
        .reverse()  # each entry shrinks those before it, so a name's likeliest type comes last
        .with_columns(
            slot=pl.col("bucket") * BUCKET + pl.int_range(pl.len()).over("bucket"),
            share=votes / (votes.cum_sum().over("key") + _NETWORK_VOTES),
        )
    )
    table = np.zeros(bucket_count * BUCKET, np.uint32)
    table[entries["slot"].to_numpy()] = _packed(entries, len(model.classes))
    return table


def _votes_by_type(model: FastModel, attested: pl.DataFrame, members: NDArray[np.float32]) -> pl.DataFrame:
    """The `votes` for each `key` and `label` of a type, and the network's `belief` in it.

    A coarse label's votes are divided as the name's other votes and the network divide that coarse type.
    """
    labels, types = np.nonzero(members)
    votes, is_coarse = pl.col("votes"), pl.col("label") != pl.col("type")
    pairs = (
        attested.group_by("key", "label", maintain_order=True)
        .agg(pl.col("name").first(), votes.sum())
        .join(pl.DataFrame({"label": labels, "type": types}), on="label", maintain_order="left_right")
        .group_by("key", "type", maintain_order=True)
        .agg(
            pl.col("name").first(),
            votes=(votes * ~is_coarse).sum(),
            coarse_votes=(votes * is_coarse).sum(),
            coarse=pl.col("label").max(),  # coarse labels come after the types
        )
    )
    belief = [
        model.probabilities(block["name"].to_list())[np.arange(len(block)), block["type"].to_numpy()]
        for block in pairs.iter_slices(20_000)
    ]
    claim = votes + _NETWORK_VOTES * pl.col("belief") + 1e-30
    return pairs.with_columns(belief=np.concatenate(belief)).select(
        "key",
        "belief",
        label="type",
        votes=votes + pl.col("coarse_votes") * claim / claim.sum().over("key", "coarse"),
    )


def _packed(entries: pl.DataFrame, class_count: int) -> NDArray[np.uint32]:
    shift = (class_count - 1).bit_length() + 4
    _, fingerprints = halves(entries["key"].to_numpy())
    shares = np.ceil(entries["share"].to_numpy() * 15.25).clip(1, 15).astype(np.uint32)
    labels = entries["label"].to_numpy().astype(np.uint32)
    return np.asarray(fingerprints >> shift << shift | labels << 4 | shares)
