"""Real changes in how often each aspect is faulted."""

import numpy as np
import polars as pl

from plaudit.insights.tally import BEFORE, CURRENT, Tally, with_overall
from plaudit.models.significance import difference_p, discoveries

FEWEST_REVIEWS = 20  # on each side of a change
FEWEST_COMPLAINTS = 8  # in all, for a series to be tested
# A change under one point, or under a fifth of the larger rate, is not worth a line.
SMALLEST_CHANGE, SMALLEST_PART = 0.01, 0.2
_PLACES = pl.col("entity").is_not_null()


def _rate_p(frame: pl.DataFrame) -> pl.Series:
    """Test `faults` in `n` reviews against the rest of `all_faults` in `all_n`; null if too few."""
    part, whole = (
        frame.select(f"{x}n", f"{x}faults", none=0.0).to_numpy().astype(float) for x in ("", "all_")
    )
    enough = np.minimum(part[:, 0], whole[:, 0] - part[:, 0]) >= FEWEST_REVIEWS
    enough &= whole[:, 1] >= FEWEST_COMPLAINTS
    return pl.Series("p", np.where(enough, difference_p(part, whole), np.nan)).fill_nan(None)


def _real(frame: pl.DataFrame, places: int) -> pl.DataFrame:
    """Keep the discoveries among rows with a `p`, and add the rates `before` and `after`."""
    frame = frame.drop_nulls("p")
    found = np.zeros(len(frame), np.bool_)
    # All places together and the single places are two families, which share the error rate.
    for family in (_PLACES, ~_PLACES):
        rows = frame.select(family).to_series().to_numpy()
        found[rows] = discoveries(frame["p"].to_numpy()[rows] * (1 + (places > 1)))
    later = (pl.col("all_faults") - pl.col("faults")) / (pl.col("all_n") - pl.col("n"))
    frame = frame.filter(found).with_columns(before=pl.col("faults") / pl.col("n"), after=later)
    worth = (SMALLEST_PART * pl.max_horizontal("before", "after")).clip(SMALLEST_CHANGE)
    return frame.filter((pl.col("after") - pl.col("before")).abs() >= worth)


def series(tally: Tally) -> pl.DataFrame:
    """Reviews and complaints in each step of time, for each place and aspect that has any."""
    faults = with_overall(tally["timeline"], "bucket", "aspect")
    volume = with_overall(tally["volume"], "bucket").select("entity", "bucket", "reviews")
    return (
        faults.group_by("entity", "aspect")
        .agg(all_faults=pl.col("complaints").sum())
        .filter((pl.col("all_faults") >= FEWEST_COMPLAINTS) | ~_PLACES)
        .join(volume, on="entity", nulls_equal=True)
        .join(faults, ["entity", "bucket", "aspect"], "left", nulls_equal=True)
        .with_columns(pl.col("complaints").fill_null(0))
        .sort("entity", "aspect", "bucket")
    )


def changes(steps: pl.DataFrame) -> pl.DataFrame:
    """The one date at which each of `series` most clearly steps, where that is beyond chance.

    A series' p-value is its best date's, times the number of dates tried.
    """
    each = ["entity", "aspect"]
    splits = steps.with_columns(
        n=pl.col("reviews").cum_sum().over(each),
        faults=pl.col("complaints").cum_sum().over(each),
        all_n=pl.col("reviews").sum().over(each),
        date=pl.col("bucket").shift(-1).over(each),
    )
    splits = splits.with_columns(_rate_p(splits)).drop_nulls("p")
    best = splits.with_columns(pl.col("p") * pl.len().over(each)).sort("p", *each, "date")
    real = _real(
        best.unique(each, keep="first", maintain_order=True), steps["entity"].n_unique() - 1
    )
    since = (pl.col("all_n") - pl.col("n")).alias("reviews_after")
    return real.select(*each, "date", "before", "after", since, reviews_before="n")


def shifts(tally: Tally) -> pl.DataFrame:
    """Each aspect's complaint rate in the period before, and whether the current one differs."""

    def period(which: int, prefix: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        rows = tally["rows"].filter(period=which, status="used")
        votes = tally["votes"].filter(period=which)
        return (
            with_overall(rows.select("entity", pl.col("reviews").alias(f"{prefix}n"))),
            with_overall(
                votes.select("entity", "aspect", pl.col("complaints").alias(f"{prefix}faults")),
                "aspect",
            ),
        )

    (sizes, faults), (now_sizes, now) = period(BEFORE, ""), period(CURRENT, "now_")
    both = (
        now.join(faults, ["entity", "aspect"], "full", nulls_equal=True, coalesce=True)
        .join(sizes.filter(pl.col("n") >= FEWEST_REVIEWS), on="entity", nulls_equal=True)
        .join(now_sizes, on="entity", nulls_equal=True)
        .with_columns(pl.col("faults", "now_faults").fill_null(0))
        .with_columns(all_n=pl.col("n") + pl.col("now_n"))
        .with_columns(all_faults=pl.col("faults") + pl.col("now_faults"))
    )
    real = _real(both.with_columns(_rate_p(both)), both["entity"].n_unique() - 1)
    worse = pl.col("after") > pl.col("before")
    moved = real.select(
        "entity", "aspect", shift=pl.when(worse).then(pl.lit("worse")).otherwise(pl.lit("better"))
    )
    rates = both.select("entity", "aspect", rate_before=pl.col("faults") / pl.col("n"))
    return rates.join(moved, ["entity", "aspect"], "left", nulls_equal=True)
