"""Train the shipped name model: python recipes/names.py SHARED

It is `onoma train names` with its default settings, on all five files of SHARED/data/names.
"""

import sys
from pathlib import Path

from onoma.cli.main import main

FILES = ("train.parquet", "dev.parquet", "test.parquet", "registry-test.parquet", "extra.parquet")
MODELS = Path(__file__).parents[1] / "src/onoma/models"

if __name__ == "__main__":
    files = [str(Path(sys.argv[1], "data/names", name)) for name in FILES]
    main(["train", "names", *files, "-o", str(MODELS / "names.model")])
