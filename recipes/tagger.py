"""Train the shipped tagger: python recipes/tagger.py SHARED WORK

WORK is the folder in which joint_labels.py and encoder.py have run.
"""

import argparse
from pathlib import Path

from gazetteer_building import load_gazetteer
from names import MODELS
from tagger_text import dev_text, training_text

from onoma import Tagger
from onoma.cli.progress import progress
from onoma.formats.model_file import load_model
from onoma.tagging.crf.design import Settings
from onoma.tagging.encoder import Encoder
from onoma.tagging.training import Recipe

# With this much text, the verdicts on pairs add nothing, and less dropout and smaller costs are better.
FEATURES = "core,encoder"
SETTINGS = Settings(
    epochs=5,
    dropout=0.2,
    group_dropout=0.2,
    vector_dropout=0.25,
    vector_rate=0.04,
    miss_cost=0.4,
    hard_miss_cost=1.6,
    fewest=2,
    size_limit=(620_000, 2_150_000),
)
RECASED_SHARE = 0.2


def main(shared, work, gazetteer):
    encoder = load_model(work / "encoder.model", "encoder", Encoder)
    recipe = Recipe(SETTINGS, RECASED_SHARE, gazetteer, encoder)
    with progress() as report:
        tagger = Tagger(FEATURES, pos=False).fit(
            training_text(shared, work, is_limited=True), dev=dev_text(shared), recipe=recipe, report=report
        )
    tagger.save(MODELS / "tagger.model")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("shared", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--gazetteer", type=load_gazetteer, help="the one that the encoder was trained with")
    main(**vars(parser.parse_args()))
