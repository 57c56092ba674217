"""The tagger paper's dynamic features: frequent contexts of names, mined from training data."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.words import combine, look_up
from onoma.hash_tables import Hashes, code_table
from onoma.tagging.batch import Batch
from onoma.tagging.crf.templates import Columns
from onoma.tagging.word_classes import commonest


class Kind(NamedTuple):
    title: str
    at_end: bool
    """Whether the offsets count from a name's last token, and not from its first."""
    parts: tuple[tuple[str, int], ...]


KINDS = {
    "pos_before": Kind("PoS before a name", False, (("pos", -2), ("pos", -1))),
    "pos_after": Kind("PoS after a name", True, (("pos", 1), ("pos", 2))),
    "word_before": Kind("Preceding word and the name's PoS", False, (("word", -1), ("pos", 0))),
    "word_after": Kind("The name's PoS and following word", True, (("pos", 0), ("word", 1))),
}
FEWEST = 5
_BANDS = np.array([15, 50, 200])
_EDGE = 1


class Names(NamedTuple):
    """The outer names of a batch: each one's first and last token, and the number of its type."""

    firsts: NDArray[np.intp]
    lasts: NDArray[np.intp]
    types: NDArray[np.int32]


def contexts(batch: Batch, pos: Hashes, kind: Kind) -> Hashes:
    """The pattern that each token would have at the edge of a name. It takes no labels."""
    columns = {"pos": pos, "word": batch.column("word")}
    keys = np.full(len(batch), list(KINDS.values()).index(kind), np.uint32)
    for column, offset in kind.parts:
        inside = batch.shifted(batch.sentences, offset, -1) == batch.sentences
        keys = combine(keys, np.where(inside, batch.shifted(columns[column], offset), np.uint32(_EDGE)))
    return keys


def pattern_table(batch: Batch, pos: Hashes, names: Names) -> Hashes:
    """A pattern's code is its usual type and its band of frequency, which is how frequency weighs it."""
    keys, codes = [], []
    for kind in KINDS.values():
        at_names = contexts(batch, pos, kind)[names.lasts if kind.at_end else names.firsts]
        patterns, usual_types, counts = commonest(at_names, names.types)
        keys.append(patterns[counts >= FEWEST])
        codes.append((1 + usual_types * 4 + np.searchsorted(_BANDS, counts, "right"))[counts >= FEWEST])
    return code_table(np.concatenate(keys), np.concatenate(codes))


def pattern_columns(batch: Batch, pos: Hashes, table: Hashes) -> Columns:
    columns: Columns = {}
    for name, kind in KINDS.items():
        keys = contexts(batch, pos, kind)
        columns[f"{name}_code"] = codes = look_up(table, keys)
        columns[name] = keys * (codes > 0)
    return columns
