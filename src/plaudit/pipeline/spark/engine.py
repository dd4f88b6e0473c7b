"""`analyze` on Spark. Only keys are shuffled; only the sample and the tallies reach the driver."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from plaudit.insights.tally import TABLES, Tally, merge
from plaudit.pipeline import checks
from plaudit.pipeline.annotate import Annotator, Fitted
from plaudit.pipeline.census import LONGEST_SAMPLED, SAMPLE_REVIEWS, sample_of
from plaudit.pipeline.engine import Census, process
from plaudit.pipeline.row_tables import CSV_FILES, PARQUET_FILES, table_writer
from plaudit.pipeline.settings import Settings
from plaudit.pipeline.spark.session import spark_session
from plaudit.pipeline.spark.shards import KEY, Shards, run_tasks, uri

_KEYS = {
    **dict.fromkeys(["review", "source_id", "content", "long_text", "place"], "long"),
    **{"date": "date", "extreme": "byte", "has_text": "boolean"},
}
_KEYS_A_GROUP = 2_000_000


def _on_arrow(find: Callable[[pl.DataFrame], pl.DataFrame]) -> Callable[[pa.Table], pa.Table]:
    return lambda keys: find(pl.DataFrame(keys)).select("review").to_arrow()


def run_checks(shards: Shards, folder: Path) -> Any:
    """Write the reviews that each check flags into `folder`; give the non-duplicates' keys."""
    from pyspark.sql import functions

    session = shards.session
    keys = shards.frame(", ".join(f"{KEY}{name} {kind}" for name, kind in _KEYS.items()))
    keys = keys.toDF(*_KEYS).dropna(subset="review")
    groups = max(4, sum(rows for _, _, rows in shards.files) // _KEYS_A_GROUP)
    for flag, key, find in checks.CHECKS:
        grouped = keys.dropna(subset=key).withColumn(
            "group", functions.pmod(key, functions.lit(groups))
        )
        found = grouped.groupBy("group").applyInArrow(_on_arrow(find), "review long")
        path = folder / f"{flag}-{key}"
        found.sortWithinPartitions("review").write.parquet(uri(path, glob=False))
        if flag == checks.DUPLICATE:
            keys = keys.join(
                session.read.schema("review long").parquet(uri(path)), "review", "left_anti"
            )
    return keys


def _flagged(folder: Path, flag: str, low: int, high: int) -> pl.Series:
    files = sorted(folder.glob(f"{flag}-*/*.parquet"))
    found = pl.scan_parquet(files, glob=False).filter(pl.col("review").is_between(low, high))
    return found.collect()["review"].implode()


class SparkEngine:
    """See `plaudit.pipeline.engine.Engine`. `work` is a folder that the executors share."""

    def __init__(self, session: Any, source: Any, settings: Settings, work: Path) -> None:
        self._progress, self._work = settings.progress, work
        self._progress("Reading on Spark")
        self._shards = Shards(session, source, settings.reading, work)

    def first_pass(self) -> Census:
        from pyspark.sql import functions

        self._progress("Looking for duplicates")
        self._keys = run_checks(self._shards, self._work / "flags")
        texts = self._shards.frame("hash long, text string, stars double").dropna(subset="text")
        smallest = texts.select("hash").distinct().orderBy("hash").limit(SAMPLE_REVIEWS)
        ceiling = smallest.agg(functions.max("hash")).first()[0] or 0
        sampled = texts.filter(texts.hash <= ceiling)
        sampled = sampled.withColumn(
            "text", functions.substring("text", 1, LONGEST_SAMPLED)
        ).distinct()
        places = self._shards.frame("entity string, entity_name string").distinct()
        rows = sum(rows for _, _, rows in self._shards.files)
        return Census(
            rows, sample_of([pl.DataFrame(sampled.toArrow())]), pl.DataFrame(places.toArrow())
        )

    def days(self, place: str | None) -> pl.DataFrame:
        keys = self._keys.filter("has_text")
        keys = keys if place is None else keys.filter(keys.place == checks.place_key(place))
        return pl.DataFrame(keys.groupBy("date").count().toDF("date", "reviews").toArrow())

    def second_pass(self, fitted: Fitted, folder: Path) -> Tally:
        self._progress("Scoring on Spark")
        session, shares, work = self._shards.session, self._shards.shares(), self._work
        shared = session.sparkContext.broadcast(fitted)

        def annotate_share(task: int, _: Any) -> str:
            annotator, share, out = Annotator(shared.value), shares[task], work / uuid.uuid4().hex
            span = share[0][1], share[-1][1] + share[-1][2]
            flags = {
                f: pl.col("review").is_in(_flagged(work / "flags", f, *span)) for f in checks.FLAGS
            }
            out.mkdir()

            def tallies(append: Any) -> Iterator[Tally]:
                for path, _, _ in share:
                    tables, tally = process(
                        pl.read_parquet(path, glob=False).with_columns(**flags), annotator
                    )
                    append(tables)
                    yield tally

            with table_writer(out) as append:
                for name, table in merge(tallies(append)).items():
                    table.write_ipc(out / f"{name}.arrow")
            return str(out)

        tasks = session.range(0, len(shares), 1, len(shares))
        parts = [Path(out) for out in run_tasks(tasks, annotate_share)]
        _gather(parts, folder)
        return merge(
            {n: pl.read_ipc((p / f"{n}.arrow").read_bytes()) for n in TABLES} for p in parts
        )

    def describe(self) -> list[Any]:
        return self._shards.described


def _gather(parts: list[Path], folder: Path) -> None:
    """Make each Parquet table a folder of the tasks' files, and each CSV one file."""
    for name in PARQUET_FILES:
        (folder / name).mkdir()
        for number, part in enumerate(parts):
            (part / name).rename(folder / name / f"part-{number:06}.parquet")
    for name in CSV_FILES:
        with (folder / name).open("wb") as whole:
            for number, part in enumerate(parts):
                with (part / name).open("rb") as piece:
                    if number:
                        piece.readline()  # the header
                    shutil.copyfileobj(piece, whole)


@contextmanager
def spark_engine(source: Any, settings: Settings, work: Path) -> Iterator[SparkEngine]:
    """The engine, for as long as its session lasts."""
    with spark_session() as session:
        yield SparkEngine(session, source, settings, work)
