"""Join or start a Spark session, and say what to install where there can be none."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from plaudit.errors import InputError

_LOCAL = {
    "spark.master": "local[*]",
    "spark.driver.memory": "2g",
    # Reviews are private, so nothing listens beyond this machine.
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
    "spark.executorEnv.POLARS_MAX_THREADS": "1",
}


@contextmanager
def spark_session() -> Iterator[Any]:
    """The session of the notebook or of spark-submit; else a local one, stopped afterwards.

    An `InputError` on an executor comes out as itself.
    """
    if find_spec("pyspark") is None:
        raise InputError(
            'Spark needs pyspark. Install plaudit with its extra: pip install ".[spark]"'
        )
    from pyspark.sql import SparkSession

    session = SparkSession.getActiveSession()
    ours = session is None and "PYSPARK_GATEWAY_PORT" not in os.environ
    if ours:
        home = os.environ.get("JAVA_HOME")
        if not shutil.which("java", path=home and f"{home}/bin"):
            raise InputError(
                "Spark needs Java 17 or later, and none was found. Install it (on Debian: "
                "apt-get install default-jre-headless), or point JAVA_HOME at it."
            )
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    session = session or SparkSession.builder.config(map=dict(_LOCAL) if ours else {}).getOrCreate()
    if ours:
        session.sparkContext.setLogLevel("OFF")  # failures arrive as exceptions
    try:
        yield session
    except Exception as error:
        if found := re.search(r"plaudit\.errors\.InputError: (.*)", str(error)):
            raise InputError(found[1]) from error
        raise
    finally:
        if ours:
            session.stop()


def positional(frame: Any) -> Any:
    """A Spark frame with its columns named c0, c1 and so on, since Spark trips over dots."""
    return frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
