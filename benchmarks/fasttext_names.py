"""fastText as the rival for names, with the settings that served it best on this data."""

import tempfile
from pathlib import Path

import fasttext
import numpy as np
import polars as pl

PREFIX = "__label__"
SETTINGS = {"dim": 16, "minn": 2, "maxn": 5, "wordNgrams": 2, "epoch": 5, "lr": 0.5, "bucket": 4_000_000}


class FastText:
    """The part of NameClassifier's interface that the benchmark uses."""

    def __init__(self, model):
        self.model = model
        self.classes_ = np.array(sorted(label.removeprefix(PREFIX) for label in model.labels), object)

    @classmethod
    def train(cls, rows, threads):
        pairs = rows.unique(["name", "type"], maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
        lines = pairs.select(PREFIX + pl.col("type") + " " + pl.col("name").str.to_lowercase())
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "train.txt"
            lines.write_csv(path, include_header=False, quote_style="never")
            return cls(
                fasttext.train_supervised(str(path), minCount=2, thread=threads, verbose=0, **SETTINGS)
            )

    def save(self, path):
        self.model.save_model(str(path))

    def predict(self, names):
        labels, _ = self.model.predict([name.lower() for name in names])
        return [best[0][len(PREFIX) :] for best in labels]

    def predict_proba(self, names):
        column = {PREFIX + label: at for at, label in enumerate(self.classes_)}
        result = np.zeros((len(names), len(column)), np.float32)
        answers = self.model.predict([name.lower() for name in names], k=-1)
        for row, labels, probabilities in zip(result, *answers, strict=True):
            row[[column[label] for label in labels]] = probabilities
        return result
