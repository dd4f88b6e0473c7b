"""Which dates the findings cover, what they are compared with, and the grain of trends."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from plaudit.errors import InputError
from plaudit.insights.tally import BEFORE, CURRENT, OTHER

ENOUGH_REVIEWS = 100  # in the last 12 months, for the findings to use them alone
GRAINS = {"day": ("1d", 1), "week": ("1w", 7), "month": ("1mo", 30), "quarter": ("1q", 91)}
GRAINS |= {"year": ("1y", 365)}
_DAY, _YEAR = timedelta(1), timedelta(365)


@dataclass(frozen=True)
class Periods:
    """The findings cover `start` to `end`, beside the stretch from `before` up to `start`.

    Unless `windowed`, they cover every review, dated or not. `since` and `until` are the bounds
    that the user gave.
    """

    start: date | None = None
    end: date | None = None
    before: date | None = None
    grain: str = "month"
    windowed: bool = False
    since: date | None = None
    until: date | None = None

    def period(self, day: pl.Expr) -> pl.Expr:
        """CURRENT, BEFORE or OTHER."""
        if not self.windowed:
            return pl.lit(CURRENT, pl.Int8)
        current = pl.when(day.is_between(self.start, self.end)).then(CURRENT)
        before = day.is_between(self.before or self.start, self.start, closed="left")
        return current.when(before).then(BEFORE).otherwise(OTHER).cast(pl.Int8)

    def bucket(self, day: pl.Expr) -> pl.Expr:
        """The first day of each date's step in the trends; null outside them."""
        inside = day.is_between(self.before or self.start or date.max, self.end or date.min)
        return pl.when(inside).then(day.dt.truncate(GRAINS[self.grain][0]))

    def wanted(self, day: pl.Expr) -> pl.Expr:
        """Whether a date is within the bounds that the user gave, if any."""
        if not (self.since or self.until):
            return pl.lit(True)
        return day.is_between(self.since or date.min, self.until or date.max).fill_null(False)


def as_day(value: str | date | None, option: str, *, last: bool = False) -> date | None:
    """Read 2024, 2024-03 or 2024-03-15 as its first day, or its `last`."""
    if value is None:
        return None
    try:
        span = np.datetime64(value.isoformat()[:10] if isinstance(value, date) else str(value))
        day = (span + last).astype("datetime64[D]").item() - last * _DAY
    except (ValueError, TypeError) as error:
        raise InputError(f"{option} needs a date such as 2024-03-15, not {value!r}.") from error
    return day


def choose_periods(days: pl.DataFrame, since: date | None, until: date | None) -> Periods:
    """Choose from `days`, which counts the `reviews` with text on each `date`."""
    dated = days.drop_nulls("date").sort("date")
    asked = dated.filter(Periods(since=since, until=until).wanted(pl.col("date")))
    if (since or until) and asked.is_empty():
        found = f"{dated['date'][0]} to {dated['date'][-1]}" if len(dated) else "no dates"
        raise InputError(f"No review falls within --since and --until; the reviews have {found}.")
    if dated.is_empty():
        return Periods()

    def count(first: date, last: date) -> int:
        return int(dated.filter(pl.col("date").is_between(first, last))["reviews"].sum())

    # A stray date, years from any other, is a slip and must not set the period.
    gaps = pl.col("date").diff().dt.total_days()
    runs = asked.with_columns(run=(gaps > 365).fill_null(False).cum_sum())
    main = runs.filter(pl.col("reviews").sum().over("run") > 0.005 * pl.col("reviews").sum())
    first, end = main["date"][0], main["date"][-1]
    start = end - _YEAR + _DAY
    mostly_dated = dated["reviews"].sum() >= 0.8 * int(days["reviews"].sum())
    recent = first < start - 30 * _DAY and count(start, end) >= ENOUGH_REVIEWS and mostly_dated
    start, end = since or (start if recent else first), min(until or end, dated["date"][-1])
    windowed = bool(since or until or recent)
    length = min(end - start + _DAY, start - date.min - _DAY)
    before = start - length if windowed and count(start - length, start - _DAY) else None

    span = (end - max(before or start, dated["date"][0])).days + 1
    steps = min(36, max(6, count(before or start, end) / 20))
    grain = next((name for name, (_, size) in GRAINS.items() if span / size <= steps), "year")
    return Periods(start, end, before, grain, windowed, since, until)
