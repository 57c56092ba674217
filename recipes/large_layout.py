"""What the large model's recipes agree on. It imports little, so training needs no compiled kernels."""

import argparse
from pathlib import Path

from onoma.labels import TYPES

TEXT_TYPES = ["EVT", "LOC", "ORG", "PER", "PRO"]
LABELS = 1 + 4 * len(TEXT_TYPES)  # in the order of the CRF's scheme
NAME_TYPES = sorted(TYPES)
PULL = 1 << LABELS  # the bit of a token that is probably no name, though its corpus cannot say
DOUBT_STEPS = 20


def base_and_work(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("base", type=Path)
    parser.add_argument("work", type=Path)
    return parser
