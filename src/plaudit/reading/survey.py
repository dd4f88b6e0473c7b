"""Sampling tables and giving each its layout. Tables with the same columns share one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from operator import or_
from pathlib import Path
from typing import Any

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.columnar import sliced
from plaudit.reading.formats import blamed_on
from plaudit.reading.grids import NO_HEADER, review_rows
from plaudit.reading.layout import Layout, detect_layout, listed
from plaudit.reading.limits import BATCH_ROWS
from plaudit.reading.names import fold, meaning
from plaudit.reading.table import (
    BROKEN,
    Chunks,
    NoReviewsError,
    Table,
    flatten,
    own_columns,
    stack,
    unnamed,
)

_WITNESSES = 2000


@dataclass(frozen=True)
class Part:
    """One table of a source, with its layout. ``path`` is None where there is no one file."""

    table: Table
    layout: Layout
    sampled: frozenset[str]  # the columns that detection saw

    @property
    def path(self) -> Path | None:
        """The file."""
        return self.table.path

    @property
    def format(self) -> str:
        """One of csv, tsv, xlsx, json, jsonl, parquet, text, documents and frame."""
        return self.table.format


def review_chunks(table: Table, columns: Sequence[str] | None, counts: Counter[str]) -> Chunks:
    """Read a table's rows in batches, less those that only lay out a sheet."""
    for chunk in table.chunks(columns):
        if table.format in ("csv", "tsv", "xlsx"):
            chunk = review_rows(chunk, counts)
        elif table.format == "text":
            chunk = chunk.filter(pl.col("text").str.contains(r"\S"))
        yield from sliced(chunk)


def survey(tables: Sequence[Table], options: dict[str, Any], notes: list[str]) -> list[Part]:
    """Give each table its layout, passing over the optional ones that hold no reviews."""
    samples = {id(table): _sample(table, max(BATCH_ROWS // len(tables), 20)) for table in tables}
    groups: list[list[Table]] = []
    for table in sorted(tables, key=lambda table: -samples[id(table)].width):
        home = next((group for group in groups if _alike(table, group[0], samples)), None)
        home.append(table) if home else groups.append([table])
    parts: dict[int, Part] = {}
    failures: list[InputError] = []
    for group in groups:
        try:
            parts |= {id(part.table): part for part in _parts(group, samples, options)}
        except NoReviewsError as error:
            if not all(table.optional or samples[id(table)].is_empty() for table in group):
                raise
            failures.append(error)
    surest = max(map(_conviction, parts.values()), default=0)
    parts = {n: p for n, p in parts.items() if _conviction(p) == surest or not p.table.optional}
    if not parts:
        raise failures[0]
    skipped = [repr(table.name) for table in tables if id(table) not in parts]
    if skipped:
        shown = ", ".join(skipped[:10]) + (f" and {len(skipped) - 10:,} more" * (len(skipped) > 10))
        notes.append(f"Found no reviews in {shown}.")
    return [parts[id(table)] for table in tables if id(table) in parts]


def _sample(table: Table, rows: int) -> pl.DataFrame:
    with blamed_on(table.name):
        chunks = list(islice(_usable(table), 1))
    if not chunks:
        return pl.DataFrame(schema=table.schema())
    # A copy, so that the few rows kept do not hold on to the whole chunk.
    thin = _thinned(chunks[0], rows)
    return thin if thin.height == chunks[0].height else pl.DataFrame.deserialize(thin.serialize())


def _usable(table: Table) -> Chunks:
    for chunk in review_chunks(table, None, Counter()):
        whole = chunk.filter(~pl.col(BROKEN).fill_null(False)) if BROKEN in chunk else chunk
        if whole.height:
            yield whole[:, own_columns(whole)]


def _thinned(frame: pl.DataFrame, rows: int) -> pl.DataFrame:
    """Keep the opening rows, where counters start and exports overlap, and some of the rest."""
    if frame.height <= rows:
        return frame
    rest = pl.int_range(rows // 2, frame.height, eager=True).sample(rows // 2, seed=0).sort()
    return pl.concat([frame.head(rows // 2), frame[rest]])


def _witnesses(frame: pl.DataFrame) -> pl.DataFrame:
    """Thin a frame, keeping a row for each rare rating or date: one can settle a question."""
    few = [unnamed(c) for c in frame if not c.dtype.is_nested() and c.n_unique() < _WITNESSES // 2]
    firsts = reduce(or_, (c.is_first_distinct() for c in few), False)
    return pl.concat([_thinned(frame, _WITNESSES), frame.filter(firsts)])


def _alike(table: Table, other: Table, samples: dict[int, pl.DataFrame]) -> bool:
    own, others = samples[id(table)].schema, samples[id(other)].schema
    if table.format.startswith("json") and other.format.startswith("json"):
        # A page of JSON lacks the keys that none of its reviews happens to use.
        return {*own} <= {*others} and len(own) >= len(others) / 3
    return own == others and table.labels == other.labels


def _parts(
    group: list[Table], samples: dict[int, pl.DataFrame], options: dict[str, Any]
) -> Iterator[Part]:
    """Pool the evidence of a group, unless its tables disagree on the scale or the dates."""
    shared = None
    if len(group) > 1:
        with suppress(InputError):
            shared = _detect(group, stack([samples[id(table)] for table in group]), options)
    for table in group:
        sample = samples[id(table)]
        if shared and not _smaller_scale(shared.layout, sample):
            yield Part(table, shared.layout, shared.sampled)
        else:
            with blamed_on(table.name):
                yield _detect([table], sample, options)


def _smaller_scale(layout: Layout, sample: pl.DataFrame) -> bool:
    """Say whether a table stops at 5 stars while the others of its group go on to 10."""
    rule = layout.rating
    if not rule or rule.given or rule.scale[1] <= 5 or rule.name not in sample:
        return False
    ratings = rule.read(sample[rule.name], Counter())
    return ratings.count() >= 10 and bool((ratings <= 5).all()) and bool((ratings == 5).any())


def _detect(group: Sequence[Table], sample: pl.DataFrame, options: dict[str, Any]) -> Part:
    """Detect a layout, reading on for as long as the rows seen leave something open."""
    more = (chunk for table in group for chunk in _usable(table))
    seen = 0
    while True:
        try:
            part, error = _try(group[0], sample, options), None
            if _settled(part.layout, sample):
                return part
        except InputError as raised:
            error = raised
        # Each round reads twice as far, so a long file is judged only a few times.
        fresh, before = pl.DataFrame(), seen
        for chunk in islice(more, max(seen, 2)):
            fresh = _witnesses(stack([fresh, _witnesses(chunk)]))
            seen += 1
        if seen == before or (seen == 1 and len(group) == 1 and chunk.height == sample.height):
            if error:
                raise error
            return part
        sample = stack([_witnesses(sample), fresh]).unique(maintain_order=True)


def _try(table: Table, sample: pl.DataFrame, options: dict[str, Any]) -> Part:
    names = flatten(sample).columns
    present = {fold(name).strip() for name in [*names, *table.labels.values()]}
    if table.optional and any(
        fold(name).strip() not in present for name in listed(options.get("text"))
    ):
        raise NoReviewsError(
            f"There is no column {listed(options['text'])[0]!r} for --text; found {names}."
        )
    if sample.is_empty() and not names:
        raise NoReviewsError("It holds no rows that can be read.")
    keep = [name for name in listed(options.get("keep")) if fold(name).strip() in present]
    options = options | {"keep": keep}
    layout = detect_layout(sample, **options, labels=table.labels)
    return Part(table, layout, frozenset(names))


def _settled(layout: Layout, sample: pl.DataFrame) -> bool:
    texts = [part.name for part in layout.passages if part.kind != "title" and part.name in sample]
    unseen = bool(texts) and not any(sample[name].count() for name in texts)
    return not unseen and (layout.rating is None or layout.rating.settled)


def _conviction(part: Part) -> int:
    """Say how surely a table that nobody named holds reviews, rather than notes or totals."""
    layout = part.layout
    if part.format == "xlsx" and len(part.sampled) == 1 and NO_HEADER in part.table.notes:
        return 0
    names = [meaning(part.table.labels.get(p.name, p.name)) for p in layout.passages]
    titled = any(name.question or name.has("review text pros cons") for name in names)
    return 2 if titled or layout.rating or layout.dates else 1
