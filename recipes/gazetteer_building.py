"""Make a gazetteer from labelled names, and keep it in a file of its own.

Each table gives a code for a hash. A code packs small fields, which `WORD_FIELDS` and the like list from the
highest bit down. A kind is one more than its place in KINDS. A count or a share is cut into bands.
All of this is part of the model format, and _kernels/gazetteer.pyx reads it.
"""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma._kernels.gazetteer import LONGEST_NAME
from onoma._kernels.text import Strings
from onoma._kernels.words import ATTRIBUTES, combine, describe
from onoma.formats.model_file import load_model, save_model
from onoma.hash_tables import code_table
from onoma.labels import coarse
from onoma.names.fast.model import FastModel
from onoma.tagging.batch import NO_WORDS
from onoma.tagging.gazetteer import Gazetteer
from onoma.text.folding import folding

KINDS = ("PER", "ORG", "LOC-GP", "LOC", "PRO", "EVT", "OTHER")
# The bits of each field.
WORD_FIELDS = {
    "is_name": 1,  # by itself
    "name_kind": 3,
    "name_count": 2,
    "is_common_word": 1,
    "part_kind": 3,  # the commonest among the longer names that it is part of
    "part_share": 2,  # of that kind among them
    "part_count": 2,
    "is_usually_last": 1,  # in them
    "is_usually_first": 1,
}
NAME_FIELDS = {"kind": 3, "is_well_attested": 1}
SKELETON_FIELDS = {"kind": 3, "share": 2, "count": 2}

_FILE_KIND = "knowledge"
_LOAD = 0.8
_OTHER = KINDS.index("OTHER") + 1
# Close to what the tokeniser does, and quick enough for millions of names.
_TOKEN = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]|\w\.|[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}]]+(?:['-]\w+)*|[^\w\s]"
)
_INDIC = r"[\x{900}-\x{d7f}]"
# The last sound of a Dravidian name that a case ending replaces: Kerala-m, Tamil Nad-u.
_DRAVIDIAN_ENDING = r"(?:ம்|ം|ు|ం|ு)$"


def build_gazetteer(model: FastModel, rows: pl.DataFrame, *, most_words: int, most_names: int) -> Gazetteer:
    """From rows of `name` and `type`. The best attested are kept, and all in Indic scripts, which are few."""
    kinds = {label: KINDS.index(label if label in KINDS else coarse(label)) + 1 for label in model.classes}
    rows = rows.select("name", kind=pl.col("type").replace_strict(kinds, return_dtype=pl.UInt32))
    inflecting = rows.filter(
        pl.col("name").str.contains(_DRAVIDIAN_ENDING), pl.col("name").str.len_chars() > 5
    )
    rows = pl.concat([rows, inflecting.with_columns(pl.col("name").str.replace(_DRAVIDIAN_ENDING, ""))])
    names = (
        rows.group_by("name", "kind", maintain_order=True)
        .agg(votes=pl.len())
        .with_columns(word=pl.col("name").str.extract_all(_TOKEN), indic=pl.col("name").str.contains(_INDIC))
        .with_columns(length=pl.col("word").list.len())
        .filter(pl.col("length") > 0)
    )
    tokens = names.with_columns(at=pl.int_ranges("length")).explode("word", "at")
    tokens = tokens.with_columns(**_described(tokens["word"], "key", "skeleton"))
    words, known_names = _word_table(tokens, most_words), _name_table(names, tokens["key"], most_names)
    return Gazetteer(model, words, known_names, _skeleton_table(tokens))


def save_gazetteer(gazetteer: Gazetteer, path: str | Path) -> None:
    save_model(path, _FILE_KIND, gazetteer.contents())


def load_gazetteer(path: str | Path) -> Gazetteer:
    return load_model(path, _FILE_KIND, Gazetteer.restore)


def _described(words: pl.Series, *attributes: str) -> dict[str, NDArray[np.uint32]]:
    rows = [ATTRIBUTES.index(attribute) for attribute in attributes]
    blocks = (words.slice(start, 100_000).to_list() for start in range(0, len(words), 100_000))
    columns = np.hstack([describe(folding(), Strings(block), NO_WORDS)[rows] for block in blocks])
    return dict(zip(attributes, columns, strict=True))


def _band(values: pl.Expr, *limits: float) -> pl.Expr:
    return pl.sum_horizontal((values >= limit).cast(pl.UInt32) for limit in limits)


def _code(fields: dict[str, int], **values: pl.Expr) -> pl.Expr:
    """The values, each in the bits of its field. Other fields are 0, so the parts of a code can be summed."""
    code = pl.lit(0, pl.UInt32)
    for field, bits in fields.items():
        code = code * 2**bits + values.get(field, pl.lit(0)).cast(pl.UInt32)
    return code


def _commonest_kind(rows: pl.DataFrame, weight: pl.Expr) -> pl.DataFrame:
    by_kind = rows.group_by("key", "kind").agg(weight=weight).sort("weight", "kind", descending=[True, False])
    return by_kind.group_by("key").agg(pl.col("kind", "weight").first(), total=pl.col("weight").sum())


def _word_table(tokens: pl.DataFrame, most: int) -> NDArray[np.uint32]:
    alone, parts = tokens.filter(pl.col("length") == 1), tokens.filter(pl.col("length") > 1)
    is_other = pl.col("kind") == _OTHER
    as_name = _commonest_kind(alone.filter(~is_other), pl.col("votes").sum())
    as_part = _commonest_kind(parts, pl.len())
    places = parts.group_by("key").agg(
        first=(pl.col("at") == 0).mean(), last=(pl.col("at") == pl.col("length") - 1).mean()
    )
    share, total = pl.col("weight") / pl.col("total"), pl.col("total")
    code, kind, yes = partial(_code, WORD_FIELDS), pl.col("kind"), pl.lit(True)
    of_name = code(is_name=yes, name_kind=kind, name_count=_band(pl.col("weight"), 2, 5, 15))
    of_part = code(
        part_kind=kind, part_share=_band(share, 0.5, 0.75, 0.95), part_count=_band(total, 2, 6, 40)
    )
    of_place = code(is_usually_first=pl.col("first") > 0.6, is_usually_last=pl.col("last") > 0.6)
    codes = [
        as_name.select("key", code=of_name),
        alone.filter(is_other).select("key").unique().with_columns(code=code(is_common_word=yes)),
        as_part.select("key", code=of_part),
        places.select("key", code=of_place),
    ]
    words = pl.concat(part.cast(pl.UInt32) for part in codes).group_by("key").agg(pl.col("code").sum())
    worth = pl.col("votes") * pl.when(pl.col("length") == 1).then(2).otherwise(1) + 10 * pl.col("indic")
    return _table(words.join(tokens.group_by("key").agg(worth=worth.sum()), on="key"), most)


def _skeleton_table(tokens: pl.DataFrame) -> NDArray[np.uint32]:
    """What words that sound alike are part of, in any script."""
    tokens = tokens.filter(pl.col("skeleton") > 0).select("kind", key="skeleton")
    kinds = _commonest_kind(tokens, pl.len()).filter(pl.col("total") >= 3)
    share, total = pl.col("weight") / pl.col("total"), pl.col("total")
    code = _code(
        SKELETON_FIELDS, kind=pl.col("kind"), share=_band(share, 0.4, 0.6, 0.85), count=_band(total, 10, 50)
    )
    return _table(kinds.select("key", code=code, worth=total), len(kinds))


def _name_table(names: pl.DataFrame, token_keys: pl.Series, most: int) -> NDArray[np.uint32]:
    lengths, word_keys = names["length"].to_numpy().astype(np.int64), token_keys.to_numpy()
    starts = np.cumsum(lengths) - lengths
    keys = word_keys[starts]
    for at in range(1, LONGEST_NAME):
        longer = lengths > at
        keys[longer] = combine(keys[longer], word_keys[starts[longer] + at])
    names = names.with_columns(key=keys).filter(pl.col("length").is_between(2, LONGEST_NAME))
    kinds = _commonest_kind(names, pl.col("votes").sum())
    # Long names are seldom met whole in text.
    worth = names.group_by("key").agg(
        worth=((pl.col("votes") + 10 * pl.col("indic")) / pl.col("length")).sum()
    )
    code = _code(NAME_FIELDS, kind=pl.col("kind"), is_well_attested=pl.col("weight") >= 3)
    return _table(kinds.select("key", code=code).join(worth, on="key"), most)


def _table(codes: pl.DataFrame, most: int) -> NDArray[np.uint32]:
    # Ties go by a scrambled key: by the key itself, those kept would crowd one end of the table.
    scrambled = pl.col("key").cast(pl.UInt64) * 2_654_435_761 % 2**32
    kept = codes.sort(pl.col("worth").round(3), scrambled, descending=True).head(most)
    return code_table(kept["key"].to_numpy(), kept["code"].to_numpy(), _LOAD)
