"""Running a function of Arrow arrays on a column of text, in each release of Spark from 3.5."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, functions
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.pandas.types import from_arrow_type

ArrowFunction = Callable[[pa.Array], pa.Array]


def applied(function: ArrowFunction, column: Column, result: pa.DataType) -> Column:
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
