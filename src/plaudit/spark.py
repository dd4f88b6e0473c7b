"""plaudit on Spark frames. This needs the `spark` extra and Java 17."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from plaudit.errors import InputError
from plaudit.pipeline import analysis, scoring
from plaudit.pipeline.score_file import free_name
from plaudit.pipeline.spark.session import positional
from plaudit.pipeline.spark.shards import is_spark_frame
from plaudit.text.threads import single_threaded

_ADDED = {n: pa.float64() if kind.is_float() else pa.string() for n, kind in scoring.SCHEMA.items()}


def _check(frame: Any) -> None:
    if not is_spark_frame(frame):
        raise InputError(f"Expected a Spark DataFrame but got {type(frame).__name__}.")


def score(frame: Any, text: str = "text", *, model: Any = None) -> Any:
    """Add the columns of `plaudit.score` to a Spark frame, from its column `text`.

    An added column whose name is taken gets the prefix ``plaudit_``.
    """
    _check(frame)
    from pyspark.sql.types import DoubleType, StringType, StructType

    names = [name.lower() for name in frame.columns]
    if text.lower() not in names:
        raise InputError(f"The frame has no column {text!r}; found {frame.columns}. Pass text=.")
    place, plain = names.index(text.lower()), positional(frame)
    scorer = None if model is None else scoring.as_scorer(model)
    schema = StructType(list(plain.schema.fields))
    for name, kind in _ADDED.items():
        schema.add(name, StringType() if kind == pa.string() else DoubleType())

    def scored(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            with single_threaded():
                added = scoring.score(batch.column(place), model=scorer)
            columns = [added[name].to_arrow().cast(kind) for name, kind in _ADDED.items()]
            yield pa.record_batch([*batch.columns, *columns], [*batch.schema.names, *_ADDED])

    return plain.mapInArrow(scored, schema).toDF(
        *frame.columns, *(free_name(n, names) for n in _ADDED)
    )


def analyze(frame: Any, **options: Any) -> analysis.Analysis:
    """`plaudit.analyze` on a Spark frame, in that frame's session.

    On a cluster, `output` must be on a file system that the executors share with the driver.
    """
    _check(frame)
    return analysis.analyze(frame, engine="spark", **options)
