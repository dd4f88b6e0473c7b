"""Reviews as shards: Parquet files of one batch each, in a folder that all executors share.

A task names its files afresh and reports them only when it succeeds, so one that dies and runs
again leaves nothing that is read twice.
"""

import json
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from plaudit.errors import InputError
from plaudit.pipeline import checks
from plaudit.pipeline.spark.session import positional
from plaudit.reading import SCHEMA, Layout, detect_layout, open_source
from plaudit.reading.columnar import sliced
from plaudit.reading.source import counted
from plaudit.text.threads import single_threaded

KEY = "key_"  # the prefix of the columns of `checks.keys_of`
_TASK_BITS = 36  # a review's key is its task's number, and then its place in that task
_DETECTION_ROWS = 20_000


def is_spark_frame(source: Any) -> bool:
    """Whether this is a Spark DataFrame."""
    return type(source).__module__.startswith("pyspark.sql")


def layout_of(frame: Any, options: dict[str, Any]) -> Layout:
    """The layout of a Spark frame, from its first rows."""
    return detect_layout(pl.DataFrame(frame.limit(_DETECTION_ROWS).toArrow()), **options)


def run_tasks(frame: Any, work: Callable[[int, Iterator[pa.RecordBatch]], Any]) -> list[Any]:
    """Call `work` with each partition's number and batches; give what each returns, via JSON."""

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from pyspark import TaskContext

        with single_threaded():
            number = TaskContext.get().partitionId()  # type: ignore[union-attr]
            yield pa.record_batch({"task": [number], "result": [json.dumps(work(number, batches))]})

    rows = frame.mapInArrow(task, "task long, result string").collect()
    return [json.loads(row.result) for row in sorted(rows)]


def _write(batches: Iterator[pl.DataFrame], task: int, folder: Path) -> list[tuple[str, int, int]]:
    """Write a task's review frames; give each shard's path, first review key and length."""
    if not folder.is_dir():
        raise InputError(
            f"An executor cannot see {str(folder.parent)!r}. Put the result folder on a file "
            "system that the driver and all executors mount at the same path."
        )
    shards, first = [], task << _TASK_BITS
    for batch in batches:
        if len(batch):
            hashed = checks.with_hashes(batch.with_columns(review=pl.int_range(len(batch)) + first))
            keys = checks.keys_of(hashed).select("review", pl.all().name.prefix(KEY))
            path = folder / f"{uuid.uuid4().hex}.parquet"
            hashed.join(keys, "review", "left", maintain_order="left").write_parquet(
                path, compression="lz4"
            )
            shards.append((str(path), first, len(batch)))
            first += len(batch)
    return shards


class Shards:
    """A source, read on the executors: a task for each file, or for each partition of a frame."""

    def __init__(self, session: Any, source: Any, options: dict[str, Any], work: Path) -> None:
        self.session, self.folder = session, work / "shards"
        self.folder.mkdir()
        results = (self._of_frame if is_spark_frame(source) else self._of_files)(source, options)
        self.files: list[tuple[str, int, int]] = [tuple(s) for shards, _ in results for s in shards]
        if not self.files:
            raise InputError("The input has no reviews. Check that the export has rows.")

    def _of_files(self, source: Any, options: dict[str, Any]) -> list[Any]:
        # Executors have a current folder of their own.
        inputs = [
            Path(each).absolute() if isinstance(each, str | Path) and each != "-" else each
            for each in (source if isinstance(source, list | tuple) else [source])
        ]
        opened, folder = open_source(inputs, **options), self.folder

        def work(task: int, _: Any) -> Any:
            counts: Counter[str] = Counter()
            return _write(opened.part_batches(opened.parts[task], counts), task, folder), counts

        results = run_tasks(self.session.range(0, len(opened.parts), 1, len(opened.parts)), work)
        opened.counts = [Counter(counts) for _, counts in results]
        self.described = opened.describe()
        return results

    def _of_frame(self, frame: Any, options: dict[str, Any]) -> list[Any]:
        layout, folder = layout_of(frame, options), self.folder
        names = [
            n for n in frame.columns if any(f"{c}.".startswith(f"{n}.") for c in layout.columns)
        ]
        place = {"review": None, "source_file": None, "source_row": None}
        blanks = [pl.lit(None, SCHEMA[name]).alias(name) for name in place]

        def work(task: int, batches: Iterator[pa.RecordBatch]) -> Any:
            counts: Counter[str] = Counter()
            raws = (raw for b in batches for raw in sliced(pl.DataFrame(b.rename_columns(names))))
            reviews = (layout.apply(raw, counts).select(*blanks, pl.all()) for raw in raws)
            return _write(reviews, task, folder), counts

        needed = positional(frame).select(*(f"c{frame.columns.index(name)}" for name in names))
        results = run_tasks(needed, work)
        described = layout.describe()
        notes = counted(sum((Counter(counts) for _, counts in results), Counter()))
        self.described = [
            described | {"files": ["Spark frame"], "assumed": described["assumed"] + notes}
        ]
        return results

    def frame(self, schema: str) -> Any:
        """Some of the shards' columns, as a Spark frame."""
        return self.session.read.schema(schema).parquet(*(uri(path) for path, _, _ in self.files))

    def shares(self) -> list[list[tuple[str, int, int]]]:
        """The shards, dealt out to a few tasks for each core."""
        cores = self.session.sparkContext.defaultParallelism
        tasks = min(len(self.files), max(2 * cores, len(self.files) // 64))
        cuts = [len(self.files) * task // tasks for task in range(tasks + 1)]
        return [self.files[cuts[task] : cuts[task + 1]] for task in range(tasks)]


def uri(path: str | Path, *, glob: bool = True) -> str:
    """A local path as Spark takes it, whatever its default file system; reading expands globs."""
    plain = Path(path).resolve().as_posix()
    return "file://" + (re.sub(r"[\[\]{}*?\\]", r"\\\g<0>", plain) if glob else plain)
