"""What to fix first, for all places together and for each: finished numbers, ready for JSON."""

from collections import defaultdict
from collections.abc import Collection
from math import hypot
from typing import Any

import polars as pl

from plaudit.insights.changes import changes, series, shifts
from plaudit.insights.scorecard import COLUMNS
from plaudit.insights.tally import BEFORE, CURRENT, NO_PLACE, Tally, with_overall

Record = dict[str, Any]

FEWEST_VOTES = 2  # one customer is an anecdote
MOST_FIXES, MOST_STRENGTHS, MOST_PROBLEMS, MOST_ALERTS = 5, 3, 4, 8
_RAREST = 0.04  # of an aspect's complaints, for a problem to be listed
_EACH = ["entity", "aspect"]
_SHOWN = (*COLUMNS, "praise", "stars_lost", "lift", "rate", "praise_rate", "rate_before", "shift")


def _grouped(frame: pl.DataFrame, *keys: str) -> dict[Any, list[Record]]:
    groups = defaultdict(list)
    for key, row in zip(frame.select(keys).iter_rows(), frame.drop(keys).to_dicts(), strict=True):
        groups[key if len(keys) > 1 else key[0]].append(row)
    return groups


def _ranked(card: pl.DataFrame, count: str, stars: str, most: int) -> pl.DataFrame:
    """Each place's aspects in order of `stars`, or of `count` where there are none."""
    eligible = card.filter(pl.col(count) >= FEWEST_VOTES, (pl.col(stars) > 0).fill_null(True))
    ordered = eligible.sort(stars, count, "aspect", descending=[True, True, False])
    return ordered.filter(pl.int_range(pl.len()).over("entity") < most)


def _tied(fixes: list[Record]) -> list[str]:
    """The aspects that cannot be told apart from the first, itself included, if there are any."""

    def close(top: Record, other: Record) -> bool:
        if top["impact"] is None:
            a, b = top["complaints"], other["complaints"]
            return bool(a - b < 1.96 * (a + b) ** 0.5)
        doubt = hypot(top["impact"] - top["impact_low"], other["impact_high"] - other["impact"])
        return bool(top["impact"] - other["impact"] < doubt)

    tied = [fix["aspect"] for fix in fixes if close(fixes[0], fix)]
    return tied if len(tied) > 1 else []


def _with_all_places(frame: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Repeat rows under a null entity, where each also says which place it is from."""
    frame = frame.join(names, "entity", "left")
    place = pl.coalesce("name", pl.col("entity").replace(NO_PLACE, None))
    overall = frame.with_columns(entity=pl.lit(None, pl.String), place=place)
    return pl.concat([overall, frame.with_columns(place=pl.lit(None, pl.String))]).drop("name")


def _quotes(tally: Tally, wanted: pl.DataFrame, problems: pl.DataFrame) -> pl.DataFrame:
    """A quote for each listed problem, then others up to three, never the same words twice."""
    side = [*_EACH, "vote"]
    pool = _with_all_places(tally["quotes"], tally["names"])
    pool = pool.join(wanted, side, "semi", nulls_equal=True).sort("rank", "hash", "start", "stars")
    pool = pool.filter(pl.struct(*side, pl.col("clause").str.to_lowercase()).is_first_distinct())
    listed = problems.select(*_EACH, "problem", listed="reviews")
    pool = pool.join(listed, [*_EACH, "problem"], "left", nulls_equal=True, maintain_order="left")
    leads = pl.col("listed").is_not_null() & pl.struct(*side, "problem").is_first_distinct()
    pool = pool.with_columns(leads=leads).sort(
        -pl.col("leads").cast(pl.Int8) * pl.col("listed").fill_null(0), maintain_order=True
    )
    pool = pool.filter(pl.col("leads") | (pl.int_range(pl.len()).over(side) < 3))
    return pool.drop("rank", "hash", "start", "listed")


def _ratings(tally: Tally) -> tuple[dict[Any, list[Record]], dict[Any, list[Record]]]:
    """Each place's totals in each period, and its current count of each star."""
    rows = tally["rows"].filter(~pl.col("status").is_in(["duplicate", "unreadable"]))
    analysed = pl.col("reviews") * (pl.col("status") == "used")
    totals = rows.select("entity", "reviews", "rated", "stars", when="period", analysed=analysed)
    mean = (pl.col("stars") / pl.col("rated")).fill_nan(None)
    totals = with_overall(totals, "when").with_columns(mean_stars=mean).drop("stars")
    stars = rows.filter(period=CURRENT).drop_nulls("star").select("entity", "star", "reviews")
    return _grouped(totals, "entity", "when"), _grouped(with_overall(stars, "star"), "entity")


class Findings:
    """The findings of `places` (None for all together) from the current period's scorecard.

    Tests are made, and false discoveries controlled, over every place, shown or not.
    """

    def __init__(self, tally: Tally, card: pl.DataFrame, places: Collection[str | None]) -> None:
        def chosen(frame: pl.DataFrame) -> pl.DataFrame:
            return frame.filter(pl.col("entity").is_in(list(places), nulls_equal=True))

        self.steps = series(tally)
        size = (pl.col("after") - pl.col("before")) ** 2 * pl.col("reviews_after")
        self.changes = changes(self.steps).sort(-size, *_EACH)
        card = chosen(card).join(
            shifts(tally), _EACH, "left", nulls_equal=True, maintain_order="left"
        )
        card = card.with_columns(
            rate=pl.col("complaints") / pl.col("analysed"),
            praise_rate=pl.col("praise") / pl.col("analysed"),
        ).select(_SHOWN)
        fixes = _ranked(card, "complaints", "impact", MOST_FIXES)
        liked = card.filter(pl.col("praise") > 2 * pl.col("complaints"))
        liked = liked.join(fixes.unique("entity", keep="first"), _EACH, "anti", nulls_equal=True)
        strengths = _ranked(liked, "praise", "lift", MOST_STRENGTHS)

        problems = with_overall(tally["problems"], "aspect", "problem")
        problems = problems.join(fixes.select(*_EACH, "complaints"), _EACH, nulls_equal=True)
        problems = problems.filter(pl.col("reviews") >= _RAREST * pl.col("complaints")).drop(
            "complaints"
        )
        problems = problems.filter(pl.col("reviews") >= FEWEST_VOTES).sort(
            -pl.col("reviews"), "problem"
        )
        problems = problems.filter(pl.int_range(pl.len()).over(_EACH) < MOST_PROBLEMS)
        sides = ((fixes, -1), (self.changes, -1), (strengths, 1))
        wanted = pl.concat(f.select(*_EACH, vote=pl.lit(vote, pl.Int8)) for f, vote in sides)
        alerts = chosen(_with_all_places(tally["alerts"], tally["names"]))
        alerts = alerts.sort("age", "hash", "start", "stars", nulls_last=True).drop(
            "age", "hash", "start"
        )
        alerts = alerts.filter(pl.int_range(pl.len()).over("entity", "kind") < MOST_ALERTS)

        self.names = dict(tally["names"].rows())
        self._totals, self._stars = _ratings(tally)
        self._aspects, self._fixes = _grouped(card, "entity"), _grouped(fixes, "entity")
        self._strengths = _grouped(strengths, "entity")
        self._problems = _grouped(problems, *_EACH)
        self._quotes = _grouped(_quotes(tally, wanted, problems), *_EACH, "vote")
        self._changes = _grouped(chosen(self.changes), "entity")
        self._alert_counts = _grouped(with_overall(tally["alert_counts"], "kind"), "entity")
        self._alerts = _grouped(alerts, "entity", "kind")

    def quotes(self, place: str | None, aspect: str, vote: int = -1) -> list[Record]:
        """The quotes behind a place's fix, change or (with `vote` 1) strength."""
        return self._quotes[place, aspect, vote]

    def of(self, place: str | None) -> Record:
        """One place's findings."""
        empty = {"reviews": 0, "rated": 0, "analysed": 0, "mean_stars": None}
        now, before = ((self._totals[place, when] or [empty])[0] for when in (CURRENT, BEFORE))
        stars = {row["star"]: row["reviews"] for row in self._stars[place]}
        fixes = [
            fix
            | {
                "problems": self._problems[place, fix["aspect"]],
                "quotes": self.quotes(place, fix["aspect"]),
            }
            for fix in self._fixes[place]
        ]
        return now | {
            "entity": place,
            "name": self.names.get(place, place),
            "before": before if before["reviews"] else None,
            "star_counts": [stars.get(star, 0) for star in range(1, 6)],
            "ordered_by": "impact" if fixes and fixes[0]["impact"] is not None else "complaints",
            "fixes": fixes,
            "tied": _tied(fixes),
            "strengths": [
                row | {"quotes": self.quotes(place, row["aspect"], 1)[:2]}
                for row in self._strengths[place]
            ],
            "aspects": self._aspects[place],
            "changes": self._changes[place],
            "alerts": [
                row | {"latest": self._alerts[place, row["kind"]]}
                for row in self._alert_counts[place]
            ],
        }
