"""Build the shipped matcher: python recipes/matcher.py SHARED WORK [-o MODEL]

The network must learn how far to trust the tables on names that they have not seen. So tables are first
learnt without a quarter of the entities, from which the network's tasks are cut, and then again from all.
Finished steps are kept in WORK. Only names/train.parquet is read, since the benchmarks' people are in the
other files.
"""

import argparse
import pickle
import zlib
from pathlib import Path

import polars as pl
from licences import may_ship, read_shippable
from matcher_network import learn_network
from matcher_tables import learn_tables, with_words
from matcher_words import words

from onoma.formats.model_file import SHIPPED, save_model


def read_listed(shared, source):
    if not may_ship(shared / "data/matching", source):
        raise ValueError(f"the licence of {source} does not let it train a shipped model")
    return pl.read_csv(
        shared / f"data/matching/{source}.tsv.gz", separator="\t", quote_char=None
    ).drop_nulls()


def read_names(shared):
    """Read the names, each with its words and the twentieth of the entities to which it belongs."""
    names = with_words(read_shippable(shared / "data/names/train.parquet"))
    entities = names["entity"].unique()
    parts = pl.DataFrame(
        {"entity": entities, "part": [zlib.crc32(str(own).encode()) % 20 for own in entities]}
    )
    return names.join(parts, on="entity", maintain_order="left")


def word_lists(shared):
    """Give the listed spellings of single words, and the nicknames."""
    spelt = [
        (words(native), words(latin)) for _, latin, native in read_listed(shared, "wikidata-words").rows()
    ]
    single = [(a[0], b[0]) for a, b in spelt if len(a) == len(b) == 1]
    nicknames = [(words(a), words(b)) for a, b in read_listed(shared, "nicknames-en").rows()]
    nicknames = [(b[0], a[0]) for a, b in nicknames if len(a) == len(b) == 1]
    return pl.DataFrame(single, schema=["source", "target"], orient="row"), nicknames


def kept(path, make):
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
        print("made", path, flush=True)
    return pickle.loads(path.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED / "matcher.model")
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(exist_ok=True)

    names, (listed, nicknames) = (
        kept(work / "names", lambda: read_names(arguments.shared)),
        word_lists(arguments.shared),
    )
    held, for_tuning = pl.col("part") < 5, pl.col("part") == 0
    most = kept(work / "most", lambda: learn_tables(names.filter(~held), listed, nicknames))
    whole = kept(work / "whole", lambda: learn_tables(names, listed, nicknames))
    whole.arrays |= kept(
        work / "network", lambda: learn_network(most, names.filter(held, ~for_tuning), nicknames)
    )
    save_model(arguments.output, "matcher", whole)


if __name__ == "__main__":
    main()
