"""Types and spans for a column of a Spark DataFrame. Only that column leaves the JVM, in Arrow batches."""

from collections.abc import Callable, Sequence
from pathlib import Path

from onoma.errors import InputError, MissingExtraError

try:
    import pyarrow as pa
    from pyspark.sql import Column, DataFrame
    from pyspark.sql.functions import make_valid_utf8
    from pyspark.sql.pandas.functions import arrow_udf
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import ArrayType, MapType, StructType
except ImportError:
    raise MissingExtraError("Running on Spark", "spark") from None

from onoma.integrations.spark import workers
from onoma.integrations.spark.shipping import ship
from onoma.names.classifier import NameClassifier, shipped_classifier
from onoma.tagging.tagger import Tagger

__all__ = ["classify", "tag"]


def classify(
    df: DataFrame,
    column: str,
    *,
    model: NameClassifier | str | Path | None = None,
    types: Sequence[str] | None = None,
    min_confidence: float = 0.0,
) -> DataFrame:
    """`df` with `C_type` and `C_confidence` for its column C. The options are those of `onoma classify`."""
    names = _text_column(df, column)
    headings = _new_headings(df, column, workers.PREDICTION.names)
    classifier = NameClassifier.load(model) if isinstance(model, str | Path) else model
    (classifier or shipped_classifier()).rank([], 1, types, min_confidence)  # fail here, not in every task
    file_name = ship(df.sparkSession, classifier)

    def onoma_classify(batch: pa.Array) -> pa.Array:
        return workers.classify(batch, file_name, types, min_confidence)

    answers = _applied(onoma_classify, names, workers.PREDICTION)
    return df.select("*", *(answers[field].alias(heading) for field, heading in headings.items()))


def tag(df: DataFrame, column: str, *, model: Tagger | str | Path | None = None) -> DataFrame:
    """`df` with `C_spans` for its column C: an array of structs with the fields of `onoma.Span`."""
    texts = _text_column(df, column)
    headings = _new_headings(df, column, ["spans"])
    file_name = ship(df.sparkSession, Tagger.load(model) if isinstance(model, str | Path) else model)

    def onoma_tag(batch: pa.Array) -> pa.Array:
        return workers.tag(batch, file_name)

    spans = _applied(onoma_tag, texts, workers.SPANS)
    return df.select("*", spans.alias(headings["spans"]))


def _applied(function: Callable[[pa.Array], pa.Array], column: Column, result: pa.DataType) -> Column:
    # PySpark's stubs ask for a third argument, which PySpark itself warns against.
    udf: Callable[[Column], Column] = arrow_udf(function, from_arrow_type(result))  # type: ignore[call-overload]
    return udf(column)


def _matches(df: DataFrame, heading: str) -> list[str]:
    """As on the command line, case and outer spaces do not count."""
    return [own for own in df.columns if own.strip().casefold() == heading.strip().casefold()]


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
    quoted = "`" + found[0].replace("`", "``") + "`"  # or a dot would mean a field
    # Spark's strings may hold any bytes, and one bad cell would otherwise end the job.
    return make_valid_utf8(df[quoted].cast("string"))


def _new_headings(df: DataFrame, column: str, fields: Sequence[str]) -> dict[str, str]:
    headings = {field: f"{column.strip()}_{field}" for field in fields}
    for heading in headings.values():
        if taken := _matches(df, heading):
            raise InputError(f"there is already a column {taken[0]!r}: rename or drop it first")
    return headings
