"""The tally: sums and best-few lists that merge, whatever the batches or their order."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

Tally = dict[str, pl.DataFrame]

NO_PLACE = ""  # the entity of reviews that name none
OTHER, BEFORE, CURRENT = range(3)  # periods


class Sums(NamedTuple):
    """A table whose other columns add up within its keys."""

    keys: list[str]

    def reduce(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.group_by(self.keys).sum()


class Best(NamedTuple):
    """A table that keeps, within its keys, the rows that come first in `order`."""

    keys: list[str]
    order: list[str]
    most: int

    def reduce(self, frame: pl.DataFrame) -> pl.DataFrame:
        first = pl.int_range(pl.len()).over(self.keys) < self.most
        return frame.sort(self.order, nulls_last=True).filter(first)


TABLES: dict[str, Sums | Best] = {
    # Every row: reviews, rated, stars, and one count for each flag.
    "rows": Sums(["entity", "period", "status", "language", "label", "star"]),
    # One vote a review an aspect: mentions, praise, complaints, rated, stars.
    "votes": Sums(["entity", "period", "aspect"]),
    # Products of pairs of flags: n, and their sums of the pilot residual r and of its square.
    "moments": Sums(["entity", "current", "i", "j"]),
    # Over time: analysed reviews, rated, stars; and complaints.
    "volume": Sums(["entity", "bucket"]),
    "timeline": Sums(["entity", "bucket", "aspect"]),
    # The rest cover the current period.
    "segments": Sums(["segment"]),
    "segment_votes": Sums(["segment", "aspect"]),
    "problems": Sums(["entity", "aspect", "problem"]),
    "quotes": Best(["entity", "aspect", "vote", "problem"], ["rank", "hash", "start", "stars"], 2),
    # Alerts cover every period that the user did not exclude.
    "alert_counts": Sums(["entity", "kind"]),
    "alerts": Best(["entity", "kind"], ["age", "hash", "start", "stars"], 4),
    "names": Best(["entity"], ["name"], 1),
}
_MERGE_AT = 8


def compact(frame: pl.DataFrame) -> pl.DataFrame:
    """A true copy. Left as views, a few rows or one column keep whole batches alive."""
    return pl.read_ipc(frame.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())


def merge(tallies: Iterable[Tally]) -> Tally:
    """Merge any number of tallies, holding only a few at a time."""

    def merged(some: list[Tally]) -> Tally:
        joined = {name: pl.concat([tally[name] for tally in some]) for name in TABLES}
        return {name: compact(TABLES[name].reduce(frame)) for name, frame in joined.items()}

    pending: list[Tally] = []
    for tally in tallies:
        pending.append(tally)
        if len(pending) == _MERGE_AT:
            pending = [merged(pending)]
    return merged(pending) if len(pending) > 1 else pending[0] if pending else {}


def with_overall(frame: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Sum by place and `keys`, and add rows with a null entity for all places together."""
    totals = frame.drop("period", strict=False).group_by("entity", *keys).sum()
    overall = totals.with_columns(entity=pl.lit(None, pl.String)).group_by("entity", *keys).sum()
    both = pl.concat([overall, totals.filter(pl.col("entity") != NO_PLACE)])
    return both.sort("entity", *keys)
