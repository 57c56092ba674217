"""One fuzzing process. run.py starts it with the sanitiser loaded."""

import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["onoma"]):
    from fuzz_seeds import SEEDS
    from fuzz_targets import TARGETS

warnings.simplefilter("ignore")
target = sys.argv.pop(1)
for number, seed in enumerate(SEEDS[target]):
    Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
atheris.Setup(sys.argv, TARGETS[target])
atheris.Fuzz()
