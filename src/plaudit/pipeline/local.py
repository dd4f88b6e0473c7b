"""The local engine: two passes over the input, a few batches at a time, on threads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from plaudit.insights.tally import Tally, compact, merge
from plaudit.pipeline import checks
from plaudit.pipeline.annotate import Annotator, Fitted
from plaudit.pipeline.census import sample_of
from plaudit.pipeline.engine import Census, process
from plaudit.pipeline.row_tables import Tables, table_writer
from plaudit.pipeline.settings import Settings
from plaudit.reading import open_source
from plaudit.text.threads import in_parallel

_HELD_BYTES = 128 << 20


class LocalEngine:
    """See `plaudit.pipeline.engine.Engine`."""

    def __init__(self, source: Any, settings: Settings) -> None:
        self._source, self._progress = open_source(source, **settings.reading), settings.progress
        self._rows = 0
        self._flags: dict[str, np.ndarray] = {}
        self._keys = pl.DataFrame()
        self._held: list[pl.DataFrame] | None = []  # a small input's batches, read only once

    def first_pass(self) -> Census:
        keys, places = [], pl.DataFrame(schema={"entity": pl.String, "entity_name": pl.String})

        def keyed(batch: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
            hashed = checks.with_hashes(batch)
            return hashed, compact(checks.keys_of(hashed))

        def batches() -> Iterator[pl.DataFrame]:
            nonlocal places
            for batch, its_keys in in_parallel(keyed, self._source.batches()):
                keys.append(its_keys)
                if self._held is not None:
                    self._held.append(batch)
                    if sum(held.estimated_size() for held in self._held) > _HELD_BYTES:
                        self._held = None
                named = compact(batch.select(places.columns).unique())
                places = pl.concat([places, named]).unique()
                self._rows += len(batch)
                self._progress(f"Reading: {self._rows:,} reviews")
                yield batch

        sample = sample_of(batches())
        if keys:
            self._check(pl.concat(keys))
        return Census(self._rows, sample, places)

    def _check(self, keys: pl.DataFrame) -> None:
        self._flags = {flag: np.zeros(self._rows, np.bool_) for flag in checks.FLAGS}
        for flag, key, find in checks.CHECKS:
            found = find(keys.drop_nulls(key))["review"].to_numpy()
            self._flags[flag][found] = True
            if flag == checks.DUPLICATE and len(found):
                keys = keys.filter(~self._flags[flag][keys["review"].to_numpy()])
        self._keys = keys.filter("has_text").select("place", "date")

    def days(self, place: str | None) -> pl.DataFrame:
        keys = self._keys if place is None else self._keys.filter(place=checks.place_key(place))
        return keys.group_by("date").len("reviews")

    def second_pass(self, fitted: Fitted, folder: Path) -> Tally:
        annotator = Annotator(fitted)

        def work(batch: pl.DataFrame) -> tuple[Tables, Tally]:
            rows = batch["review"].to_numpy()
            flags = {flag: marks[rows] for flag, marks in self._flags.items()}
            hashed = batch if self._held else checks.with_hashes(batch)
            return process(hashed.with_columns(**flags), annotator)

        def tallies() -> Iterator[Tally]:
            done = 0
            with table_writer(folder) as append:
                for tables, tally in in_parallel(work, self._held or self._source.batches()):
                    append(tables)
                    done += len(tables["reviews.parquet"])
                    self._progress(f"Scoring: {done:,} of {self._rows:,} reviews")
                    yield tally

        return merge(tallies())

    def describe(self) -> list[Any]:
        return self._source.describe()
