"""What `--types PER,ORG` does for the names in a column, and to the junk among them.

python benchmarks/limited_types.py SHARED MODEL [--split dev]

MODEL is as for teaching.py. Names of your own may stand for SHARED.
"""

import polars as pl
from inputs import model_arguments
from measuring import print_table

from onoma import NameClassifier

SURE = 0.8


def main(data, path, split):
    model, rows = NameClassifier.load(path), pl.read_parquet(data.test_names(split))
    cases = rows.group_by("name").agg("type").filter(pl.col("type").list.n_unique() == 1)
    cases = cases.with_columns(pl.col("type").list.first())
    table = []
    for title, pattern, types in [
        ("People and organisations, without `--types`", "^(PER|ORG)", None),
        ("People and organisations", "^(PER|ORG)", ["PER", "ORG"]),
        ("OTHER", "^OTHER", ["PER", "ORG"]),
    ]:
        own = cases.filter(pl.col("type").str.contains(pattern))
        if own.is_empty():
            continue
        answers, confidences = model.rank(own["name"], types=types).series()
        is_right, is_sure = answers.eq_missing(own["type"]), confidences.fill_null(0) >= SURE
        shares = is_right, is_right & is_sure, ~is_right & is_sure, answers.is_null()
        table.append((title, *(f"{100 * share.mean():.1f}" for share in shares)))
    print_table(["Values", "Right", "Sure and right", "Sure and wrong", "Empty"], table)


if __name__ == "__main__":
    main(*model_arguments(__doc__))
