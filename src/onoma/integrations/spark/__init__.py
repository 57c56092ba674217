"""Types, matches, spans and masks for a column of a Spark DataFrame. Only that column leaves the JVM."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from onoma.columns import output_heading
from onoma.errors import InputError, MissingExtraError

try:
    import pyarrow as pa
    import pyspark
    from pyspark.sql import Column, DataFrame
    from pyspark.sql.types import ArrayType, MapType, StructType
except ImportError:
    raise MissingExtraError("Running on Spark", "spark") from None

if tuple(map(int, pyspark.__version__.split(".")[:2])) < (3, 5):
    raise ImportError(f"onoma needs Spark 3.5 or later, and this is PySpark {pyspark.__version__}")

from onoma.integrations.spark import workers
from onoma.integrations.spark.driver import apply_udf, distribute, valid_text
from onoma.matching.tables import Entries
from onoma.names.adapting import TypeMix
from onoma.names.classifier import NameClassifier, as_classifier
from onoma.names.name_list import NameList
from onoma.tagging.tagger import Tagger, chosen_tagger, shipped_tagger

__all__ = ["classify", "mask", "match", "tag"]


def classify(
    df: DataFrame,
    column: str,
    *,
    model: NameClassifier | str | Path | None = None,
    types: Sequence[str] | None = None,
    min_confidence: float = 0.0,
    adapt: bool | TypeMix = False,
    name_list: NameList | None = None,
) -> DataFrame:
    """`df` with `C_type` and `C_confidence` for its column C. The options are `NameClassifier.rank`'s.

    `adapt=True` runs a job at once, which reads the column to estimate its mix of types.
    """
    names = _text_column(df, column)
    headings = _new_headings(df, column, workers.PREDICTION.names)
    classifier = as_classifier(model)
    options: dict[str, Any] = {"types": types, "min_confidence": min_confidence, "name_list": name_list}
    classifier.rank([], adapt=adapt, **options)  # fail here, not in every task
    if adapt and not isinstance(adapt, TypeMix):
        adapt = classifier.estimate_mix(_sample(df, names), types)
    sent = distribute(df.sparkSession, classifier, is_shipped=model is None)
    answers = apply_udf(workers.classify, sent, options | {"adapt": adapt}, names, workers.PREDICTION)
    return df.select("*", *(answers[field].alias(heading) for field, heading in headings.items()))


def match(
    df: DataFrame,
    column: str,
    entries: Any,
    *,
    list_column: str | None = None,
    top: int = 1,
    min_confidence: float | None = None,
    type: str | None = None,
) -> DataFrame:
    """Add to `df` the columns of `onoma.match_frame`, such as `C_match` for its column C.

    `entries` may also be a Spark DataFrame, which is collected. Each worker holds the whole list.
    """
    names = _text_column(df, column)
    if hasattr(entries, "sparkSession"):
        rows = entries.collect()
        entries = pa.table([[row[at] for row in rows] for at in range(len(entries.columns))], entries.columns)
    listed = Entries.read(entries, list_column, type)
    fields = listed.match([], top, min_confidence)  # fail here, not in every task
    headings = _new_headings(df, column, list(fields))
    options = {"pickled": pickle.dumps(listed), "top": top, "min_confidence": min_confidence}
    sent = distribute(df.sparkSession, as_classifier(None), is_shipped=True)
    answers = apply_udf(workers.match, sent, options, names, workers.as_struct(fields).type)
    return df.select("*", *(answers[f"_{at}"].alias(heading) for at, heading in enumerate(headings.values())))


def tag(
    df: DataFrame,
    column: str,
    *,
    model: Tagger | str | Path | None = None,
    types: Sequence[str] | None = None,
    min_confidence: float = 0.0,
    name_list: NameList | None = None,
) -> DataFrame:
    """`df` with `C_spans` for its column C: an array of structs with the fields of `onoma.Span`."""
    options = {"types": types, "min_confidence": min_confidence, "name_list": name_list}
    return _with_tagger(df, column, model, "spans", workers.tag, options)


def mask(
    df: DataFrame,
    column: str,
    *,
    model: Tagger | str | Path | None = None,
    types: Sequence[str] | None = None,
    style: str = "label",
    name_list: NameList | None = None,
) -> DataFrame:
    """`df` with `C_masked` for its column C. Each cell is a document, and has its own numbers."""
    options = {"types": types, "style": style, "name_list": name_list}
    return _with_tagger(df, column, model, "masked", workers.mask, options)


def _with_tagger(
    df: DataFrame,
    column: str,
    model: Tagger | str | Path | None,
    field: str,
    work: Callable[..., pa.Array],
    options: Mapping[str, Any],
) -> DataFrame:
    texts = _text_column(df, column)
    headings = _new_headings(df, column, [field])
    tagger = chosen_tagger(model, large=False) or shipped_tagger()
    result = work(pa.array([], pa.string()), tagger, **options).type  # fail here, not in every task
    sent = distribute(df.sparkSession, tagger, is_shipped=model is None)
    return df.select("*", apply_udf(work, sent, options, texts, result).alias(headings[field]))


def _sample(df: DataFrame, names: Column) -> list[str]:
    """Of each partition, and then of those samples, so that the driver gets a few thousand names at most."""
    if df.isStreaming:
        raise InputError(
            "a stream has no whole column: give adapt= what model.estimate_mix finds in a sample"
        )
    samples = df.select(valid_text(names)).mapInArrow(workers.sample, "name string")
    return [row[0] for row in samples.repartition(1).mapInArrow(workers.sample, "name string").collect()]


def _matches(df: DataFrame, heading: str) -> list[str]:
    """As on the command line, case and outer spaces do not count."""
    return [column for column in df.columns if column.strip().casefold() == heading.strip().casefold()]


def _text_column(df: DataFrame, column: str) -> Column:
    if not isinstance(column, str):
        raise TypeError(f"expected the name of a column, not {type(column).__name__}")
    found = _matches(df, column)
    if not found:
        raise InputError(f"there is no column {column!r}; the columns are {', '.join(map(repr, df.columns))}")
    if len(found) > 1:
        raise InputError(f"there are {len(found)} columns called {column!r}: rename all but one")
    kind = df.schema[found[0]].dataType
    if isinstance(kind, ArrayType | MapType | StructType):
        raise InputError(f"the column {column!r} holds {kind.simpleString()}: select or explode its text")
    return df["`" + found[0].replace("`", "``") + "`"]  # quoted, or a dot would mean a field


def _new_headings(df: DataFrame, column: str, fields: Sequence[str]) -> dict[str, str]:
    headings = {field: output_heading(column, field) for field in fields}
    for heading in headings.values():
        if taken := _matches(df, heading):
            raise InputError(f"there is already a column {taken[0]!r}: rename or drop it first")
    return headings
