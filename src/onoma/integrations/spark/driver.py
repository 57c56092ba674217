"""What runs on Spark's driver: making a UDF, in each release from 3.5, and sending a model to the workers."""

import atexit
import functools
import shutil
import tempfile
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, SparkSession, functions
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.pandas.types import from_arrow_type

from onoma.formats.files import file_checksum
from onoma.integrations.spark.workers import Sent, load
from onoma.names.classifier import NameClassifier
from onoma.tagging.tagger import Tagger


def apply_udf(
    work: Callable[..., pa.Array],
    model: Sent,
    options: Mapping[str, Any],
    column: Column,
    result: pa.DataType,
) -> Column:
    """Run one of the workers' functions on each batch of a column."""

    def on_arrow(texts: pa.Array) -> pa.Array:
        return work(texts, load(model), **options)

    def on_pandas(texts: Any) -> Any:
        answers = on_arrow(pa.array(texts, pa.string(), from_pandas=True))
        is_struct = pa.types.is_struct(answers.type)
        return (pa.RecordBatch.from_struct_array(answers) if is_struct else answers).to_pandas()

    on_arrow.__name__ = on_pandas.__name__ = f"onoma_{work.__name__}"  # which Spark shows in its plans
    on_pandas.__annotations__.clear()  # or Spark would infer a kind of UDF from them
    make_udf: Any
    if hasattr(functions, "arrow_udf"):  # from 4.1
        make_udf, function = functions.arrow_udf, on_arrow
    else:
        # `mapInArrow` would send every column through Python, and fail on types that Arrow lacks.
        make_udf, function = pandas_udf, on_pandas
    udf: Callable[[Column], Column] = make_udf(function, from_arrow_type(result))
    return udf(valid_text(column))


def valid_text(column: Column) -> Column:
    """Spark's strings may hold any bytes, and one bad cell would otherwise end the job."""
    column = column.cast("string")
    if hasattr(functions, "make_valid_utf8"):  # from 4.0, where `decode` raises an error
        return functions.make_valid_utf8(column)
    return functions.decode(column.cast("binary"), "UTF-8")


def distribute(session: SparkSession, model: NameClassifier | Tagger, *, is_shipped: bool) -> Sent:
    """Send a model to the workers, unless it is a shipped one, which they have."""
    if is_shipped:
        return Sent(isinstance(model, Tagger), None, False)
    saved = _staging_folder() / uuid.uuid4().hex
    model.save(saved)
    # Spark takes one file under each name, and workers remember by name: so the content decides the name.
    named = saved.replace(_staging_folder() / f"onoma-{file_checksum(saved)[:32]}.model")
    if isinstance(session, SparkSession):
        session.sparkContext.addFile(str(named))
    else:  # a session of Spark Connect, which is of another class
        session.addArtifacts(str(named), file=True)
    return Sent(isinstance(model, Tagger), named.name, model.large)


@functools.cache
def _staging_folder() -> Path:
    """It lasts as long as the driver, since an executor that starts late fetches the files then."""
    folder = tempfile.mkdtemp(prefix="onoma-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
