"""What `mentions` and `mask` cost beside the tagger alone: python benchmarks/pipeline_speed.py SHARED

A corpus of your own may stand for SHARED. Each job is a whole process, with its start-up, and the best of
several runs. The tagger's reads the same folder and calls `Tagger.tag_many`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from growth import read_sentences, text_folder, text_table
from inputs import parser_with_data
from measuring import ONOMA, print_table, run_measured

TAG_MANY = """
import pathlib, sys, onoma
texts = [path.read_text("utf-8") for path in pathlib.Path(sys.argv[1]).iterdir()]
list(onoma.Tagger.load(threads=int(sys.argv[3]) if sys.argv[2:] else None).tag_many(texts))
"""


def jobs(sentences, words, scratch):
    folder, table = (make(sentences, words, scratch / "input") for make in (text_folder, text_table))
    return {
        "`tag_many`": [sys.executable, "-c", TAG_MANY, folder],
        "`mentions`, a folder": [ONOMA, "mentions", folder, "-o", scratch / "names.csv"],
        "`mask`, a folder": [ONOMA, "mask", "-i", folder, "-o", scratch / "masked"],
        "`mask`, a sentence a row": [ONOMA, "mask", "-i", table, "--column", "text"],
    }


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled text")
    parser.add_argument("--words", type=int, default=900_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        commands = jobs(read_sentences(arguments.data), arguments.words, Path(scratch))
        one_core, all_cores = ({title: [] for title in commands} for _ in range(2))
        for _ in range(arguments.runs):
            for title, command in commands.items():
                for costs, options in ((one_core, ["--threads", "1"]), (all_cores, [])):
                    shutil.rmtree(Path(scratch, "masked"), ignore_errors=True)
                    costs[title].append(run_measured(*command, *options))
    cpu = {title: min(cost.cpu_seconds for cost in costs) for title, costs in one_core.items()}
    walls = {title: [min(own[title]).seconds for own in (one_core, all_cores)] for title in commands}
    print_table(
        ["Job", "CPU seconds on one core", "Times `tag_many`", "Seconds on one core", "On all cores"],
        [
            [title, *(f"{figure:.1f}" for figure in (own, own / cpu["`tag_many`"], *walls[title]))]
            for title, own in cpu.items()
        ],
    )
