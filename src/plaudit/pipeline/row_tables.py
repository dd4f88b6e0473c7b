"""Write the result folder's row-level tables, a batch at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from plaudit.pipeline.annotate import Annotated, Fitted
from plaudit.pipeline.checks import KEPT
from plaudit.pipeline.writing import spreadsheet_safe

PARQUET_FILES = ("reviews.parquet", "sentences.parquet", "mentions.parquet")
CSV_FILES = ("complaints.csv", "alerts.csv")
Tables = dict[str, Any]  # by file name: an Arrow table, or a frame that is safe as CSV


def row_tables(batch: Annotated, fitted: Fitted) -> Tables:
    """A batch's rows of each file. Authors stay behind."""
    reviews = batch.reviews
    own = ["review", "source_file", "source_row", "source_id", "status", "entity", "stars", "date"]
    own += ["label", "score", "language", "copied", "burst", "contradicts"]

    def spans(frame: pl.DataFrame, *extra: str) -> pl.DataFrame:
        review = reviews["review"].gather(frame["row"])
        return frame.select(review, "start", "end", *extra, "text", "label", "score")

    def sheet(frame: pl.DataFrame, *own: str) -> pl.DataFrame:
        place = pl.coalesce("entity_name", "entity").alias("place")
        around = reviews.select(place, "date", pl.col("stars").round(2), "review")[frame["row"]]
        own_columns = frame.select(*own, clause="text")
        return spreadsheet_safe(
            around.drop("review").hstack(own_columns).hstack([around["review"]])
        )

    kept = [
        pl.col(f"{KEPT}{name}").alias(f"source_{name}" if name in own else name)
        for name in fitted.keep
    ]
    parquet = reviews.select(*own, *kept), spans(batch.sentences), spans(batch.mentions, "aspect")
    complaints = sheet(batch.mentions.filter(label="negative"), "aspect", "problem")
    arrow = (frame.to_arrow(compat_level=pl.CompatLevel.oldest()) for frame in parquet)
    tables = *arrow, complaints, sheet(batch.alerts, "kind")
    return dict(zip((*PARQUET_FILES, *CSV_FILES), tables, strict=True))


@contextmanager
def table_writer(folder: Path) -> Iterator[Any]:
    """Give a function that appends `row_tables` to their files in `folder`."""
    files: dict[str, Any] = {}
    with ExitStack() as stack:

        def append(tables: Tables) -> None:
            for name, table in tables.items():
                new = name not in files
                if name in CSV_FILES:
                    if new:
                        files[name] = stack.enter_context((folder / name).open("wb"))
                    # The byte-order mark tells a spreadsheet that this is UTF-8.
                    files[name].write(
                        table.write_csv(include_header=new).encode("utf-8-sig" if new else "utf-8")
                    )
                    continue
                if new:
                    repeating = [
                        c
                        for c in ("label", "aspect", "status", "entity")
                        if c in table.column_names
                    ]
                    writer = pq.ParquetWriter(
                        folder / name,
                        table.schema,
                        use_dictionary=repeating,
                        write_statistics=["review"],
                    )
                    files[name] = stack.enter_context(writer)
                files[name].write_table(table)

        yield append
