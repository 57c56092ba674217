"""Build the gazetteer that taggers carry: python recipes/gazetteer.py SHARED OUTPUT"""

import sys
from pathlib import Path

import polars as pl
from gazetteer_building import build_gazetteer, save_gazetteer
from names import FILES, read

from onoma.cli.progress import progress
from onoma.names.fast.training import train
from onoma.names.labelled import COLUMNS

# These are mentions from tagged corpora. A tagger trained on one would find its answers in the gazetteer.
# The shipped gazetteer has those of four more: stockmark-ja, norne, ronec and fullstack-lv.
MENTIONS = ("fewnerd", "multiconer1", "multiconer2", "nerkor-onpp", "turkish-wiki", "newsfane")


def main(shared, output):
    rows = read(shared / "data/names" / name for name in FILES).select(*COLUMNS, "source")
    rows = rows.filter(~pl.col("source").is_in(MENTIONS))
    with progress() as report:
        model = train(rows, None, seed=0, threads=None, report=report, most_rows=700_000, most_known=300_000)
    save_gazetteer(build_gazetteer(model, rows, most_words=1_200_000, most_names=800_000), output)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
