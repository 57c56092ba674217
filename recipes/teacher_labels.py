"""Label sentences with a teacher: python recipes/teacher_labels.py TEACHER SENTENCES.parquet OUTPUT_FOLDER

The table has the columns `lang`, `source` and `text`, with a sentence a row. Neighbours of one language and
source are read as each other's context. The folder gets the same rows in the same order, in parts that
`polars.read_parquet(OUTPUT_FOLDER)` joins. After a stop, the same command does the parts that are missing.

Two columns are added. `spans` has each name's `start` and `end` in code points, `type` and `doubt`, and
`doubt` is the greatest in the sentence, outside names too. A token's doubt is one less the probability of its
tag, in steps of 0.05 up to 15, and a name's is that of its most doubtful token.

It needs the `recipes` extra, and uses a GPU if there is one.
"""

import argparse
import hashlib
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl
import torch
from teacher import Teacher, best_device, positive

from onoma import InputError
from onoma.cli.errors import errors_explained
from onoma.cli.progress import progress
from onoma.formats.output import atomic_output
from onoma.running import no_report
from onoma.text.tags import tags_to_spans
from onoma.text.tokens import tokenise

COLUMNS = ["lang", "source", "text"]
SPAN = pl.Struct({"start": pl.UInt16, "end": pl.UInt16, "type": pl.String, "doubt": pl.UInt8})
PART_SIZE = 2000
_LONGEST_TEXT = 2**16 - 1
_DOUBT_STEP, _MOST_DOUBT = 0.05, 15


def labelled(teacher, table):
    spans, doubts = [], []
    for _, rows in groupby(table.iter_rows(named=True), lambda row: (row["lang"], row["source"])):
        sentences = [list(tokenise(row["text"] or "")) for row in rows]
        answers = teacher.label([[token.text for token in tokens] for tokens in sentences])
        for tokens, (tags, probabilities) in zip(sentences, answers, strict=True):
            steps = np.minimum((1 - probabilities) / _DOUBT_STEP, _MOST_DOUBT).astype(int).tolist()
            spans.append(
                [_span(tokens[start:end], kind, steps[start:end]) for start, end, kind in tags_to_spans(tags)]
            )
            doubts.append(max(steps, default=0))
    return table.with_columns(
        spans=pl.Series(spans, dtype=pl.List(SPAN)), doubt=pl.Series(doubts, dtype=pl.UInt8)
    )


def _span(tokens, kind, doubts):
    return {"start": tokens[0].start, "end": tokens[-1].end, "type": kind, "doubt": max(doubts)}


def read_sentences(path):
    """The table, lazily, and its length."""
    try:
        table = pl.scan_parquet(path, glob=False)
        if missing := [column for column in COLUMNS if column not in table.collect_schema()]:
            raise InputError(f"{path} has no column {missing[0]!r}; it needs {', '.join(COLUMNS)}")
        table = table.select(pl.col(COLUMNS).cast(pl.String))
        too_long = table.select(pl.col("text").str.len_chars() > _LONGEST_TEXT).collect(engine="streaming")[
            "text"
        ]
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{path} is not a Parquet table of sentences: {str(error).splitlines()[0]}"
        ) from None
    if too_long.any():
        raise InputError(
            f"{path}, row {too_long.arg_true()[0] + 1}: the text has over {_LONGEST_TEXT:,} characters; "
            "give a sentence a row"
        )
    return table, len(too_long)


def write_labels(teacher_path, sentences_path, folder, part_size=PART_SIZE, report=no_report):
    job = f"{_digest(teacher_path)} {_digest(sentences_path)} {part_size}"
    table, length = read_sentences(sentences_path)
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.parquet"):
        if _job_of(path) != job:
            raise InputError(f"{path} was not made by this teacher from these sentences: give another folder")
    teacher = None
    for number, start in enumerate(range(0, max(length, 1), part_size)):
        path = folder / f"part-{number:06}.parquet"
        if path.exists():
            continue
        report("Labelling", start, length)
        teacher = teacher or Teacher.load(teacher_path).for_labelling(best_device())
        part = labelled(teacher, table.slice(start, part_size).collect())
        with atomic_output(path) as file:
            part.write_parquet(file, metadata={"job": job})


def _digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _job_of(path):
    try:
        return pl.read_parquet_metadata(path).get("job")
    except pl.exceptions.PolarsError:
        raise InputError(f"{path} is damaged: delete it, and it will be made again") from None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("teacher", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("output_folder", type=Path)
    parser.add_argument(
        "--threads", type=positive, default=torch.get_num_threads(), help="default: all cores"
    )
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    with errors_explained(), progress() as report:
        write_labels(options.teacher, options.sentences, options.output_folder, report=report)


if __name__ == "__main__":
    main()
