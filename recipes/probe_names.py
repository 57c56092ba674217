"""Write the made-up names from which `--adapt` learns what a model says of names that it does not know.

python recipes/probe_names.py

They are committed, so that a change to the lexicon does not change any model's adapted answers.
"""

from onoma.names.adapting import PROBE_NAMES
from onoma.names.pseudo_names import pseudo_names

if __name__ == "__main__":
    PROBE_NAMES.write_text(
        "".join(f"{name}\n" for name in pseudo_names(2000, seed=0)[:1200]), encoding="utf-8"
    )
