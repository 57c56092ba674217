"""Ten million names from Parquet to Parquet, by the command line and by Spark on the same machine.

python benchmarks/spark.py SHARED [--rows N]

Names of your own may stand for SHARED. The run needs Java and the `benchmarks` extra, and fails if the
answers differ.
"""

import os
import sys
import tempfile
import time

import polars as pl
import psutil
import pyspark
from inputs import parser_with_data
from measuring import ONOMA, print_table, run_measured
from pyspark.sql import SparkSession

from onoma.integrations.spark import classify
from onoma.running import core_count

ROW_GROUP = 250_000


def write_names(data, rows, path):
    names = pl.read_parquet(data.names("train"), columns=["name"])
    drawn = names.sample(rows, with_replacement=True, seed=0).with_row_index("row")
    drawn.with_columns(pl.col("row").cast(pl.Int64)).write_parquet(path, row_group_size=ROW_GROUP)


def local_cluster():
    """An executor process for each core, on loopback."""
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=pyspark.__path__[0],
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    builder = SparkSession.builder.master(f"local-cluster[{core_count()},1,1024]")
    for address in ("spark.driver.bindAddress", "spark.driver.host"):
        builder = builder.config(address, "127.0.0.1")
    return builder.config("spark.ui.enabled", False).config("spark.ui.showConsoleProgress", False)


def family_cpu_seconds():
    """Of this process and all its descendants, running or ended."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def timed(work):
    """Seconds by the clock, and of CPU."""
    started, used = time.perf_counter(), family_cpu_seconds()
    work()
    return time.perf_counter() - started, family_cpu_seconds() - used


def start_workers():
    spark = local_cluster().getOrCreate()
    classify(spark.range(1000, numPartitions=2 * core_count()), "id").collect()


def main():
    parser = parser_with_data(__doc__, "labelled names")
    parser.add_argument("--rows", type=int, default=10_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source, by_command, by_spark, copied = (
            f"{folder}/{name}" for name in ("names.parquet", "command.parquet", "spark", "copied")
        )
        write_names(arguments.data, arguments.rows, source)
        command = timed(lambda: run_measured(ONOMA, "classify", "-i", source, "-o", by_command))
        start = timed(start_workers)
        with SparkSession.active() as spark:
            job = timed(lambda: classify(spark.read.parquet(source), "name").write.parquet(by_spark))
            copy = timed(lambda: spark.read.parquet(source).write.parquet(copied))
        if not pl.read_parquet(f"{by_spark}/*.parquet").sort("row").equals(pl.read_parquet(by_command)):
            sys.exit("Spark's answers differ from the command line's")
    runs = {"`onoma classify`": command, "Spark, `classify`": job, "Spark, only reading and writing": copy}
    rows = [
        (name, f"{clock:.0f}", f"{cpu:.0f}", f"{round(arguments.rows / clock, -3):,.0f}")
        for name, (clock, cpu) in runs.items()
    ]
    rows.append(("Starting Spark and its workers", f"{start[0]:.0f}", f"{start[1]:.0f}", ""))
    print_table([f"{arguments.rows:,} rows", "Seconds", "CPU seconds", "Rows a second"], rows)


if __name__ == "__main__":
    main()
