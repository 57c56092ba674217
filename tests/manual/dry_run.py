"""Start a script, and stop it once it has read its arguments: python dry_run.py SCRIPT [ARGUMENT ...]"""

import argparse
import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import MagicMock

# Scripts import these, and the dev extra does not install them.
OPTIONAL = ("atheris", "fasttext", "psutil", "rapidfuzz")


def stop_after(parse):
    def parse_and_stop(*arguments):
        # argparse takes any word for the name of a part or a corpus.
        lists = (value for value in vars(parse(*arguments)).values() if isinstance(value, list))
        source = "".join(path.read_text("utf-8") for path in script.parent.glob("*.py"))
        for word in (str(word) for words in lists for word in words if not isinstance(word, int)):
            assert re.search(rf'def {re.escape(word)}\(|"{re.escape(word)}"', source), f"unknown part {word}"
        print("accepted")
        sys.exit()

    return parse_and_stop


if __name__ == "__main__":
    del sys.argv[0]
    script = Path(sys.argv[0])
    sys.path[0] = str(script.parent)
    sys.modules |= {name: MagicMock() for name in OPTIONAL if not find_spec(name)}
    for name in ("parse_args", "parse_intermixed_args"):
        setattr(argparse.ArgumentParser, name, stop_after(getattr(argparse.ArgumentParser, name)))
    runpy.run_path(str(script), run_name="__main__")
