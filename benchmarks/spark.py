"""Spark: speed beside VADER, and a cluster that loses a worker.

python -m benchmarks.spark DATA [PART...]
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl
import pyspark
from polars.testing import assert_frame_equal
from pyspark.sql import SparkSession, functions

import plaudit
from benchmarks.measuring import run_parts, seconds, table
from plaudit.pipeline.spark.session import spark_session

MASTER = "spark://127.0.0.1:17077"


def scoring(data: Path) -> None:
    def compound(texts: pd.Series) -> pd.Series:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        analyzer = SentimentIntensityAnalyzer()
        return texts.map(lambda text: analyzer.polarity_scores(text)["compound"])

    def total(frame: object, tool: object) -> None:
        tool(frame).agg(functions.sum("score")).collect()

    reviews = pl.read_parquet(data / "yelp_restaurants.parquet").select("text").drop_nulls()
    with tempfile.TemporaryDirectory() as folder, spark_session() as spark:
        for n, part in enumerate(reviews.iter_slices(len(reviews) // 2 + 1)):
            part.write_parquet(f"{folder}/{n}.parquet")
        frame, udf = spark.read.parquet(folder), functions.pandas_udf(compound, "double")
        tools = {
            "plaudit.spark.score": plaudit.spark.score,
            "VADER in a pandas UDF": lambda f: f.withColumn("score", udf("text")),
        }
        times = {}
        for name, tool in tools.items():
            total(frame.sample(0.01, 0), tool)  # starts the Python workers
            times[name] = seconds(partial(total, frame, tool))
    rows = (
        [name, f"{wall:.1f}", f"{wall / min(times.values()):.1f}x"] for name, wall in times.items()
    )
    table(
        f"Scoring {len(reviews):,} restaurant reviews on Spark", ["", "Seconds", "Relative"], rows
    )


def lost_worker(data: Path) -> None:
    """A standalone master with two workers on loopback; one is killed while reviews are scored."""
    source = data / "yelp_restaurants.parquet"
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    home = Path(pyspark.__file__).parent

    def start(role: str, *arguments: str) -> subprocess.Popen:
        command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role.lower()}.{role}"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"SPARK_HOME": str(home)}
        return subprocess.Popen(
            [*command, "--host", "127.0.0.1", *arguments],
            env=environment,
            start_new_session=True,
            **quiet,
        )

    with tempfile.TemporaryDirectory() as folder:
        nodes = [start("Master", "--port", "17077")]
        nodes += [
            start("Worker", "-c", "1", "-m", "2g", "-d", f"{folder}/{n}", MASTER) for n in range(2)
        ]

        def kill_midway(step: str) -> None:
            if step.startswith("Scoring"):
                executors.append(spark.sparkContext.defaultParallelism)
                threading.Timer(3, os.killpg, [nodes[-1].pid, signal.SIGKILL]).start()

        try:
            time.sleep(10)
            builder = SparkSession.builder.master(MASTER).config("spark.sql.shuffle.partitions", 4)
            spark, executors = builder.config("spark.ui.enabled", "false").getOrCreate(), []
            found = plaudit.analyze(source, engine="spark", progress=kill_midway)
            killed = nodes[-1].poll() is not None
            spark.stop()
        finally:
            for node in nodes:
                with suppress(ProcessLookupError):
                    os.killpg(node.pid, signal.SIGKILL)
    local = plaudit.analyze(source)
    assert_frame_equal(found.scorecard, local.scorecard)
    assert_frame_equal(found.mentions, local.mentions)
    assert_frame_equal(found.reviews, local.reviews)
    print(
        f"\nCores: {executors[0]}. Worker killed midway: {killed}. The results equal a local run's."
    )


if __name__ == "__main__":
    run_parts(scoring, lost_worker)
