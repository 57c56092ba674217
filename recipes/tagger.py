"""Train the shipped tagger: python recipes/tagger.py SHARED KNOWLEDGE

KNOWLEDGE is the file that name_knowledge.py wrote.
"""

import sys
from pathlib import Path

from names import MODELS
from tagger_text import training_text

from onoma import Tagger
from onoma.cli.progress import progress
from onoma.formats.model_file import load_model
from onoma.tagging import feature_sets
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.crf.design import Settings
from onoma.tagging.knowledge import Knowledge
from onoma.tagging.training import train

SETTINGS = Settings(epochs=10, hard_miss_cost=2.75, fewest=2, size_limit=(660_000, 1_850_000))
RECASED_SHARE = 0.25


def main(shared, knowledge_path, output=MODELS / "tagger.model"):
    knowledge = load_model(knowledge_path, "knowledge", Knowledge.restore)
    tagger = Tagger()
    with progress() as report:
        tagger.model_ = train(
            training_text(shared),
            None,
            feature_sets.design(feature_sets.groups_of("default"), by_language=True),
            ColumnMaker(knowledge),
            settings=SETTINGS,
            recased_share=RECASED_SHARE,
            seed=0,
            threads=None,
            report=report,
        )
    tagger.save(output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
