"""Shuffle splits of 75/25, with each entity on one side or by the papers' protocol."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from onoma.names.labelled import NO_LANGUAGE
from onoma.names.papers.preprocessing import folded_names

PROTOCOLS = ("entity", "papers")
TEST_SHARE = 0.25


@dataclass(frozen=True)
class Split:
    train: pl.DataFrame
    test: pl.DataFrame

    def pooled(self) -> "Split":
        """For one model of all languages, which must not see a test name under another language."""
        return Split(self.train.join(self.test, on="key", how="anti", maintain_order="left"), self.test)

    def by_language(self) -> dict[str, "Split"]:
        train, test = (rows.partition_by("lang", as_dict=True) for rows in (self.train, self.test))
        return {lang: Split(train.get((lang,), self.train.clear()), test[lang,]) for (lang,) in sorted(test)}


def with_groups(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds numbers: `key` for the folded name, and `group` for the entity, or else the name."""
    folded = folded_names(rows)
    rows = rows.with_columns(pl.col("lang").fill_null(NO_LANGUAGE), key=folded.rank("dense"))
    entity = pl.col("entity").rank("dense").cast(pl.Int64) + len(rows)
    return rows.with_columns(group=pl.coalesce(entity, pl.col("key").cast(pl.Int64))).filter(folded != "")


def sample_entities(rows: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    """About `size` rows. Entities are taken whole, or the sample would have few translations."""
    sizes = rows.group_by("group").len().sort("group")
    sizes = sizes[np.random.default_rng(seed).permutation(len(sizes))]
    chosen = sizes.filter(pl.col("len").cum_sum() - pl.col("len") < size)
    return rows.join(chosen, on="group", how="semi", maintain_order="left")


def split(rows: pl.DataFrame, protocol: str, seed: int, fold: int) -> Split:
    """The rows of one name in one language always go together, so that a case has all its true types."""
    random, case = np.random.default_rng([seed, fold]), ["lang", "key"]
    cases = rows.unique(case, keep="first", maintain_order=True)
    if protocol == "papers":
        cases = cases[random.permutation(len(cases))]
        tested = cases.filter((pl.int_range(pl.len()) < pl.len() * TEST_SHARE).over("lang"))
    else:
        groups = random.permutation(np.unique(cases["group"].to_numpy()))
        held_out = pl.DataFrame({"group": groups[: int(np.ceil(len(groups) * TEST_SHARE))]})
        tested = cases.join(held_out, on="group", how="semi")
    test = rows.join(tested, on=case, how="semi", maintain_order="left")
    train = rows.join(tested, on=case, how="anti", maintain_order="left")
    if protocol == "entity":
        train = train.join(test, on="group", how="anti", maintain_order="left")
    return Split(train, test)
