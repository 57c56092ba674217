"""Join the large model's labels with the shipped tagger's opinion: python recipes/joint_labels.py WORK

Alone, the large model takes some nationalities and common nouns for names; together the two are better than
either. For each of large_labels.py's files it writes one such as raw-joint.npz, with the same two arrays, and
with the `worth` of each sentence: the less sure the tagger was of it, the more the next one gains from it.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from large_layout import DOUBT_STEPS

from onoma import Tagger
from onoma.tagging.batch import Tokens

WEIGHT = 0.7  # of the large model's log odds, beside the tagger's scores
# Release 0.4.0 takes most words in these for events, so its opinion is left out.
WITHOUT_OPINION = r"^(ar|ko|th)$|-(ar|ko|th)$"
_ADDED_TOKENS = 15  # keep lists and fragments from seeming worth most
_SENTENCES_AT_ONCE = 5000


def doubts_of(marginals):
    return 1 - np.maximum(marginals.max(axis=1), 1 - marginals.sum(axis=1))


class Opinion:
    """Stands where a tagger's cascade does, and adds labels that the large model has already given."""

    def __init__(self, labels, doubts):
        chances = 1 - (doubts + 0.5) / DOUBT_STEPS
        # The runner-up is taken to have half of what is left.
        self.labels, self.leads = labels, np.log(2 * chances / (1 - chances)).clip(0)

    def add_scores(self, batch, scheme, marginals, scores):
        self.doubts_before = doubts_of(marginals)
        scores[np.arange(len(scores)), self.labels] += WEIGHT * self.leads


def joined(tagger, table, labels, doubts):
    parts, start = [], 0
    for rows in table.iter_slices(_SENTENCES_AT_ONCE):
        tokens = Tokens.of(rows["text"].str.split("\t").to_list())
        place = slice(start, start := start + len(tokens.ids))
        model = replace(tagger.model_, cascade=(opinion := Opinion(labels[place], doubts[place])))
        batch, (level,) = model.levels(tokens, inner=False, with_confidence=False)
        steps = doubts_of(level.lattice.type_marginals()) * DOUBT_STEPS
        worth = np.bincount(batch.sentences, opinion.doubts_before) / (tokens.lengths + _ADDED_TOKENS)
        parts.append(
            (level.labels.astype(np.uint8), steps.clip(0).astype(np.uint8), worth.astype(np.float32))
        )
    arrays = dict(
        zip(("labels", "doubts", "worth"), map(np.concatenate, zip(*parts, strict=True)), strict=True)
    )
    language = pl.col("lang" if "lang" in table.columns else "source").str.contains(WITHOUT_OPINION)
    is_alone = np.repeat(*table.select(language, pl.col("text").str.count_matches("\t") + 1).to_numpy().T) > 0
    for name, alone in (("labels", labels), ("doubts", doubts)):
        arrays[name][is_alone] = alone[: len(is_alone)][is_alone]
    return arrays


def main(work, names=("raw", "gold")):
    for name in names:
        with np.load(work / f"{name}-labels.npz") as file:
            arrays = joined(Tagger.load(), pl.read_parquet(work / f"{name}.parquet"), **file)
        np.savez(work / f"{name}-joint.npz", **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
