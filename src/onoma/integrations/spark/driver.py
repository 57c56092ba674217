"""What runs on Spark's driver: making a UDF, in each release from 3.5, and sending a model to the workers."""

import atexit
import functools
import shutil
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, SparkSession, functions
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.pandas.types import from_arrow_type

from onoma.formats.files import file_checksum
from onoma.integrations.spark.workers import Sent
from onoma.names.classifier import NameClassifier
from onoma.tagging.tagger import Tagger

ArrowFunction = Callable[[pa.Array], pa.Array]


def apply_udf(function: ArrowFunction, column: Column, result: pa.DataType) -> Column:
    make_udf: Any
    if hasattr(functions, "arrow_udf"):  # from 4.1
        make_udf = functions.arrow_udf
    else:
        # `mapInArrow` would send every column through Python, and fail on types that Arrow lacks.
        make_udf, function = pandas_udf, _through_pandas(function)
    udf: Callable[[Column], Column] = make_udf(function, from_arrow_type(result))
    return udf(valid_text(column))


def _through_pandas(function: ArrowFunction) -> ArrowFunction:
    def on_series(texts: Any) -> Any:
        answers = function(pa.array(texts, pa.string(), from_pandas=True))
        is_struct = pa.types.is_struct(answers.type)
        return (pa.RecordBatch.from_struct_array(answers) if is_struct else answers).to_pandas()

    on_series.__name__ = function.__name__  # which Spark shows in its plans
    on_series.__annotations__.clear()  # or Spark would infer a kind of UDF from them
    return on_series


def valid_text(column: Column) -> Column:
    """Spark's strings may hold any bytes, and one bad cell would otherwise end the job."""
    column = column.cast("string")
    if hasattr(functions, "make_valid_utf8"):  # from 4.0, where `decode` raises an error
        return functions.make_valid_utf8(column)
    return functions.decode(column.cast("binary"), "UTF-8")


def distribute(session: SparkSession, model: NameClassifier | Tagger | None) -> Sent:
    """Send a model to the workers. None stands for the shipped one, which they have."""
    if model is None:
        return Sent(None, False)
    saved = _staging_folder() / uuid.uuid4().hex
    model.save(saved)
    # Spark takes one file under each name, and workers remember by name: so the content decides the name.
    named = saved.replace(_staging_folder() / f"onoma-{file_checksum(saved)[:32]}.model")
    if isinstance(session, SparkSession):
        session.sparkContext.addFile(str(named))
    else:  # a session of Spark Connect, which is of another class
        session.addArtifacts(str(named), file=True)
    return Sent(named.name, model.large)


@functools.cache
def _staging_folder() -> Path:
    """It lasts as long as the driver, since an executor that starts late fetches the files then."""
    folder = tempfile.mkdtemp(prefix="onoma-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
